import type { PolicyClause } from '../policy/rule.ts';
import type { Signature } from '../protocol/objects.ts';
import { findContractCapability, type Bounds, type Criterion } from '../providers/index.ts';

export type Clause = PolicyClause<Bounds>;

export type Limits = { readonly writes?: number; readonly model_spend?: number };

/** What a mission may do, and until when. */
export type Terms = {
  readonly title: string;
  readonly expires_at: string;
  readonly capabilities: readonly Clause[];
  readonly limits: Limits;
  readonly completion: readonly Criterion[];
};

/** Signed once, and never changed. A standing decision names the digest of the whole object. */
export type Contract = Terms & {
  readonly schema: 'countersign-mission-contract/v1';
  readonly workspace_id: string;
  readonly mission_id: string;
  readonly agent_id: string;
  /** Null when the principal authorised it. Otherwise it narrows this contract. */
  readonly parent: { readonly mission_id: string; readonly contract_digest: string } | null;
  readonly authorised_at: string;
  readonly signature: Signature;
};

/** Whether an action of `capability` counts towards `limits.writes`. */
export function isCountedWrite(capability: string): boolean {
  return findContractCapability(capability)?.clause.isWrite ?? false;
}
