/** The rows of the `actions` table, to and from their encrypted form. */
import { isOpen, type Status } from '../../shared/actions/action.ts';
import type { Database, SqlValue } from './database.ts';
import { PayloadStore } from './payload-store.ts';

export interface ActionRow {
  readonly seq: number;
  readonly id: string;
  readonly agent_id: string;
  readonly status: Status;
  readonly created_at: string;
  /** An `ActionRecord` as canonical JSON. Null if it cannot be decrypted. */
  readonly record: string | null;
}

export interface ActionColumns extends ActionRow {
  readonly mission_id: string | null;
  readonly fingerprint: string;
  readonly idempotency_key: string | null;
  readonly is_write: boolean;
  readonly clicked_request: string | null;
  readonly record: string;
}

export function computeIdempotencyIndex(
  db: Database,
  agentId: string,
  key: string | null,
): Uint8Array | null {
  return db.cipher.computeBlindIndex(`idempotency_key ${agentId}`, key);
}

export function isUnsettled({ status }: { readonly status: Status }): boolean {
  return isOpen(status) || status === 'outcome_unknown';
}

/** Puts an unsettled action's record in `unsettled_records`. Returns the value for `actions.record`. */
function writeRecord(db: Database, row: Pick<ActionColumns, 'seq' | 'status' | 'record'>): SqlValue {
  const { seq, status, record } = row;
  const encrypted = new PayloadStore(db).encryptValue(
    seq,
    'record',
    record,
    isOpen(status) ? 'none' : 'record',
  );
  if (isUnsettled(row)) {
    db.run('REPLACE INTO unsettled_records VALUES (?, ?)', seq, encrypted);
    return 0;
  }
  db.run('DELETE FROM unsettled_records WHERE seq = ?', seq);
  return encrypted;
}

export function insertActionRow(db: Database, row: ActionColumns): void {
  const { cipher } = db;
  db.run(
    'INSERT INTO actions VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)',
    row.seq,
    row.id,
    row.agent_id,
    cipher.computeBlindIndex('mission_id', row.mission_id),
    row.status,
    cipher.computeBlindIndex('fingerprint', row.fingerprint),
    computeIdempotencyIndex(db, row.agent_id, row.idempotency_key),
    row.created_at,
    Number(row.is_write),
    cipher.computeBlindIndex('clicked_request', row.clicked_request),
    writeRecord(db, row),
  );
}

export function updateActionRow(
  db: Database,
  row: Pick<ActionColumns, 'seq' | 'status' | 'clicked_request' | 'record'>,
): void {
  db.run(
    'UPDATE actions SET status = ?, clicked_request = ?, record = ? WHERE seq = ?',
    row.status,
    db.cipher.computeBlindIndex('clicked_request', row.clicked_request),
    writeRecord(db, row),
    row.seq,
  );
}

/** `where` is SQL, so only this directory calls it. */
export function selectActionRows(db: Database, where: string, ...params: SqlValue[]): ActionRow[] {
  const payloads = new PayloadStore(db);
  return db
    .all<ActionRow>(
      `SELECT seq, id, agent_id, status, created_at,
         coalesce((SELECT u.record FROM unsettled_records u WHERE u.seq = actions.seq), record) AS record
       FROM actions WHERE ${where}`,
      ...params,
    )
    .map((row) => ({ ...row, record: payloads.decryptValue(row.seq, 'record', row.record) }));
}

/** Oldest first. */
export function readUnsettledRows(db: Database): ActionRow[] {
  return selectActionRows(db, 'seq IN (SELECT seq FROM unsettled_records) ORDER BY seq');
}

export function readActionRow(db: Database, id: string): ActionRow | undefined {
  return selectActionRows(db, 'id = ?', id)[0];
}

export function findActionSeq(db: Database, id: string): number | undefined {
  return db.get<{ seq: number }>('SELECT seq FROM actions WHERE id = ?', id)?.seq;
}

export function listMissionActionIds(db: Database, missionId: string): string[] {
  const index = db.cipher.computeBlindIndex('mission_id', missionId);
  return db.all<{ id: string }>('SELECT id FROM actions WHERE mission_id = ?', index).map(({ id }) => id);
}
