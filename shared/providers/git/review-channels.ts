import { z } from 'zod';
import { defineChannel } from '../../ipc-channel.ts';
import type { DiffPage, PushDetail } from './review.ts';

/** `id` is that of a push action. */
const reviewSchema = z.strictObject({ id: z.string(), mask_secrets: z.boolean() });

export const reviewChannels = {
  'git.push-detail': defineChannel(reviewSchema).withResult<PushDetail>(),
  /** The files from `offset` on, of one commit, or of the whole update of the ref if `commit` is null. */
  'git.push-diff': defineChannel(
    reviewSchema.extend({
      ref_index: z.int().min(0),
      commit: z.string().nullable(),
      offset: z.int().min(0),
    }),
  ).withResult<DiffPage>(),
};
