import * as z from 'zod';
import { historyFilterSchema } from '../actions/history.ts';
import {
  retentionDaysSchema,
  type ErasureResult,
  type ReplacedWorkspace,
  type RetentionRule,
  type StorageUsage,
} from '../actions/storage.ts';
import { defineChannel } from '../ipc-channel.ts';

const capability = z.string().min(1).max(200);

export const storageChannels = {
  /** The ids of all the actions that match, newest first. */
  'history.ids': defineChannel(historyFilterSchema).withResult<string[]>(),
  'history.count': defineChannel(historyFilterSchema).withResult<number>(),
  /** `progress` events carry `job`. What was erased before a cancellation stays erased. */
  'history.erase': defineChannel(
    z.strictObject({ job: z.string().max(100), ids: z.array(z.string()).min(1) }),
  ).withResult<ErasureResult>(),
  'storage.usage': defineChannel(z.void()).withResult<StorageUsage>(),
  'storage.replaced': defineChannel(z.void()).withResult<ReplacedWorkspace[]>(),
  'storage.delete-replaced': defineChannel(z.strictObject({ name: z.string().max(200) })).withResult(),
  /** How many of the actions History has indexed. Unlike its queries, this does not wait for the index. */
  'history.index-progress': defineChannel(z.void()).withResult<{ done: number; total: number }>(),
  'retention.list': defineChannel(z.void()).withResult<RetentionRule[]>(),
  /** How many actions with content are older than `days`. */
  'retention.preview': defineChannel(
    z.strictObject({ capability, days: retentionDaysSchema }),
  ).withResult<number>(),
  /** `days` null removes the retention period. */
  'retention.set': defineChannel(
    z.strictObject({ capability, days: retentionDaysSchema.nullable() }),
  ).withResult(),
};
