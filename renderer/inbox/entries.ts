/** The Inbox's order, and which item takes the selection. */
import type { ActionSummary } from '../../shared/actions/action.ts';
import type { PairingRequest } from '../../shared/agents/agent.ts';
import type { Mission } from '../../shared/missions/mission.ts';

export interface Waiting {
  /** Each list is oldest first. */
  readonly actions: readonly ActionSummary[];
  readonly missions: readonly Mission[];
  readonly pairings: readonly PairingRequest[];
}

export type Group = readonly [ActionSummary, ...ActionSummary[]];

export type Entry = { readonly key: string } & (
  | { readonly kind: 'section'; readonly heading: true; readonly title: string }
  | { readonly kind: 'group'; readonly heading: true; readonly actions: Group }
  | { readonly kind: 'request'; readonly tickable: true; readonly action: ActionSummary }
  | { readonly kind: 'unknown'; readonly action: ActionSummary }
  | { readonly kind: 'mission'; readonly mission: Mission }
  | { readonly kind: 'pairing'; readonly pairing: PairingRequest }
);

export function isPending(action: ActionSummary): boolean {
  return action.status === 'awaiting_approval';
}

/** The pending requests of the same agent and mission. */
export function getPendingGroup(
  { agent_id, mission_id }: ActionSummary,
  all: readonly ActionSummary[],
): ActionSummary[] {
  return all.filter(
    (other) => isPending(other) && other.agent_id === agent_id && other.mission_id === mission_id,
  );
}

export function findSimilarActions(action: ActionSummary, all: readonly ActionSummary[]): ActionSummary[] {
  return getPendingGroup(action, all).filter(({ title }) => title === action.title);
}

/** Differs from the action's id, so that an approved action loses the selection when its outcome becomes unknown. */
export function getUnknownOutcomeKey(id: string): string {
  return `unknown-${id}`;
}

function createSection(title: string, entries: readonly Entry[]): Entry[] {
  return entries.length > 0 ? [{ kind: 'section', key: title, heading: true, title }, ...entries] : [];
}

/** One group for each agent and mission. The one with the nearest expiry comes first. */
function createGroupEntries(pending: readonly ActionSummary[]): Entry[] {
  const groupsByKey = new Map<string, { actions: [ActionSummary, ...ActionSummary[]]; expiry: string }>();
  for (const action of pending) {
    const key = `${action.agent_id} ${action.mission_id}`;
    const group = groupsByKey.get(key);
    if (!group) groupsByKey.set(key, { actions: [action], expiry: action.expires_at });
    else {
      group.actions.push(action);
      if (action.expires_at < group.expiry) group.expiry = action.expires_at;
    }
  }
  return [...groupsByKey]
    .sort(([, a], [, b]) => Date.parse(a.expiry) - Date.parse(b.expiry))
    .flatMap(([key, { actions }]): Entry[] => [
      { kind: 'group', key, heading: true, actions },
      ...actions.map((action): Entry => ({ kind: 'request', key: action.id, tickable: true, action })),
    ]);
}

export function buildInboxEntries({ actions, missions, pairings }: Waiting): Entry[] {
  const unknown = actions.filter(({ status }) => status === 'outcome_unknown');
  return [
    ...createSection(
      'Outcome unknown',
      unknown.map((action) => ({ kind: 'unknown', key: getUnknownOutcomeKey(action.id), action })),
    ),
    ...createSection(
      'New agents',
      pairings.map((pairing) => ({ kind: 'pairing', key: pairing.id, pairing })),
    ),
    ...createSection(
      'Missions',
      missions.map((mission) => ({ kind: 'mission', key: mission.mission_id, mission })),
    ),
    ...createGroupEntries(actions.filter(isPending)),
  ];
}

const REPLACEMENT_FLAGS = new Set(['edited', 'prepared_again', 'account_changed']);

/** The pending request that superseded the one with this `id`. */
export function findReplacement({ actions }: Waiting, id: string | undefined): ActionSummary | undefined {
  return actions.find(
    (action) =>
      isPending(action) &&
      action.flags.some(({ code, action_id }) => action_id === id && REPLACEMENT_FLAGS.has(code)),
  );
}

/** The key of the oldest item that awaits a decision. */
export function findOldestKey({ actions, missions, pairings }: Waiting): string | undefined {
  const action = actions.find(isPending);
  const [mission] = missions;
  if (mission && (!action || mission.created_at < action.asked_at)) return mission.mission_id;
  return action?.id ?? pairings[0]?.id;
}
