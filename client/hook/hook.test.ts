import { mkdtempSync, readFileSync, realpathSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { startHarness } from '../../electron/workspace/testing/harness.ts';
import { connect } from '../client.ts';
import { createAgentEnv, waitForPendingAction } from '../testing/agent.ts';
import { runCli } from '../testing/cli.ts';
import { reportCall } from './after.ts';
import { authoriseCall } from './before.ts';
import { createProposal as createOperationProposal } from './operation.ts';
import { claudeCode } from './programs/claude-code.ts';
import { lacksFeatures } from '../../shared/testing/system-features.ts';

const { parseEvent } = claudeCode;
const createProposal = (event) => createOperationProposal(parseEvent(event).operations[0]);

function createProject() {
  const cwd = realpathSync(mkdtempSync(join(tmpdir(), 'countersign-')));
  onTestFinished(() => rmSync(cwd, { recursive: true }));
  const path = join(cwd, 'notes.md');
  writeFileSync(path, 'one two two\n');
  const createEvent = (tool_name: string, tool_input, extra = {}) =>
    ({
      hook_event_name: 'PreToolUse',
      cwd,
      tool_name,
      tool_input,
      tool_use_id: 'toolu_1',
      ...extra,
    }) as const;
  return {
    cwd,
    path,
    createEvent,
    bash: createEvent('Bash', { command: 'npm test', description: 'Run the tests' }),
  };
}

describe('the command', () => {
  const runHook = (harness, createEvent, ...flags: string[]) =>
    runCli(['hook', ...flags], {
      env: createAgentEnv(harness),
      input: typeof createEvent === 'string' ? createEvent : JSON.stringify(createEvent),
    });

  test('allows a call after the click, and its PostToolUse event produces the receipt', async () => {
    const harness = await startHarness();
    const { bash } = createProject();
    const pendingHook = runHook(harness, bash);
    const { id, title, reason } = await waitForPendingAction(harness);
    expect([title, reason]).toEqual(['Run npm test', 'Run the tests']);
    harness.clickApprove(id);
    expect(JSON.parse((await pendingHook).stdout).hookSpecificOutput).toMatchObject({
      hookEventName: 'PreToolUse',
      permissionDecision: 'allow',
    });
    expect((await runHook(harness, bash)).code).toBe(2);

    const tool_response = { stdout: 'Passed 🎉'.slice(0, -1) };
    expect(await runHook(harness, { ...bash, hook_event_name: 'PostToolUse', tool_response })).toMatchObject({
      code: 0,
      stdout: '',
    });
    expect((await harness.getChain(id)).receipt.result.confirmed_by).toBe('agent');
  });

  test('denies on a rejection, with the note', async () => {
    const harness = await startHarness();
    const pendingHook = runHook(harness, createProject().bash);
    harness.workspace.gate.rejectActions([(await waitForPendingAction(harness)).id], 'Lint first');
    expect(await pendingHook).toMatchObject({
      code: 2,
      stdout: '',
      stderr: expect.stringContaining('Lint first'),
    });
  });

  test('denies at its deadline, and withdraws the request', async () => {
    const harness = await startHarness();
    expect(await runHook(harness, createProject().bash, '--wait', '0')).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('not a rejection'),
    });
    expect(harness.workspace.actions.listUnsettled()).toEqual([]);
  });

  test('denies on every internal error', async () => {
    const harness = await startHarness();
    const { bash, cwd } = createProject();
    const denials = await Promise.all([
      runHook({ ...harness, home: cwd }, bash),
      runHook({ ...harness, token: 'wrong' }, bash),
      runHook(harness, bash, '--token-file', join(cwd, 'missing')),
      runHook(harness, bash, '--no-such-flag'),
      runHook(harness, bash, '--program', 'unknown'),
      runHook(harness, '{"tool_name":'),
      runHook(harness, { ...bash, hook_event_name: 'Stop' }),
    ]);
    expect(denials.map(({ code, stdout }) => [code, stdout])).toEqual(denials.map(() => [2, '']));
    expect(denials[0].stderr).toContain('not running');
  });
});

describe('file edits', () => {
  test.skipIf(lacksFeatures('symbolic links'))(
    'are proposed as the whole file before and after, at its real path',
    () => {
      const { cwd, path, createEvent } = createProject();
      symlinkSync(path, join(cwd, 'link.md'));
      const createEditInput = (tool: string, toolInput) =>
        createProposal(createEvent(tool, { file_path: 'link.md', ...toolInput })).input;
      const before = 'one two two\n';
      expect(createEditInput('Edit', { old_string: 'one', new_string: '$&' })).toEqual({
        path,
        cwd,
        before,
        after: '$& two two\n',
      });
      expect(createEditInput('Edit', { old_string: 'two', new_string: '2', replace_all: true }).after).toBe(
        'one 2 2\n',
      );
      const edits = [
        { old_string: 'one', new_string: 'three' },
        { old_string: 'three two', new_string: 'four' },
      ];
      expect(createEditInput('MultiEdit', { edits }).after).toBe('four two\n');
      expect(createEditInput('Write', { file_path: 'new/a.md', content: 'a' })).toEqual({
        path: join(cwd, 'new/a.md'),
        cwd,
        before: null,
        after: 'a',
      });
    },
  );

  test.skipIf(lacksFeatures('symbolic links'))(
    'are shown as their arguments where a diff would be a guess',
    () => {
      const { cwd, createEvent } = createProject();
      writeFileSync(join(cwd, 'binary.dat'), Buffer.from([0xe9, 0]));
      symlinkSync(join(cwd, 'nowhere'), join(cwd, 'dangling'));
      for (const [tool, toolInput] of [
        ['Edit', { file_path: 'notes.md', old_string: 'two', new_string: '2' }],
        ['Edit', { file_path: 'notes.md', old_string: 'absent', new_string: '2' }],
        ['Write', { file_path: 'notes.md', content: 'a', append: true }],
        ['Write', { file_path: 'binary.dat', content: 'a' }],
        ['Write', { file_path: 'dangling', content: 'a' }],
      ] as const) {
        expect(createProposal(createEvent(tool, toolInput))).toEqual({
          capability: 'host.tool.call',
          input: { tool, arguments: toolInput, cwd },
        });
      }
    },
  );

  test('are denied when the file changed during the review', async () => {
    const harness = await startHarness();
    const { path, createEvent } = createProject();
    const pendingHook = authoriseCall(
      connect(harness),
      parseEvent(createEvent('Write', { file_path: path, content: 'a' })),
      {
        wait: 30,
      },
    );
    const { id } = await waitForPendingAction(harness);
    writeFileSync(path, `${readFileSync(path, 'utf8')}three\n`);
    harness.clickApprove(id);
    await expect(pendingHook).rejects.toMatchObject({ code: 'stale' });
    expect((await harness.waitForAction(id)).execution.status).toBe('revoked');
  });
});

test.each([
  ['Bash', { command: 'make check' }, { error: 'Exit code 1\nFAIL' }, 'completed'],
  ['Bash', { command: 'make' }, { error: 'Exit code 130', is_interrupt: true }, 'outcome_unknown'],
  ['Write', { file_path: 'notes.md', content: 'a' }, { error: 'EACCES' }, 'failed_safe'],
  ['Deploy', { to: 'staging' }, { error: 'Timed out' }, 'outcome_unknown'],
])('a failed %s call %j with %j is %s', async (tool, toolInput, failure, status) => {
  const harness = await startHarness();
  const client = connect(harness);
  const { createEvent } = createProject();
  const pendingHook = authoriseCall(client, parseEvent(createEvent(tool, toolInput)), { wait: 30 });
  harness.clickApprove((await waitForPendingAction(harness)).id);
  const id = await pendingHook;
  await reportCall(
    client,
    parseEvent(createEvent(tool, toolInput, { hook_event_name: 'PostToolUseFailure', ...failure })),
  );
  expect((await client.action(id)).execution.status).toBe(status);
});
