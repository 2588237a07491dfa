import { z } from 'zod';
import { defineChannel } from '../../ipc-channel.ts';
import type { Plan, Task } from './capabilities.ts';

export const localChannels = {
  /** Up to this many of the latest of each. */
  'work.list': defineChannel(z.strictObject({ plans: z.int().min(0), tasks: z.int().min(0) })).withResult<{
    plans: Plan[];
    tasks: Task[];
  }>(),
};
