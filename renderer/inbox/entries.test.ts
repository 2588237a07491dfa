import { expect, test } from 'vitest';
import { buildInboxEntries, findOldestKey, findReplacement } from './entries.ts';

function createAction(id, changes = {}) {
  return {
    id,
    status: 'awaiting_approval',
    agent_id: 'a',
    mission_id: null,
    flags: [],
    asked_at: '2027-01-02T10:00:00.000Z',
    expires_at: '2027-01-03T10:00:00.000Z',
    ...changes,
  };
}

const createWaiting = (changes) => ({ actions: [], missions: [], pairings: [], ...changes });

test('unknown outcomes come first, then groups by their nearest expiry, each oldest first', () => {
  const actions = [
    createAction('a1'),
    createAction('b1', { agent_id: 'b' }),
    createAction('in-mission', { mission_id: 'm' }),
    createAction('a2'),
    createAction('sending', { status: 'working' }),
    createAction('b2', { agent_id: 'b', expires_at: '2027-01-02T10:05:00.000Z' }),
    createAction('lost', { status: 'outcome_unknown' }),
  ];
  const listed = buildInboxEntries(createWaiting({ actions })).map((entry) =>
    entry.heading ? '-' : entry.action.id,
  );
  expect(listed).toEqual(['-', 'lost', '-', 'b1', 'b2', '-', 'a1', 'a2', '-', 'in-mission']);
});

test('the oldest request or mission is next, and never an unknown outcome', () => {
  const actions = [
    createAction('lost', { status: 'outcome_unknown' }),
    createAction('first'),
    createAction('second'),
  ];
  const createMissions = (created_at) => [{ mission_id: 'mission', created_at }];
  expect(
    findOldestKey(createWaiting({ actions, missions: createMissions('2027-01-02T11:00:00.000Z') })),
  ).toBe('first');
  expect(
    findOldestKey(createWaiting({ actions, missions: createMissions('2027-01-02T09:00:00.000Z') })),
  ).toBe('mission');
  expect(findOldestKey(createWaiting({ actions: actions.slice(0, 1) }))).toBeUndefined();
});

test('the selection follows a replacement, but not a mere repeat', () => {
  const actions = [
    createAction('oldest'),
    createAction('repeat', { flags: [{ code: 'duplicate', action_id: 'gone' }] }),
    createAction('edit', { flags: [{ code: 'edited', action_id: 'original' }] }),
  ];
  expect(findReplacement(createWaiting({ actions }), 'original').id).toBe('edit');
  expect(findReplacement(createWaiting({ actions }), 'gone')).toBeUndefined();
});
