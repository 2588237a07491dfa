import { EventEmitter } from 'node:events';
import { summariseAction, type ActionRecord, type ActionSummary } from '../../shared/actions/action.ts';
import { isNotReported } from '../../shared/actions/host-call.ts';

/** The minimum interval between change events to the window. */
const COALESCE_MS = 30;

export interface Attention {
  readonly kind: 'action' | 'mission' | 'pairing';
  readonly id: string;
  readonly title: string;
  readonly agent_name: string;
}

/** The workspace's events for the desktop. The first change is emitted at once, and later ones are coalesced. */
export class WorkspaceEvents extends EventEmitter<{
  actions: [ActionSummary[]];
  changed: [];
  attention: [Attention];
}> {
  readonly #actions = new Map<string, ActionRecord>();
  #changed = false;
  #scheduled = false;

  notifyActionChanged(action: ActionRecord): void {
    this.#actions.set(action.id, action);
    this.#scheduleFlush();
  }

  readonly notifyChanged = (): void => {
    this.#changed = true;
    this.#scheduleFlush();
  };

  #scheduleFlush(): void {
    if (this.#scheduled) return;
    this.#scheduled = true;
    setImmediate(() => this.#flushEvents());
  }

  #flushEvents(): void {
    const actions = [...this.#actions.values()];
    const changed = this.#changed;
    this.#actions.clear();
    this.#changed = false;
    this.#scheduled = changed || actions.length > 0;
    if (this.#scheduled) setTimeout(() => this.#flushEvents(), COALESCE_MS).unref();

    if (actions.length > 0) this.emit('actions', actions.map(summariseAction));
    if (changed) this.emit('changed');
    for (const { status, id, title, agent_name, ending } of actions) {
      if (status === 'awaiting_approval') this.emit('attention', { kind: 'action', id, title, agent_name });
      if (status === 'outcome_unknown' && !isNotReported({ status, ending }))
        this.emit('attention', { kind: 'action', id, title: `Outcome unknown: ${title}`, agent_name });
    }
  }
}
