/**
 * Builds the protocol objects that carry an action's authority. Their members are written in canonical order, in
 * which they serialise several times faster; any order would give the same bytes.
 */
import type {
  ActionRecord,
  ActionSummary,
  Authority,
  ConfirmedBy,
  DecidedBy,
} from '../../shared/actions/action.ts';
import { toWellFormedJson, type JsonObject } from '../../shared/json.ts';
import { createRuleProof, RULE_METHOD } from '../../shared/policy/rule-digest.ts';
import type { RuleDefinition } from '../../shared/policy/saved-rule.ts';
import { serialiseCanonicalJson } from '../../shared/protocol/canonical.ts';
import { digestJson } from '../../shared/protocol/digest.ts';
import { generateId, generateRandomHex } from '../../shared/protocol/ids.ts';
import type { Decision, Policy, Receipt, Signature } from '../../shared/protocol/objects.ts';
import { generateSpanId } from '../../shared/protocol/trace-context.ts';
import { formatIsoTimestamp, MINUTE_MS } from '../../shared/time.ts';
import type { Signer } from '../keys/signer.ts';
import type { AuthenticationProof } from '../policy/authentication.ts';
import type { Confirmed } from '../providers/provider.ts';

export const APPROVAL_TIMEOUT_MS = 5 * MINUTE_MS;

/** Reserves the position of `signature` in canonical key order. */
const SIGNATURE_PLACEHOLDER = undefined as unknown as Signature;

export type Decider =
  | { readonly by: 'click'; readonly authentication: AuthenticationProof }
  /** With `rules`, saved rules allowed it. Without, the class's own policy did. */
  | { readonly by: 'policy'; readonly rules?: readonly RuleDefinition[] }
  | { readonly by: 'mission'; readonly mission_id: string; readonly contract_digest: string };

const SOURCE: Record<DecidedBy, string> = {
  click: 'desktop',
  policy: 'standing_policy',
  mission: 'mission_contract',
};

export function requireAuthority(action: ActionRecord): Authority {
  if (!action.authority) throw new Error(`${action.id} was refused, so it has no authority`);
  return action.authority;
}

export function createAuthority(workspace_id: string, summary: ActionSummary, policy: Policy): Authority {
  const { id, capability, target, input_hash, title, created_at, expires_at } = summary;
  return {
    action: {
      capability,
      execution_id: id,
      input_hash,
      schema: 'mission-action/v1',
      target,
      title,
      workspace_id,
    },
    decision: null,
    grant: {
      capability,
      created_at,
      execution_count: 0,
      expires_at,
      grant_id: generateId('grant'),
      input_hash,
      lifetime: 'single_action',
      max_executions: 1,
      revocable: true,
      schema: 'mission-grant/v1',
      target,
      workspace_id,
    },
    policy,
    receipt: null,
  };
}

/** Who decided, and the digest of what they decided on: the payload on screen, the policy or the contract. */
function getAttribution(
  decider: Decider,
  { action, policy }: Authority,
): { principal: string; proof: Omit<Decision['authentication'], 'verified_at'> } {
  if (decider.by === 'click') {
    return {
      principal: 'principal:owner',
      proof: { ...decider.authentication, proof_digest: action.input_hash },
    };
  }
  if (decider.by === 'policy' && decider.rules) {
    const proof = createRuleProof(decider.rules);
    return { principal: `${RULE_METHOD}:${proof.proof_digest}`, proof: { method: RULE_METHOD, ...proof } };
  }
  const method = SOURCE[decider.by];
  const [credential_id, proof_digest] =
    decider.by === 'policy'
      ? [policy.capability, digestJson(policy)]
      : [decider.mission_id, decider.contract_digest];
  return { principal: `${decider.by}:${credential_id}`, proof: { method, credential_id, proof_digest } };
}

export function signDecision(
  signer: Signer,
  authority: Authority,
  outcome: Decision['outcome'],
  decider: Decider,
  at: string,
  lifetimeMs = APPROVAL_TIMEOUT_MS,
): Decision {
  const { principal, proof } = getAttribution(decider, authority);
  const { action, grant, policy } = authority;
  return signer.sign({
    approval: policy.approval ?? SOURCE[decider.by],
    authentication: {
      credential_id: proof.credential_id,
      method: proof.method,
      proof_digest: proof.proof_digest,
      verified_at: at,
    },
    capability: action.capability,
    decided_at: at,
    decision_id: generateId('decision'),
    execution_id: action.execution_id,
    expires_at: formatIsoTimestamp(Math.min(Date.parse(at) + lifetimeMs, Date.parse(grant.expires_at))),
    grant_id: grant.grant_id,
    input_hash: action.input_hash,
    nonce: generateRandomHex(16),
    outcome,
    principal,
    schema: 'mission-decision/v2' as const,
    signature: SIGNATURE_PLACEHOLDER,
    source: SOURCE[decider.by],
    target: action.target,
    workspace_id: action.workspace_id,
  });
}

export function signReceipt(
  signer: Signer,
  record: ActionRecord,
  effect: Confirmed,
  confirmed_by: ConfirmedBy,
  at: string,
): Receipt {
  const { action, grant, decision, policy } = requireAuthority(record);
  if (!decision || !record.admitted_at) throw new Error(`${record.id} was never admitted`);
  const result = {
    ...toWellFormedJson(effect.result),
    admitted_at: record.admitted_at,
    confirmed_by,
    run_id: record.run?.id,
    sandboxed: record.run && true,
    supersedes: record.supersedes ?? undefined,
  };
  return signer.sign({
    capability: action.capability,
    completed_at: at,
    digests: {
      action: digestJson(action),
      decision: digestJson(decision),
      grant: digestJson(grant),
      payload: record.input_hash,
      policy: digestJson(policy),
    },
    execution_id: action.execution_id,
    grant_id: grant.grant_id,
    immediate_signal: effect.signal,
    input_hash: action.input_hash,
    receipt_id: generateId('receipt'),
    result: JSON.parse(serialiseCanonicalJson(result)) as JsonObject,
    schema: 'mission-execution-receipt/v2' as const,
    signature: SIGNATURE_PLACEHOLDER,
    status: 'completed' as const,
    target: action.target,
    trace_context: {
      enqueue_span_id: record.trace.enqueue_span_id,
      process_span_id: generateSpanId(),
      trace_id: record.trace.trace_id,
    },
    workspace_id: action.workspace_id,
  });
}
