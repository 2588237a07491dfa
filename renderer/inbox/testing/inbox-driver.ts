import { canRelease, getNoteText, INITIAL_STATE, reduceInbox, resolveDecision } from '../state.ts';

/** Runs the Inbox's state machine against an in-memory list of requests and a manual clock. */
export class InboxDriver {
  state = INITIAL_STATE;
  nowMs = 0;
  actions = [];
  #arrivalCount = 0;

  constructor(...ids: string[]) {
    for (const id of ids) this.addRequest(id);
  }

  get noteText() {
    return getNoteText(this.state);
  }

  dispatch(event) {
    this.state = reduceInbox(this.state, event, this.nowMs);
  }

  advanceClock(ms = 1000) {
    this.nowMs += ms;
  }

  addRequest(id: string, changes = {}) {
    const asked_at = new Date(++this.#arrivalCount).toISOString();
    const defaults = {
      agent_id: 'agent',
      mission_id: null,
      flags: [],
      expires_at: '2030-01-01T00:00:00.000Z',
    };
    this.#sync([
      ...this.actions,
      { id, title: id, status: 'awaiting_approval', asked_at, ...defaults, ...changes },
    ]);
  }

  removeRequests(...ids: string[]) {
    this.#sync(this.actions.filter(({ id }) => !ids.includes(id)));
  }

  replaceRequest(id: string, replacementId: string) {
    const flags = [{ code: 'prepared_again', action_id: id }];
    this.#sync(
      this.actions.map((action) => (action.id === id ? { ...action, id: replacementId, flags } : action)),
    );
  }

  typeNote(text: string) {
    this.dispatch({ type: 'focus_note' });
    this.dispatch({ type: 'edit_note', text: this.noteText + text });
  }

  /** The first Esc leaves the note field, and a later one unlocks the keys. */
  pressEscape() {
    this.dispatch({ type: this.state.focus.kind === 'list' ? 'unlock_keys' : 'blur_note' });
  }

  openEditor(id: string) {
    this.dispatch({ type: 'open_editor', editor: { action: { id }, original: {} } });
  }

  /** Returns the note for each decided request, or null. */
  decide(source = 'keyboard', keys = this.state.targetKeys, ruleDigest?: string) {
    const notes = resolveDecision(this.state, { keys, source, ruleDigest }, this.nowMs);
    if (!notes) return null;
    this.dispatch({ type: 'submit', keys });
    this.removeRequests(...keys);
    return Object.fromEntries(notes);
  }

  /** Returns whether `keys` were released. */
  release(keys) {
    if (!canRelease(this.state, keys, this.nowMs)) return false;
    this.dispatch({ type: 'submit', keys });
    this.removeRequests(...keys);
    return true;
  }

  #sync(actions) {
    this.actions = actions;
    this.dispatch({ type: 'sync', waiting: { actions, missions: [], pairings: [] } });
  }
}
