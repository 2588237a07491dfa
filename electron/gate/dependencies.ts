/** An action can build on earlier ones that are still open, as a commit does on the creation of its branch. */
import type { ActionRecord, Flag } from '../../shared/actions/action.ts';
import type { JsonObject } from '../../shared/json.ts';
import { serialiseCanonicalJson } from '../../shared/protocol/canonical.ts';
import { generateId } from '../../shared/protocol/ids.ts';
import { Refusal } from '../../shared/refusal.ts';
import type { ActionStore } from '../store/actions.ts';
import { requireAuthority, createAuthority } from './authority.ts';
import type { GateContext } from './context.ts';

const RETURNED_FLAG_CODE = 'returned';

/** The actions that `payload.follows` names, or their replacements, that have not completed. */
export function findUnmetDependencies(actions: ActionStore, payload: JsonObject): ActionRecord[] {
  return ((payload['follows'] ?? []) as readonly string[]).flatMap((id) => {
    let dependency = actions.get(id);
    while (dependency?.superseded_by) dependency = actions.get(dependency.superseded_by);
    return dependency && dependency.status !== 'completed' ? dependency : [];
  });
}

/** It has been approved and has not ended, so an action that depends on it can wait for it. */
export function isInProgress({ status }: ActionRecord): boolean {
  return status === 'approved' || status === 'queued' || status === 'working';
}

/** Throws unless every dependency has completed or is in progress. */
export function checkDependencies(actions: ActionStore, payload: JsonObject): void {
  const blocking = findUnmetDependencies(actions, payload).filter((dependency) => !isInProgress(dependency));
  const dependency = blocking.find(({ status }) => status !== 'awaiting_approval') ?? blocking[0];
  if (!dependency) return;
  const subject = `It depends on “${dependency.title}”`;
  if (dependency.status === 'awaiting_approval')
    throw new Refusal('dependency_pending', `${subject}, which still waits for your approval.`);
  if (dependency.status === 'outcome_unknown')
    throw new Refusal('dependency_unknown', `${subject}, whose outcome is unknown. Settle that first.`);
  throw new Refusal(
    'dependency_failed',
    `${subject}, which was not done. ${dependency.ending?.message ?? ''}`.trim(),
  );
}

/**
 * Ends an approved action whose `dependency` did not complete, and stores a copy that awaits approval. The signed
 * decision stays with the original, and the original's id answers with the copy.
 */
export function returnToInbox(
  context: GateContext<'actions' | 'ledger' | 'vault'>,
  action: ActionRecord,
  dependency: ActionRecord,
): void {
  const { vault, ledger, actions } = context;
  const message = `It was approved but not run, because “${dependency.title}” did not complete.`;
  const flag: Flag = { code: RETURNED_FLAG_CODE, level: 'warning', message, action_id: dependency.id };
  const now = ledger.getMonotonicTime(action);
  const copy: ActionRecord = {
    ...action,
    id: generateId('exec'),
    status: 'awaiting_approval',
    created_at: now,
    updated_at: now,
    after: null,
    decided_by: null,
    idempotency_key: null,
    supersedes: action.id,
    flags: [flag, ...action.flags.filter(({ code }) => code !== RETURNED_FLAG_CODE)],
  };
  const [payloadText, input] = [
    serialiseCanonicalJson(actions.readPayload(action)),
    actions.readInput(action.id),
  ];
  vault.db.transaction(() => {
    ledger.revokeAction(action, { code: 'batch_stopped', message }, copy.id);
    const authority = createAuthority(vault.signer.workspace_id, copy, requireAuthority(action).policy);
    actions.savePayload(ledger.openAction({ ...copy, authority }), payloadText, input, new Map());
  });
}
