import type { Ending } from '../actions/action.ts';
import type { Terms } from './contract.ts';

export const ENDED_STATUSES = ['completed', 'cancelled', 'expired', 'rejected'] as const;
export type EndedStatus = (typeof ENDED_STATUSES)[number];

/** `contained` and `suspended` pass down the tree, and both can return to `active`. */
export type MissionStatus = 'awaiting_authorisation' | 'active' | 'contained' | 'suspended' | EndedStatus;

export function hasEnded(status: MissionStatus): status is EndedStatus {
  return (ENDED_STATUSES as readonly MissionStatus[]).includes(status);
}

/** What a mission and all below it have used. */
export type Usage = {
  /** Admitted writes, but for those proven to have had no effect. */
  readonly writes: number;
  readonly model_spend: number;
  /** Held for model rounds that are under way. */
  readonly model_reserved: number;
};

/** What a list shows of a mission. Its title may come from an agent. */
export type MissionSummary = {
  readonly mission_id: string;
  readonly status: MissionStatus;
  readonly title: string;
  readonly parent_id: string | null;
  readonly agent_id: string;
  readonly agent_name: string;
  readonly created_at: string;
  readonly expires_at: string;
};

export type Mission = MissionSummary & Terms & Progress;

type Progress = {
  /** The agent's claim of why it asks. */
  readonly reason: string | null;
  readonly authorised_at: string | null;
  readonly ended_at: string | null;
  readonly ending: Ending | null;
  readonly contract_digest: string | null;
  /** For each completion criterion in turn, the action whose evidence meets it, or null. */
  readonly met_by: readonly (string | null)[];
  readonly usage: Usage & {
    /** How far `model_spend` has passed this mission's own limit. */
    readonly model_overshoot: number;
    /** None of the operations that a mission can cover is charged for. */
    readonly external_cost: 0;
  };
  /** Under the tightest limit of this mission and its ancestors; null where there is none. */
  readonly remaining: { readonly writes: number | null; readonly model_spend: number | null };
  /** Units held, by reservation id, for this mission's own model rounds. */
  readonly reservations: Readonly<Record<string, number>>;
};

/** What `POST /v1/missions`, `GET /v1/missions/:id?wait=SECONDS` and `DELETE /v1/missions/:id` answer. */
export interface MissionAnswer {
  readonly mission: Mission;
  /** In plain words: where the mission stands, and what to do next. */
  readonly message: string;
}

/** What `GET /v1/missions` answers: the missions that the caller works in, and those below them. */
export interface MissionList {
  readonly missions: readonly Mission[];
}

/** What both spend routes answer. A check with nothing left to spend is refused instead. */
export interface SpendAnswer {
  /** Set by a check that reserved. Pass it when recording the round. */
  readonly reservation_id?: string;
  readonly remaining: number | null;
  /** How far spend has passed a limit of this mission or an ancestor. */
  readonly overshoot: number;
}

/** What `POST /v1/missions/:id/tokens` answers, once. `DELETE /v1/mission-tokens/:token_id` closes it. */
export interface MissionToken {
  readonly token_id: string;
  readonly token: string;
  readonly mission_id: string;
}
