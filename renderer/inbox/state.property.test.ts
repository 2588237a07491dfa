import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { InboxDriver } from './testing/inbox-driver.ts';

/** What the user has seen and written, tracked from the rendered target alone. */
class UserModel {
  readonly inbox = new InboxDriver('r0.0', 'r1.0', 'r2.0');
  visibleIds = this.inbox.state.targetKeys;
  visibleSinceMs = 0;
  /** The requests that were on screen when the user entered the note field. Null outside it. */
  typingFor = null;
  /** The requests for which each word was written. Words are unique. */
  readonly wordTargets = new Map();
  readonly deliveredWords = new Set();
  /** A request left while a note was being typed for it, and the user has done nothing about it since. */
  isInterrupted = false;
  draft = undefined;
  decisionCount = 0;
  nextId = 3;
  /** The offered rule on screen. Its digest names the request and the choice. */
  visibleRule = null;
  /** The choice that the user made for the current target. */
  choiceId = undefined;
  savedRuleCount = 0;
  coveredIds = [];
  coveredSinceMs = 0;
  releaseCount = 0;

  pickId(index) {
    return this.inbox.actions[index % this.inbox.actions.length]?.id;
  }

  leaveNote() {
    this.inbox.dispatch({ type: 'blur_note' });
    this.typingFor = null;
  }

  /** A click or a key outside the note field. An open editor makes the rest of the window inert. */
  interactOutsideNote(event) {
    if (this.draft) return;
    this.leaveNote();
    this.isInterrupted = false;
    const [idsBefore, textBefore] = [this.visibleIds, this.inbox.noteText];
    this.inbox.dispatch(event);
    // Ticking more rows beside a set's note, which stays on screen, addresses it to those rows too.
    const { targetKeys } = this.inbox.state;
    if (
      event.type !== 'tick' ||
      idsBefore.length < 2 ||
      targetKeys.length < 2 ||
      this.inbox.noteText !== textBefore
    )
      return;
    for (const word of splitWords(textBefore)) this.wordTargets.set(word, targetKeys.map(getLineage));
  }

  attemptDecision(source, ids, ruleDigest?: string) {
    if (this.typingFor && source === 'keyboard') return;
    if (!this.draft) this.leaveNote();
    const notes = this.inbox.decide(source, ids, ruleDigest);
    if (!notes) return;
    this.decisionCount += 1;
    expect(this.draft).toBeUndefined();
    expect(this.isInterrupted && source === 'keyboard').toBe(false);
    expect(this.inbox.nowMs - this.visibleSinceMs).toBeGreaterThanOrEqual(500);
    for (const [id, note] of Object.entries(notes)) {
      expect(this.visibleIds).toContain(id);
      for (const word of splitWords(note)) {
        expect(this.wordTargets.get(word)).toContain(getLineage(id));
        this.deliveredWords.add(word);
      }
    }
    if (ruleDigest === undefined) return;
    this.savedRuleCount += 1;
    expect(this.visibleIds).toEqual([this.visibleRule.id]);
    expect(ruleDigest).toBe(this.visibleRule.digest);
    expect(this.inbox.nowMs - this.visibleRule.sinceMs).toBeGreaterThanOrEqual(500);
    this.coveredIds = this.inbox.actions.filter((_, index) => index % 2 === 0).map(({ id }) => id);
    this.coveredSinceMs = this.inbox.nowMs;
    this.inbox.dispatch({ type: 'offer_release', keys: this.coveredIds });
  }

  attemptRelease(ids) {
    if (!this.draft) this.leaveNote();
    const { notes, sharedNote } = this.inbox.state;
    if (!this.inbox.release(ids)) return;
    this.releaseCount += 1;
    expect(this.draft).toBeUndefined();
    expect(this.coveredIds).toEqual(expect.arrayContaining(ids));
    expect(this.inbox.nowMs - this.coveredSinceMs).toBeGreaterThanOrEqual(500);
    // An approval discards the rejection notes of its requests.
    for (const word of splitWords([...ids.map((id) => notes.get(id)), sharedNote].join(' ')))
      this.deliveredWords.add(word);
  }

  checkInvariants() {
    const { state, nowMs } = this.inbox;
    if (state.targetKeys.join() !== this.visibleIds.join())
      [this.visibleIds, this.visibleSinceMs, this.choiceId] = [state.targetKeys, nowMs, undefined];
    expect(state.ruleSelection.choiceId).toBe(this.choiceId);
    expect(state.focus.editor?.draft).toEqual(this.draft);
    const retainedText = [
      ...state.notes.values(),
      state.sharedNote,
      ...state.unsentNotes.map(({ text }) => text),
    ].join(' ');
    for (const word of this.wordTargets.keys())
      if (!this.deliveredWords.has(word)) expect(retainedText).toContain(word);
  }
}

function splitWords(text) {
  return text.split(' ').filter(Boolean);
}

/** A replacement keeps the part of its id before the dot. */
function getLineage(id) {
  return id.split('.')[0];
}

const STEPS = {
  addRequest: (user, index) =>
    user.inbox.addRequest(`r${user.nextId++}.0`, {
      agent_id: `agent-${index % 3}`,
      expires_at: `203${index % 4}-01-01T00:00:00.000Z`,
    }),
  withdrawRequest(user, index) {
    const id = user.pickId(index);
    if (user.typingFor?.includes(getLineage(id ?? ''))) user.isInterrupted = true;
    user.inbox.removeRequests(id);
  },
  expireTarget(user) {
    if (user.typingFor) user.isInterrupted = true;
    user.inbox.removeRequests(...user.visibleIds);
  },
  replaceRequest(user, index) {
    const id = user.pickId(index);
    if (id) user.inbox.replaceRequest(id, `${getLineage(id)}.${user.nextId++}`);
  },
  waitBriefly: (user) => user.inbox.advanceClock(200),
  waitUntilArmed: (user) => user.inbox.advanceClock(600),
  selectRow: (user, index) =>
    user.pickId(index) && user.interactOutsideNote({ type: 'select', key: user.pickId(index) }),
  toggleTick(user, index) {
    const { tickedKeys } = user.inbox.state;
    user.interactOutsideNote({
      type: 'tick',
      keys: tickedKeys.symmetricDifference(new Set([user.pickId(index)])),
    });
  },
  tickAll: (user) => user.interactOutsideNote({ type: 'tick', keys: user.inbox.actions.map(({ id }) => id) }),
  clearTicks: (user) => user.interactOutsideNote({ type: 'tick', keys: [] }),
  typeWord(user) {
    if (user.draft || (!user.typingFor && user.visibleIds.length === 0)) return;
    user.typingFor ??= user.visibleIds.map(getLineage);
    const word = `w${user.wordTargets.size}_`;
    user.wordTargets.set(word, user.typingFor);
    user.inbox.typeNote(` ${word}`);
  },
  pressEscape: (user) =>
    user.typingFor ? user.leaveNote() : user.interactOutsideNote({ type: 'unlock_keys' }),
  writeDraft(user, index) {
    if (!user.draft && user.visibleIds.length !== 1) return;
    user.interactOutsideNote({
      type: 'open_editor',
      editor: { action: { id: user.visibleIds[0] }, original: {} },
    });
    user.draft = { body: `draft ${index}` };
    user.inbox.dispatch({ type: 'edit_draft', draft: user.draft });
  },
  cancelEditor(user) {
    user.inbox.dispatch({ type: 'close_editor' });
    user.draft = undefined;
  },
  pressDecidingKey: (user) => user.attemptDecision('keyboard', user.visibleIds),
  clickDecidingButton: (user) => user.attemptDecision('pointer', user.visibleIds),
  /** The button was rendered for some other request. */
  clickStaleButton: (user, index) =>
    user.visibleIds.includes(user.pickId(index)) || user.attemptDecision('pointer', [user.pickId(index)]),
  /** An offer loads asynchronously, so the previous one can still be on screen after the target has changed. */
  renderOffer(user) {
    const [id] = user.visibleIds;
    const digest = `${id} ${user.choiceId}`;
    if (!id || digest === user.visibleRule?.digest) return;
    user.visibleRule = { id, digest, sinceMs: user.inbox.nowMs };
    user.inbox.dispatch({ type: 'show_rule', key: id, digest });
  },
  readOffer(user) {
    STEPS.renderOffer(user);
    STEPS.waitUntilArmed(user);
  },
  selectRule(user, index) {
    const key = index % 2 ? user.visibleIds[0] : user.pickId(index);
    if (user.visibleIds.join() === key) user.choiceId = `choice-${index}`;
    user.inbox.dispatch({ type: 'select_rule', key, selection: { choiceId: `choice-${index}`, scope: {} } });
  },
  allowSimilar: (user, index) =>
    user.attemptDecision(
      index % 2 ? 'keyboard' : 'pointer',
      user.visibleIds,
      index % 5 ? (user.visibleRule?.digest ?? 'none') : 'stale',
    ),
  releaseCovered: (user) => user.attemptRelease([...user.inbox.state.coveredKeys]),
  releaseAll: (user) => user.attemptRelease(user.inbox.actions.map(({ id }) => id)),
};

test('no decision, rule or note lands on a request that the user had not settled on, and no draft is lost', async () => {
  const stepName = fc.constantFrom(
    ...Object.keys(STEPS),
    'addRequest',
    'waitUntilArmed',
    'typeWord',
    'cancelEditor',
    'readOffer',
    'allowSimilar',
    'releaseCovered',
  );
  const totals = { decisionCount: 0, savedRuleCount: 0, releaseCount: 0 };
  await fc.assert(
    fc.property(fc.array(fc.tuple(stepName, fc.nat(11)), { maxLength: 80, size: 'max' }), (steps) => {
      const user = new UserModel();
      for (const [name, index] of steps) {
        STEPS[name](user, index);
        user.checkInvariants();
      }
      for (const name of Object.keys(totals)) totals[name] += user[name];
    }),
    { seed: 13, numRuns: 2500 },
  );
  expect(totals.decisionCount).toBeGreaterThan(1000);
  expect(totals.savedRuleCount).toBeGreaterThan(100);
  expect(totals.releaseCount).toBeGreaterThan(50);
});
