import { readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'csv-parse/sync';
import { expect, test } from 'vitest';
import { createRow, getSearchText } from '../../client/report/rows.ts';
import { parseCheckpoint } from '../../shared/custody/checkpoint.ts';
import { computeKeyFingerprint } from '../../shared/protocol/keys.ts';
import { createSignedChain, createIssuer } from '../../shared/testing/chains.ts';
import { formatZonedTime } from '../../shared/time-zone.ts';
import { DAY_MS, formatIsoTimestamp } from '../../shared/time.ts';
import { Anchors } from '../custody/anchors.ts';
import { snapshotWorkspace } from '../custody/testing/tamper.ts';
import { createTemporaryHome } from '../custody/testing/vault.ts';
import { SENT } from '../gate/testing/outbox.ts';
import {
  parseExportedActions,
  getReportErrorCodes,
  resealExport,
  startExportHarness,
  verifyText,
} from './testing/evidence.ts';

const getFingerprint = ({ keys }, index) => ({
  fingerprint: computeKeyFingerprint(keys.keys[index].public_key_base64),
});

test('an export of one day verifies against the anchors of other days, also once they have been moved away', async () => {
  const { app, completeAction, exportEvidence, getPins } = await startExportHarness();
  const [anchors, directory] = [new Anchors(app.workspace.vault), createTemporaryHome()];
  await anchors.enableTarget('folder', directory);
  const dayStarts = [];
  for (const day of [0, 1, 2, 3]) {
    app.advanceClock(DAY_MS);
    dayStarts.push(formatIsoTimestamp(app.now()));
    await completeAction(`day ${day}`);
    await anchors.anchorHead();
  }
  const checkpoints = readdirSync(directory).map((name) =>
    parseCheckpoint(readFileSync(join(directory, name), 'utf8')),
  );
  rmSync(directory, { recursive: true });
  const text = await exportEvidence({ scope: { kind: 'range', from: dayStarts[1], to: dayStarts[2] } });
  expect(checkpoints).toHaveLength(5);
  for (const since of checkpoints)
    expect((await verifyText(text, { ...getPins(), since })).errors).toEqual([]);
});

test('an export verifies against a later anchor that lists it, and one of a log that was cut does not', async () => {
  const { app, completeAction, exportEvidence, getPins } = await startExportHarness();
  await completeAction('day 1');
  let rollBack;
  await app.restartWorkspace({ between: () => (rollBack = snapshotWorkspace(app.home)) });
  const text = await exportEvidence();
  app.advanceClock(DAY_MS);
  await completeAction('day 2');
  const directory = createTemporaryHome();
  await new Anchors(app.workspace.vault).enableTarget('folder', directory);
  const since = parseCheckpoint(readFileSync(join(directory, readdirSync(directory)[0]), 'utf8'));
  const pins = { ...getPins(), since };
  expect(await verifyText(text, pins)).toMatchObject({ ok: true, completeness: { status: 'confirmed' } });
  expect((await verifyText(await exportEvidence(), pins)).errors).toEqual([]);

  // The anchor lists the head only with the time at which it was exported.
  const [header, ...records] = text
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  const redated = [{ ...header, created_at: formatIsoTimestamp(app.now()) }, ...records];
  const redatedText = redated.map((record) => JSON.stringify(record)).join('\n');
  expect(getReportErrorCodes(await verifyText(redatedText, pins))).toContain('log_shortened');

  await app.restartWorkspace({ between: rollBack });
  await app.workspace.vault.custody.acknowledgeFindings();
  expect(getReportErrorCodes(await verifyText(await exportEvidence(), pins))).toEqual(['log_shortened']);
});

test('a saved chain follows key successions from an old fingerprint or manifest, and no forged one', async () => {
  const { app, completeAction, getPins } = await startExportHarness();
  const { vault, gate } = app.workspace;
  const oldKeys = getPins();
  await vault.rotateKey();
  await vault.rotateKey();
  const chain = {
    ...gate.getChain(await completeAction('one')),
    ...getPins(),
    successions: vault.signer.listSuccessions(),
  };
  const [first, second] = chain.successions;
  const forged = { ...chain, successions: [{ ...first, public_key_base64: second.public_key_base64 }] };
  for (const pins of [oldKeys, getFingerprint(oldKeys, 0)]) {
    expect((await verifyText(JSON.stringify(chain), pins)).signer.status).toBe('confirmed');
    expect((await verifyText(JSON.stringify(forged), pins)).signer.status).toBe('failed');
  }
});

test('a key rotates after an action under a clock that was a year ahead, and work goes on', async () => {
  const { app, completeAction, exportEvidence, getPins } = await startExportHarness();
  app.advanceClock(365 * DAY_MS);
  const ids = [await completeAction('ahead')];
  app.advanceClock(-365 * DAY_MS);
  await app.workspace.vault.rotateKey();
  ids.push(await completeAction('now'));
  for (const text of [
    await exportEvidence(),
    ...ids.map((id) => JSON.stringify(app.workspace.gate.getChain(id))),
  ])
    expect((await verifyText(text, getPins())).errors).toEqual([]);
});

test('completeness is confirmed only for a scope that starts after an accepted rollback', async () => {
  const { app, completeAction, exportEvidence, getPins } = await startExportHarness();
  const [start, rollBack] = [formatIsoTimestamp(app.now()), snapshotWorkspace(app.home)];
  await completeAction('lost');
  await app.restartWorkspace({ between: rollBack });
  await app.workspace.vault.custody.acknowledgeFindings();
  app.advanceClock(DAY_MS);
  const from = formatIsoTimestamp(app.now());
  const id = await completeAction('after');
  for (const [scope, expected] of [
    [{ kind: 'range', from }, 'confirmed'],
    [{ kind: 'selection', ids: [id] }, 'confirmed'],
    [{ kind: 'range', from: start }, 'unconfirmed'],
    [{ kind: 'everything' }, 'unconfirmed'],
  ]) {
    const report = await verifyText(await exportEvidence({ scope }), getPins());
    expect(report.completeness.status).toBe(expected);
    expect(JSON.stringify(report)).toContain('rolled back');
  }
});

test('a lone chain may digest its grant as issued, but an export must log its one use', async () => {
  const issuer = createIssuer();
  const chain = JSON.stringify(createSignedChain(issuer, { grant: { execution_count: 0 } }));
  expect((await verifyText(chain, { keys: issuer.manifest })).errors).toEqual([]);

  const { app, completeAction, exportEvidence, getPins } = await startExportHarness();
  await completeAction('one');
  const forged = await resealExport(await exportEvidence(), app.workspace.vault.signer, (entries) => {
    const action = entries.find(({ type }) => type === 'action');
    action.events = action.events.filter(({ type }) => type !== 'action.admitted');
    action.chain.grant.execution_count = 0;
  });
  expect((await verifyText(forged, getPins())).errors).toContainEqual(
    expect.objectContaining({ code: 'custody_mismatch', path: '/events' }),
  );
});

test('a blanked payload is damaged also when payloads are withheld', async () => {
  const { app, completeAction, exportEvidence, getPins } = await startExportHarness();
  await completeAction('one');
  app.workspace.vault.db.exec(`UPDATE payloads SET payload = ''`);
  expect(
    getReportErrorCodes(await verifyText(await exportEvidence({ withhold_payloads: true }), getPins())),
  ).toEqual(['store_altered']);
});

test('the CSV and the report mark a partial send and a statement, in local time', async () => {
  const { app, completeAction, exportEvidence, outbox } = await startExportHarness();
  for (const refused of [['gone@client.example'], []])
    outbox.replies.push({ ...SENT, result: { ...SENT.result, refused } });
  const [partial] = [await completeAction('to two'), await completeAction('to one')];
  app.workspace.gate.outcomes.recordManualOutcome(partial, 'responded', 'By telephone');

  const time_zone = 'Pacific/Auckland';
  const rows = parse(await exportEvidence({ format: 'csv', time_zone }), { bom: true, columns: true });
  expect(rows).toMatchObject([
    { status_qualifier: 'partial', outcomes: expect.stringContaining('statement'), time_zone },
    { status_qualifier: '', outcomes: '', proposed_at: expect.stringMatching(/\+1[23]:00$/) },
  ]);
  const actions = parseExportedActions(await exportEvidence());
  expect(Date.parse(rows[0].proposed_at)).toBe(Date.parse(actions[0].created_at));

  const reportRows = actions.map((action) => createRow(JSON.stringify(action), time_zone));
  expect(reportRows.map(({ result }) => result)).toEqual(['completed, partial', 'completed']);
  expect(reportRows[0].details.Outcomes[0]).toContain('statement');
  expect(getSearchText(reportRows[1])).not.toMatch(/refused|schema/);
  await expect(exportEvidence({ time_zone: '"><b>' })).rejects.toMatchObject({ status: 400 });
});

test.each([
  ['2027-02-28T11:00:00Z', 'Pacific/Auckland', '2027-03-01 00:00:00 +13:00'],
  ['2027-06-30T12:00:00Z', 'Pacific/Auckland', '2027-07-01 00:00:00 +12:00'],
  ['2027-01-01T00:00:00Z', 'America/St_Johns', '2026-12-31 20:30:00 -03:30'],
  ['2027-01-01T02:00:00+02:00', 'UTC', '2027-01-01 00:00:00 +00:00'],
])('%s in %s is %s', (time, timeZone, expected) => {
  expect(formatZonedTime(time, timeZone)).toBe(expected);
});
