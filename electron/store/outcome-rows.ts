/** Signed outcomes, and the watches that wait for them. Like receipts, outcomes outlast an erasure. */
import type { Outcome } from '../../shared/protocol/objects.ts';
import type { Database } from './database.ts';
import { createProtocolObjectSchema } from './action-schema.ts';
import { parseStoredJson } from './stored-json.ts';

const storedOutcomeSchema = createProtocolObjectSchema<Outcome>('mission-outcome/v1');

/** `key` names the observation, so that it is recorded once. `text` is the outcome as JSON. */
export function insertOutcome(db: Database, actionId: string, key: string, text: string): void {
  db.run(
    'INSERT INTO outcomes VALUES (?, ?, ?)',
    actionId,
    db.cipher.computeBlindIndex(`outcome ${actionId}`, key),
    db.cipher.encrypt(`outcome ${actionId}`, text),
  );
}

/** Oldest first. A damaged row is left out, and the verifier then finds it missing. */
export function readOutcomes(db: Database, actionId: string): Outcome[] {
  return db
    .all<{ outcome: unknown }>('SELECT outcome FROM outcomes WHERE action_id = ? ORDER BY rowid', actionId)
    .flatMap(({ outcome }) => db.cipher.decryptText(`outcome ${actionId}`, outcome) ?? [])
    .map((text) => parseStoredJson(storedOutcomeSchema, text, `An outcome of ${actionId}`));
}

export class OutcomeStore {
  readonly #db: Database;

  constructor(db: Database) {
    this.#db = db;
  }

  insertOutcome(actionId: string, key: string, outcome: Outcome): void {
    insertOutcome(this.#db, actionId, key, JSON.stringify(outcome));
  }

  hasOutcome(actionId: string, key: string): boolean {
    const index = this.#db.cipher.computeBlindIndex(`outcome ${actionId}`, key);
    return (
      this.#db.get('SELECT 1 FROM outcomes WHERE action_id = ? AND key = ?', actionId, index) !== undefined
    );
  }

  readOutcomes(actionId: string): Outcome[] {
    return readOutcomes(this.#db, actionId);
  }

  insertWatch(actionId: string, capability: string, until: string): void {
    this.#db.run('INSERT INTO watches VALUES (?, ?, ?)', actionId, capability, until);
  }

  readWatches(capability: string): { action_id: string; until: string }[] {
    return this.#db.all('SELECT action_id, until FROM watches WHERE capability = ?', capability);
  }

  deleteWatch(actionId: string): void {
    this.#db.run('DELETE FROM watches WHERE action_id = ?', actionId);
  }
}
