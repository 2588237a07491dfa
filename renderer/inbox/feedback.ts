/** Reports the results of actions in toasts, without changing the selection or the focus. */
import { isOpen, type ActionSummary } from '../../shared/actions/action.ts';
import { isNotReported } from '../../shared/actions/host-call.ts';
import { isPartlyRefused, getResultSummary } from '../action/result-summary.ts';
import { callChannel, useEvent } from '../bridge.ts';
import { navigateTo } from '../navigation.ts';
import { showErrorToast, showToast, type Tone } from '../ui/index.ts';
import { getStatusDisplay } from '../ui/status.ts';
import { submitDecision } from './inbox-store.ts';

function showActionToast(action: ActionSummary, message: string, tone: Tone, detail: string): void {
  const unknown = action.status === 'outcome_unknown';
  const showAction = (): void => navigateTo(unknown ? 'inbox' : 'history', action.id);
  const dismissToast = showToast(message, {
    tone,
    // The summary of a success already names the action.
    subject: tone === 'success' && detail !== action.title ? undefined : action.title,
    detail: detail === action.title ? undefined : detail,
    action: { label: 'Show', run: showAction },
  });
  if (!unknown) return;
  const unsubscribe = window.countersign.on('actions', (changes) => {
    if (!changes.some(({ id, status }) => id === action.id && status !== 'outcome_unknown')) return;
    unsubscribe();
    dismissToast();
  });
}

async function reportEndedActions(ended: readonly ActionSummary[]): Promise<void> {
  const completed = ended.filter(({ status }) => status === 'completed');
  const done = await Promise.all(completed.map(({ id }) => callChannel('actions.detail', { id })));
  const partial = done.filter(isPartlyRefused);
  for (const action of partial) {
    showActionToast(
      action,
      'Partly refused',
      'warning',
      getResultSummary(action.authority?.receipt?.result) ?? action.title,
    );
  }

  const stopped = ended.filter((action) => action.status !== 'completed' && !isNotReported(action));
  const failed = stopped.filter(({ ending }) => ending?.code !== 'batch_stopped');
  const last = done.at(-1);
  if (stopped.length > 0) {
    const returnedCount = stopped.length - failed.length;
    const returned = returnedCount > 0 ? `, ${returnedCount} not run because of a failed dependency` : '';
    const progress = ended.length > 1 ? `. ${done.length} of ${ended.length} done${returned}` : '';
    const reported = failed.length > 0 ? failed : stopped.slice(0, 1);
    for (const action of reported) {
      const tone = action.status === 'outcome_unknown' ? 'warning' : 'danger';
      const message = getStatusDisplay(action).label + (action === reported.at(-1) ? progress : '');
      showActionToast(action, message, tone, action.ending?.message ?? action.title);
    }
  } else if (last && partial.length === 0) {
    const result = last.authority?.receipt?.result;
    // The summary of an agent's report is the same for every action, except that it warns of a background command.
    const isGeneric = result?.['confirmed_by'] === 'agent' && !last.background;
    const summary = (!isGeneric && getResultSummary(result)) || last.title;
    const verb = last.background ? 'Started' : 'Done';
    const count = done.length === ended.length ? `All ${done.length}` : `${done.length} of ${ended.length}`;
    showActionToast(last, ended.length > 1 ? `${count} done` : verb, 'success', summary);
  }
}

/** Shows a report once every action in `ids` has ended. Returns a function that cancels it. */
function reportWhenEnded(ids: readonly string[]): () => void {
  const ended = new Map<string, ActionSummary>();
  const unsubscribe = window.countersign.on('actions', (changes) => {
    for (const action of changes)
      if (!isOpen(action.status) && ids.includes(action.id)) ended.set(action.id, action);
    if (ended.size < ids.length) return;
    unsubscribe();
    reportEndedActions(ids.flatMap((id) => ended.get(id) ?? [])).catch(showErrorToast);
  });
  return unsubscribe;
}

/** Submits the approval of `ids` with `send`, and reports their results. */
export async function submitApproval(ids: readonly string[], send: () => Promise<unknown>): Promise<void> {
  // Subscribe first, since a fast action can end before the approval call returns.
  const cancelReport = reportWhenEnded(ids);
  try {
    await submitDecision(ids, send);
  } catch (error) {
    cancelReport();
    throw error;
  }
}

/** Shows a toast if action `id` is revoked without a decision by the principal. */
export function useRevocationNotice(id: string | undefined): void {
  useEvent('actions', (changes) => {
    const revokedAction = changes.find(
      (action) => action.id === id && action.status === 'revoked' && !action.decided_by,
    );
    if (revokedAction?.ending && revokedAction.ending.code !== 'superseded')
      showActionToast(
        revokedAction,
        getStatusDisplay(revokedAction).label,
        'info',
        revokedAction.ending.message,
      );
  });
}
