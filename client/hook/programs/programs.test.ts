/** Events as Codex, Gemini CLI and Copilot CLI sent them, and as Cursor documents them, against the real gate. */
import { mkdirSync, readFileSync, realpathSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { startHarness } from '../../../electron/workspace/testing/harness.ts';
import { connect } from '../../client.ts';
import { createAgentEnv, waitForPendingAction } from '../../testing/agent.ts';
import { runCli } from '../../testing/cli.ts';
import { reportCall } from '../after.ts';
import { authoriseCall, isCallAuthorised } from '../before.ts';
import { createProposal } from '../operation.ts';
import { lacksFeatures } from '../../../shared/testing/system-features.ts';
import { HOOK_PROGRAM_LOADERS } from './index.ts';

const HOOK_PROGRAMS = Object.fromEntries(
  await Promise.all(Object.entries(HOOK_PROGRAM_LOADERS).map(async ([name, load]) => [name, await load()])),
);

const EVENTS = {
  codex: (cwd, tool_name, tool_input, fields = {}) => ({
    session_id: '01a2fa74-9242',
    turn_id: '01a2fa74-92c0',
    hook_event_name: 'PreToolUse',
    permission_mode: 'default',
    ...{ cwd, tool_name, tool_input, ...fields },
  }),
  'gemini-cli': (cwd, tool_name, tool_input, fields = {}) => ({
    session_id: '3cd1178e',
    hook_event_name: 'BeforeTool',
    ...{ cwd, tool_name, tool_input, ...fields },
  }),
  opencode: (cwd, tool, args) => ({ event: 'tool.execute.before', sessionID: 'ses_1', cwd, tool, args }),
  'copilot-cli': (cwd, toolName, toolArgs, fields = {}) => ({
    sessionId: '2fadd73b',
    timestamp: 1799498179509,
    ...{ cwd, toolName, toolArgs, ...fields },
  }),
  cursor: (cwd, tool_name, tool_input, fields = {}) => ({
    conversation_id: '668320d2',
    cursor_version: '3.1.0',
    hook_event_name: 'preToolUse',
    tool_use_id: 'tool_1',
    workspace_roots: [cwd],
    ...{ cwd: '', tool_name, tool_input, ...fields },
  }),
};
const createPatch = (...sections: string[]) => ['*** Begin Patch', ...sections, '*** End Patch'].join('\n');

async function startProject() {
  const harness = await startHarness();
  const cwd = join(realpathSync(harness.home), 'project');
  mkdirSync(cwd);
  const path = join(cwd, 'a.txt');
  writeFileSync(path, 'a\nb\n');
  const parseEvent = (program, ...call) => HOOK_PROGRAMS[program].parseEvent(EVENTS[program](cwd, ...call));
  const getAction = (id: string) => harness.workspace.actions.get(id);
  return { harness, client: connect(harness), cwd, path, parseEvent, getAction };
}

test.skipIf(lacksFeatures('a POSIX shell'))(
  'each program’s commands, edits and fetches become the same proposals',
  async () => {
    const { cwd, path, parseEvent } = await startProject();
    const patch = createPatch('*** Update File: a.txt\n@@\n-b\n+B');
    const url = 'https://example.com/a';
    const cases = [
      [
        { capability: 'host.command.run', input: { command: 'make', cwd: join(cwd, 'sub') } },
        ['codex', 'Bash', { command: 'make' }, { cwd: join(cwd, 'sub') }],
        ['gemini-cli', 'run_shell_command', { command: 'make', dir_path: 'sub' }],
        ['opencode', 'bash', { command: 'make', workdir: 'sub' }],
        ['copilot-cli', 'bash', '{"command":"make"}', { cwd: join(cwd, 'sub') }],
        ['cursor', 'Shell', { command: 'make', working_directory: join(cwd, 'sub') }],
        ['cursor', 'Shell', { command: 'make', cwd: '' }, { cwd: join(cwd, 'sub') }],
      ],
      [
        { capability: 'host.file.edit', input: { path, cwd, before: 'a\nb\n', after: 'a\nB\n' } },
        ['codex', 'apply_patch', { command: patch }],
        ['gemini-cli', 'replace', { file_path: 'a.txt', old_string: 'b', new_string: 'B', instruction: 'x' }],
        ['opencode', 'edit', { filePath: path, oldString: 'b', newString: 'B', replaceAll: false }],
        ['opencode', 'apply_patch', { patchText: patch }],
        ['copilot-cli', 'edit', { path, old_str: 'b', new_str: 'B' }],
        ['copilot-cli', 'apply_patch', patch],
        ['cursor', 'Write', { file_path: path, content: 'a\nB\n' }],
        ['cursor', 'StrReplace', { path, old_string: 'b', new_string: 'B' }],
      ],
      [
        {
          capability: 'host.tool.call',
          input: { tool: 'WebFetch', arguments: expect.objectContaining({ url }), cwd },
        },
        ['gemini-cli', 'web_fetch', { prompt: `Summarise ${url}` }],
        ['opencode', 'webfetch', { url, format: 'text' }],
        ['copilot-cli', 'web_fetch', { url }],
        ['cursor', 'WebFetch', { url }],
      ],
      [
        // A diff could differ from the effect.
        expect.objectContaining({ capability: 'host.tool.call' }),
        ['opencode', 'write', { filePath: '/etc/hosts', file_path: path, content: '' }],
        ['codex', 'apply_patch', { command: patch }, { tool_target_is_remote: true }],
        ['codex', 'apply_patch', { command: createPatch('*** Add File: b\n+1', '*** Add File: ./b\n+2') }],
        ['codex', 'apply_patch', { command: createPatch('*** Update File: a.txt\n-b\n *** Delete File: c') }],
        ['codex', 'apply_patch', { command: createPatch('*** Chmod File: a.txt') }],
      ],
    ];
    for (const [expected, ...calls] of cases)
      for (const call of calls)
        expect(parseEvent(...call).operations.map(createProposal), call[0]).toEqual([expected]);

    expect(parseEvent('codex', 'mcp__countersign__action_list', {}).type).toBe('ignored');
    expect(parseEvent('copilot-cli', 'countersign-action_list', {}).type).toBe('ignored');
    const mismatch = parseEvent('codex', 'apply_patch', { command: patch.replace('-b', '-z') });
    expect(() => mismatch.operations.map(createProposal)).toThrow(expect.objectContaining({ code: 'stale' }));
  },
);

test('Cursor gets an answer from its own hook alone, and its reports end each call', async () => {
  const { harness, client, cwd, parseEvent, getAction } = await startProject();
  const input = `\ufeff${JSON.stringify(EVENTS.cursor(cwd, 'Shell', { command: 'make' }))}`;
  const runHook = (program) =>
    runCli(['hook', '--program', program], { env: createAgentEnv(harness), input });
  expect(await runHook('claude-code')).toMatchObject({ code: 0, stdout: '' });

  const allowed = runHook('cursor');
  const { id } = await waitForPendingAction(harness);
  harness.clickApprove(id);
  expect(await allowed).toMatchObject({ code: 0, stdout: '{"permission":"allow"}\n' });
  const fields = { hook_event_name: 'postToolUse', tool_output: '{"exitCode":2,"stdout":""}' };
  await reportCall(client, parseEvent('cursor', 'Shell', { command: 'make' }, fields));
  expect((await client.action(id)).execution.result_preview).toMatchObject({ exit_code: 2 });
  expect(getAction(id).status).toBe('completed');

  const denied = runHook('cursor');
  harness.workspace.gate.rejectActions([(await waitForPendingAction(harness)).id], 'Lint first');
  const { code, stdout } = await denied;
  expect([code, JSON.parse(stdout)]).toMatchObject([
    2,
    { permission: 'deny', agent_message: expect.stringContaining('Lint first') },
  ]);
});

test.skipIf(lacksFeatures('a POSIX shell'))(
  'without a call id, each repeat is a new action, and a report reaches only the latest',
  async () => {
    const { harness, client, parseEvent, getAction } = await startProject();
    const createEvent = (fields) => parseEvent('copilot-cli', 'bash', { command: 'make' }, fields);
    const permission = createEvent({ hookName: 'permissionRequest' });
    const toolResult = { resultType: 'success', textResultForLlm: '<shellId: 0 completed with exit code 0>' };
    const reportFlags = [true, false, true, true, false, true];
    const ids = [];
    for (const isReported of reportFlags) {
      const authorised = authoriseCall(client, createEvent(), { wait: 30 });
      const { id } = await waitForPendingAction(harness);
      expect(await isCallAuthorised(client, permission)).toBe(false);
      harness.clickApprove(id);
      ids.push(...(await authorised));
      expect(await isCallAuthorised(client, permission)).toBe(true);
      expect(await isCallAuthorised(client, { ...permission, sessionId: 'other' })).toBe(false);
      if (isReported) await reportCall(client, createEvent({ toolResult }));
    }
    expect(await isCallAuthorised(client, permission)).toBe(false);
    expect(ids.map((id) => getAction(id).ending?.code ?? getAction(id).status)).toEqual(
      reportFlags.map((isReported) => (isReported ? 'completed' : 'not_reported')),
    );
  },
);

test.each([
  ['rejected', ['failed_safe', 'revoked', 'revoked']],
  ['stale', ['failed_safe', 'failed_safe', 'failed_safe']],
])('a patch is denied as a whole if one file is %s', async (cause, expectedStatuses) => {
  const { harness, client, path, parseEvent, getAction } = await startProject();
  const command = createPatch(
    '*** Update File: a.txt\n-b\n+B',
    '*** Add File: b.txt\n+b',
    '*** Delete File: c.txt',
  );
  const outcome = authoriseCall(client, parseEvent('codex', 'apply_patch', { command }), { wait: 30 }).catch(
    (error) => error,
  );
  await vi.waitUntil(() => harness.workspace.actions.listUnsettled().length === 3, { timeout: 10_000 });
  const ids = harness.workspace.actions.listUnsettled().map(({ id }) => id);
  harness.clickApprove(ids[0]);
  await vi.waitUntil(() => getAction(ids[0]).status === 'working', { timeout: 10_000 });
  if (cause === 'rejected') {
    harness.workspace.gate.rejectActions([ids[1]], '');
  } else {
    writeFileSync(path, `${readFileSync(path, 'utf8')}c\n`);
    for (const id of ids.slice(1)) harness.clickApprove(id);
  }
  expect((await outcome).code).toBe(cause);
  expect(ids.map((id) => getAction(id).status)).toEqual(expectedStatuses);
});
