/** Lengthens a history through the store, at a fraction of the gate's time for each action. */
import type { Vault } from '../../electron/custody/vault.ts';
import { createSearchDocument } from '../../electron/history/search-text.ts';
import { Correspondents } from '../../electron/providers/mail/correspondents.ts';
import { FoundSecrets } from '../../electron/secrets/mask.ts';
import { insertActionRow, selectActionRows } from '../../electron/store/action-rows.ts';
import { parseActionRecord } from '../../electron/store/action-schema.ts';
import { HistoryTable } from '../../electron/store/history-table.ts';
import { openNotes } from '../../electron/store/notes.ts';
import { PayloadStore } from '../../electron/store/payload-store.ts';
import { SearchIndex } from '../../electron/store/search-index.ts';
import type { ActionRecord } from '../../shared/actions/action.ts';
import type { CustodyEvent } from '../../shared/custody/event.ts';
import { digestBytes } from '../../shared/protocol/digest.ts';
import { generateId } from '../../shared/protocol/ids.ts';
import { formatIsoTimestamp } from '../../shared/time.ts';
import { getActionTime, getCustomerAddress, getSubject } from './history.ts';

/** The gate's actions repeat their agent, capability and decision with this period. */
const TEMPLATE_COUNT = 220;
const ACTIONS_PER_TRANSACTION = 5000;

interface Template {
  readonly action: ActionRecord;
  readonly payload: string;
  readonly events: readonly CustodyEvent[];
}

export interface CopyOptions {
  /** The number of actions that are stored already, and the number to reach. */
  readonly storedCount: number;
  readonly count: number;
  /** Whether each copy also gets a payload and custody events, which an export reads and History does not. */
  readonly isExportable: boolean;
}

function readTemplates({ db, custody }: Vault): Template[] {
  return selectActionRows(db, `seq <= ${TEMPLATE_COUNT} ORDER BY seq`).map(({ seq, id, record }) => {
    const [action, payload] = [parseActionRecord(record), new PayloadStore(db).readPayload(seq, 'payload')];
    if (!action || !payload) throw new Error(`The template ${id} has no record or no payload`);
    return { action, payload, events: custody.readSubjectEvents(id) };
  });
}

/** Gives `text`, which is from the template of action number `index`, that action's recipient and subject. */
function readdressText(text: string, index: number): string {
  const templateIndex = index % TEMPLATE_COUNT;
  return text
    .replaceAll(getCustomerAddress(templateIndex), getCustomerAddress(index))
    .replaceAll(getSubject(templateIndex), getSubject(index));
}

function createCopy(template: ActionRecord, index: number, time: string, inputHash: string): ActionRecord {
  const { authority } = template;
  const requestHash = digestBytes(`${index}`);
  return {
    ...template,
    id: generateId('exec'),
    title: readdressText(template.title, index),
    target: readdressText(template.target, index),
    input_hash: inputHash,
    fingerprint: requestHash,
    request_hash: requestHash,
    asked_at: time,
    created_at: time,
    updated_at: time,
    authority: authority && {
      ...authority,
      decision: authority.decision && { ...authority.decision, decided_at: time },
    },
  };
}

/**
 * Appends copies of the first actions. Each has its own id, time, recipient, subject and key, and is encrypted and
 * indexed by the store's own code. Its signed parts are the template's, so they do not verify, and its body is not
 * searchable. `clock.now` is the vault's clock.
 */
export function appendCopies(vault: Vault, clock: { now: number }, options: CopyOptions): void {
  const { db, custody } = vault;
  const { storedCount, count, isExportable } = options;
  const templates = readTemplates(vault);
  const [table, search, payloads] = [new HistoryTable(db), new SearchIndex(db), new PayloadStore(db)];
  const noSecrets = new FoundSecrets();
  const correspondents = new Correspondents({ openNotes: (topic, schema) => openNotes(db, topic, schema) });

  /** Returns the copy's search document. */
  function appendCopy(index: number): string {
    const template = templates[index % TEMPLATE_COUNT] as Template;
    const [seq, payload] = [index + 1, readdressText(template.payload, index)];
    clock.now = getActionTime(index, count);
    const action = createCopy(template.action, index, formatIsoTimestamp(clock.now), digestBytes(payload));
    const record = JSON.stringify(action);
    const clicked_request = action.decided_by === 'click' ? action.request_hash : null;
    insertActionRow(db, { ...action, seq, is_write: action.lane !== null, clicked_request, record });
    table.writeRow(seq, action, null);
    if (action.capability === 'email.send.external' && action.status === 'completed')
      correspondents.recordSend(getCustomerAddress(index), action.updated_at);
    if (isExportable) {
      payloads.writePayload(seq, 'payload', payload);
      const digest = digestBytes(record);
      for (const { type, data } of template.events)
        custody.appendEvent(type, action.id, { ...data, record: digest });
    }
    return createSearchDocument({ ...action, authority: null }, '', noSecrets);
  }

  for (let start = storedCount; start < count; start += ACTIONS_PER_TRANSACTION) {
    db.transaction(() => {
      const length = Math.min(ACTIONS_PER_TRANSACTION, count - start);
      const documents = Array.from({ length }, (_, offset) => appendCopy(start + offset));
      for (const [offset, text] of documents.entries()) search.writeDocument(start + offset + 1, text);
    });
  }
}
