import type { ActionUpdate, NumberedUpdate } from '../../shared/actions/proposal.ts';

const MAX_ACTIONS = 200;
const MAX_UPDATES_PER_ACTION = 64;

/** The latest updates of the latest actions that had any, in memory. A final answer still finds those that preceded it. */
export class ActionUpdates {
  readonly #updatesById = new Map<string, NumberedUpdate[]>();

  appendUpdate(id: string, update: ActionUpdate): void {
    const updates = this.#updatesById.get(id) ?? [];
    updates.push({ ...update, sequence: (updates.at(-1)?.sequence ?? 0) + 1 });
    if (updates.length > MAX_UPDATES_PER_ACTION) updates.shift();
    // Inserting again keeps the map in order of last use.
    this.#updatesById.delete(id);
    this.#updatesById.set(id, updates);
    const [oldestId = id] = this.#updatesById.keys();
    if (this.#updatesById.size > MAX_ACTIONS) this.#updatesById.delete(oldestId);
  }

  /** Undefined if there is none after `sequence`, or if `sequence` is undefined. */
  listUpdatesAfter(id: string, sequence: number | undefined): NumberedUpdate[] | undefined {
    if (sequence === undefined) return undefined;
    const updates = this.#updatesById.get(id)?.filter((update) => update.sequence > sequence);
    return updates?.length ? updates : undefined;
  }
}
