/**
 * The Inbox as a pure state machine: selection, ticks, notes, the editor's draft and the focus. Components render
 * this state and dispatch events; every decision is resolved by `resolveDecision`.
 */
import type { ActionDetail } from '../../shared/actions/action.ts';
import type { JsonObject } from '../../shared/json.ts';
import { ARMING_MS } from '../ui/arming.ts';
import type { OfferScope } from '../../shared/policy/saved-rule.ts';
import {
  buildInboxEntries,
  findOldestKey,
  findReplacement,
  getUnknownOutcomeKey,
  type Entry,
  type Waiting,
} from './entries.ts';

/** A notification can name an item before the window has read it. */
const REVEAL_TIMEOUT_MS = 5000;

export interface Editor {
  readonly action: ActionDetail;
  /** The input that the editor started from. */
  readonly original: JsonObject;
  /** Undefined until the first change. Its shape belongs to the editor component. */
  readonly draft?: JsonObject;
}

/** A note whose target left the Inbox. It is shown until it is dismissed, and is never sent. */
export interface UnsentNote {
  readonly key: string;
  readonly title: string;
  readonly text: string;
}

export type Focus =
  | { readonly kind: 'list' }
  | { readonly kind: 'note' }
  /** Still in the note field, after its target left. Typing goes to this unsent note. */
  | { readonly kind: 'unsent_note'; readonly key: string }
  | { readonly kind: 'editor'; readonly editor: Editor };

/** Why keys cannot decide the target, although a click can. */
export type KeyLock = 'note_target_left' | 'skipped';

/** How the user has narrowed or widened the rule that is offered for the target. */
export interface RuleSelection {
  /** Undefined for the offer's default. */
  readonly choiceId?: string;
  readonly scope: OfferScope;
}

export interface InboxState {
  /** Null until it has been read. */
  readonly waiting: Waiting | null;
  readonly entries: readonly Entry[];
  readonly currentKey: string | undefined;
  readonly tickedKeys: ReadonlySet<string>;
  /** What a decision applies to, and what the detail pane shows: the ticked requests, or else the current row. */
  readonly targetKeys: readonly string[];
  readonly targetChangedAtMs: number;
  /** Rows that the user moved past without deciding. */
  readonly skippedKeys: ReadonlySet<string>;
  /** Rows for which the user's decision has been sent. */
  readonly submittedKeys: ReadonlySet<string>;
  readonly notes: ReadonlyMap<string, string>;
  /** For the members of a set that have no note of their own. */
  readonly sharedNote: string;
  readonly unsentNotes: readonly UnsentNote[];
  readonly focus: Focus;
  readonly keyLock: KeyLock | null;
  readonly pendingReveal: { readonly id: string; readonly deadlineMs: number } | null;
  /** It is reset when the target changes, so that a wider rule is never carried over to another request. */
  readonly ruleSelection: RuleSelection;
  /** The offered rule that is on screen, and the request that it is offered for. */
  readonly visibleRule: { readonly key: string; readonly digest: string; readonly sinceMs: number } | null;
  /** The pending requests that a rule just saved covers, which are offered for release. */
  readonly coveredKeys: ReadonlySet<string>;
  readonly coveredAtMs: number;
}

export type InboxEvent =
  | { readonly type: 'sync'; readonly waiting: Waiting | null }
  | { readonly type: 'select'; readonly key: string }
  | { readonly type: 'reveal'; readonly id: string }
  | { readonly type: 'tick'; readonly keys: Iterable<string> }
  | { readonly type: 'enter_screen' | 'unlock_keys' }
  | { readonly type: 'focus_note' | 'blur_note' }
  | { readonly type: 'edit_note'; readonly text: string }
  | { readonly type: 'dismiss_unsent_note'; readonly key: string }
  | { readonly type: 'open_editor'; readonly editor: Editor }
  | { readonly type: 'edit_draft'; readonly draft: JsonObject }
  | { readonly type: 'close_editor' }
  | { readonly type: 'select_rule'; readonly key: string; readonly selection: RuleSelection }
  | { readonly type: 'show_rule'; readonly key: string; readonly digest: string }
  | { readonly type: 'hide_rule' }
  | { readonly type: 'offer_release'; readonly keys: readonly string[] }
  | { readonly type: 'submit' | 'submit_failed'; readonly keys: readonly string[] };

const LIST_FOCUS: Focus = { kind: 'list' };
const NOTE_FOCUS: Focus = { kind: 'note' };
const NO_KEYS: ReadonlySet<string> = new Set();
const DEFAULT_RULE_SELECTION: RuleSelection = { scope: {} };

export const INITIAL_STATE: InboxState = {
  waiting: null,
  entries: [],
  currentKey: undefined,
  tickedKeys: NO_KEYS,
  targetKeys: [],
  targetChangedAtMs: 0,
  skippedKeys: NO_KEYS,
  submittedKeys: NO_KEYS,
  notes: new Map(),
  sharedNote: '',
  unsentNotes: [],
  focus: LIST_FOCUS,
  keyLock: null,
  pendingReveal: null,
  ruleSelection: DEFAULT_RULE_SELECTION,
  visibleRule: null,
  coveredKeys: NO_KEYS,
  coveredAtMs: 0,
};

export function reduceInbox(state: InboxState, event: InboxEvent, nowMs: number): InboxState {
  const next = applyEvent(state, event, nowMs);
  if (
    next.entries === state.entries &&
    next.currentKey === state.currentKey &&
    next.tickedKeys === state.tickedKeys
  )
    return next;
  const targetKeys = computeTargetKeys(next);
  if (targetKeys.join() === state.targetKeys.join()) return next;
  const retargeted = { ...next, targetKeys, targetChangedAtMs: nowMs, ruleSelection: DEFAULT_RULE_SELECTION };
  return isSameSet(state.targetKeys, targetKeys)
    ? retargeted
    : releaseSharedNote(retargeted, state.targetKeys);
}

export interface DecisionRequest {
  /** The requests that the control was showing when it was activated. */
  readonly keys: readonly string[];
  readonly source: 'keyboard' | 'pointer';
  /** The digest of the rule that the control was showing, if the decision also saves that rule. */
  readonly ruleDigest?: string;
}

/** The note for each of `keys`, or null if the user may not decide them now. */
export function resolveDecision(
  state: InboxState,
  { keys, source, ruleDigest }: DecisionRequest,
  nowMs: number,
): Map<string, string> | null {
  const targetKeys = new Set(state.targetKeys);
  const isSettled = nowMs - state.targetChangedAtMs >= ARMING_MS;
  if (!isSettled || keys.length === 0 || !keys.every((key) => targetKeys.has(key))) return null;
  if (state.focus.kind === 'editor' || (source === 'keyboard' && state.keyLock)) return null;
  if (ruleDigest !== undefined && !canSaveRule(state, ruleDigest, nowMs)) return null;
  return new Map(keys.map((key) => [key, state.notes.get(key)?.trim() || state.sharedNote.trim()]));
}

function canSaveRule(
  { visibleRule, targetKeys, submittedKeys }: InboxState,
  digest: string,
  nowMs: number,
): boolean {
  if (visibleRule?.digest !== digest || targetKeys.join() !== visibleRule.key) return false;
  return nowMs - visibleRule.sinceMs >= ARMING_MS && !submittedKeys.has(visibleRule.key);
}

/** Whether the user may now release `keys`, which the control was showing as covered by a new rule. */
export function canRelease(state: InboxState, keys: readonly string[], nowMs: number): boolean {
  const { coveredKeys, coveredAtMs, submittedKeys, focus } = state;
  if (keys.length === 0 || focus.kind === 'editor' || nowMs - coveredAtMs < ARMING_MS) return false;
  return keys.every((key) => coveredKeys.has(key) && !submittedKeys.has(key));
}

/** The text of the note field. */
export function getNoteText({ focus, unsentNotes, targetKeys, sharedNote, notes }: InboxState): string {
  if (focus.kind === 'unsent_note') return unsentNotes.find(({ key }) => key === focus.key)?.text ?? '';
  return targetKeys.length > 1 ? sharedNote : (notes.get(targetKeys[0] ?? '') ?? '');
}

function applyEvent(state: InboxState, event: InboxEvent, nowMs: number): InboxState {
  const { focus } = state;
  switch (event.type) {
    case 'sync':
      return event.waiting
        ? applyPendingReveal(syncEntries(state, event.waiting), nowMs)
        : { ...state, waiting: null };
    case 'select':
      return focus.kind === 'editor' ? state : selectRow(state, event.key);
    case 'reveal': {
      const pendingReveal = { id: event.id, deadlineMs: nowMs + REVEAL_TIMEOUT_MS };
      return applyPendingReveal({ ...state, pendingReveal }, nowMs);
    }
    case 'tick': {
      if (focus.kind === 'editor') return state;
      const tickable = new Set(state.entries.filter(({ kind }) => kind === 'request').map(({ key }) => key));
      return unlockKeys({ ...state, tickedKeys: new Set(event.keys).intersection(tickable) });
    }
    case 'enter_screen': {
      const currentKey =
        state.waiting && isUntouched(state) ? findOldestKey(state.waiting) : state.currentKey;
      // The rule that covered them may have been changed on another screen.
      return { ...state, currentKey, coveredKeys: NO_KEYS };
    }
    case 'unlock_keys':
      return unlockKeys(state);
    case 'focus_note':
      return focus.kind === 'list' ? { ...state, focus: NOTE_FOCUS } : state;
    case 'blur_note':
      if (focus.kind === 'editor') return state;
      return {
        ...state,
        focus: LIST_FOCUS,
        unsentNotes: state.unsentNotes.filter(({ text }) => text.trim()),
      };
    case 'edit_note':
      return editNote(state, event.text);
    case 'dismiss_unsent_note':
      return { ...state, unsentNotes: state.unsentNotes.filter(({ key }) => key !== event.key) };
    case 'open_editor':
      // The input is read asynchronously, and the target may have changed meanwhile.
      if (focus.kind === 'editor' || state.targetKeys.join() !== event.editor.action.id) return state;
      return { ...state, keyLock: null, focus: { kind: 'editor', editor: event.editor } };
    case 'edit_draft':
      if (focus.kind !== 'editor') return state;
      return { ...state, focus: { ...focus, editor: { ...focus.editor, draft: event.draft } } };
    case 'close_editor':
      // The dialog covered the target, which may have changed behind it.
      return focus.kind === 'editor' ? { ...state, focus: LIST_FOCUS, targetChangedAtMs: nowMs } : state;
    case 'select_rule':
      return state.targetKeys.join() === event.key ? { ...state, ruleSelection: event.selection } : state;
    case 'show_rule':
      return { ...state, visibleRule: { key: event.key, digest: event.digest, sinceMs: nowMs } };
    case 'hide_rule':
      return { ...state, visibleRule: null };
    case 'offer_release': {
      const listed = new Set(state.entries.map(({ key }) => key));
      return { ...state, coveredKeys: new Set(event.keys).intersection(listed), coveredAtMs: nowMs };
    }
    case 'submit':
      return { ...state, submittedKeys: state.submittedKeys.union(new Set(event.keys)) };
    case 'submit_failed':
      return { ...state, submittedKeys: state.submittedKeys.difference(new Set(event.keys)) };
  }
}

/** Ticked requests are in the order in which they were asked, which is the order in which they run. */
function computeTargetKeys({ waiting, tickedKeys, currentKey, targetKeys }: InboxState): readonly string[] {
  if (!waiting) return targetKeys;
  if (tickedKeys.size > 0) return waiting.actions.map(({ id }) => id).filter((id) => tickedKeys.has(id));
  return currentKey === undefined ? [] : [currentKey];
}

/** Whether a set only gained or lost members. */
function isSameSet(before: readonly string[], after: readonly string[]): boolean {
  return before.length > 1 && after.length > 1 && !new Set(before).isDisjointFrom(new Set(after));
}

/** Whether the selection is automatic: the user has not moved it, and has written nothing for it. */
function isUntouched({ skippedKeys, notes, currentKey, focus }: InboxState): boolean {
  return skippedKeys.size === 0 && focus.kind === 'list' && !notes.get(currentKey ?? '');
}

function unlockKeys(state: InboxState): InboxState {
  return state.keyLock && state.focus.kind !== 'unsent_note' ? { ...state, keyLock: null } : state;
}

function selectRow(state: InboxState, key: string): InboxState {
  const keys = state.entries.map((entry) => entry.key);
  const index = keys.indexOf(key);
  if (index < 0) return state;
  const skippedKeys = new Set([...state.skippedKeys, ...keys.slice(0, index), state.currentKey ?? key]);
  skippedKeys.delete(key);
  return unlockKeys({ ...state, currentKey: key, skippedKeys, pendingReveal: null });
}

function applyPendingReveal(state: InboxState, nowMs: number): InboxState {
  const { pendingReveal, focus, entries } = state;
  if (!pendingReveal) return state;
  if (focus.kind !== 'list' || nowMs > pendingReveal.deadlineMs) return { ...state, pendingReveal: null };
  const entry = entries.find(
    ({ key }) => key === pendingReveal.id || key === getUnknownOutcomeKey(pendingReveal.id),
  );
  return entry ? selectRow({ ...state, tickedKeys: NO_KEYS }, entry.key) : state;
}

function editNote(state: InboxState, text: string): InboxState {
  const { focus, targetKeys, unsentNotes } = state;
  if (focus.kind === 'unsent_note') {
    return {
      ...state,
      unsentNotes: unsentNotes.map((note) => (note.key === focus.key ? { ...note, text } : note)),
    };
  }
  const [key] = targetKeys;
  if (focus.kind === 'editor' || key === undefined) return state;
  return targetKeys.length > 1
    ? { ...state, focus: NOTE_FOCUS, sharedNote: text }
    : { ...state, focus: NOTE_FOCUS, notes: new Map(state.notes).set(key, text) };
}

function addUnsentNote(state: InboxState, note: UnsentNote): InboxState {
  return { ...state, unsentNotes: [...state.unsentNotes, note] };
}

function createSetNote({ unsentNotes, sharedNote }: InboxState, memberKeys: readonly string[]): UnsentNote {
  let key = `set-${memberKeys[0]}`;
  while (unsentNotes.some((note) => note.key === key)) key += '+';
  return { key, title: `${memberKeys.length} selected requests`, text: sharedNote };
}

/** When a set dissolves, its shared note becomes the note of each remaining member that has none. */
function releaseSharedNote(state: InboxState, memberKeys: readonly string[]): InboxState {
  const { sharedNote, notes, entries } = state;
  if (!sharedNote) return state;
  const listed = new Set(entries.map(({ key }) => key));
  const successors = memberKeys.filter((key) => listed.has(key) && !notes.get(key)?.trim());
  if (successors.length === 0)
    return { ...addUnsentNote(state, createSetNote(state, memberKeys)), sharedNote: '' };
  return {
    ...state,
    sharedNote: '',
    notes: new Map([...notes, ...successors.map((key) => [key, sharedNote] as const)]),
  };
}

function getEntryTitle(entry: Entry): string {
  if (entry.kind === 'mission') return entry.mission.title;
  return 'action' in entry ? entry.action.title : entry.key;
}

function syncEntries(before: InboxState, waiting: Waiting): InboxState {
  const entries = buildInboxEntries(waiting);
  const listed = new Set(entries.map(({ key }) => key));
  const updated: InboxState = {
    ...before,
    waiting,
    entries,
    tickedKeys: before.tickedKeys.intersection(listed),
    skippedKeys: before.skippedKeys.intersection(listed),
    submittedKeys: before.submittedKeys.intersection(listed),
    coveredKeys: before.coveredKeys.intersection(listed),
  };
  const state = syncNotes(before, syncSelection(before, updated, waiting, listed), waiting, listed);
  return syncEditor(state, waiting, listed);
}

/** The selection moves only when its row leaves: to its replacement, the next row below, or else the oldest. */
function syncSelection(
  before: InboxState,
  state: InboxState,
  waiting: Waiting,
  listed: ReadonlySet<string>,
): InboxState {
  const { currentKey } = before;
  if (currentKey !== undefined && listed.has(currentKey)) return state;
  const replacement = findReplacement(waiting, currentKey);
  if (replacement) return { ...state, currentKey: replacement.id };
  const index = before.entries.findIndex(({ key }) => key === currentKey);
  const below = before.entries
    .slice(index < 0 ? Infinity : index + 1)
    .find((entry) => !('heading' in entry) && entry.kind !== 'unknown' && listed.has(entry.key));
  const nextKey = below?.key ?? findOldestKey(waiting);
  const isSkipped = !below && state.tickedKeys.size === 0 && state.skippedKeys.has(nextKey ?? '');
  const retainedLock = state.keyLock === 'note_target_left' ? state.keyLock : null;
  return { ...state, currentKey: nextKey, keyLock: retainedLock ?? (isSkipped ? 'skipped' : null) };
}

/** A note follows its request to a replacement. Otherwise it never moves to another request. */
function syncNotes(
  before: InboxState,
  updated: InboxState,
  waiting: Waiting,
  listed: ReadonlySet<string>,
): InboxState {
  const { targetKeys, submittedKeys, focus } = before;
  const notes = new Map<string, string>();
  let state: InboxState = { ...updated, notes };
  const isTyping = focus.kind === 'note';
  const [typingKey] = isTyping && targetKeys.length === 1 ? targetKeys : [];

  for (const entry of before.entries) {
    const { key } = entry;
    const text = before.notes.get(key) ?? '';
    if (!text && key !== typingKey) continue;
    const successorKey = listed.has(key) ? key : findReplacement(waiting, key)?.id;
    if (successorKey !== undefined) notes.set(successorKey, text);
    if (successorKey === key || (successorKey === undefined && submittedKeys.has(key) && key !== typingKey))
      continue;
    if (successorKey !== undefined && computeTargetKeys(state).join() === successorKey) continue;

    if (targetKeys.includes(key)) state = { ...state, keyLock: 'note_target_left' };
    if (key === typingKey) state = { ...state, focus: { kind: 'unsent_note', key } };
    if (successorKey === undefined || key === typingKey)
      state = addUnsentNote(state, { key, title: getEntryTitle(entry), text });
  }

  const removed = targetKeys.filter((key) => !listed.has(key));
  if (targetKeys.length < 2 || removed.length === 0) return state;
  const isDecided = removed.every((key) => submittedKeys.has(key));
  const remainingCount = targetKeys.length - removed.length;
  if (isDecided && !isTyping) {
    const isSharedNoteUsed = remainingCount === 0 && removed.some((key) => !before.notes.get(key)?.trim());
    return isSharedNoteUsed ? { ...state, sharedNote: '' } : state;
  }
  if (isTyping || state.sharedNote) state = { ...state, keyLock: 'note_target_left' };
  if (!isTyping || remainingCount > 1) return state;
  const note = createSetNote(state, targetKeys);
  return { ...addUnsentNote(state, note), sharedNote: '', focus: { kind: 'unsent_note', key: note.key } };
}

/** The editor stays open when its request leaves. If that was prepared again, the draft applies to the replacement. */
function syncEditor(state: InboxState, waiting: Waiting, listed: ReadonlySet<string>): InboxState {
  if (state.focus.kind !== 'editor') return state;
  const { editor } = state.focus;
  const replacement = !listed.has(editor.action.id) && findReplacement(waiting, editor.action.id);
  if (!replacement) return state;
  const action = { ...editor.action, id: replacement.id };
  return { ...state, focus: { kind: 'editor', editor: { ...editor, action } } };
}
