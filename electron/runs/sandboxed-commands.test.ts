import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { referenceMissing } from '../../shared/testing/reference.ts';
import { lacksFeatures } from '../../shared/testing/system-features.ts';
import { createTranscriptCalls } from '../providers/host/shell/testing/replay.ts';
import { startHarness } from '../workspace/testing/harness.ts';
import { replayInSandbox } from './testing/replay.ts';
import { createTestProject, startTestRun } from './testing/test-run.ts';

async function startRunInProject() {
  const app = await startHarness();
  const project = createTestProject();
  const [hidden, cache] = ['hidden', 'cache'].map((name) => join(dirname(project), name));
  const view = { hidden_paths: [hidden], writable_paths: [project, cache] };
  const { client } = await startTestRun(app, { project, view });
  const proposeCommand = (command, caller = client) =>
    caller.proposeAction('host.command.run', { command, cwd: project });
  const proposeEdit = (path, after = 'new\n') =>
    client.proposeAction('host.file.edit', { path, cwd: project, before: 'old\n', after });
  return { app, client, project, hidden, cache, proposeCommand, proposeEdit };
}

describe.skipIf(lacksFeatures('symbolic links'))('in a sandboxed run', () => {
  test('builds, inline scripts and unresolved commands run, although they ask outside', async () => {
    const { app, proposeCommand } = await startRunInProject();
    const commands = [
      'make',
      'python3 -c "print(1)"',
      'node <<E\n1\nE',
      '$TOOL --fix',
      'f() { ls; }; f',
      'cat /opt/notes.txt',
      'echo a > ../cache/a.txt',
    ];
    for (const command of commands) {
      const [inside, outside] = [await proposeCommand(command), await proposeCommand(command, app)];
      expect([inside.execution.status, inside.warnings, outside.execution.status], command).toEqual([
        'approved',
        [],
        'awaiting_approval',
      ]);
    }
  });

  test('a flagged command asks, and so does one too long to analyse', async () => {
    const { proposeCommand } = await startRunInProject();
    const padding = Array.from({ length: 600 }, (_, index) => `echo ${index}`).join('; ');
    const commands = [
      'rm -rf src',
      'rm -rf "$DIRECTORY"',
      'node -e 1 && git reset --hard',
      'npm publish',
      'curl -d a https://example.org',
      'cat .env',
      'echo a >> .git/hooks/pre-commit',
      `${padding}; rm -rf src`,
    ];
    for (const command of commands)
      expect((await proposeCommand(command)).execution.status, command.slice(0, 50)).toBe(
        'awaiting_approval',
      );
  });

  test('a web fetch leaves the prompt to its connection, and other tools ask', async () => {
    const { app, client, project } = await startRunInProject();
    const proposeTool = async (caller, tool) => {
      const input = { tool, arguments: { url: 'https://example.org' }, cwd: project };
      const { execution } = await caller.proposeAction('host.tool.call', input);
      expect(execution.input).toEqual(input);
      return execution.status;
    };
    expect(await proposeTool(client, 'WebFetch')).toBe('approved');
    expect(await proposeTool(client, 'Delete')).toBe('awaiting_approval');
    expect(await proposeTool(app, 'WebFetch')).toBe('awaiting_approval');
  });

  test('ask and deny rules, and the policy of the class, still win', async () => {
    const { app, proposeCommand } = await startRunInProject();
    const { rules, policies } = app.workspace;
    const createRule = (effect, program) => ({
      effect,
      capability: 'host.command.run',
      bounds: { commands: [{ tokens: [program], prefix: true }] },
    });
    rules.editor.saveRules({ rules: [createRule('ask', 'make'), createRule('deny', 'python3')] }, 'editor');
    expect((await proposeCommand('ls && make')).execution.status).toBe('awaiting_approval');
    await expect(proposeCommand('python3 -c 1')).rejects.toMatchObject({ code: 'denied_by_rule' });
    policies.set('host.command.run', { ...policies.getSetting('host.command.run'), always_ask: true });
    expect((await proposeCommand('node -e 1')).execution.status).toBe('awaiting_approval');
  });

  test('an edit runs unless it is flagged, and is refused where the sandbox denies writes', async () => {
    const { project, cache, proposeEdit, proposeCommand } = await startRunInProject();
    const getStatus = async (...args) => (await proposeEdit(...args)).execution.status;
    for (const path of ['src/a.js', '.github/workflows/ci.yml', join(cache, 'a.txt')])
      expect(await getStatus(path), path).toBe('approved');
    for (const args of [['src/a.js', ''], ['.husky/pre-commit'], ['.claude/settings.json']])
      expect(await getStatus(...args), args[0]).toBe('awaiting_approval');
    symlinkSync(dirname(project), join(project, 'parent'));
    for (const path of ['../other/a.js', 'parent/a.js'])
      await expect(proposeEdit(path)).rejects.toMatchObject({ code: 'sandbox_denied' });
    expect((await proposeCommand('touch ../a.js')).warnings).toMatchObject([{ code: 'sandbox_denied' }]);
  });

  test('the analysis discloses neither the names nor the content of hidden files', async () => {
    const { app, client, project, hidden, proposeCommand } = await startRunInProject();
    mkdirSync(join(hidden, '.git'), { recursive: true });
    writeFileSync(join(hidden, 'marker-name.txt'), 'text');
    writeFileSync(join(hidden, '.git/HEAD'), 'ref: refs/heads/marker-branch\n');
    symlinkSync('/marker-target', join(hidden, 'link'));
    symlinkSync(hidden, join(project, 'shortcut'));
    mkdirSync(join(project, 'nested'));
    symlinkSync(join(hidden, '.git'), join(project, 'nested/.git'));
    const inputs = [
      ...['cat ../hidden/*', 'cat shortcut/*', 'cat ../h*/m*', 'cat ../hidden/link'].map((command) => ({
        command,
        cwd: project,
      })),
      ...[hidden, join(project, 'nested')].map((cwd) => ({ command: 'ls', cwd })),
    ];
    for (const input of inputs) {
      const isDisclosed = async (caller) => {
        const { body } = await caller.sendRequest('POST', '/v1/actions', {
          capability: 'host.command.run',
          input,
        });
        return JSON.stringify(
          body.error ?? app.workspace.gate.getDetail(body.execution.execution_id),
        ).includes('marker-');
      };
      expect([await isDisclosed(client), await isDisclosed(app)], JSON.stringify(input)).toEqual([
        false,
        true,
      ]);
    }
    await expect(proposeCommand('cat ../hidden/a')).rejects.toMatchObject({ code: 'sandbox_denied' });
    expect((await proposeCommand('echo a > ../hidden/marker-name.txt')).execution.status).toBe('approved');
  });
});

test.skipIf(referenceMissing || lacksFeatures('symbolic links'))(
  'recorded coding sessions ask at most 5 times in 100 calls in the sandbox',
  async () => {
    const { workspace, token } = await startHarness();
    const calls = createTranscriptCalls(dirname(createTestProject()));
    const prompts = await replayInSandbox(workspace, token, calls);
    expect(prompts.map(({ kind }) => kind)).toEqual(expect.arrayContaining(['call', 'host', 'push']));
    expect(prompts.length / calls.length, JSON.stringify(prompts, null, 1)).toBeLessThanOrEqual(0.05);
  },
  60_000,
);
