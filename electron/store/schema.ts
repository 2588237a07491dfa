/**
 * The tables of the present database version. A column of type ANY holds ciphertext, and a BLOB column that is
 * named after a field holds its blind index: see `storage-cipher.ts`.
 */
export const SCHEMA_VERSION = 7;

/** The statuses in which an action can still change. */
export const UNSETTLED_SQL = `status IN ('awaiting_approval', 'approved', 'queued', 'working', 'outcome_unknown')`;

/** The condition of the `history_folded` index: the rows that a folded list shows. */
export const FOLDED_SQL = 'fold < 2';

export const SCHEMA_SQL = `
CREATE TABLE custody_events (
  -- The event's index in the Merkle tree, from 0.
  seq INTEGER PRIMARY KEY,
  subject BLOB NOT NULL,
  -- In milliseconds since the epoch. With opens_action, it lets an export be planned without decrypting the log.
  at INTEGER,
  opens_action INTEGER NOT NULL,
  -- Canonical JSON: the bytes of the leaf.
  event ANY NOT NULL,
  -- The leaf hash, then the hash of each larger subtree that this event completes.
  nodes BLOB NOT NULL,
  -- Keyed seals over this row, and over all the records as they stood after it.
  seal BLOB NOT NULL,
  records_seal BLOB NOT NULL
) STRICT;
CREATE INDEX custody_events_by_subject ON custody_events (subject);

-- position is the seq of the event that first saved the record. value holds its name and its canonical JSON.
CREATE TABLE records (position INTEGER PRIMARY KEY, value ANY NOT NULL) STRICT;

CREATE TABLE timestamps (
  size INTEGER PRIMARY KEY,
  -- A signed checkpoint, and an authority's DER TimeStampResp over its bytes.
  note TEXT NOT NULL,
  response BLOB NOT NULL,
  authority TEXT NOT NULL,
  time TEXT NOT NULL
) STRICT;

CREATE TABLE actions (
  seq INTEGER PRIMARY KEY,
  id TEXT NOT NULL UNIQUE,
  agent_id TEXT NOT NULL,
  mission_id BLOB,
  status TEXT NOT NULL,
  fingerprint BLOB NOT NULL,
  -- Covers the agent's id too.
  idempotency_key BLOB,
  created_at TEXT NOT NULL,
  is_write INTEGER NOT NULL,
  -- Its request hash, once it has ended after a click. A reissued call finds it by this.
  clicked_request BLOB,
  -- An ActionRecord as canonical JSON. The action's latest custody event holds its digest.
  -- 0 while the record is in unsettled_records.
  record ANY NOT NULL
) STRICT;
CREATE INDEX actions_by_fingerprint ON actions (fingerprint);
CREATE UNIQUE INDEX actions_by_key ON actions (idempotency_key) WHERE idempotency_key IS NOT NULL;
CREATE INDEX actions_by_clicked_request ON actions (clicked_request) WHERE clicked_request IS NOT NULL;
CREATE INDEX actions_by_mission ON actions (mission_id) WHERE mission_id IS NOT NULL;

-- The record of each action that can still change. An open one is soon rewritten, so it is not compressed, and in
-- actions it would leave pages half empty.
CREATE TABLE unsettled_records (seq INTEGER PRIMARY KEY, record ANY NOT NULL) STRICT;

-- Wrapped keys, by the seq of an action and the id of a chunk: see content-keys.ts.
CREATE TABLE action_keys (id INTEGER PRIMARY KEY, key ANY NOT NULL) STRICT;
CREATE TABLE chunk_keys (id INTEGER PRIMARY KEY, key ANY NOT NULL) STRICT;

-- Apart from actions, so that a change of status does not rewrite a large payload.
CREATE TABLE payloads (seq INTEGER PRIMARY KEY, payload ANY, input ANY) STRICT;
CREATE TABLE outputs (seq INTEGER PRIMARY KEY, output ANY, progress ANY) STRICT;

CREATE TABLE blobs (id INTEGER PRIMARY KEY, digest BLOB NOT NULL UNIQUE) STRICT;
CREATE TABLE blob_owners (
  seq INTEGER NOT NULL, blob_id INTEGER NOT NULL, PRIMARY KEY (seq, blob_id)
) STRICT, WITHOUT ROWID;
CREATE INDEX blob_owners_by_blob ON blob_owners (blob_id);
CREATE TABLE blob_chunks (
  blob_id INTEGER NOT NULL, position INTEGER NOT NULL, chunk_id INTEGER NOT NULL, PRIMARY KEY (blob_id, position)
) STRICT, WITHOUT ROWID;
CREATE INDEX blob_chunks_by_chunk ON blob_chunks (chunk_id);
CREATE TABLE chunks (id INTEGER PRIMARY KEY, digest BLOB NOT NULL UNIQUE, bytes ANY NOT NULL) STRICT;

-- outcome is a signed mission-outcome/v1 as JSON.
CREATE TABLE outcomes (
  action_id TEXT NOT NULL, key BLOB NOT NULL, outcome ANY NOT NULL, UNIQUE (action_id, key)
) STRICT;
CREATE TABLE watches (action_id TEXT PRIMARY KEY, capability TEXT NOT NULL, until TEXT NOT NULL) STRICT;

-- owner is the seq of the action that the note copies content from, and whose key encrypts it.
CREATE TABLE notes (
  topic TEXT NOT NULL, key BLOB NOT NULL, owner INTEGER, value ANY NOT NULL, UNIQUE (topic, key)
) STRICT;
CREATE INDEX notes_by_topic ON notes (topic);
CREATE INDEX notes_by_owner ON notes (owner) WHERE owner IS NOT NULL;

-- What Observe let through that Enforce would refuse. It confers nothing: missions themselves are signed records.
CREATE TABLE observed_calls (
  day TEXT NOT NULL,
  agent_id TEXT NOT NULL,
  origin TEXT NOT NULL,
  capability TEXT NOT NULL,
  calls INTEGER NOT NULL,
  last_at TEXT NOT NULL,
  PRIMARY KEY (day, agent_id, origin, capability)
) STRICT, WITHOUT ROWID;

-- Derived from actions, in batches, so that no proposal or approval pays for these indexes.
CREATE TABLE history (
  seq INTEGER PRIMARY KEY,
  created_at INTEGER NOT NULL,
  agent_id BLOB NOT NULL,
  mission_id BLOB,
  capability BLOB NOT NULL,
  status TEXT NOT NULL,
  decided_by TEXT,
  ending TEXT,
  is_erased INTEGER NOT NULL,
  -- The ids of rows in sessions and locations.
  session INTEGER,
  location INTEGER,
  -- See FOLD in session-table.ts.
  fold INTEGER NOT NULL,
  -- From the proposal to the click, if a click decided it.
  decision_ms INTEGER
) STRICT;
CREATE INDEX history_by_time ON history (created_at, status, decided_by, ending);
CREATE INDEX history_by_agent ON history (agent_id);
CREATE INDEX history_by_mission ON history (mission_id) WHERE mission_id IS NOT NULL;
CREATE INDEX history_by_capability ON history (capability);
CREATE INDEX history_by_status ON history (status);
CREATE INDEX history_by_decider ON history (decided_by);
CREATE INDEX history_by_ending ON history (ending) WHERE ending IS NOT NULL;
CREATE INDEX history_by_session ON history (session, fold) WHERE session IS NOT NULL;
CREATE INDEX history_folded ON history (seq) WHERE ${FOLDED_SQL};
CREATE INDEX history_totals ON history (location, agent_id, decided_by, created_at, decision_ms);
CREATE INDEX history_by_decision_time ON history (decision_ms, created_at) WHERE decision_ms IS NOT NULL;

CREATE TABLE sessions (id INTEGER PRIMARY KEY, key BLOB NOT NULL UNIQUE, last_seq INTEGER NOT NULL) STRICT;
CREATE INDEX sessions_by_activity ON sessions (last_seq);
-- value holds a project's root and a branch.
CREATE TABLE locations (
  id INTEGER PRIMARY KEY, key BLOB NOT NULL UNIQUE, project BLOB NOT NULL, value ANY NOT NULL
) STRICT;

CREATE TABLE search_documents (seq INTEGER PRIMARY KEY, words ANY) STRICT;
CREATE VIRTUAL TABLE search USING fts5 (
  tokens, content = '', detail = none, columnsize = 0, tokenize = "ascii tokenchars '-_'"
);
INSERT INTO search (search, rank) VALUES ('secure-delete', 1);
-- A search steps through one index page of each common word, so small pages keep it fast in a long history.
INSERT INTO search (search, rank) VALUES ('pgsz', 480);

PRAGMA user_version = ${SCHEMA_VERSION};
`;
