import type { ActionAnswer, Proposal } from '../../shared/actions/proposal.ts';
import { Refusal } from '../../shared/refusal.ts';
import type { Client } from '../client.ts';
import { waitForDecision, isUndecided, NotRun } from '../guard.ts';
import { allocateKey, findClaimedAction } from './call-key.ts';
import type { BeforeEvent, Operation, PermissionEvent } from './event.ts';
import { createAppClosedRefusal } from './failure.ts';
import { createProposal } from './operation.ts';

export interface AuthoriseOptions {
  /** The decision timeout, in seconds. */
  readonly wait: number;
  /** The id of the mission that the call is made under. */
  readonly mission?: string;
  readonly signal?: AbortSignal;
}

interface Part {
  readonly operation: Operation;
  readonly proposal: Proposal;
  /** The latest answer about its action. */
  answer: ActionAnswer;
  isClaimed: boolean;
}

const PATCH_ABANDONED = 'The patch was not applied, because not all of its files were approved.';

/** Returns the execution ids once every operation is approved and its grant is claimed. Anything else throws. */
export async function authoriseCall(
  client: Client,
  event: BeforeEvent,
  options: AuthoriseOptions,
): Promise<string[]> {
  const hook = { wait_seconds: options.wait, session_id: event.sessionId };
  const mission_id = options.mission || undefined;
  const drafts = event.operations.map((operation) => ({ operation, proposal: createProposal(operation) }));
  const parts: Part[] = [];
  const failed = new AbortController();
  let claims: Promise<void>[] = [];
  try {
    // A proposal ends its session's claimed calls, so all are proposed before the first is claimed.
    for (const [index, draft] of drafts.entries()) {
      const idempotency_key = await allocateKey(client, event, draft.operation);
      const reason = `File ${index + 1} of ${drafts.length} in one patch, which is applied only if all are approved.`;
      const body = {
        ...draft.proposal,
        ...(drafts.length > 1 && { reason }),
        idempotency_key,
        hook,
        mission_id,
      };
      parts.push({ ...draft, answer: await client.propose(body, { wait: 0 }), isClaimed: false });
    }
    claims = parts.map((part) => {
      const signal = AbortSignal.any([failed.signal, options.signal ?? []].flat());
      return claimWhenApproved(client, part, { wait: options.wait, signal });
    });
    await Promise.all(claims);
    if (parts.length > 1) parts.forEach(checkFileUnchanged);
    const ids = parts.map(({ answer }) => answer.execution.execution_id);
    const message = 'This tool does not report its result.';
    for (const id of event.isUnreported ? ids : [])
      await client.report(id, { status: 'outcome_unknown', message });
    return ids;
  } catch (error) {
    failed.abort();
    await Promise.allSettled(claims);
    // Each request fails harmlessly if its action has already ended.
    await Promise.allSettled(
      parts.map(({ answer: { execution }, isClaimed }) =>
        isClaimed
          ? client.report(execution.execution_id, { status: 'failed_safe', message: PATCH_ABANDONED })
          : client.withdraw(execution.execution_id),
      ),
    );
    throw error;
  }
}

/** Claims at once, because the app withdraws an approved call that has no open wait. */
async function claimWhenApproved(client: Client, part: Part, options: AuthoriseOptions): Promise<void> {
  const answer = (part.answer = await waitForDecision(client, part.answer, options));
  if (answer.disconnected) throw createAppClosedRefusal();
  if (isUndecided(answer) || answer.ending?.code === 'expired') {
    throw new Refusal(
      'deadline',
      `No decision came before the timeout (--wait ${options.wait}). That is not a rejection: ask the user, or try again later.`,
    );
  }
  if (answer.execution.status !== 'approved') throw new NotRun(answer);
  checkFileUnchanged(part);
  options.signal?.throwIfAborted();
  await client.claim(answer.execution.execution_id);
  part.isClaimed = true;
}

function checkFileUnchanged({ operation, proposal }: Part): void {
  if (JSON.stringify(createProposal(operation)) === JSON.stringify(proposal)) return;
  throw new Refusal('stale', 'The file changed while the edit awaited approval. Read it and edit it afresh.');
}

/** Whether the hook has just allowed this call. If not, the program's own prompt must appear. */
export async function isCallAuthorised(client: Client, event: PermissionEvent): Promise<boolean> {
  for (const operation of event.operations) {
    if ((await findClaimedAction(client, event, operation))?.status !== 'working') return false;
  }
  return true;
}
