import { z } from 'zod';
import type { ActionDetail, ActionSummary } from '../actions/action.ts';
import { historyFilterSchema, type ActivityDay, type HistoryPage } from '../actions/history.ts';
import { policySettingSchema, type PolicySetting } from '../actions/policy-setting.ts';
import { proposalSchema } from '../actions/proposal.ts';
import type { CapabilityInfo } from '../capabilities/capability.ts';
import { LIMITS } from '../limits.ts';
import type { JsonObject } from '../json.ts';
import { defineChannel } from '../ipc-channel.ts';

const byId = z.strictObject({ id: z.string() });
const note = z.string().max(LIMITS.noteCharacters);
const reviewedActionSchema = z.strictObject({ id: z.string(), input_hash: z.string() });
export const stepUpProofSchema = z.union([
  z.strictObject({ passphrase: z.string() }),
  z.strictObject({ touch_id: z.literal(true) }),
]);

export const actionChannels = {
  /** Open actions and unknown outcomes, oldest first. The `actions` event keeps the list current. */
  'actions.inbox': defineChannel(z.void()).withResult<ActionSummary[]>(),
  'actions.detail': defineChannel(byId).withResult<ActionDetail>(),
  /** Bytes that a payload names by digest: an attachment, or the base of a diff. With `masked_path`, the secrets of that file are masked. */
  'actions.blob': defineChannel(
    z.strictObject({ digest: z.string(), masked_path: z.string().optional() }),
  ).withResult<Uint8Array>(),
  /** Approves exactly these, all or none. They run in this order; one whose dependency fails awaits approval again. */
  'actions.approve': defineChannel(
    z.strictObject({ actions: z.array(reviewedActionSchema).min(1), step_up: stepUpProofSchema.optional() }),
  ).withResult(),
  /** `note` is one note for all, or a note for each id. */
  'actions.reject': defineChannel(
    z.strictObject({ ids: z.array(z.string()).min(1), note: note.or(z.record(z.string(), note)) }),
  ).withResult(),
  /** What an editor starts from. It holds every attachment, so it is no part of the detail. */
  'actions.input': defineChannel(byId).withResult<JsonObject>(),
  /** Supersedes a pending action with an edited one, which then awaits approval. */
  'actions.edit': defineChannel(byId.extend({ input: proposalSchema.shape.input })).withResult<{
    id: string;
  }>(),
  /** Supersedes a pending action with one prepared under today's account and policy. */
  'actions.review': defineChannel(byId).withResult<{ id: string }>(),
  /** Queries the provider for evidence about an unknown outcome. */
  'actions.reconcile': defineChannel(byId).withResult<{ settled: boolean; message: string }>(),
  'actions.finding': defineChannel(
    byId.extend({ happened: z.boolean(), note: note.trim().min(1) }),
  ).withResult(),
  /** Records a later outcome by hand. */
  'actions.outcome': defineChannel(
    byId.extend({
      signal: z.enum(['next_step_scheduled', 'responded', 'bounced', 'no_response', 'unknown']),
      note,
    }),
  ).withResult(),
  /** Opens the action's `link` in the browser. */
  'actions.open-link': defineChannel(byId).withResult(),

  /** With `fold`, the latest routine action of each session stands for all of them. */
  'history.page': defineChannel(
    z.strictObject({ filter: historyFilterSchema, before: z.int().optional(), fold: z.boolean().optional() }),
  ).withResult<HistoryPage>(),
  /** The last 30 days. */
  'history.activity': defineChannel(z.void()).withResult<ActivityDay[]>(),

  /** `working` counts the calls in flight. `hold` is the reason why custody blocks execution. */
  'gate.state': defineChannel(z.void()).withResult<{
    paused: boolean;
    working: number;
    hold: string | null;
  }>(),
  'gate.pause': defineChannel(z.strictObject({ paused: z.boolean() })).withResult(),

  'policies.list': defineChannel(z.void()).withResult<
    { capability: CapabilityInfo; setting: PolicySetting }[]
  >(),
  /** Turning step-up off needs step-up. */
  'policies.set': defineChannel(
    z.strictObject({
      capability: z.string(),
      setting: policySettingSchema,
      step_up: stepUpProofSchema.optional(),
    }),
  ).withResult(),
  'step-up.state': defineChannel(z.void()).withResult<{ passphrase: boolean; touch_id: boolean }>(),
  'step-up.set-passphrase': defineChannel(
    z.strictObject({ passphrase: z.string().min(8).max(1000), current: z.string().optional() }),
  ).withResult(),
};

export type StepUpProof = z.infer<typeof stepUpProofSchema>;
