/** Actions that the agent runs itself: it claims the grant once, acts, and reports. */
import type { ActionRecord } from '../../shared/actions/action.ts';
import {
  isReportOptional,
  NOT_REPORTED,
  OPTIONAL_REPORT_TIMEOUT_MS,
} from '../../shared/actions/host-call.ts';
import type { Report } from '../../shared/actions/proposal.ts';
import { digestJson } from '../../shared/protocol/digest.ts';
import { Refusal } from '../../shared/refusal.ts';
import { HOUR_MS } from '../../shared/time.ts';
import type { Effect } from '../providers/provider.ts';
import type { GateContext } from './context.ts';
import type { Runner } from './runner.ts';
import { loadAdmittedAction, settleAction } from './settle.ts';

export type HostRunContext = GateContext<
  'actions' | 'ledger' | 'missions' | 'outcomeStore' | 'policies' | 'registry' | 'storage' | 'vault'
>;

const REPORT_TIMEOUT_MS = HOUR_MS;

/** Ends the host-run calls whose caller has stopped waiting or has started another call. */
export interface CallTracker {
  /** Called for each proposal. */
  endCallsBefore(next: ActionRecord): void;
  /** Called when a caller starts to wait. The returned function is called when it stops. */
  trackWait(action: ActionRecord): (disconnected: boolean) => void;
  /** Called on each sweep. */
  revokeAbandoned(): void;
  close(): void;
}

export const NOT_REPORTED_EFFECT = {
  kind: 'unknown',
  code: NOT_REPORTED,
  message:
    'The call was allowed, but the agent program did not report its result. It may have been interrupted, or refused by the program’s own rules.',
} as const;

export function isHostRun({ registry }: GateContext<'registry'>, action: ActionRecord): boolean {
  const provider = registry.findProvider(action.capability);
  return provider !== undefined && !provider.execute;
}

function checkHostRun(context: GateContext<'registry'>, action: ActionRecord): void {
  if (isHostRun(context, action)) return;
  throw new Refusal(
    'not_host_run',
    `Countersign runs ${action.capability} itself. Wait for the action to end.`,
  );
}

export function claimHostRun(
  context: GateContext<'registry'>,
  runner: Runner,
  action: ActionRecord,
): ActionRecord {
  checkHostRun(context, action);
  if (action.admitted_at) {
    throw new Refusal('already_claimed', `The grant of ${action.id} has been used. Do not run it again.`);
  }
  if (action.status !== 'approved') {
    throw new Refusal('not_approved', `${action.id} is ${action.status}, not approved. Do not run it.`);
  }
  return runner.admitAction(action).action;
}

function toEffect(action: ActionRecord, report: Report): Effect {
  if (isReportOptional(action) && report.status === 'outcome_unknown') {
    return { kind: 'unknown', code: NOT_REPORTED, message: `The agent reported: ${report.message}` };
  }
  if (report.status !== 'completed') {
    const kind = report.status === 'failed_safe' ? 'no_effect' : 'unknown';
    return { kind, code: 'agent_reported', message: `The agent reported: ${report.message}` };
  }
  const { output, background } = report;
  const summary = background
    ? 'The agent reported that this started; its end was not seen.'
    : 'The agent reported that it did this. Countersign did not see the effect.';
  return {
    kind: 'confirmed',
    signal: 'agent_reported',
    result: { summary, output_digest: output && digestJson(output), ...(background && { background }) },
    output,
  };
}

/**
 * A repeated report is a no-op. A late report settles an outcome that was unknown only because no report had arrived.
 */
export function reportHostRun(context: HostRunContext, action: ActionRecord, reported: Report): ActionRecord {
  checkHostRun(context, action);
  if (!action.admitted_at)
    throw new Refusal('not_claimed', `Claim ${action.id} before you run and report it.`);
  if (action.status === reported.status) return action;
  const isUnreported = action.status === 'outcome_unknown' && action.ending?.code !== 'agent_reported';
  if (action.status !== 'working' && !isUnreported) {
    throw new Refusal('already_ended', `${action.id} has already ended as ${action.status}.`);
  }
  return settleAction(context, loadAdmittedAction(context, action), toEffect(action, reported), 'agent');
}

export function endAsNotReported(context: HostRunContext, action: ActionRecord): void {
  settleAction(context, loadAdmittedAction(context, action), NOT_REPORTED_EFFECT, 'agent');
}

export function endUnreportedActions(context: HostRunContext): void {
  for (const action of context.actions.listDecided()) {
    const timeoutMs = isReportOptional(action) ? OPTIONAL_REPORT_TIMEOUT_MS : REPORT_TIMEOUT_MS;
    if (action.status !== 'working' || context.vault.now() < Date.parse(action.updated_at) + timeoutMs)
      continue;
    if (isReportOptional(action)) {
      endAsNotReported(context, action);
      continue;
    }
    if (context.registry.findProvider(action.capability)?.execute) continue;
    const message = 'The agent claimed this and has not reported within an hour.';
    settleAction(
      context,
      loadAdmittedAction(context, action),
      { kind: 'unknown', code: 'no_report', message },
      'agent',
    );
  }
}
