/** What an auditor with one file can establish through the command line. */
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'csv-parse/sync';
import { expect, test } from 'vitest';
import { createRow } from '../../client/report/rows.ts';
import { runCli } from '../../client/testing/cli.ts';
import { computeKeyFingerprint } from '../../shared/protocol/keys.ts';
import { DAY_MS, formatIsoTimestamp } from '../../shared/time.ts';
import { createTemporaryHome } from '../custody/testing/vault.ts';
import { startTestRun } from '../runs/testing/test-run.ts';
import { parseExportedActions, startExportHarness } from './testing/evidence.ts';

const SECRET = `sk_live_${'a1B2c3D4'.repeat(3)}`;

test('a month verifies against the one before, and says who decided each action and what was erased', async () => {
  const { app, completeAction } = await startExportHarness();
  const { gate, erasure, vault } = app.workspace;
  const directory = createTemporaryHome();
  const exportMonth = async (name, ...flags) => {
    const path = join(directory, name);
    const env = { COUNTERSIGN_HOME: app.home, COUNTERSIGN_TOKEN: app.token };
    expect(await runCli(['export', '--out', path, ...flags], { env })).toMatchObject({ code: 0 });
    return path;
  };
  await completeAction('last month');
  const february = await exportMonth('february.jsonl');

  app.advanceClock(31 * DAY_MS);
  const range = ['--from', formatIsoTimestamp(app.now())];
  const { project: cwd, client: sandboxed } = await startTestRun(app);
  const runHostCall = async (client, capability, input) => {
    const { execution_id: id, status } = (await client.proposeAction(capability, { cwd, ...input }))
      .execution;
    if (status === 'awaiting_approval') app.clickApprove(id);
    gate.claimAction(id);
    gate.reportResult(id, { status: 'completed' });
  };
  await runHostCall(app, 'host.command.run', { command: 'ls' });
  await runHostCall(sandboxed, 'host.command.run', { command: 'make' });
  await runHostCall(sandboxed, 'host.command.run', { command: 'ls && make' });
  const [before, after] = [3000, 3001].map((port) => `PORT=${port}\nNEARBY=line\nKEY=${SECRET}\n`);
  await runHostCall(app, 'host.file.edit', { path: join(cwd, '.env'), before, after });
  const customerMail = await completeAction('for one customer');
  await completeAction('for another');
  await erasure.eraseActions([customerMail]);

  const [march, table] = await Promise.all(
    ['march.jsonl', 'march.csv'].map((name) => exportMonth(name, ...range)),
  );
  const fingerprint = computeKeyFingerprint(vault.signer.getManifest().keys[0].public_key_base64);
  const { stdout } = await runCli([
    'verify',
    march,
    '--fingerprint',
    fingerprint,
    '--since',
    february,
    '--json',
  ]);
  const report = JSON.parse(stdout);
  expect(report).toMatchObject({ ok: true, count: 6, completeness: { status: 'confirmed' } });
  expect(report.export.deciders).toEqual({ click: 3, rule: 1, sandbox: 1, rule_in_sandbox: 1 });

  const rows = parse(readFileSync(table), { bom: true, columns: true });
  const builtInRule = expect.stringContaining('read-only commands');
  expect(rows.slice(0, 4)).toMatchObject([
    { decider: 'rule', rules: builtInRule },
    { decider: 'sandbox', rules: '' },
    { decider: 'rule_in_sandbox', rules: builtInRule },
    { decider: 'click', title: 'Edit .env in project' },
  ]);
  expect(rows.filter(({ erased_at }) => erased_at).map(({ id }) => id)).toEqual([customerMail]);

  const text = readFileSync(march, 'utf8');
  expect(text).not.toMatch(new RegExp(`${SECRET}|NEARBY`));
  const [listing] = parseExportedActions(text);
  expect(createRow(JSON.stringify(listing), 'UTC')).toMatchObject({
    decider: 'by a rule',
    details: { Rules: [builtInRule] },
  });
  listing.chain.rules[0].bounds = { groups: 7 };
  expect(createRow(JSON.stringify(listing), 'UTC').details.Rules).toHaveLength(1);
});
