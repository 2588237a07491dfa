/** Builds the views of an action for the agent API and for the window. */
import type { ActionDetail, ActionRecord } from '../../shared/actions/action.ts';
import { isNotReported } from '../../shared/actions/host-call.ts';
import type { ActionAnswer } from '../../shared/actions/proposal.ts';
import type { Steps } from '../../shared/diff/steps.ts';
import type { JsonObject } from '../../shared/json.ts';
import type { Chain, Execution, Interruption, Outcome } from '../../shared/protocol/objects.ts';
import { Refusal } from '../../shared/refusal.ts';
import { hasSecretFlag, maskForReview, maskRecord, mayHoldSecret } from '../secrets/action-secrets.ts';
import { removeNonce } from '../secrets/nonce.ts';
import type { ActionStore } from '../store/actions.ts';
import { requireAuthority } from './authority.ts';
import { catchRefusal, STALE_CODES } from './checks.ts';
import type { SavedChain } from '../../shared/export/parts.ts';
import type { GateContext } from './context.ts';
import { checkApprovable } from './decisions.ts';
import { findUnmetDependencies } from './dependencies.ts';
import { isHostRun } from './host-run.ts';
import { getLiveFlags } from './live-flags.ts';

function getStatusMessage(context: GateContext<'registry'>, action: ActionRecord): string {
  const endingMessage = action.ending?.message ?? '';
  const summary = action.authority?.receipt?.result['summary'];
  switch (action.status) {
    case 'awaiting_approval':
      return 'Pending, not executed: nothing has run. It waits for the principal. Wait on this execution id, and do not propose it again.';
    case 'approved':
      return isHostRun(context, action)
        ? 'Approved. Claim the grant, run it once, and report.'
        : 'Approved, and not yet run. Wait on this execution id.';
    case 'queued':
      return 'Approved, and waiting its turn. Nothing has run yet. Wait on this execution id.';
    case 'working':
      return 'Under way. Do not propose it again.';
    case 'completed':
      return `Completed. ${typeof summary === 'string' ? summary : endingMessage}`;
    case 'failed':
      return `Failed. ${endingMessage}`;
    case 'failed_safe':
      return `It had no effect. ${endingMessage} You may propose it again, under a new idempotency key.`;
    case 'outcome_unknown':
      if (isNotReported(action))
        return `It is not known whether this ran. ${endingMessage} Check before you repeat it.`;
      return `It is not known whether this took effect. ${endingMessage} Do not retry: the same action is blocked until evidence or the principal settles it.`;
    case 'revoked':
    case 'refused':
      if (action.ending?.code === 'rejected')
        return `${endingMessage} (Not executed. Do not propose it again unchanged.)`;
      return `Not executed. ${endingMessage}`;
  }
}

/** A replacement reports the idempotency key of the original action. */
function getIdempotencyKey(actions: ActionStore, action: ActionRecord): string {
  const earlier = action.supersedes && actions.get(action.supersedes);
  return earlier ? getIdempotencyKey(actions, earlier) : (action.idempotency_key ?? action.id);
}

/** The agent runs the input of a host-run class itself, so that comes back as it was proposed. */
function getExecutionInput(
  { actions, registry }: GateContext<'actions' | 'registry'>,
  action: ActionRecord,
): JsonObject {
  if (action.erased_at) return {};
  const provider = registry.findProvider(action.capability);
  const payload = actions.readPayload(action);
  if (provider?.execute) return payload;
  return provider?.restoreInput?.(removeNonce(payload), actions) ?? removeNonce(payload);
}

function createExecutionView(context: GateContext<'actions' | 'registry'>, action: ActionRecord): Execution {
  const { actions } = context;
  const { grant, receipt } = requireAuthority(action);
  if (action.status === 'refused') throw new Error(`${action.id} was refused, so it has no execution`);
  const output = action.admitted_at ? actions.readOutput(action.id) : null;
  return {
    schema: 'mission-desktop-execution/v1',
    execution_id: action.id,
    workspace_id: grant.workspace_id,
    capability: action.capability,
    title: action.title,
    status: action.status,
    input: getExecutionInput(context, action),
    input_hash: action.input_hash,
    idempotency_key: getIdempotencyKey(actions, action),
    grant,
    created_at: action.created_at,
    updated_at: action.updated_at,
    started_at: action.admitted_at ?? undefined,
    completed_at: action.status === 'completed' ? action.updated_at : undefined,
    error:
      action.ending && action.status !== 'completed'
        ? `${action.ending.code}: ${action.ending.message}`
        : undefined,
    receipt_id: receipt?.receipt_id,
    result_preview: receipt || output ? { ...output, ...receipt?.result } : undefined,
    trace_context: action.trace,
  };
}

function createInterruption(action: ActionRecord): Interruption {
  return {
    schema: 'mission-authority-interruption/v1',
    execution_id: action.id,
    grant_id: requireAuthority(action).grant.grant_id,
    capability: action.capability,
    target: action.target,
    trace_id: action.trace.trace_id,
    paused_at: action.created_at,
  };
}

/** `action` is the latest replacement of the action `requestedId`. */
export function createActionAnswer(
  context: GateContext<'actions' | 'registry'>,
  action: ActionRecord,
  requestedId: string,
): ActionAnswer {
  const edited = action.flags.some((flag) => flag.code === 'edited');
  const notice = edited
    ? 'The principal edited your request: execution.input is the edited version, and the only one that can run. '
    : '';
  return {
    execution: createExecutionView(context, action),
    interruption: action.status === 'awaiting_approval' ? createInterruption(action) : undefined,
    receipt: action.authority?.receipt ?? undefined,
    message:
      notice +
      getStatusMessage(context, action) +
      (action.erased_at ? ' Its input and output have since been erased.' : ''),
    warnings: getLiveFlags(context, action)
      .filter((flag) => !flag.principal_only && isSameAgentAction(context, action, flag.action_id))
      .map(({ code, level, message }) => ({ code, level, message })),
    ending: action.ending ?? undefined,
    finding: action.finding ?? undefined,
    replaces: action.id === requestedId ? undefined : requestedId,
  };
}

/** An agent sees only its own actions, so a flag about another agent's stays with the principal. */
function isSameAgentAction(
  { actions }: GateContext<'actions'>,
  action: ActionRecord,
  otherId: string | undefined,
): boolean {
  return otherId === undefined || actions.get(otherId)?.agent_id === action.agent_id;
}

function requireSignedParts(record: ActionRecord): Omit<Chain, 'payload'> & Pick<SavedChain, 'rules'> {
  const { action, grant, decision, policy, receipt, rules } = record.authority ?? {};
  if (!action || !grant || !decision || !policy || !receipt) {
    throw new Refusal(
      'no_receipt',
      `${record.id} is ${record.status} and has no receipt, so there is no chain.`,
    );
  }
  return { action, grant, decision, policy, receipt, ...(rules && { rules }) };
}

export function buildChain({ actions }: GateContext<'actions'>, record: ActionRecord): Chain {
  const { receipt, ...parts } = requireSignedParts(record);
  return { ...parts, payload: actions.readPayload(record), receipt };
}

/** The chain of `record`, with `erased_at` instead of a payload that was erased. */
export function getSavedChain(context: GateContext<'actions'>, record: ActionRecord): SavedChain {
  const { erased_at } = record;
  return erased_at ? { ...requireSignedParts(record), erased_at } : buildChain(context, record);
}

export function* createActionDetail(
  context: GateContext<'actions' | 'agents' | 'ledger' | 'missions' | 'policies' | 'registry' | 'vault'>,
  action: ActionRecord,
  outcomes: readonly Outcome[],
): Steps<ActionDetail> {
  const { actions, registry, policies } = context;
  const provider = registry.findProvider(action.capability);
  const pending = action.status === 'awaiting_approval';
  const receipt = action.authority?.receipt;
  let payload = null as JsonObject | null;
  let restored_input: JsonObject | undefined;
  // An action whose payload was damaged is still shown, so that it can be rejected.
  const hold = catchRefusal(() => {
    if (action.authority && !action.erased_at) payload = removeNonce(actions.readPayload(action));
    if (payload) restored_input = provider?.restoreInput?.(payload, actions);
    if (pending) checkApprovable(context, action);
  });
  const record = maskRecord({ ...action, flags: getLiveFlags(context, action) }, actions);
  const dependencies = pending && payload ? findUnmetDependencies(actions, payload) : [];
  const waits_for = dependencies.filter(({ status }) => status === 'awaiting_approval').map(({ id }) => id);
  const detail = {
    ...record,
    refused_input: (!action.authority && actions.readInput(action.id)) || undefined,
    editable: pending && payload !== null && provider?.toEditableInput !== undefined,
    hold: hold && {
      code: hold.code,
      message: hold.message,
      review: STALE_CODES.has(hold.code),
      ...(hold.code === 'dependency_pending' && { waits_for }),
    },
    depends_on: dependencies.map(({ id }) => id),
    step_up: policies.getSetting(action.capability).step_up,
    reconcilable: action.status === 'outcome_unknown' && provider?.reconcile !== undefined,
    outcomes,
    link: (payload && receipt && provider?.getLink?.(payload, receipt.result)) ?? null,
  };
  // The state of the action is read before the first yield, so that it is of one moment.
  const content = { payload, restored_input, output: yield* actions.readOutputInSteps(action.id) };
  yield;
  // A payload in which the gate found no secret need not be scanned again.
  const masked =
    mayHoldSecret(action) || restored_input || content.output ? yield* maskForReview(content) : undefined;
  return {
    ...detail,
    ...content,
    masked: masked ?? (provider?.showsBlobs && hasSecretFlag(action) ? content : undefined),
  };
}
