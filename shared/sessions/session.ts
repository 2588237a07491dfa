/** A session is one conversation in an agent program. Its id is that program's own claim. */
import type { ActionLocation } from '../action-location.ts';
import type { ActionSummary } from '../actions/action.ts';
import { isNotReported } from '../actions/host-call.ts';

export type { ActionLocation };

export const SESSION_STATUSES = ['active', 'paused', 'ended'] as const;
export type SessionStatus = (typeof SESSION_STATUSES)[number];

/** What the principal has set for a session. */
export type SessionControls = {
  readonly key: string;
  readonly status: SessionStatus;
  /** Every call of the session is made in this mission, whichever one the call names. */
  readonly mission_id: string | null;
};

export type SessionSummary = SessionControls & {
  readonly agent_id: string;
  readonly agent_name: string;
  /** The location and the time of its latest action. */
  readonly location: ActionLocation | null;
  readonly last_active_at: string;
  readonly action_count: number;
  readonly routine_count: number;
};

export type SessionFields = Pick<ActionSummary, 'agent_id' | 'hook' | 'session_id' | 'run'>;

/** It includes the agent's id, so that no agent can claim another's session. Null outside a session. */
export function getSessionKey({ agent_id, hook, session_id, run }: SessionFields): string | null {
  const sessionId = hook?.session_id ?? run?.session_id ?? session_id;
  return sessionId ? `${agent_id} ${sessionId}` : null;
}

const LABEL_CHARACTERS = 6;
const MAX_UNABRIDGED_CHARACTERS = 16;

/** A long id is shortened to its end, because some programs start their ids with the time. */
export function formatSessionLabel(key: string): string {
  const characters = Array.from(key.slice(key.indexOf(' ') + 1));
  return characters.slice(characters.length > MAX_UNABRIDGED_CHARACTERS ? -LABEL_CHARACTERS : 0).join('');
}

/** It ran without a click, and needs nothing from the principal. */
export function isRoutine(action: ActionSummary): boolean {
  const { decided_by, status } = action;
  if (decided_by === null || decided_by === 'click' || status === 'revoked') return false;
  return status !== 'outcome_unknown' || isNotReported(action);
}
