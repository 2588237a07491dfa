import type { AccountRef } from '../accounts/account.ts';
import type { JsonObject } from '../json.ts';
import type { Flag } from '../flag.ts';
import type { Origin } from '../origin.ts';
import type { RuleDefinition } from '../policy/saved-rule.ts';
import type { Action, Decision, Execution, Grant, Outcome, Policy, Receipt } from '../protocol/objects.ts';
import type { RunReference } from '../runs/run.ts';

export { ORIGINS } from '../origin.ts';
export type { Flag, Origin };

/** The profile's execution statuses, and `refused` for a proposal that never got a grant. */
export type Status = Execution['status'] | 'refused';

export const OPEN_STATUSES = ['awaiting_approval', 'approved', 'queued', 'working'] as const;

export function isOpen(status: Status): boolean {
  return (OPEN_STATUSES as readonly Status[]).includes(status);
}

/** Its grant is unused, so it can still be withdrawn or revoked. */
export function isUnexecuted(status: Status): boolean {
  return isOpen(status) && status !== 'working';
}

/**
 * Why an action ended without a receipt. For `revoked` the code is `rejected`, `expired`, `lapsed`,
 * `withdrawn`, `superseded`, `agent_revoked`, `mission_ended`, `batch_stopped` or that of the admission check
 * that failed. Otherwise it is the provider's or the refusal's.
 */
export type Ending = { readonly code: string; readonly message: string };

/** What the principal found at the provider after an unknown outcome. It is a statement, never a receipt. */
export type Finding = { readonly happened: boolean; readonly note: string; readonly recorded_at: string };

export type DecidedBy = 'click' | 'policy' | 'mission';

/** Marks an action whose proposer blocks until the decision: see `host-call.ts`. */
export type HookContext = {
  /** When the hook stops waiting and denies the call. */
  readonly deadline: string;
  /** The conversation in the agent program, whose calls normally run one at a time. */
  readonly session_id: string | null;
};

/** What a list shows of an action. All text in it may come from an agent. */
export type ActionSummary = {
  /** The execution id. */
  readonly id: string;
  readonly capability: string;
  readonly status: Status;
  /** The headline, derived from the payload. */
  readonly title: string;
  readonly target: string;
  /** The payload's digest. An approval carries it back. */
  readonly input_hash: string;
  readonly agent_id: string;
  readonly agent_name: string;
  readonly mission_id: string | null;
  /**
   * When the agent proposed it. A replacement inherits this time, and so its position among the agent's other
   * actions.
   */
  readonly asked_at: string;
  readonly created_at: string;
  readonly updated_at: string;
  /** When the grant expires. */
  readonly expires_at: string;
  readonly flags: readonly Flag[];
  readonly decided_by: DecidedBy | null;
  readonly ending: Ending | null;
  readonly hook?: HookContext;
  /** The session that the proposal named. `getSessionKey` prefers that of `hook` or `run`. */
  readonly session_id?: string;
  /** The sandboxed run that proposed it. */
  readonly run?: RunReference;
  /** Its receipt says only that the agent started it. */
  readonly background?: true;
  /** When its content was erased. Absent until then. */
  readonly erased_at?: string;
};

export function summariseAction(action: ActionSummary): ActionSummary {
  const { id, capability, status, title, target, input_hash, agent_id, agent_name, mission_id } = action;
  const { asked_at, created_at, updated_at, expires_at, flags, decided_by, ending, hook } = action;
  return {
    id,
    capability,
    status,
    title,
    target,
    input_hash,
    agent_id,
    agent_name,
    mission_id,
    asked_at,
    created_at,
    updated_at,
    expires_at,
    flags,
    decided_by,
    ending,
    ...(hook && { hook }),
    ...(action.session_id && { session_id: action.session_id }),
    ...(action.run && { run: action.run }),
    ...(action.background && { background: true }),
    ...(action.erased_at && { erased_at: action.erased_at }),
  };
}

/** The exact snapshots that a receipt digests. */
export type Authority = {
  readonly action: Action;
  readonly grant: Grant;
  readonly policy: Policy;
  readonly decision: Decision | null;
  readonly receipt: Receipt | null;
  /** The saved rules that allowed the action, whose digests the decision names. */
  readonly rules?: readonly RuleDefinition[];
};

/** Everything stored about an action except its payload and output. */
export type ActionRecord = ActionSummary & {
  /** The agent's claim of why it asks. */
  readonly reason: string | null;
  readonly origin: Origin;
  /** Random, since the record's digest is exported and covers `request_hash`. Earlier versions stored none. */
  readonly nonce?: string;
  readonly idempotency_key: string | null;
  /** The digest of the request as the agent made it. */
  readonly request_hash: string;
  /** Equal for actions that would have the same effect. */
  readonly fingerprint: string;
  /** The account that performs it. Absent if it needs none, and in the records of earlier releases. */
  readonly account?: AccountRef;
  /** The provider credential that the payload was prepared under. */
  readonly credential_id: string | null;
  readonly trace: { readonly trace_id: string; readonly enqueue_span_id: string };
  /** Null only for a refused proposal. */
  readonly authority: Authority | null;
  /** The repository that the agent must have a grant for. */
  readonly repository: string | null;
  /** The size of the payload and its blobs. */
  readonly bytes: number;
  /** Writes in one lane run one at a time. */
  readonly lane: string | null;
  /** In an approved set, the action that must end first. */
  readonly after: string | null;
  readonly admitted_at: string | null;
  readonly finding: Finding | null;
  readonly supersedes: string | null;
  readonly superseded_by: string | null;
};

export type Hold = Ending & {
  readonly review: boolean;
  /** For `dependency_pending`: the ids of the dependencies that await approval. */
  readonly waits_for?: readonly string[];
};

/** An action as the detail pane and the inspector show it. */
export type ActionDetail = ActionRecord & {
  /** Null for a refused proposal. */
  readonly payload: JsonObject | null;
  /** What a refused proposal asked for, masked and truncated. Earlier releases did not keep it. */
  readonly refused_input?: JsonObject;
  /** The input with the whole files that the payload names by digest. */
  readonly restored_input?: JsonObject;
  /** The content with its secrets masked. Absent if it has none. */
  readonly masked?: Pick<ActionDetail, 'payload' | 'output' | 'restored_input'>;
  /** The action is pending, and its capability supports editing. */
  readonly editable: boolean;
  /** What a read or a tool returned. */
  readonly output: JsonObject | null;
  /** Why Approve cannot work now. With `review`, `actions.review` prepares the action afresh. */
  readonly hold: Hold | null;
  /** The ids of the actions that a pending action depends on and that have not completed. */
  readonly depends_on: readonly string[];
  /** Approval needs a passphrase or Touch ID. */
  readonly step_up: boolean;
  /** An unknown outcome can be checked against the provider. */
  readonly reconcilable: boolean;
  readonly outcomes: readonly Outcome[];
  /** The URL of the resource at the provider. */
  readonly link: string | null;
};

/** The source that confirmed a receipt's effect. The gate writes it to `receipt.result.confirmed_by`. */
export type ConfirmedBy = 'provider' | 'evidence' | 'agent' | 'gate';
