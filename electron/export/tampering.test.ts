import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { signSuccession } from '../../shared/custody/succession.ts';
import { signCheckpoint, parseCheckpoint } from '../../shared/custody/checkpoint.ts';
import { computeKeyFingerprint } from '../../shared/protocol/keys.ts';
import { signObject } from '../../shared/protocol/signing.ts';
import { createIssuer } from '../../shared/testing/chains.ts';
import { getFuzzParameters } from '../../shared/testing/fuzz.ts';
import {
  getReportErrorCodes,
  parseExportRecords,
  resealExport,
  startExportHarness,
  startWithHistory,
  serialiseExportRecords,
  getVerdictStatuses,
  verifyText,
} from './testing/evidence.ts';

/** Changes one value somewhere inside, as `choices` pick it. */
function mutateValue(value, choices: number[]) {
  const [choice = 0, ...rest] = choices;
  if (typeof value === 'string') {
    const at = choice % (value.length || 1);
    return value.slice(0, at) + (value[at] === '1' ? '2' : '1') + value.slice(at + 1);
  }
  if (typeof value !== 'object' || value === null) return typeof value === 'number' ? value + 1 : !value;
  const keys = Object.keys(value);
  if (keys.length === 0) return Array.isArray(value) ? [0] : { added: 0 };
  const key = keys[choice % keys.length];
  const copy = structuredClone(value);
  copy[key] = mutateValue(value[key], rest);
  return copy;
}

test('any record changed, removed, repeated or reordered, and any cut at the end, fails', async () => {
  const { exportEvidence, getPins, ids } = await startWithHistory();
  const whole = await exportEvidence();
  const partial = await exportEvidence({ scope: { kind: 'selection', ids: [ids.sent, ids.rejected] } });

  for (const text of [whole, partial]) {
    const records = parseExportRecords(text);
    expect((await verifyText(serialiseExportRecords(records), getPins())).ok).toBe(true);
    const index = fc.nat(records.length - 1);
    const two = fc.uniqueArray(index, { minLength: 2, maxLength: 2 });
    const path = fc.array(fc.nat(1000), { minLength: 8, maxLength: 8 });
    const tampered = fc.oneof(
      {
        weight: 4,
        arbitrary: fc
          .tuple(index, path)
          .map(([at, choices]) =>
            serialiseExportRecords(records.with(at, mutateValue(records[at], choices))),
          ),
      },
      index.map((at) => serialiseExportRecords(records.toSpliced(at, 1))),
      fc
        .tuple(index, fc.nat(records.length))
        .map(([from, to]) => serialiseExportRecords(records.toSpliced(to, 0, records[from]))),
      two.map(([one, other]) =>
        serialiseExportRecords(records.with(one, records[other]).with(other, records[one])),
      ),
      index.map((kept) => serialiseExportRecords(records.slice(0, kept))),
      fc.nat(text.length - 2).map((kept) => text.slice(0, kept)),
    );
    // With no pins, so that nothing but the file gives it away.
    await fc.assert(
      fc.asyncProperty(tampered, async (edited) => !(await verifyText(edited)).ok),
      { ...getFuzzParameters(100, 5), endOnFailure: true },
    );
  }
});

test('fuzz: damaged text gives a verdict, however it is cut into chunks, and passes only if it means the same', async () => {
  const { exportEvidence, completeAction } = await startExportHarness();
  await completeAction('one');
  const text = await exportEvidence();
  const damage = fc.constantFrom(
    '',
    ' ',
    '\n',
    '"',
    '\\',
    '{',
    '}',
    '}\n{',
    '[',
    ',',
    'null',
    '-1',
    '\ud83d',
    '\0',
  );
  await fc.assert(
    fc.asyncProperty(
      fc.nat(text.length),
      fc.nat(20),
      damage,
      fc.integer({ min: 1, max: 900 }),
      async (at, removed, put, size) => {
        const edited = text.slice(0, at) + put + text.slice(at + removed);
        const report = await verifyText(edited);
        expect(await verifyText(edited.match(new RegExp(`[^]{1,${size}}`, 'g'))!)).toEqual(report);
        if (report.ok) expect(edited.replace(/\s/g, '')).toBe(text.replace(/\s/g, ''));
      },
    ),
    { ...getFuzzParameters(80, 7), endOnFailure: true },
  );
});

test('the first bad record is named, by line and id', async () => {
  const { exportEvidence, getPins, ids } = await startWithHistory();
  const text = await exportEvidence();
  const line = parseExportRecords(text).findIndex(({ id }) => id === ids.sent) + 1;
  const edits = [
    ['"text":"the secret figure"', '"text":"another figure"', 'digest_mismatch'],
    ['a private reason', 'a better reason', 'record_changed'],
    ['by telephone', 'by letter', 'custody_mismatch'],
  ];
  for (const [from, to, code] of edits) {
    const report = await verifyText(text.replace(from, to), getPins());
    expect(report.errors[0]).toMatchObject({ code, line, record: ids.sent });
    expect(report.integrity).toEqual({
      status: 'failed',
      message: expect.stringContaining(`Line ${line} (${ids.sent})`),
    });
  }
});

test('a repeated key or a lone surrogate inside an export is refused, with the field named', async () => {
  const { exportEvidence, completeAction } = await startExportHarness();
  await completeAction('ok');
  const text = await exportEvidence();
  const edits = { duplicate_key: '"text":"dev","text":"ok"', lone_surrogate: '"text":"ok \\ud83d"' };
  for (const [code, member] of Object.entries(edits)) {
    const { errors } = await verifyText(text.replace('"text":"ok"', member));
    expect(errors[0]).toMatchObject({ code, message: expect.stringContaining('chain.payload.text') });
  }
});

test('"valid" claims no more than was checked', async () => {
  const [ownExport, foreignExport] = [await startExportHarness(), await startExportHarness()];
  for (let count = 0; count < 25; count += 1) await ownExport.completeAction(`message ${count}`);
  await foreignExport.completeAction('message');
  const records = parseExportRecords(await ownExport.exportEvidence());
  const seal = records.at(-1);

  for (const [kept, held] of [
    [records.slice(0, -5), 21],
    [records.slice(0, 1), 0],
  ]) {
    for (const cut of [kept, [...kept, seal]]) {
      const report = await verifyText(serialiseExportRecords(cut), ownExport.getPins());
      expect([report.ok, report.completeness.status]).toEqual([false, 'failed']);
      expect(report.errors.at(-1)!.message).toContain(`${String(held)} of the 25 actions`);
    }
  }
  expect(getReportErrorCodes(await verifyText(''))).toEqual(['empty']);

  const substitute = await foreignExport.exportEvidence();
  const fingerprint = computeKeyFingerprint(ownExport.getPins().keys.keys[0].public_key_base64);
  for (const pins of [ownExport.getPins(), { fingerprint }]) {
    const report = await verifyText(substitute, pins);
    expect([report.ok, getVerdictStatuses(report)]).toEqual([false, ['confirmed', 'failed', 'unconfirmed']]);
  }
  const unpinned = await verifyText(substitute);
  expect(getVerdictStatuses(unpinned)).toEqual(['confirmed', 'unconfirmed', 'unconfirmed']);
  expect(unpinned.summary).toContain('signer and completeness not confirmed');
});

test('even the key holder cannot forge an export that contradicts the custody log', async () => {
  const { app, exportEvidence, getPins, ids } = await startWithHistory();
  const text = await exportEvidence();
  const forgeries = [
    ['/status', ids.unknown, (action) => (action.status = 'failed_safe')],
    ['/decided_by', ids.sent, (action) => (action.decided_by = 'policy')],
    ['/agent_id', ids.sent, (action) => (action.agent_id = 'agent-other')],
    ['/title', ids.sent, (action) => (action.title = 'Fix a typo')],
    ['/outcomes', ids.sent, (action) => (action.outcomes = [])],
    ['/chain/decision', ids.rejected, (action) => delete action.chain.decision],
    ['/chain/payload', ids.sent, (action) => delete action.chain.payload],
    ['', ids.rejected, (action) => (action.events[0].at = action.events[1].at.replace(/^\d/, '1'))],
  ];
  for (const [path, id, forgery] of forgeries) {
    const forged = await resealExport(
      text,
      app.workspace.vault.signer,
      (entries) => void forgery(entries.find((entry) => entry.id === id)),
    );
    const report = await verifyText(forged, getPins());
    expect([report.errors.map((error) => error.path), report.integrity.status]).toEqual([[path], 'failed']);
  }
});

test('a key is trusted only if a current key of yours vouches for it', async () => {
  const { exportEvidence } = await startExportHarness();
  const text = await exportEvidence();
  const { workspace_id, created_at } = parseExportRecords(text)[0];
  const [old, current, forger] = [1, 2, 3].map(() => createIssuer(workspace_id));
  const [oldKey, currentKey, forgerKey] = [old, current, forger].map(({ manifest }) => ({
    ...manifest.keys[0],
    created_at,
  }));
  const forgeSuccession = (voucher) =>
    resealExport(text, { sign: (value) => signObject(value, forger, created_at) }, (_, header) => {
      header.keys.keys = [oldKey, currentKey, forgerKey];
      header.successions = [signSuccession(workspace_id, forgerKey, voucher)];
      header.checkpoint = signCheckpoint(workspace_id, parseCheckpoint(header.checkpoint), forger);
    });
  const pins = {
    keys: { workspace_id, keys: [{ ...oldKey, status: 'retired', retired_at: created_at }, currentKey] },
  };
  expect(getReportErrorCodes(await verifyText(await forgeSuccession(current), pins))).toEqual([]);
  for (const voucher of [old, forger, { ...forger, keyId: current.keyId }]) {
    expect(getReportErrorCodes(await verifyText(await forgeSuccession(voucher), pins))).toEqual([
      'untrusted_signer',
    ]);
  }
});
