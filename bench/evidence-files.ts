/** Large files to verify, made without the gate so that they take seconds. Each action is a 1 KB email. */
import { createReadStream } from 'node:fs';
import { rm, writeFile } from 'node:fs/promises';
import { createInterface } from 'node:readline';
import { signCheckpoint } from '../shared/custody/checkpoint.ts';
import { hashEvent, FIRST_LINK, encodeLink, type CustodyEvent } from '../shared/custody/event.ts';
import { Frontier } from '../shared/custody/merkle.ts';
import { EXPORT_SCHEMA, type Entry } from '../shared/export/format.ts';
import { generateExportLines, type SignObject } from '../shared/export/lines.ts';
import type { JsonObject } from '../shared/json.ts';
import { digestJson } from '../shared/protocol/digest.ts';
import type { Chain } from '../shared/protocol/objects.ts';
import { signObject } from '../shared/protocol/signing.ts';
import { getMinuteTimestamp, createSignedChain, type Issuer } from '../shared/testing/chains.ts';

const BODY = 'The figure for the renewal is 4,200, as we discussed.\n'.repeat(17);
const LINES_PER_WRITE = 100;

export function createEmailChain(issuer: Issuer): Chain {
  return createSignedChain(issuer, { payload: { body: BODY } });
}

function* generateJsonLines(count: number, createObject: () => JsonObject): Generator<string> {
  for (let remainingCount = count; remainingCount > 0; remainingCount -= LINES_PER_WRITE) {
    yield Array.from(
      { length: Math.min(remainingCount, LINES_PER_WRITE) },
      () => `${JSON.stringify(createObject())}\n`,
    ).join('');
  }
}

export function writeChains(path: string, issuer: Issuer, count: number): Promise<void> {
  return writeFile(
    path,
    generateJsonLines(count, () => createEmailChain(issuer)),
  );
}

/** An approved and completed action, with the four custody events that the gate records for one. */
function createCompletedAction(
  chain: Chain,
  appendEvent: (type: string, subject: string, data: JsonObject) => CustodyEvent,
): Entry {
  const { execution_id: id, capability, title = '', target, input_hash } = chain.action;
  const actor = { agent_id: 'agent-0mcx4k2ab-5f1d0c9e7a3b2c4d6e8f', mission_id: null };
  const record = input_hash;
  const events = [
    appendEvent('action.proposed', id, {
      ...actor,
      capability,
      input_hash,
      record,
      status: 'awaiting_approval',
    }),
    appendEvent('action.decided', id, {
      outcome: 'approved',
      decided_by: 'click',
      decision: chain.receipt.digests.decision,
      record,
      status: 'approved',
    }),
    appendEvent('action.admitted', id, { record, status: 'working' }),
    appendEvent('action.completed', id, { receipt: digestJson(chain.receipt), record, status: 'completed' }),
  ];
  const summary = {
    id,
    capability,
    title,
    target,
    ...actor,
    agent_name: 'Support agent',
    created_at: getMinuteTimestamp(0),
  };
  return {
    type: 'action',
    ...summary,
    status: 'completed',
    decided_by: 'click',
    chain,
    outcomes: [],
    events,
  };
}

async function* readEntries(path: string): AsyncGenerator<Entry> {
  for await (const line of createInterface(createReadStream(path))) yield JSON.parse(line) as Entry;
}

export async function writeExport(path: string, issuer: Issuer, count: number): Promise<void> {
  const tree = new Frontier();
  let prev = FIRST_LINK;
  function appendEvent(type: string, subject: string, data: JsonObject): CustodyEvent {
    const event = { seq: tree.size, at: getMinuteTimestamp(3), type, subject, data, prev };
    const hash = hashEvent(event);
    tree.append(hash);
    prev = encodeLink(hash);
    return event;
  }
  // The header signs the head, so the entries are made first.
  const entries = `${path}.entries`;
  await writeFile(
    entries,
    generateJsonLines(count, () => createCompletedAction(createEmailChain(issuer), appendEvent)),
  );

  const signRecord: SignObject = (unsigned) => signObject(unsigned, issuer, getMinuteTimestamp(4));
  const { workspace_id } = issuer.manifest;
  const header = signRecord({
    schema: EXPORT_SCHEMA,
    type: 'header' as const,
    workspace_id,
    practice: false,
    created_at: getMinuteTimestamp(4),
    scope: { kind: 'everything' as const },
    payloads: 'included' as const,
    count,
    checkpoint: signCheckpoint(workspace_id, { size: tree.size, root: tree.computeRoot() }, issuer),
    keys: issuer.manifest,
    successions: [],
  });
  await writeFile(path, generateExportLines(header, readEntries(entries), signRecord));
  await rm(entries);
}
