import { z } from 'zod';
import type { ActionSummary, Flag } from '../actions/action.ts';
import { LIMITS } from '../limits.ts';
import type { Contract, Terms } from '../missions/contract.ts';
import type { Mission, MissionSummary } from '../missions/mission.ts';
import { missionRequestSchema, type MissionRequest } from '../missions/request.ts';
import {
  INTERNAL_KINDS,
  MODES,
  type AgentCoverage,
  type EnforcePreview,
  type InternalToolTable,
  type Mode,
} from '../policy/workspace-policy.ts';
import { defineChannel } from '../ipc-channel.ts';

const byId = z.strictObject({ id: z.string() });
const draft = z.strictObject({
  agent_id: z.string(),
  request: missionRequestSchema.omit({ parent_id: true, agent_id: true, idempotency_key: true }),
});
const onScreen = { review_digest: z.string() };

/** What the principal reads before Authorise, which carries `review_digest` back. */
export interface Review {
  readonly terms: Terms;
  /** Pinned content, by digest. */
  readonly texts: Readonly<Record<string, string>>;
  readonly flags: readonly Flag[];
  /** Why Authorise cannot work now. */
  readonly hold: string | null;
  readonly review_digest: string;
}

export interface MissionDetail {
  readonly mission: Mission;
  readonly contract: Contract | null;
  /** Set while the mission waits for the principal. */
  readonly review: Review | null;
  /** The mission, this one or above it, that was contained. */
  readonly contained_by: string | null;
  readonly tokens: readonly { readonly token_id: string; readonly created_at: string }[];
}

export const missionsChannels = {
  /** What waits for Authorise, oldest first: proposals, and missions suspended by a changed credential. */
  'missions.pending': defineChannel(z.void()).withResult<Mission[]>(),
  /** Every mission, oldest first. */
  'missions.list': defineChannel(z.void()).withResult<MissionSummary[]>(),
  'missions.detail': defineChannel(byId).withResult<MissionDetail>(),
  /** The latest actions of a mission and of those below it, newest first. */
  'missions.activity': defineChannel(byId).withResult<ActionSummary[]>(),
  'missions.authorise': defineChannel(byId.extend(onScreen)).withResult(),
  'missions.reject': defineChannel(byId.extend({ note: z.string().max(LIMITS.noteCharacters) })).withResult(),
  'missions.contain': defineChannel(byId.extend({ contained: z.boolean() })).withResult(),
  'missions.cancel': defineChannel(byId).withResult(),
  'missions.close-token': defineChannel(z.strictObject({ token_id: z.string() })).withResult(),

  /** The narrowest request that covers a pending action. */
  'missions.draft-from-action': defineChannel(byId).withResult<{
    agent_id: string;
    request: MissionRequest;
    review: Review;
  }>(),
  /** Normalises the principal's own draft, and stores nothing. */
  'missions.review-draft': defineChannel(draft).withResult<Review>(),
  'missions.authorise-draft': defineChannel(draft.extend(onScreen)).withResult<{ id: string }>(),

  /** Whether `missions.draft-from-action` is offered for the actions of `capability`. */
  'missions.can-draft': defineChannel(z.strictObject({ capability: z.string() })).withResult<boolean>(),
  'missions.mode': defineChannel(z.void()).withResult<Mode>(),
  'missions.set-mode': defineChannel(z.strictObject({ mode: z.enum(MODES) })).withResult(),
  'missions.enforce-preview': defineChannel(z.void()).withResult<EnforcePreview>(),
  'missions.coverage': defineChannel(z.void()).withResult<AgentCoverage[]>(),
  'missions.internal-tools': defineChannel(z.void()).withResult<InternalToolTable>(),
  /** A null kind takes the tool out of the table. */
  'missions.set-internal-tool': defineChannel(
    z.strictObject({ capability: z.string(), kind: z.enum(INTERNAL_KINDS).nullable() }),
  ).withResult(),
};
