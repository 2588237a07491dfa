import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'csv-parse/sync';
import { describe, expect, onTestFinished, test } from 'vitest';
import { writeFileAtomically } from '../../client/export/write-file.ts';
import { parseCheckpoint } from '../../shared/custody/checkpoint.ts';
import { exportRequestSchema } from '../../shared/export/request.ts';
import { computeKeyFingerprint } from '../../shared/protocol/keys.ts';
import { REQUEST_JSON } from '../../shared/protocol/strict-json.ts';
import { DAY_MS, formatIsoTimestamp } from '../../shared/time.ts';
import { Anchors } from '../custody/anchors.ts';
import { startAuthority } from '../custody/testing/authority.ts';
import { snapshotWorkspace } from '../custody/testing/tamper.ts';
import { createTemporaryHome } from '../custody/testing/vault.ts';
import { SENT } from '../gate/testing/outbox.ts';
import { clause, commit, startWithGitHub } from '../missions/testing/missions.ts';
import { getCustodyVerdict } from './custody-verdict.ts';
import { startExport } from './export.ts';
import {
  parseExportedActions,
  getReportErrorCodes,
  parseExportRecords,
  resealExport,
  startExportHarness,
  startWithHistory,
  getVerdictStatuses,
  verifyText,
} from './testing/evidence.ts';
import { lacksFeatures } from '../../shared/testing/system-features.ts';

const ALL_CONFIRMED = ['confirmed', 'confirmed', 'confirmed'];
const createSelection = (...ids: string[]) => ({ scope: { kind: 'selection', ids } });
const parseExportHead = (text: string) => parseCheckpoint(parseExportRecords(text)[0].checkpoint);

test('everything: each proposal is accounted for, however it ended', async () => {
  const { exportEvidence, getPins, ids } = await startWithHistory();
  const text = await exportEvidence();
  const report = await verifyText(text, getPins());
  expect([report.errors, getVerdictStatuses(report)]).toEqual([[], ALL_CONFIRMED]);
  expect(report.export!.results).toEqual({
    completed: 4,
    expired: 1,
    rejected: 1,
    withdrawn: 1,
    superseded: 1,
    failed_safe: 1,
    outcome_unknown: 1,
    refused: 1,
    awaiting_approval: 1,
  });
  const byId = Object.fromEntries(parseExportedActions(text).map((action) => [action.id, action]));
  expect(byId[ids.sent].outcomes).toMatchObject([{ signal: 'responded' }]);
  expect(byId[ids.replacement].supersedes).toBe(ids.edited);
  expect([byId[ids.expired].decided_by, byId[ids.expired].chain.decision]).toEqual([null, undefined]);
  expect([byId[ids.found].finding.happened, byId[ids.found].chain.receipt]).toEqual([true, undefined]);
  expect(parseExportRecords(text).map(({ event }) => event?.type)).toEqual(
    expect.arrayContaining(['key.created', 'record.saved']),
  );
});

test('a selection discloses nothing about other actions', async () => {
  const { exportEvidence, getPins, ids } = await startWithHistory();
  const chosen = [ids.sent, ids.replacement];
  const text = await exportEvidence(createSelection(...chosen, ids.sent));
  expect(getVerdictStatuses(await verifyText(text, getPins()))).toEqual(ALL_CONFIRMED);
  // The receipt of an edit signs the id of the proposal that it replaced.
  expect(new Set(text.match(/(exec|refusal)-\w+-\w+/g))).toEqual(new Set([...chosen, ids.edited]));
  expect(new Set(parseExportRecords(text).map(({ type }) => type))).toEqual(
    new Set(['header', 'gap', 'action', 'seal']),
  );
  expect(text).not.toMatch(/to edit|to reject/);
});

test('withheld payloads and notes are gone, and it still verifies', async () => {
  const { exportEvidence, getPins } = await startWithHistory();
  expect((await exportEvidence()).match(/a private \w+/g)!.length).toBeGreaterThan(2);
  const text = await exportEvidence({ withhold_payloads: true });
  expect(text).not.toMatch(/a private|"text":|sam@home/);
  const report = await verifyText(text, getPins());
  expect([getVerdictStatuses(report), report.export!.notes.join()]).toEqual([
    ALL_CONFIRMED,
    expect.stringContaining('withheld'),
  ]);
});

describe('the auditor’s day', () => {
  async function startWithThreeMonths() {
    const started = await startExportHarness();
    const { app, proposeSend, completeAction, exportEvidence } = started;
    await completeAction('february');
    const february = await exportEvidence();
    const late = await proposeSend('february, approved in march');
    await app.advanceClockAndRunTasks(60_000);
    const from = formatIsoTimestamp(app.now());
    await app.approveAndWait(late);
    const march = [await completeAction('march one'), await completeAction('march two')];
    await app.advanceClockAndRunTasks(DAY_MS);
    const to = formatIsoTimestamp(app.now());
    await completeAction('april');
    app.workspace.gate.outcomes.recordManualOutcome(march[0], 'responded', 'in april');
    await completeAction('later in april');
    return { ...started, february, march, scope: { kind: 'range', from, to } };
  }

  test('March verifies against a fingerprint and February’s head, across a change of key', async () => {
    const { app, exportEvidence, getPins, february, march, scope } = await startWithThreeMonths();
    const oldKeys = getPins();
    await app.workspace.vault.rotateKey();
    const text = await exportEvidence({ scope });
    expect(parseExportedActions(text).map(({ id }) => id)).toEqual(march);
    expect(text).not.toMatch(/Send (february|april)/);
    const fingerprints = getPins().keys.keys.map((key) => ({
      fingerprint: computeKeyFingerprint(key.public_key_base64),
    }));
    for (const pins of [oldKeys, getPins(), ...fingerprints]) {
      const report = await verifyText(text, { ...pins, since: parseExportHead(february) });
      expect([report.errors, getVerdictStatuses(report)]).toEqual([[], ALL_CONFIRMED]);
    }
  });

  test('a range that is open at either end, or empty, verifies', async () => {
    const { exportEvidence, getPins, scope } = await startWithThreeMonths();
    const ranges = [
      [{ from: scope.from }, 4],
      [{ to: scope.from }, 2],
      [{ to: '2001-01-01T00:00:00+02:00' }, 0],
      [{ from: '2999-01-01T00:00:00Z' }, 0],
    ];
    for (const [range, count] of ranges) {
      const report = await verifyText(
        await exportEvidence({ scope: { kind: 'range', ...range } }),
        getPins(),
      );
      expect([report.errors, report.count]).toEqual([[], count]);
    }
  });

  test('the key holder cannot leave an action out of a range, or of everything', async () => {
    const { app, exportEvidence, getPins, scope, march } = await startWithThreeMonths();
    const { signer } = app.workspace.vault;
    const onlyOne = await exportEvidence(createSelection(march[1]));
    for (const claimed of [scope, { kind: 'everything' }]) {
      const whole = await exportEvidence({ scope: claimed });
      const forgeries = {
        event_missing: await resealExport(whole, signer, (entries) =>
          entries.filter(({ id }) => id !== march[0]),
        ),
        events_hidden: await resealExport(onlyOne, signer, (_, header) => void (header.scope = claimed)),
        action_missing: await resealExport(whole, signer, (entries) =>
          entries.flatMap((entry) =>
            entry.id === march[0] ? entry.events.map((event) => ({ type: 'event', event })) : entry,
          ),
        ),
      };
      for (const [code, text] of Object.entries(forgeries)) {
        const report = await verifyText(text, getPins());
        expect([getReportErrorCodes(report), report.completeness.status]).toEqual([[code], 'failed']);
      }
    }
  });

  test('any other checkpoint can be proven on request, and is otherwise not claimed', async () => {
    const { app, exportEvidence, getPins, completeAction } = await startExportHarness();
    await completeAction('one');
    const { note } = app.workspace.vault.custody.createCheckpoint();
    await completeAction('two');
    const request = createSelection(await completeAction('three'));
    const pins = { ...getPins(), since: parseCheckpoint(note) };
    expect(getReportErrorCodes(await verifyText(await exportEvidence(request), pins))).toEqual([
      'consistency_unproven',
    ]);
    expect(
      getReportErrorCodes(await verifyText(await exportEvidence({ ...request, since: note }), pins)),
    ).toEqual([]);
    expect(getReportErrorCodes(await verifyText(await exportEvidence(), pins))).toEqual([]);
  });

  test('a rollback shows against the kept head, and in every later export', async () => {
    const { app, exportEvidence, getPins, completeAction } = await startExportHarness();
    const first = await completeAction('one');
    let rollBack;
    await app.restartWorkspace({ between: () => (rollBack = snapshotWorkspace(app.home)) });
    await completeAction('to be erased');
    const since = parseExportHead(await exportEvidence());
    await app.restartWorkspace({ between: rollBack });
    await expect(exportEvidence()).rejects.toMatchObject({ code: 'custody_hold' });
    await app.workspace.vault.custody.acknowledgeFindings();
    expect(getReportErrorCodes(await verifyText(await exportEvidence(), { ...getPins(), since }))).toEqual([
      'log_shortened',
    ]);
    await completeAction('in its place');
    expect(getReportErrorCodes(await verifyText(await exportEvidence(), { ...getPins(), since }))).toEqual([
      'log_rewritten',
    ]);
    const report = await verifyText(await exportEvidence(createSelection(first)), getPins());
    expect(report.completeness).toEqual({
      status: 'unconfirmed',
      message: expect.stringContaining('rolled back'),
    });
  });
});

test('after a revocation, old receipts verify in a new export, and the revoked key vouches for nothing', async () => {
  const { app, exportEvidence, getPins, completeAction } = await startExportHarness();
  await completeAction('before');
  const before = await exportEvidence();
  await app.advanceClockAndRunTasks(1000);
  await app.workspace.vault.revokeKey(getPins().keys.keys[0].key_id);
  await completeAction('after');
  expect(getVerdictStatuses(await verifyText(await exportEvidence(), getPins()))).toEqual(ALL_CONFIRMED);
  const report = await verifyText(before, getPins());
  expect([getReportErrorCodes(report), report.signer.status]).toEqual([['key_revoked'], 'failed']);
});

test('a mission’s export holds its tree, and the contracts behind standing decisions', async () => {
  const { app, active, request, act } = await startWithGitHub();
  const parent = await active([clause('content.write')]);
  const child = await request([clause('content.write')], { parent_id: parent });
  const other = await active([clause('content.write')]);
  const inChild = (await act(child, commit('docs/a.md'))).execution_id;
  await app.waitForAction(inChild);
  await app.waitForAction((await act(other, commit('docs/b.md'))).execution_id);
  const { signer } = app.workspace.vault;
  const pins = { keys: signer.getManifest() };

  for (const scoped of [{ scope: { kind: 'mission', mission_id: parent } }, createSelection(inChild)]) {
    const text = await app.requestOk('POST', '/v1/exports', scoped);
    expect((await verifyText(text, pins)).errors).toEqual([]);
    expect(parseExportedActions(text)).toMatchObject([
      { id: inChild, status: 'completed', decided_by: 'mission' },
    ]);
    expect(parseExportRecords(text).flatMap(({ contract }) => contract?.mission_id ?? [])).toEqual([
      parent,
      child,
    ]);
    expect(text).not.toContain(other);
    const narrowed = await resealExport(text, signer, (entries) => {
      entries.findLast(({ contract }) => contract).contract.capabilities = [];
    });
    expect(getReportErrorCodes(await verifyText(narrowed, pins))).toEqual([
      'bad_signature',
      'contract_missing',
    ]);
    for (const dropped of [parent, child]) {
      const without = await resealExport(text, signer, (entries) =>
        entries.filter(({ contract }) => contract?.mission_id !== dropped),
      );
      expect(getReportErrorCodes(await verifyText(without, pins))).toEqual(['contract_missing']);
    }
  }
});

test.skipIf(lacksFeatures('openssl'))(
  'it carries the timestamp that covers it, for openssl to check',
  async () => {
    const { app, exportEvidence, getPins, completeAction } = await startExportHarness();
    const authority = await startAuthority('ec -pkeyopt ec_paramgen_curve:P-256');
    onTestFinished(authority.close);
    const id = await completeAction('stamped');
    const anchors = new Anchors(app.workspace.vault);
    await anchors.enableTarget('authority', authority.url);
    await anchors.anchorHead();
    await completeAction('later');
    const text = await exportEvidence(createSelection(id));
    const { checkpoint, response_base64 } = parseExportRecords(text).find(({ type }) => type === 'timestamp');
    expect(authority.verifyTimestamp(checkpoint, Buffer.from(response_base64, 'base64'))).toContain(
      'Verification: OK',
    );
    expect((await verifyText(text, getPins())).errors).toEqual([]);
  },
);

test.each([
  `UPDATE actions SET record = replace(record, 'Test agent', 'Someone else') WHERE seq = 1`,
  `UPDATE actions SET record = (SELECT record FROM actions WHERE seq = 2) WHERE seq = 1`,
  `UPDATE payloads SET payload = 'x' WHERE seq = 1`,
  `DELETE FROM actions WHERE seq = 1`,
])('the seal never vouches for a store edited by %s', async (sql) => {
  const { app, exportEvidence, getPins, completeAction } = await startExportHarness();
  const [id, intact] = [await completeAction('one'), await completeAction('two')];
  const { vault } = app.workspace;
  vault.db.exec(sql);
  const report = await verifyText(await exportEvidence(), getPins());
  expect(report.errors).toMatchObject([{ code: 'store_altered', message: expect.stringContaining(id) }]);
  expect(await exportEvidence({ format: 'csv' })).toContain('"damaged"');
  expect([id, intact].map((one) => getCustodyVerdict(vault, one).ok)).toEqual([
    sql.includes('payloads'),
    true,
  ]);
});

test('an export is a consistent snapshot despite concurrent writes', async () => {
  const { app, proposeSend, getPins, completeAction } = await startExportHarness();
  const waiting = await proposeSend('waits');
  const options = { by: 'principal', signal: new AbortController().signal };
  const { chunks } = await startExport(app.workspace, exportRequestSchema.parse({}), options);
  await app.approveAndWait(waiting);
  await completeAction('too late');
  let text = '';
  for await (const chunk of chunks) text += chunk;
  const report = await verifyText(text, getPins());
  expect([report.errors, report.export!.results]).toEqual([[], { awaiting_approval: 1 }]);
});

test('a cancelled export leaves no file, and releases its snapshot', async () => {
  const { app, completeAction } = await startExportHarness();
  await completeAction('one');
  const [directory, cancel] = [createTemporaryHome(), new AbortController()];
  const options = { by: 'principal', signal: cancel.signal, onAction: () => cancel.abort() };
  const { chunks } = await startExport(app.workspace, exportRequestSchema.parse({}), options);
  await expect(writeFileAtomically(join(directory, 'out'), chunks, cancel.signal)).rejects.toThrow(
    /abort|not open/,
  );
  expect(readdirSync(directory)).toEqual([]);
  expect(app.workspace.vault.db.get('PRAGMA wal_checkpoint(TRUNCATE)')).toMatchObject({ busy: 0 });
});

test('a clock that was set back hides nothing from a range', async () => {
  const { app, completeAction, exportEvidence, getPins } = await startExportHarness();
  const ids: string[] = [];
  const from = formatIsoTimestamp(app.now() + DAY_MS / 2);
  const to = formatIsoTimestamp(app.now() + 2 * DAY_MS);
  for (const days of [1, 2, -3, 1, 2]) {
    app.advanceClock(days * DAY_MS);
    ids.push(await completeAction(`action ${ids.length}`));
  }
  const text = await exportEvidence({ scope: { kind: 'range', from, to } });
  expect(parseExportedActions(text).map(({ id }) => id)).toEqual([ids[0], ids[3]]);
  expect((await verifyText(text, getPins())).errors).toEqual([]);
});

test('a request with as many values as are allowed leaves an export that verifies', async () => {
  const { app, exportEvidence, getPins } = await startExportHarness();
  const zeros = Array(REQUEST_JSON.values - 20).fill(0);
  await app.proposeAction('host.tool.call', { tool: 'plot', cwd: '/srv', arguments: { zeros } });
  expect((await verifyText(await exportEvidence(), getPins())).errors).toEqual([]);
});

test('a chain that two keys signed says so to someone who has one fingerprint', async () => {
  const { app, proposeSend, outbox, getPins } = await startExportHarness();
  const id = await proposeSend('one');
  const release = outbox.holdNextCall();
  app.clickApprove(id);
  await app.workspace.vault.rotateKey();
  release(SENT);
  await app.workspace.gate.waitUntilIdle();
  const chain = JSON.stringify({ ...app.workspace.gate.getChain(id), ...getPins() });
  const fingerprint = computeKeyFingerprint(getPins().keys.keys[0].public_key_base64);
  expect((await verifyText(chain, { fingerprint })).errors).toMatchObject([
    { code: 'untrusted_signer', message: expect.stringContaining('rotat') },
  ]);
});

test('the CSV keeps each text in one inert cell', async () => {
  const { app, proposeSend, exportEvidence } = await startExportHarness();
  const reasons = {
    '=HYPERLINK("x")': `'=HYPERLINK("x")`,
    ' @SUM(1)': `' @SUM(1)`,
    'a;-2+3': `a;'-2+3`,
    'one, "two"\r\n+three': `one, "two"\r\n'+three`,
    'bot\u202e7': 'bot[U+202E]7',
    'Grüße, a-b=c 😀': 'Grüße, a-b=c 😀',
  };
  for (const reason of Object.keys(reasons))
    await app.approveAndWait(await proposeSend(`text ${reason.length}`, { reason }));
  const text = await exportEvidence({ format: 'csv' });
  const rows = parse(text, { bom: true, columns: true });
  expect(text[0]).toBe('\ufeff');
  expect(rows.map((row) => row.reason)).toEqual(Object.values(reasons));
  expect(rows[0]).toMatchObject({
    status: 'completed',
    decided_by: 'click',
    confirmed_by: 'provider',
    agent: 'Test agent',
  });
});

test('the route needs the audit grant, and names what is wrong with a request', async () => {
  const { app, exportEvidence } = await startExportHarness();
  await expect(
    app.pairAgent('Plain', { audit: false }).requestOk('POST', '/v1/exports'),
  ).rejects.toMatchObject({
    status: 403,
  });
  const backwards = { kind: 'range', from: '2027-04-01T00:00:00Z', to: '2027-03-01T00:00:00Z' };
  await expect(exportEvidence({ scope: backwards })).rejects.toMatchObject({
    code: 'invalid_input',
    message: expect.stringContaining('range'),
  });
  await expect(exportEvidence(createSelection('exec-none'))).rejects.toThrow('no action "exec-none"');
  await expect(exportEvidence({ scope: { kind: 'mission', mission_id: 'none' } })).rejects.toThrow(
    'no mission "none"',
  );
  await expect(exportEvidence({ format: 'pdf' })).rejects.toThrow('body.format');
  await expect(exportEvidence({ since: 'yesterday' })).rejects.toMatchObject({ code: 'invalid_checkpoint' });
  expect((await verifyText(await exportEvidence())).ok).toBe(true);
});
