/** Approval, rejection and editing of pending actions. */
import { isSameAccountName } from '../../shared/accounts/account.ts';
import type { ActionRecord, Flag } from '../../shared/actions/action.ts';
import { isReportOptional, pickCallerFields } from '../../shared/actions/host-call.ts';
import type { JsonObject } from '../../shared/json.ts';
import { Refusal } from '../../shared/refusal.ts';
import { removeNonce } from '../secrets/nonce.ts';
import { createStoreAlteredError } from '../store/actions.ts';
import { isStepUp, OS_SESSION, type AuthenticationProof } from '../policy/authentication.ts';
import { findActionAccount } from './account-selection.ts';
import { checkRunnable } from './checks.ts';
import type { GateContext } from './context.ts';
import { checkDependencies } from './dependencies.ts';
import { evaluatePreparedAction, prepareAction } from './prepared-action.ts';
import { checkNoObstacle, getLiveFlags, summariseWithLiveFlags } from './live-flags.ts';
import type { Runner } from './runner.ts';

type DecisionContext = GateContext<
  'actions' | 'agents' | 'ledger' | 'missions' | 'policies' | 'registry' | 'runs' | 'vault'
>;

export interface ReviewedActionRef {
  readonly id: string;
  readonly input_hash: string;
}

function requirePendingAction({ ledger }: GateContext<'ledger'>, id: string): ActionRecord {
  const action = ledger.requireAction(id);
  if (action.status === 'awaiting_approval') return action;
  const reason = action.ending?.message ?? `It is ${action.status}.`;
  throw new Refusal(
    action.ending?.code === 'expired' ? 'expired' : 'not_pending',
    `This request no longer waits for a decision. ${reason}`,
  );
}

/** Throws the refusal that would block the execution of `action` if it were approved now. */
export function checkApprovable(context: Omit<DecisionContext, 'runs'>, action: ActionRecord): void {
  const { provider, payload } = checkRunnable(context, action);
  context.missions.checkAdmission(action, provider.capability);
  checkNoObstacle(action);
  // Last, so that `dependency_pending` means that approving the dependencies too is enough.
  checkDependencies(context.actions, payload);
}

/** Approves all of `reviewed` atomically. The actions execute in that order. */
export function approveActions(
  context: DecisionContext,
  runner: Runner,
  reviewed: readonly ReviewedActionRef[],
  authentication: AuthenticationProof,
): void {
  context.ledger.runApprovalTransaction(() => {
    let after: string | null = null;
    for (const { id, input_hash } of reviewed) {
      const action = requirePendingAction(context, id);
      if (action.input_hash !== input_hash) {
        throw new Refusal(
          'digest_mismatch',
          `“${action.title}” is no longer what was shown, so nothing was approved. Read it again before you approve it.`,
        );
      }
      const flags = getLiveFlags(context, action);
      if (reviewed.length > 1 && flags.some((flag) => flag.level === 'danger')) {
        throw new Refusal(
          'needs_own_review',
          `“${action.title}” is unusual enough to need an approval of its own.`,
        );
      }
      if (context.policies.getSetting(action.capability).step_up && !isStepUp(authentication)) {
        throw new Refusal('step_up_required', 'Approving this needs your passphrase or Touch ID.');
      }
      checkApprovable(context, action);
      context.ledger.approveAction({ ...action, flags }, { by: 'click', authentication }, after);
      // An action whose report is optional may never end, so no later action waits for it.
      if (!isReportOptional(action)) after = id;
    }
    runner.advanceQueue();
  });
}

/** `note` is one note for all, or a note for each id. */
export type RejectionNote = string | Readonly<Record<string, string>>;

/** Needs no provider connection. If `ids` has several entries, those that are no longer pending are skipped. */
export function rejectActions(context: DecisionContext, ids: readonly string[], note: RejectionNote): void {
  const { vault, ledger, actions } = context;
  // Read first, or each duplicate in a set would be stored as a repeat of one that was rejected.
  const records = ids.flatMap((id) => actions.get(id) ?? []);
  const flagsById = new Map(summariseWithLiveFlags(context, records).map(({ id, flags }) => [id, flags]));
  vault.db.transaction(() => {
    for (const id of ids) {
      if (ids.length > 1 && ledger.requireAction(id).status !== 'awaiting_approval') continue;
      const action = requirePendingAction(context, id);
      const flagged = { ...action, flags: flagsById.get(id) ?? action.flags };
      const text = typeof note === 'string' ? note : (note[id] ?? '');
      // The workspace key signs nothing about a record that was edited on disk.
      if (ledger.isIntact(action))
        ledger.rejectAction(flagged, { by: 'click', authentication: OS_SESSION }, text);
      else
        ledger.revokeAction(action, {
          code: 'store_altered',
          message: createStoreAlteredError(`The record of ${id}`).message,
        });
    }
  });
}

/** An input that would prepare the action again. */
function getActionInput(
  { registry, actions }: GateContext<'actions' | 'registry'>,
  action: ActionRecord,
  payload: JsonObject,
): JsonObject {
  const provider = registry.findProvider(action.capability);
  const prepared = removeNonce(payload);
  const input =
    provider?.toEditableInput?.(prepared, actions) ??
    provider?.restoreInput?.(prepared, actions) ??
    actions.readInput(action.id);
  if (!input) throw createStoreAlteredError(`The input of ${action.id}`);
  return input as JsonObject;
}

export function getPendingInput(
  context: GateContext<'actions' | 'ledger' | 'registry'>,
  id: string,
): JsonObject {
  const action = requirePendingAction(context, id);
  return getActionInput(context, action, context.actions.readPayload(action));
}

/** Replaces a pending action with a linked new one: from the principal's edit, or else from the same input. */
export async function supersedeAction(
  context: DecisionContext,
  id: string,
  edited?: JsonObject,
  signal?: AbortSignal,
): Promise<ActionRecord> {
  const { vault, actions, ledger } = context;
  const old = requirePendingAction(context, id);
  if (!ledger.isIntact(old)) throw createStoreAlteredError(`The record of ${id}`);
  const oldPayload = actions.readPayload(old);
  const input = edited ?? getActionInput(context, old, oldPayload);

  const { agent_id, agent_name, asked_at, mission_id, capability, reason, origin, request_hash, trace } = old;
  const inherited = {
    agent_id,
    agent_name,
    asked_at,
    mission_id,
    capability,
    reason,
    origin,
    request_hash,
    trace,
  };
  const request = {
    ...inherited,
    input,
    pinned_account:
      edited?.['account'] === undefined ? (findActionAccount(context, old) ?? old.account)?.name : undefined,
    bound_to: null,
    idempotency_key: null,
    supersedes: id,
    ...pickCallerFields(old),
  };
  const preparedAction = await prepareAction(context, request, { payload: oldPayload, flags: old.flags });
  const flag = edited
    ? EDITED_FLAG
    : createReviewFlag(oldPayload['account'], preparedAction.payload['account']);
  const inheritedFlags = edited ? [] : old.flags.filter((earlier) => earlier.code === EDITED_FLAG.code);
  const storeReplacement = (): ActionRecord => {
    signal?.throwIfAborted();
    ledger.revokeAction(
      requirePendingAction(context, id),
      { code: 'superseded', message: flag.message },
      preparedAction.id,
    );
    return evaluatePreparedAction(context, {
      ...preparedAction,
      flags: [{ ...flag, action_id: id }, ...inheritedFlags, ...preparedAction.flags],
    }).storeAction();
  };
  return context.actions.withStagedBlobs(preparedAction.blobs, () => vault.db.transaction(storeReplacement));
}

const EDITED_FLAG: Flag = {
  code: 'edited',
  level: 'info',
  message: 'The principal edited this request before deciding on it.',
};

function createReviewFlag(before: unknown, now: unknown): Flag {
  return typeof before === 'string' && typeof now === 'string' && !isSameAccountName(before, now)
    ? {
        code: 'account_changed',
        level: 'danger',
        message: `The account changed from ${before} to ${now} after this was proposed.`,
      }
    : {
        code: 'prepared_again',
        level: 'info',
        message:
          'Prepared again, because the connection, the policy or a request that it depended on changed.',
      };
}
