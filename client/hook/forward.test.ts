import { once } from 'node:events';
import { mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { startHarness } from '../../electron/workspace/testing/harness.ts';
import { lacksFeatures } from '../../shared/testing/system-features.ts';
import { createAgentEnv, waitForPendingAction } from '../testing/agent.ts';
import { runCli } from '../testing/cli.ts';
import { createTransport } from '../transport.ts';
import { forwardEvent, HOOK_EVENTS_PATH, MAX_FORWARDED_EVENT_BYTES } from './forward.ts';

function createDirectory() {
  const directory = realpathSync(mkdtempSync(join(tmpdir(), 'countersign-')));
  onTestFinished(() => rmSync(directory, { recursive: true }));
  return directory;
}

const createEvent = (overrides = {}) =>
  JSON.stringify({
    hook_event_name: 'PreToolUse',
    cwd: import.meta.dirname,
    tool_name: 'Bash',
    tool_input: { command: 'make' },
    tool_use_id: 'toolu_1',
    ...overrides,
  });

const sendEvent = (harness, event, options = {}) =>
  forwardEvent(createTransport(harness), Buffer.from(event), {
    program: 'claude-code',
    wait: 30,
    ...options,
  });

test('the app claims and reports a forwarded command', async () => {
  const harness = await startHarness();
  const pendingAnswer = sendEvent(harness, createEvent());
  const { id } = await waitForPendingAction(harness);
  harness.clickApprove(id);
  expect(await pendingAnswer).toMatchObject({
    reply: { hookSpecificOutput: { permissionDecision: 'allow' } },
    has_tool_run: false,
  });
  expect(harness.workspace.gate.getDetail(id).status).toBe('working');
  expect(await sendEvent(harness, createEvent({ hook_event_name: 'PostToolUse' }))).toEqual({
    has_tool_run: true,
  });
  expect(harness.workspace.gate.getDetail(id).status).toBe('completed');
});

test('the app declines every event that could read a file, depends on the process or is invalid', async () => {
  const harness = await startHarness();
  const file_path = import.meta.filename;
  const createPatch = (...lines) => ({
    tool_name: 'apply_patch',
    tool_input: { command: ['*** Begin Patch', ...lines, '*** End Patch'].join('\n') },
  });
  for (const [program, overrides] of [
    ['claude-code', { tool_name: 'Write', tool_input: { file_path, content: '' } }],
    ['claude-code', { tool_name: 'Edit', tool_input: { file_path, old_string: 'a', new_string: 'b' } }],
    ['claude-code', { tool_name: 'MultiEdit', tool_input: { file_path, edits: [] } }],
    ['claude-code', { tool_name: 'NotebookEdit', tool_input: { notebook_path: file_path } }],
    ['claude-code', { hook_event_name: 'PostToolUseFailure', error: 'EACCES' }],
    ['claude-code', { hook_event_name: 'PostToolUse', is_interrupt: true }],
    ['claude-code', { tool_input: { command: 'x'.repeat(MAX_FORWARDED_EVENT_BYTES) } }],
    ['claude-code', { hook_event_name: 'Stop' }],
    ['codex', createPatch(`*** Update File: ${file_path}`, '@@', '-a', '+b')],
    ['codex', createPatch('*** Delete File: a', '*** Delete File: b')],
    ['codex', { cwd: 'relative' }],
  ])
    expect(await sendEvent(harness, createEvent(overrides), { program, wait: 0 })).toBeUndefined();
  const body = { program: 'claude-code', wait: 0, platform: 'other', event: btoa(createEvent()) };
  expect(await createTransport(harness).requestJson('POST', HOOK_EVENTS_PATH, { body })).toEqual({});
  expect(harness.workspace.actions.listUnsettled()).toEqual([]);
});

test('the hook proposes a file edit itself', async () => {
  const harness = await startHarness();
  const file_path = join(createDirectory(), '.env');
  writeFileSync(file_path, 'before');
  const input = createEvent({ tool_name: 'Write', tool_input: { file_path, content: 'after' } });
  const pendingHook = runCli(['hook'], { env: createAgentEnv(harness), input });
  const { id } = await waitForPendingAction(harness);
  expect(harness.workspace.gate.getDetail(id).payload).toMatchObject({
    hunks: [{ removed: 'before', added: 'after' }],
  });
  harness.clickApprove(id);
  expect((await pendingHook).code).toBe(0);
});

describe.skipIf(lacksFeatures('a POSIX shell'))('with an app that gives no answer', () => {
  async function runHookAgainst(handleRequest, input, ...flags) {
    const socket = join(createDirectory(), 'agent.sock');
    const server = createServer(handleRequest);
    await once(server.listen(socket), 'listening');
    onTestFinished(() => void server.close());
    return runCli(['hook', '--socket', socket, ...flags], { input });
  }
  const dropConnection = (request) => request.socket.destroy();

  test("a call is denied in the program's format if the connection is lost", async () => {
    const input = createEvent({ hook_event_name: 'preToolUse', tool_name: 'Shell' });
    const { code, stdout } = await runHookAgainst(dropConnection, input, '--program', 'cursor');
    expect([code, JSON.parse(stdout).permission]).toEqual([2, 'deny']);
  });

  test('a lost report says that the call did run', async () => {
    expect(
      await runHookAgainst(dropConnection, createEvent({ hook_event_name: 'PostToolUse' })),
    ).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('did run'),
    });
  });

  test('an event that is not gated passes', async () => {
    const input = createEvent({ tool_name: 'mcp__countersign__send_email' });
    expect(await runHookAgainst(() => {}, input)).toEqual({ code: 0, stdout: '', stderr: '' });
  });
});
