import { z } from 'zod';
import type { Json } from '../../shared/json.ts';
import type { Notes } from '../providers/ports.ts';
import { findActionSeq } from './action-rows.ts';
import type { Database } from './database.ts';
import { PayloadStore } from './payload-store.ts';
import { parseStoredJson } from './stored-json.ts';

const PAGE_ROW_COUNT = 100;

type NoteRow = { owner: number | null; value: unknown };

/** `valueJson` is erased with the action `ownerId`, if there is one. */
export function writeNote(
  db: Database,
  topic: string,
  key: string,
  valueJson: string,
  ownerId: string | null,
): void {
  const owner = (ownerId === null ? null : findActionSeq(db, ownerId)) ?? null;
  const [context, text] = [`note ${topic}`, `[${JSON.stringify(key)},${valueJson}]`];
  // Replacing gives the row a new rowid, which is what orders `entries`.
  db.run(
    'INSERT OR REPLACE INTO notes VALUES (?, ?, ?, ?)',
    topic,
    db.cipher.computeBlindIndex(context, key),
    owner,
    owner === null
      ? db.cipher.encrypt(context, text)
      : new PayloadStore(db).encryptValue(owner, context, text),
  );
}

/** The latest first. No statement stays open between two pages, so the caller may await. */
function* iterateRows(db: Database, topic: string): Generator<NoteRow> {
  const sql = `SELECT rowid, owner, value FROM notes WHERE topic = ? AND rowid < ? ORDER BY rowid DESC LIMIT ${PAGE_ROW_COUNT}`;
  for (let before: number | undefined = Number.MAX_SAFE_INTEGER; before !== undefined;) {
    const rows: (NoteRow & { rowid: number })[] = db.all(sql, topic, before);
    yield* rows;
    before = rows[PAGE_ROW_COUNT - 1]?.rowid;
  }
}

/** A note whose value has an `action_id` is a copy of that action's content, and is erased with it. */
export function openNotes<T extends Json>(db: Database, topic: string, schema: z.ZodType<T>): Notes<T> {
  const entrySchema = z.tuple([z.string(), schema]);
  const context = `note ${topic}`;

  /** Empty for a damaged row. */
  function decryptEntry({ owner, value }: NoteRow): [string, T][] {
    const text =
      owner === null
        ? db.cipher.decryptText(context, value)
        : new PayloadStore(db).decryptValue(owner, context, value);
    return text === null ? [] : [parseStoredJson(entrySchema, text, `A note of ${topic}`)];
  }

  return {
    get(key) {
      const sql = 'SELECT owner, value FROM notes WHERE topic = ? AND key = ?';
      return db
        .all<NoteRow>(sql, topic, db.cipher.computeBlindIndex(context, key))
        .flatMap(decryptEntry)[0]?.[1];
    },
    set(key, value) {
      const ownerId = (value as { action_id?: string } | null)?.action_id ?? null;
      writeNote(db, topic, key, JSON.stringify(value), ownerId);
    },
    entries: (limit) => iterateRows(db, topic).take(limit).flatMap(decryptEntry),
  };
}
