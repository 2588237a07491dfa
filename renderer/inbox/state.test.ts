import { expect, test } from 'vitest';
import { InboxDriver } from './testing/inbox-driver.ts';

function decideAfterPause(inbox, source = 'keyboard') {
  inbox.advanceClock();
  return inbox.decide(source);
}

test('after a decision the selection moves down, and keys do not decide a skipped request', () => {
  const inbox = new InboxDriver('a', 'b', 'c');
  inbox.dispatch({ type: 'select', key: 'b' });
  expect(decideAfterPause(inbox)).toEqual({ b: '' });
  expect(decideAfterPause(inbox)).toEqual({ c: '' });
  expect(inbox.state.currentKey).toBe('a');
  expect(decideAfterPause(inbox)).toBeNull();
  inbox.pressEscape();
  expect(decideAfterPause(inbox)).toEqual({ a: '' });
});

test('a note whose request is withdrawn is kept, reaches no other request, and locks the keys', () => {
  const inbox = new InboxDriver('a', 'b');
  inbox.typeNote('Wrong ');
  inbox.removeRequests('a');
  inbox.typeNote('amount');
  inbox.pressEscape();
  expect(decideAfterPause(inbox)).toBeNull();
  expect(inbox.state.unsentNotes).toEqual([{ key: 'a', title: 'a', text: 'Wrong amount' }]);
  expect(decideAfterPause(inbox, 'pointer')).toEqual({ b: '' });
});

test('one tick is the target, whichever row is current', () => {
  const inbox = new InboxDriver('a', 'b');
  inbox.dispatch({ type: 'tick', keys: ['a'] });
  inbox.dispatch({ type: 'select', key: 'b' });
  inbox.advanceClock();
  expect(inbox.decide('keyboard', ['b'])).toBeNull();
  expect(inbox.decide()).toEqual({ a: '' });
  expect(inbox.state.currentKey).toBe('b');
});

test('each member of a set gets its own note, or else the shared one', () => {
  const inbox = new InboxDriver('a', 'b', 'c');
  inbox.typeNote('For a');
  inbox.pressEscape();
  inbox.dispatch({ type: 'select', key: 'b' });
  inbox.typeNote('For b');
  inbox.pressEscape();
  inbox.dispatch({ type: 'tick', keys: ['a', 'b', 'c'] });
  inbox.typeNote('For the rest');
  inbox.pressEscape();
  expect(decideAfterPause(inbox)).toEqual({ a: 'For a', b: 'For b', c: 'For the rest' });
  expect(inbox.state).toMatchObject({ unsentNotes: [], sharedNote: '' });
});

test('the selection, a note and a draft follow a request that is prepared again', () => {
  const inbox = new InboxDriver('a', 'b');
  inbox.typeNote('Too early');
  inbox.replaceRequest('a', 'a2');
  expect([inbox.noteText, inbox.state.keyLock]).toEqual(['Too early', null]);
  inbox.pressEscape();
  inbox.openEditor('a2');
  inbox.dispatch({ type: 'edit_draft', draft: { body: 'Rewritten' } });
  inbox.replaceRequest('a2', 'a3');
  expect(inbox.state.focus.editor).toMatchObject({ action: { id: 'a3' }, draft: { body: 'Rewritten' } });
});

test('a request that is revealed before it is listed is selected on arrival, unless that is much later', () => {
  const inbox = new InboxDriver('a');
  inbox.dispatch({ type: 'reveal', id: 'b' });
  inbox.addRequest('b');
  expect(inbox.state.currentKey).toBe('b');
  inbox.dispatch({ type: 'reveal', id: 'c' });
  inbox.advanceClock(60_000);
  inbox.addRequest('c');
  expect(inbox.state.currentKey).toBe('b');
});

test('entering the screen selects the oldest request, unless the user has moved the selection', () => {
  const inbox = new InboxDriver('a');
  const mission = { mission_id: 'suspended', created_at: '' };
  inbox.dispatch({ type: 'sync', waiting: { ...inbox.state.waiting, missions: [mission] } });
  inbox.dispatch({ type: 'enter_screen' });
  expect(inbox.state.currentKey).toBe('suspended');
  inbox.dispatch({ type: 'select', key: 'a' });
  inbox.dispatch({ type: 'enter_screen' });
  expect(inbox.state.currentKey).toBe('a');
});
