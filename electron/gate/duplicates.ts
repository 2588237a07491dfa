import { isOpen, type ActionRecord, type Flag } from '../../shared/actions/action.ts';
import { isAwaitingOptionalReport, isNotReported } from '../../shared/actions/host-call.ts';
import type { GateContext } from './context.ts';

const MAX_DUPLICATES_READ = 50;
const DUPLICATE_FLAG_CODES = new Set([
  'already_done',
  'may_have_run',
  'duplicate_pending',
  'rejected_before',
  'superseded_before',
]);

function formatDateTime(time: string): string {
  const date = new Date(time);
  const timeText = date.toLocaleTimeString('en-GB', { timeStyle: 'short' });
  return `at ${timeText} on ${date.toLocaleDateString('en-GB', { dateStyle: 'medium' })}`;
}

function createDuplicateFlag(
  action: ActionRecord,
  duplicate: ActionRecord,
  duplicateIds: Set<string>,
  level: Flag['level'],
): Omit<Flag, 'action_id'> | null {
  if (duplicate.status === 'completed') {
    const verb = duplicate.authority?.receipt?.immediate_signal.endsWith('_sent') ? 'sent' : 'done';
    return {
      code: 'already_done',
      level,
      message: `The same was already ${verb} ${formatDateTime(duplicate.updated_at)}.`,
    };
  }
  if (isNotReported(duplicate) || isAwaitingOptionalReport(duplicate)) {
    return {
      code: 'may_have_run',
      level: level === 'info' ? 'warning' : level,
      message: `The same was allowed ${formatDateTime(duplicate.admitted_at ?? duplicate.updated_at)} and its result was not reported, so it may have run.`,
    };
  }
  if (
    isOpen(duplicate.status) &&
    (duplicate.status !== 'awaiting_approval' || duplicate.created_at <= action.created_at)
  ) {
    return {
      code: 'duplicate_pending',
      level,
      message: `An identical request from ${duplicate.agent_name} is already open.`,
    };
  }
  if (duplicate.ending?.code === 'rejected') {
    return {
      code: 'rejected_before',
      level: 'danger',
      message: `The same was asked ${formatDateTime(duplicate.created_at)}. ${duplicate.ending.message}`,
    };
  }
  if (duplicate.superseded_by && !duplicateIds.has(duplicate.superseded_by)) {
    const message = `This repeats a request that was superseded by an edit ${formatDateTime(duplicate.updated_at)}. The edit's approval does not cover it.`;
    return { code: 'superseded_before', level: 'danger', message };
  }
  return null;
}

/** The latest actions that have the same effect, newest first. */
export function readDuplicates(
  { actions }: GateContext<'actions'>,
  action: ActionRecord,
): readonly ActionRecord[] {
  return actions.listByFingerprint(action.fingerprint, MAX_DUPLICATES_READ);
}

/** Returns the flags of `action` with its duplicate flags recomputed, keeping the latest for each code. */
export function mergeDuplicateFlags(
  context: GateContext<'actions' | 'registry'>,
  action: ActionRecord,
  duplicates = readDuplicates(context, action),
): Flag[] {
  const harmless =
    action.lane === null || context.registry.findProvider(action.capability)?.capability.routine;
  const duplicateIds = new Set([action.id, ...duplicates.map((duplicate) => duplicate.id)]);
  const flagsByCode = new Map<string, Flag>();
  for (const duplicate of duplicates) {
    if (duplicate.id === action.id || duplicate.id === action.supersedes) continue;
    const flag = createDuplicateFlag(action, duplicate, duplicateIds, harmless ? 'info' : 'danger');
    // A later run that completed makes an unreported one irrelevant.
    if (flag?.code === 'may_have_run' && flagsByCode.has('already_done')) continue;
    if (flag && !flagsByCode.has(flag.code)) flagsByCode.set(flag.code, { ...flag, action_id: duplicate.id });
  }
  return [...flagsByCode.values(), ...action.flags.filter((flag) => !DUPLICATE_FLAG_CODES.has(flag.code))];
}
