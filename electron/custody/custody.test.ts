import { rmSync } from 'node:fs';
import * as fc from 'fast-check';
import { describe, expect, test, vi } from 'vitest';
import { findCheckpointSigner, parseCheckpoint } from '../../shared/custody/checkpoint.ts';
import { custodyEventSchema, hashEvent, FIRST_LINK, encodeLink } from '../../shared/custody/event.ts';
import {
  createConsistencyProof,
  Frontier,
  createInclusionProof,
  verifyConsistency,
  verifyInclusion,
} from '../../shared/custody/merkle.ts';
import { MemoryKeychain } from '../keys/testing/memory-keychain.ts';
import { Database } from '../store/database.ts';
import { findings } from './findings.ts';
import { EMPTY_HEAD, readHead, writeHead } from './head.ts';
import { parseLogEvent, LogReader } from './log-reader.ts';
import { editClosedVault, snapshotWorkspace, reopenVault } from './testing/tamper.ts';
import { openTestVault, type TestVault } from './testing/vault.ts';

function appendEvents(vault: TestVault, count: number, subject = 'filler') {
  vault.db.transaction(() => {
    for (let index = 0; index < count; index += 1)
      vault.custody.appendEvent('test.event', subject, { index });
  });
}

async function createVault(events: number, keychain = new MemoryKeychain()) {
  const vault = await openTestVault({ keychain });
  appendEvents(vault, events - 1);
  return vault;
}

const getCauses = (vault: TestVault) => vault.custody.findings.map(({ cause }) => cause);
const readStoredSize = async (vault: TestVault) =>
  (await readHead(vault.keychain, vault.signer.workspace_id))?.size;

describe('the log', () => {
  test('is one hash chain and one tree across restarts and rolled-back transactions', async () => {
    let vault = await createVault(11);
    const early = vault.custody.createCheckpoint();
    const runFailingTransaction = () =>
      vault.db.transaction(() => {
        appendEvents(vault, 7);
        throw new Error('no');
      });
    expect(runFailingTransaction).toThrow('no');
    appendEvents(vault, 3);
    vault = await reopenVault(vault);
    appendEvents(vault, 23);

    const head = parseCheckpoint(vault.custody.createCheckpoint().note);
    expect(findCheckpointSigner(head, vault.signer.getManifest())?.status).toBe('active');
    const log = new LogReader(vault.db.openSnapshot());
    const tree = new Frontier();
    let link = FIRST_LINK;
    for (const row of log.iterateRows(0, head.size)) {
      const event = custodyEventSchema.parse(parseLogEvent(row));
      expect(event).toMatchObject({ seq: tree.size, prev: link });
      expect(
        verifyInclusion(
          hashEvent(event),
          row.seq,
          head,
          createInclusionProof(log.readNode, row.seq, head.size),
        ),
      ).toBe(true);
      tree.append(hashEvent(event));
      link = encodeLink(hashEvent(event));
    }
    expect(tree.size).toBe(37);
    expect(verifyConsistency(early, head, createConsistencyProof(log.readNode, early.size, head.size))).toBe(
      true,
    );
    expect(await vault.custody.auditLog()).toEqual({ events: 37, faults: 0 });
  });

  test('start-up reads no more of a long log than of a short one', async () => {
    const countRowsRead = async (events: number) => {
      const vault = await createVault(events);
      await vault.close();
      const [all, get] = [vi.spyOn(Database.prototype, 'all'), vi.spyOn(Database.prototype, 'get')];
      await openTestVault(vault);
      const rows = all.mock.results.flatMap(({ value }) => value).length + get.mock.calls.length;
      vi.restoreAllMocks();
      return rows;
    };
    expect(await countRowsRead(4096)).toBe(await countRowsRead(256));
  });
});

describe('the head in the keychain', () => {
  test('follows a burst of commits with one write', async () => {
    const vault = await createVault(1);
    await vault.custody.flushHead();
    const set = vi.spyOn(vault.keychain, 'set');
    for (let commit = 0; commit < 20; commit += 1) appendEvents(vault, 1);
    await vi.waitFor(async () => expect(await readStoredSize(vault)).toBe(21));
    expect(set).toHaveBeenCalledTimes(1);
  });

  test('may be behind after a crash, which is no cause for a hold', async () => {
    const keychain = new MemoryKeychain();
    const vault = await createVault(5, keychain);
    await vault.custody.flushHead();
    keychain.mode = 'locked';
    appendEvents(vault, 300);
    const again = await reopenVault(vault, () => (keychain.mode = 'working'));
    expect(again.custody.getHoldReason()).toBeNull();
    await again.custody.flushHead();
    expect(await readStoredSize(again)).toBe(305);
  });

  test('holds execution while it cannot be written, and lifts the hold once a write succeeds', async () => {
    const keychain = new MemoryKeychain();
    const vault = await createVault(1, keychain);
    await vault.custody.flushHead();
    vi.useFakeTimers();
    const holds: (string | null)[] = [];
    vault.onChange(() => holds.push(vault.custody.getHoldReason()));
    keychain.mode = 'locked';
    appendEvents(vault, 1);
    await vi.advanceTimersByTimeAsync(10_000);
    appendEvents(vault, 1);
    expect(() => vault.custody.createCheckpoint()).toThrow(expect.objectContaining({ code: 'custody_hold' }));
    keychain.mode = 'working';
    await vi.advanceTimersByTimeAsync(10_000);
    vi.useRealTimers();
    expect(holds).toEqual(['The keychain is locked.', null]);
    expect(await readStoredSize(vault)).toBe(3);
  });

  test('fits a Windows keychain entry with every finding at once', async () => {
    const big = Number.MAX_SAFE_INTEGER;
    const all = [
      findings.createRolledBack(0, big),
      findings.createDiverged(),
      findings.createEdited(big),
      findings.createRecordsAltered(big, Array(50).fill('a-long-kind-of-record')),
      findings.createHeadMissing(),
      findings.createRestored('2026-09-30T10:00:00.000Z', ['A note on the keys. '.repeat(15)]),
    ];
    await expect(
      writeHead(new MemoryKeychain(), 'id', { ...EMPTY_HEAD, findings: all }),
    ).resolves.toBeUndefined();
  });
});

describe('the hold', () => {
  test('a rollback is explained, outlasts restarts, and stops checkpoints until it is acknowledged', async () => {
    let vault = await reopenVault(await createVault(10));
    const restoreSnapshot = snapshotWorkspace(vault.home);
    appendEvents(vault, 4);
    const lost = vault.custody.createCheckpoint();
    vault = await reopenVault(vault, restoreSnapshot);
    expect(vault.custody.getHoldReason()).toMatch(/lost 4 events of the 14/);
    appendEvents(vault, 50);
    vault = await reopenVault(vault);
    expect(getCauses(vault)).toEqual(['rolled_back']);
    expect(() => vault.custody.createCheckpoint()).toThrow(expect.objectContaining({ code: 'custody_hold' }));

    await vault.custody.acknowledgeFindings();
    vault = await reopenVault(vault);
    expect(vault.custody.getHoldReason()).toBeNull();
    expect(vault.custody.createCheckpoint().size).toBe(62);
    expect(vault.custody.readSubjectEvents(vault.signer.workspace_id)).toMatchObject([
      {
        type: 'custody.held',
        data: { remembered_size: 14, remembered_root: Buffer.from(lost.root).toString('base64') },
      },
      { type: 'custody.acknowledged', data: { causes: ['rolled_back'] } },
    ]);
  });

  test('an abandoned history cannot come back, even a longer one', async () => {
    let vault = await reopenVault(await createVault(5));
    const toShort = snapshotWorkspace(vault.home);
    appendEvents(vault, 30);
    const toLong = snapshotWorkspace(vault.home);
    vault = await reopenVault(vault, toShort);
    await vault.custody.acknowledgeFindings();
    expect(getCauses(await reopenVault(vault, toLong))).toEqual(['diverged']);
  });

  test('a deleted database is a rollback', async () => {
    const vault = await createVault(5);
    expect(getCauses(await reopenVault(vault, () => rmSync(vault.db.path)))).toEqual(['rolled_back']);
  });

  test('a head that has gone from the keychain is not taken for a fresh start', async () => {
    const keychain = new MemoryKeychain();
    const vault = await createVault(5, keychain);
    const again = await reopenVault(vault, () =>
      keychain.entries.delete(`${vault.signer.workspace_id}/head`),
    );
    expect(getCauses(again)).toEqual(['head_missing']);
  });

  test('an event that someone else appended is noticed, and costs no record', async () => {
    const vault = await createVault(5);
    vault.openRecordSet('policy').put('send', 'ask');
    const again = await editClosedVault(
      vault,
      'INSERT INTO custody_events SELECT 6, subject, event, nodes, seal, records_seal FROM custody_events WHERE seq = 2',
    );
    expect(getCauses(again)).toEqual(['edited']);
    expect(again.openRecordSet('policy').get('send')).toBe('ask');
  });

  test('any event changed, removed or swapped is noticed at start-up', async () => {
    const keychain = new MemoryKeychain();
    const vault = await createVault(21, keychain);
    await vault.close();
    const restoreSnapshot = snapshotWorkspace(vault.home);
    const entries = [...keychain.entries];
    const edits = [
      (seq) => `UPDATE custody_events SET event = replace(event, '"at":"2', '"at":"1') WHERE seq = ${seq}`,
      (seq) => `UPDATE custody_events SET subject = 'other' WHERE seq = ${seq}`,
      (seq) => `UPDATE custody_events SET nodes = zeroblob(3) WHERE seq = ${seq}`,
      (seq) => `DELETE FROM custody_events WHERE seq = ${seq}`,
      (seq) => `DELETE FROM custody_events WHERE seq >= ${seq}`,
      (seq) => `UPDATE custody_events SET seq = 4000000000000 WHERE seq = ${seq}`,
      (
        seq,
      ) => `UPDATE custody_events SET seq = -1 WHERE seq = ${seq}; UPDATE custody_events SET seq = ${seq} WHERE seq = ${(seq + 1) % 21};
                UPDATE custody_events SET seq = ${(seq + 1) % 21} WHERE seq = -1`,
    ];
    await fc.assert(
      fc.asyncProperty(
        fc.constantFrom(...edits),
        fc.integer({ min: 0, max: 20 }),
        async (createEdit, seq) => {
          restoreSnapshot();
          for (const [name, value] of entries) keychain.entries.set(name, value);
          const held = await editClosedVault(vault, createEdit(seq));
          expect(held.custody.getHoldReason()).not.toBeNull();
          await held.custody.acknowledgeFindings();
          const resumed = await reopenVault(held);
          await resumed.custody.auditLog();
          expect(resumed.custody.getHoldReason()).toBeNull();
          await resumed.close();
        },
      ),
      { seed: 7, numRuns: 50 },
    );
  });

  test('an audit finds an old edit, and after its acknowledgement only a further one', async () => {
    const createEdit = (seq: number) => `UPDATE custody_events SET event = event || ' ' WHERE seq = ${seq}`;
    const first = await createVault(3);
    appendEvents(first, 1, 'spoiled');
    appendEvents(first, 1, 'sound');
    appendEvents(first, 600);
    let vault = await editClosedVault(first, createEdit(3));
    expect(vault.custody.getHoldReason()).toBeNull();
    expect(['spoiled', 'sound', 'absent'].map((subject) => vault.custody.isIntact(subject))).toEqual([
      false,
      true,
      false,
    ]);
    expect(await vault.custody.auditLog()).toEqual({ events: 605, faults: 1 });
    vault = await reopenVault(vault);
    expect(vault.custody.getHoldReason()).toMatch(/first at event 3\./);

    await vault.custody.acknowledgeFindings();
    expect((await vault.custody.auditLog()).faults).toBe(1);
    expect(vault.custody.getHoldReason()).toBeNull();
    vault = await editClosedVault(vault, createEdit(90));
    await vault.custody.auditLog();
    expect(getCauses(vault)).toEqual(['edited']);
  });

  test('an acknowledgement does not cover damage that the principal was not shown', async () => {
    const vault = await editClosedVault(
      await createVault(600),
      'DELETE FROM custody_events WHERE seq IN (7, 599)',
    );
    expect(getCauses(vault)).toEqual(['rolled_back']);
    await expect(vault.custody.acknowledgeFindings()).rejects.toMatchObject({ code: 'hold_changed' });
    expect(getCauses(vault)).toEqual(['rolled_back', 'edited']);
  });
});

describe('the events about a subject', () => {
  async function createVaultWithUsedGrant() {
    const vault = await createVault(2);
    vault.custody.appendEvent('action.approved', 'exec-1', {});
    vault.custody.appendEvent('action.admitted', 'exec-1', {});
    appendEvents(vault, 500);
    return vault;
  }

  test('are given in order after a restart', async () => {
    const vault = await reopenVault(await createVaultWithUsedGrant());
    vault.custody.appendEvent('action.completed', 'exec-1', {});
    expect(vault.custody.readSubjectEvents('exec-1').map(({ type }) => type)).toEqual([
      'action.approved',
      'action.admitted',
      'action.completed',
    ]);
    expect(vault.custody.getHoldReason()).toBeNull();
  });

  test.each([
    ['removed', 'DELETE FROM custody_events WHERE seq = 3'],
    ['filed under another subject', `UPDATE custody_events SET subject = 'x' WHERE seq = 3`],
    ['reworded', `UPDATE custody_events SET event = replace(event, 'admitted', 'approved') WHERE seq = 3`],
  ])('never show a grant unused because its use was %s', async (_, sql) => {
    const vault = await editClosedVault(await createVaultWithUsedGrant(), sql);
    expect(vault.custody.readSubjectEvents('exec-1')).toEqual([]);
    expect(getCauses(vault)).toEqual(['edited']);
  });
});
