import { z } from 'zod';
import { defineChannel } from '../../ipc-channel.ts';
import { declaredCapabilitySchema, type DeclaredCapability } from './capabilities.ts';

export const hostChannels = {
  'classes.list': defineChannel(z.void()).withResult<DeclaredCapability[]>(),
  /** Refuses an id that is already declared. */
  'classes.declare': defineChannel(declaredCapabilitySchema).withResult(),
  'classes.update': defineChannel(declaredCapabilitySchema).withResult(),
  'classes.remove': defineChannel(z.strictObject({ id: z.string() })).withResult(),
};
