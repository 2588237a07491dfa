/** The open actions that a provider may take into account when it prepares another. */
import { isOpen, type ActionRecord } from '../../shared/actions/action.ts';
import type { OpenAction } from '../providers/provider.ts';
import type { ActionStore } from '../store/actions.ts';

/** A record keeps its identity until it changes, so a provider can cache results by view. */
const views = new WeakMap<ActionRecord, { readonly open: OpenAction; readonly requestTimeMs: number }>();

/** The creation time of the original action in the `supersedes` chain of `action`. */
function getRequestTimeMs(actions: ActionStore, action: ActionRecord): number {
  const earlier = action.supersedes && actions.get(action.supersedes);
  return earlier ? getRequestTimeMs(actions, earlier) : Date.parse(action.created_at);
}

function getOpenActionView(
  actions: ActionStore,
  action: ActionRecord,
): { open: OpenAction; requestTimeMs: number } {
  const { id, agent_id, agent_name, capability } = action;
  const view = views.get(action) ?? {
    requestTimeMs: getRequestTimeMs(actions, action),
    open: {
      id,
      agent_id,
      agent_name,
      capability,
      get payload() {
        return actions.readPayload(action);
      },
    },
  };
  views.set(action, view);
  return view;
}

/**
 * Lists the open actions on `target`, oldest first. With `replacedId`, it omits those that the same agent proposed
 * after that action, so a replacement cannot depend on them.
 */
export function listOpenActions(
  actions: ActionStore,
  target: string,
  replacedId: string | null,
): OpenAction[] {
  const replaced = replacedId === null ? undefined : actions.get(replacedId);
  const replacedRequestTimeMs = replaced ? getRequestTimeMs(actions, replaced) : Infinity;
  return actions
    .listUnsettled()
    .filter((action) => isOpen(action.status) && action.target === target && action.id !== replacedId)
    .map((action) => getOpenActionView(actions, action))
    .filter(
      ({ open, requestTimeMs }) =>
        open.agent_id !== replaced?.agent_id || requestTimeMs <= replacedRequestTimeMs,
    )
    .toSorted((a, b) => a.requestTimeMs - b.requestTimeMs)
    .map(({ open }) => open);
}

/** The open actions on `target` that the agent of `replacedId` asked for after that one, oldest first. */
export function listLaterActions(
  actions: ActionStore,
  target: string,
  replacedId: string | null,
): OpenAction[] {
  if (replacedId === null) return [];
  const earlierIds = new Set([
    replacedId,
    ...listOpenActions(actions, target, replacedId).map(({ id }) => id),
  ]);
  return listOpenActions(actions, target, null).filter(({ id }) => !earlierIds.has(id));
}
