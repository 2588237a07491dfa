import type { ActionDetail, DecidedBy } from '../../shared/actions/action.ts';
import { findDecider, type Decider } from '../../shared/actions/decider.ts';

export const DECIDER_LABELS: Readonly<Record<DecidedBy, string>> = {
  click: 'You',
  policy: 'Rule, policy or sandbox',
  mission: 'A mission',
};

const APPROVAL_LABELS: Readonly<Record<Exclude<Decider, 'click'>, string>> = {
  mission: 'Approved by a mission’s contract',
  rule: 'Approved by rule',
  rule_in_sandbox: 'Approved by rule and because it ran in the sandbox',
  sandbox: 'Approved because it ran in the sandbox',
  policy: 'Approved by a standing policy',
};

const AUTHENTICATION_LABELS: Readonly<Record<string, string>> = {
  passphrase: ', with your passphrase',
  touch_id: ', with Touch ID',
};

/** Who or what decided, in a sentence. An expiry is nobody's decision. */
export function describeDecider({ authority, capability, decided_by, run, status }: ActionDetail): string {
  const decision = authority?.decision;
  if (!authority) return 'The gate refused it before anyone was asked';
  if (!decision)
    return status === 'awaiting_approval' ? 'It waits for your decision' : 'No decision was made';
  const decider = findDecider({
    capability,
    decided_by,
    rules: authority.rules,
    isSandboxed: run !== undefined,
  });
  if (decider && decider !== 'click') return `${APPROVAL_LABELS[decider]}, without a click`;
  return `${decision.outcome === 'approved' ? 'Approved' : 'Rejected'} by you${AUTHENTICATION_LABELS[decision.authentication.method] ?? ''}`;
}
