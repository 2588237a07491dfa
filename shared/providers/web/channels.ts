import { z } from 'zod';
import { defineChannel } from '../../ipc-channel.ts';
import { WEB_LIMITS, type AllowedHost } from './capabilities.ts';

const hostParamsSchema = z.strictObject({ host: z.string().min(1).max(WEB_LIMITS.urlCharacters) });

export const webChannels = {
  'web.hosts': defineChannel(z.void()).withResult<AllowedHost[]>(),
  'web.allow': defineChannel(hostParamsSchema.extend({ private: z.boolean() })).withResult(),
  'web.remove': defineChannel(hostParamsSchema).withResult(),
};
