/** The flags of a pending action as they are now. Its row, its detail, a set and the agent's answer all use these. */
import {
  summariseAction,
  type ActionRecord,
  type ActionSummary,
  type Flag,
} from '../../shared/actions/action.ts';
import { Refusal } from '../../shared/refusal.ts';
import { maskRecord } from '../secrets/action-secrets.ts';
import type { GateContext } from './context.ts';
import { readDuplicates, mergeDuplicateFlags } from './duplicates.ts';

const WOULD_FAIL = 'would_fail';
/** A provider's flag for the obstacles at the time of the proposal, which a later report supersedes. */
const NOT_READY = 'not_ready';

/** Why the provider last said that an action cannot succeed. A pending action is one object until it is decided. */
const obstacles = new WeakMap<ActionRecord, string>();

/** An empty `reasons` clears the obstacle. Returns whether it changed. */
export function setObstacles(action: ActionRecord, reasons: readonly string[]): boolean {
  const text = reasons.join(' ');
  const hasChanged = text !== (obstacles.get(action) ?? '');
  obstacles.set(action, text);
  return hasChanged;
}

export function checkNoObstacle(action: ActionRecord): void {
  const text = obstacles.get(action);
  if (text) throw new Refusal(WOULD_FAIL, text);
}

/** An action that has been decided keeps the flags that it had then. */
export function getLiveFlags(
  context: GateContext<'actions' | 'registry'>,
  action: ActionRecord,
  duplicates?: readonly ActionRecord[],
): readonly Flag[] {
  if (action.status !== 'awaiting_approval') return action.flags;
  const flags = mergeDuplicateFlags(context, action, duplicates);
  const text = obstacles.get(action);
  return text
    ? [
        { code: WOULD_FAIL, level: 'warning', message: text },
        ...flags.filter(({ code }) => code !== NOT_READY),
      ]
    : flags;
}

export function summariseWithLiveFlags(
  context: GateContext<'actions' | 'registry'>,
  actions: readonly ActionRecord[],
): ActionSummary[] {
  // A looping agent can leave hundreds of requests with one fingerprint.
  const duplicatesByFingerprint = new Map<string, readonly ActionRecord[]>();
  return actions.map((action) => {
    if (action.status !== 'awaiting_approval') return summariseAction(maskRecord(action, context.actions));
    const duplicates = duplicatesByFingerprint.get(action.fingerprint) ?? readDuplicates(context, action);
    duplicatesByFingerprint.set(action.fingerprint, duplicates);
    return summariseAction(
      maskRecord({ ...action, flags: getLiveFlags(context, action, duplicates) }, context.actions),
    );
  });
}

/** `changed` with live flags, and the pending duplicates whose flags those changes affect. */
export function summariseChanges(
  context: GateContext<'actions' | 'registry'>,
  changed: readonly ActionSummary[],
): ActionSummary[] {
  const pending = context.actions.listUnsettled().filter(({ status }) => status === 'awaiting_approval');
  if (pending.length === 0) return [...changed];
  const changedIds = new Set(changed.map(({ id }) => id));
  const decided = changed.filter(({ status }) => status !== 'awaiting_approval');
  const fingerprints = new Set(decided.map(({ id }) => context.actions.get(id)?.fingerprint));
  const affected = pending.filter(
    ({ id, fingerprint }) => changedIds.has(id) || fingerprints.has(fingerprint),
  );
  const rows = [...changed, ...summariseWithLiveFlags(context, affected)];
  return [...new Map(rows.map((row) => [row.id, row])).values()];
}
