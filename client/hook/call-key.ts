/**
 * Finds the action of a call whose events have no call id in common. The nth operation of a session on one command or
 * file has the idempotency key `hook:DIGEST:n`, so the app's index of keys holds all the state.
 */
import { resolve } from 'node:path';
import type { ActionSummary } from '../../shared/actions/action.ts';
import type { Client } from '../client.ts';
import type { HookedCall, Operation } from './event.ts';

/** Uses only what a program repeats in its permission event: the command, the path or the URL. */
function createKey({ sessionId }: HookedCall, { input, cwd }: Operation, sequenceNumber: number): string {
  const path = input['file_path'];
  const subject =
    typeof path === 'string' ? [resolve(cwd, path)] : [cwd, input['command'] ?? input['url'] ?? input];
  const { hash } = process.getBuiltinModule('node:crypto');
  return `hook:${hash('sha256', JSON.stringify([sessionId, subject])).slice(0, 32)}:${sequenceNumber}`;
}

/** Doubles and then bisects, so that a command's nth repeat takes O(log n) requests. */
async function findLatestCall(
  client: Client,
  call: HookedCall,
  operation: Operation,
): Promise<{ count: number; action?: ActionSummary }> {
  let latest: { count: number; action?: ActionSummary } = { count: 0 };
  let firstUnused = Infinity;
  while (latest.count + 1 < firstUnused) {
    const count =
      firstUnused === Infinity ? latest.count * 2 + 1 : Math.floor((latest.count + firstUnused) / 2);
    const action = await client.findAction(createKey(call, operation, count));
    if (action) latest = { count, action };
    else firstUnused = count;
  }
  return latest;
}

export async function allocateKey(client: Client, call: HookedCall, operation: Operation): Promise<string> {
  return (
    call.callKey ?? createKey(call, operation, (await findLatestCall(client, call, operation)).count + 1)
  );
}

/** The latest action for `operation`, if its grant was claimed and its result has not been reported. */
export async function findClaimedAction(
  client: Client,
  call: HookedCall,
  operation: Operation,
): Promise<ActionSummary | undefined> {
  const action = call.callKey
    ? await client.findAction(call.callKey)
    : (await findLatestCall(client, call, operation)).action;
  return action?.status === 'working' || action?.status === 'outcome_unknown' ? action : undefined;
}
