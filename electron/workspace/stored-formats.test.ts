/** What earlier releases stored must open, whole, in this one. */
import { spawnSync } from 'node:child_process';
import { cpSync, mkdirSync, rmSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { runCli } from '../../client/testing/cli.ts';
import { parseCheckpoint } from '../../shared/custody/checkpoint.ts';
import { verifyChain } from '../../shared/verify/chain.ts';
import { getVerdictStatuses, verifyText } from '../export/testing/evidence.ts';
import { startExport } from '../export/export.ts';
import { exportRequestSchema } from '../../shared/export/request.ts';
import { Database } from '../store/database.ts';
import { findInFiles } from '../store/testing/scan-files.ts';
import { createMachine, launchLifecycle } from './testing/lifecycle.ts';

const FIXTURES = join(import.meta.dirname, 'testing/fixtures');
const MIGRATING_APP = join(import.meta.dirname, 'testing/migrating-app.ts');
const UNENCRYPTED_VERSIONS = new Set(['0.1.0', '960057a', '34b45ea']);
const CONTENT = [
  'dana@client.example',
  'Grüße',
  'Net 30',
  'Renewals',
  'By telephone',
  'Wrong figure',
  'docs/intro',
  'Fixture agent',
];

describe.each(readdirSync(FIXTURES))('what %s stored', (version) => {
  const getFixturePath = (name) => join(FIXTURES, version, name);
  const expected = JSON.parse(readFileSync(getFixturePath('expected.json'), 'utf8'));
  const keys = JSON.parse(readFileSync(getFixturePath('keys.json'), 'utf8'));
  const isUnencrypted = UNENCRYPTED_VERSIONS.has(version);

  async function startFixture(prepare = (_home) => {}) {
    const machine = createMachine();
    prepare(machine.home);
    const lifecycle = await launchLifecycle({ ...machine, now: () => Date.parse(expected.saved_at) });
    return lifecycle;
  }

  async function expectCompleteWorkspace(lifecycle) {
    const workspace = lifecycle.getWorkspace();
    const { actions } = await workspace.history.getPage({});
    expect(actions.map(({ id, title }) => ({ id, title }))).toEqual(
      expected.actions.map(({ id, title }) => ({ id, title })),
    );
    const completed = actions.filter(({ status }) => status === 'completed');
    expect(completed).toHaveLength(isUnencrypted ? 3 : 4);
    for (const { id } of completed)
      expect(verifyChain(workspace.gate.getChain(id), keys).problems).toEqual([]);

    const sent = workspace.gate.getDetail(
      (await workspace.history.getPage({ text: 'grüße', status: 'completed' })).actions[0].id,
    );
    expect(Buffer.from(workspace.actions.readBlob(sent.payload.attachments[0].digest)).toString()).toBe(
      'Net 30',
    );
    expect(sent.outcomes).toMatchObject([{ signal: 'responded' }]);
    expect(workspace.authenticateToken(expected.token).agent.name).toBe('Fixture agent');
    expect(workspace.vault.openConnection('mail').get().secret.password).toBeTypeOf('string');
    expect(workspace.providers.local.listLatest({ plans: 10, tasks: 10 }).plans).toMatchObject([
      { title: 'Renewals' },
    ]);
    expect(workspace.missions.getDetail(expected.mission_id).mission.usage.writes).toBe(1);
    expect((await lifecycle.getVault().custody.auditLog()).faults).toBe(0);
    expect(findInFiles(lifecycle.getState().home, CONTENT)).toEqual([]);
    if (!isUnencrypted) await expectRulesAndAccounts(workspace);
    return actions;
  }

  async function expectRulesAndAccounts({ gate, history, rules, vault }) {
    const { definition } = rules.policies.rules.requireRule(expected.rule_id);
    const [pushId] = await history.findIds({ capability: 'git.ref.push' });
    expect(gate.getChain(pushId).rules).toEqual([definition]);
    expect(vault.accounts.listAccounts('mail').map(({ name }) => name)).toEqual(expected.mail_accounts);
  }

  test('the workspace opens as it was left', async () => {
    const lifecycle = await startFixture((home) =>
      cpSync(getFixturePath('workspace'), home, { recursive: true }),
    );
    await lifecycle.unlockWorkspace(expected.passphrase);
    expect(lifecycle.getState()).toMatchObject({ status: 'ready', findings: [] });
    const actions = await expectCompleteWorkspace(lifecycle);
    expect(actions).toMatchObject(expected.actions);
    expect(
      lifecycle.getWorkspace().gate.getDetail(actions.find(({ status }) => status === 'awaiting_approval').id)
        .hold,
    ).toBeNull();
  });

  if (isUnencrypted)
    describe('the migration that encrypts it', () => {
      test('the migration shows its progress, and then old actions can be erased and exported', async () => {
        expect(findInFiles(getFixturePath('workspace'), CONTENT)).toEqual(CONTENT);
        const lifecycle = await startFixture((home) =>
          cpSync(getFixturePath('workspace'), home, { recursive: true }),
        );
        const states = [];
        lifecycle.onChange(() => states.push(lifecycle.getState().percent ?? lifecycle.getState().status));
        await lifecycle.unlockWorkspace(expected.passphrase);
        expect([states[0], ...states.slice(-2)]).toEqual([0, 100, 'ready']);

        const workspace = lifecycle.getWorkspace();
        expect(await workspace.erasure.eraseMatchingActions({ status: 'completed' })).toEqual({
          erased: 3,
          skipped: 0,
        });
        expect(workspace.providers.local.listLatest({ plans: 10, tasks: 10 }).plans).toEqual([]);
        // The pending email has the same attachment as the erased one.
        const [pending] = await workspace.history.findIds({ status: 'awaiting_approval' });
        expect(workspace.gate.getInput(pending).attachments).toMatchObject([
          { content_base64: btoa('Net 30') },
        ]);
        const options = { by: 'principal', signal: new AbortController().signal };
        const { chunks } = await startExport(workspace, exportRequestSchema.parse({}), options);
        const since = parseCheckpoint(
          JSON.parse(readFileSync(getFixturePath('export.jsonl'), 'utf8').split('\n')[0]).checkpoint,
        );
        const report = await verifyText(await Array.fromAsync(chunks), { keys, since });
        expect([report.errors, getVerdictStatuses(report)]).toEqual([
          [],
          ['confirmed', 'confirmed', 'confirmed'],
        ]);
      });

      test('a kill at any stage of the migration loses nothing', { timeout: 60_000 }, async () => {
        const first = await startFixture((home) =>
          cpSync(getFixturePath('workspace'), home, { recursive: true }),
        );
        await first.unlockWorkspace(expected.passphrase);
        const { home } = first.getState();
        const env = { DATA_KEY: Buffer.from(first.getVault().signer.dataKey).toString('hex') };
        await first.close();
        const runMigration = (directory, killAt) =>
          spawnSync(process.execPath, [MIGRATING_APP, directory, `${killAt}`], { env });
        rmSync(home, { recursive: true });
        cpSync(getFixturePath('workspace'), home, { recursive: true });
        const steps = JSON.parse(runMigration(home, -1).stdout);

        // Each kill follows the one before it on the same files, as long as the rename has not happened.
        const renameStep = steps.indexOf('renameSync');
        const killSteps = [2, Math.floor(renameStep / 2), steps.lastIndexOf('run'), renameStep];
        for (const sequence of [killSteps, [renameStep + 1]]) {
          const lifecycle = await startFixture((directory) => {
            cpSync(getFixturePath('workspace'), directory, { recursive: true });
            for (const killAt of sequence) expect(runMigration(directory, killAt).signal).toBe('SIGKILL');
          });
          await lifecycle.unlockWorkspace(expected.passphrase);
          expect(lifecycle.getState()).toMatchObject({ status: 'ready', findings: [] });
          expect(await expectCompleteWorkspace(lifecycle)).toMatchObject(expected.actions);
          expect(readdirSync(lifecycle.getState().home).filter((name) => name.includes('migrating'))).toEqual(
            [],
          );
        }
      });

      test('a migration that cannot write says so, and succeeds at the next try', async () => {
        const lifecycle = await startFixture((home) =>
          cpSync(getFixturePath('workspace'), home, { recursive: true }),
        );
        const obstacle = join(lifecycle.getState().home, 'countersign.db.migrating');
        mkdirSync(obstacle);
        await lifecycle.unlockWorkspace(expected.passphrase);
        expect(lifecycle.getState()).toMatchObject({
          status: 'damaged',
          message: expect.stringContaining('encrypted'),
        });
        rmSync(obstacle, { recursive: true });
        await lifecycle.retryOpen();
        await expectCompleteWorkspace(lifecycle);
      });

      test('an edit that was made before the migration is still noticed', async () => {
        const lifecycle = await startFixture((home) => {
          cpSync(getFixturePath('workspace'), home, { recursive: true });
          const db = new Database(join(home, 'countersign.db'));
          db.exec(
            `PRAGMA journal_mode = DELETE; UPDATE records SET value = replace(value, 'Fixture agent', 'Other')`,
          );
          db.close();
        });
        await lifecycle.unlockWorkspace(expected.passphrase);
        expect(lifecycle.getState().findings).toMatchObject([{ cause: 'records_altered' }]);
      });
    });

  test('the backup restores', async () => {
    const lifecycle = await startFixture();
    await lifecycle.restoreWorkspace(getFixturePath('workspace.backup'), expected.passphrase);
    expect(lifecycle.getState().status).toBe('ready');
    await expectCompleteWorkspace(lifecycle);
  });

  test('the export verifies against its keys', async () => {
    const { code, stdout } = await runCli([
      'verify',
      getFixturePath('export.jsonl'),
      '--keys',
      getFixturePath('keys.json'),
      '--json',
    ]);
    expect([code, JSON.parse(stdout).ok]).toEqual([0, true]);
  });
});
