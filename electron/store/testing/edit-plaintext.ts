import { opensAction } from '../../../shared/export/format.ts';
import { selectActionRows, updateActionRow } from '../action-rows.ts';
import { insertLogRow, iterateLogRows, readRecordRows, writeRecordRow } from '../custody-rows.ts';
import { Database } from '../database.ts';
import { PayloadStore } from '../payload-store.ts';

/** For each table: its decrypted columns, how to read its rows, and how to store the edited ones. */
const TABLES = {
  custody_events: {
    columns: ['seq', 'subject', 'event', 'nodes', 'seal', 'records_seal'],
    readRows: (db) => [...iterateLogRows(db, -1, Number.MAX_SAFE_INTEGER)],
    writeRows(db, rows) {
      db.run('DELETE FROM custody_events');
      for (const row of rows) {
        const { at, type } = JSON.parse(row.event);
        insertLogRow(db, row, Date.parse(at), opensAction(type));
      }
    },
  },
  records: {
    columns: ['position', 'name', 'value'],
    readRows: readRecordRows,
    writeRows(db, rows) {
      db.run('DELETE FROM records');
      for (const row of rows) writeRecordRow(db, row);
    },
  },
  actions: {
    columns: ['seq', 'id', 'status', 'record'],
    readRows: (db) => selectActionRows(db, 'true'),
    writeRows(db, rows) {
      db.run(
        'DELETE FROM actions WHERE seq NOT IN (SELECT value FROM json_each(?))',
        JSON.stringify(rows.map(({ seq }) => seq)),
      );
      for (const row of rows) updateActionRow(db, { ...row, clicked_request: null });
    },
  },
  payloads: {
    columns: ['seq', 'payload'],
    readRows: (db) =>
      db
        .all('SELECT seq FROM payloads')
        .map(({ seq }) => ({ seq, payload: new PayloadStore(db).readPayload(seq, 'payload') })),
    writeRows(db, rows) {
      db.run('UPDATE payloads SET payload = NULL');
      for (const { seq, payload } of rows) new PayloadStore(db).writePayload(seq, 'payload', payload);
    },
  },
};

/**
 * Runs `sql` on the decrypted rows of the tables that it names, and encrypts the result. Such an edit gets past
 * the encryption, so it tests the seals and digests behind it. The connection `original` may be closed.
 */
export function editPlaintext(original: Database, sql: string, ...params): void {
  const db = new Database(original.path, { cipher: original.cipher });
  const plain = new Database(':memory:');
  const tables = Object.entries(TABLES).filter(([name]) => new RegExp(`\\b${name}\\b`).test(sql));
  for (const [name, { columns, readRows }] of tables) {
    plain.exec(`CREATE TABLE ${name} (${columns.join()})`);
    for (const row of readRows(db))
      plain.run(
        `INSERT INTO ${name} VALUES (${columns.map(() => '?').join()})`,
        ...columns.map((column) => row[column]),
      );
  }
  if (params.length > 0) plain.run(sql, ...params);
  else plain.exec(sql);
  db.transaction(() => {
    for (const [name, { writeRows }] of tables) writeRows(db, plain.all(`SELECT * FROM ${name}`));
  });
  plain.close();
  db.close();
}
