/** Whether a receipt's effect was allowed: by an approval, once, and in time. */
import type { Chain, Receipt } from '../protocol/objects.ts';
import { timeSchema } from '../protocol/objects.ts';
import { formatFieldPath, createProblem, type Problem } from './problem.ts';

type Executed = Pick<Chain, 'grant' | 'decision' | 'policy' | 'receipt'>;

export function checkAuthority({ grant, decision, policy }: Executed): Problem[] {
  const problems: Problem[] = [];
  const addProblem = (code: string, path: string, message: string): number =>
    problems.push(createProblem('authority', code, path, message));
  if (decision.outcome !== 'approved') {
    addProblem(
      'not_approved',
      '/decision/outcome',
      'decision.outcome is "rejected", yet there is a receipt.',
    );
  }
  if (grant.revoked_at) {
    addProblem('grant_revoked', '/grant/revoked_at', 'grant.revoked_at is set, yet there is a receipt.');
  }
  // The profile lets a receipt digest its grant as issued (0) or as consumed (1).
  if (grant.execution_count > 1) {
    const message = `grant.execution_count is ${grant.execution_count}, but a receipt stands for exactly one use.`;
    addProblem('grant_overused', '/grant/execution_count', message);
  }
  if (grant.max_executions > policy.max_executions) {
    const message = `grant.max_executions is ${grant.max_executions}, but the policy allows ${policy.max_executions}.`;
    addProblem('grant_exceeds_policy', '/grant/max_executions', message);
  }
  return problems;
}

/** A time, and the field that gives it. */
interface TimeField {
  readonly path: string;
  readonly text: string;
  readonly ms: number;
}

function parseTimeField(path: string, text: string): TimeField {
  return { path, text, ms: Date.parse(text) };
}

const ADMITTED_AT = '/receipt/result/admitted_at';

/**
 * When the grant was used. A slow provider or late evidence completes an action after its authority has expired,
 * so our receipts say when it was admitted. For any other, completion is all that is known.
 */
export function getGrantUseTime(receipt: Receipt): string {
  const admitted = receipt.result['admitted_at'];
  return typeof admitted === 'string' ? admitted : receipt.completed_at;
}

export function checkTimes({ grant, decision, receipt }: Executed): Problem[] {
  const admitted = receipt.result['admitted_at'];
  if (admitted !== undefined && !timeSchema.validate(admitted)) {
    return [
      createProblem('times', 'invalid_time', ADMITTED_AT, `${formatFieldPath(ADMITTED_AT)} is not a time.`),
    ];
  }
  const granted = parseTimeField('/grant/created_at', grant.created_at);
  const grantExpiry = parseTimeField('/grant/expires_at', grant.expires_at);
  const decided = parseTimeField('/decision/decided_at', decision.decided_at);
  const decisionExpiry = parseTimeField('/decision/expires_at', decision.expires_at);
  const authenticated = parseTimeField(
    '/decision/authentication/verified_at',
    decision.authentication.verified_at,
  );
  const completed = parseTimeField('/receipt/completed_at', receipt.completed_at);
  const used = admitted === undefined ? completed : parseTimeField(ADMITTED_AT, getGrantUseTime(receipt));

  const problems: Problem[] = [];
  const checkOrder = (code: string, earlier: TimeField, later: TimeField): void => {
    if (earlier.ms <= later.ms) return;
    const message = `${formatFieldPath(earlier.path)} (${earlier.text}) is after ${formatFieldPath(later.path)} (${later.text}).`;
    problems.push(createProblem('times', code, earlier.path, message));
  };
  checkOrder('decided_before_grant', granted, decided);
  checkOrder('executed_before_decision', decided, used);
  checkOrder('executed_before_authentication', authenticated, used);
  checkOrder('grant_expired', used, grantExpiry);
  checkOrder('decision_expired', used, decisionExpiry);
  checkOrder('completed_before_admission', used, completed);
  return problems;
}
