import { tmpdir } from 'node:os';
import { expect, test, vi } from 'vitest';
import { startHarness } from '../../electron/workspace/testing/harness.ts';
import { HOOK_TOOL_INPUT, HOOK_TOOL_NAME } from '../programs/bridge-hook.ts';
import { connectMcpClient, waitForPendingAction } from '../testing/agent.ts';

/** The arguments as Claude Code fills them in. */
function createArguments(hook_event_name: string, tool_use_id: string, overrides = {}) {
  return {
    ...Object.fromEntries(Object.keys(HOOK_TOOL_INPUT).map((name) => [name, ''])),
    hook_event_name,
    tool_use_id,
    session_id: 'session',
    cwd: tmpdir(),
    tool_name: 'Bash',
    tool_input: JSON.stringify({ command: `make ${tool_use_id}` }),
    ...overrides,
  };
}

test('the bridge allows, reports, withdraws and denies hooked calls, with a tool that it does not list', async () => {
  const harness = await startHarness();
  const { client, call } = await connectMcpClient(harness);
  const getAction = (id: string) => harness.workspace.gate.getDetail(id);
  expect((await client.listTools()).tools.map(({ name }) => name)).not.toContain(HOOK_TOOL_NAME);

  const allowed = call(HOOK_TOOL_NAME, createArguments('PreToolUse', 'first'));
  const first = await waitForPendingAction(harness);
  harness.clickApprove(first.id);
  expect((await allowed).hookSpecificOutput.permissionDecision).toBe('allow');
  await call(HOOK_TOOL_NAME, createArguments('PostToolUse', 'first', { background_task_id: 'task' }));
  expect(getAction(first.id)).toMatchObject({ status: 'completed', background: true });

  const cancellation = new AbortController();
  const cancelled = call(HOOK_TOOL_NAME, createArguments('PreToolUse', 'second'), {
    signal: cancellation.signal,
  });
  const second = await waitForPendingAction(harness);
  cancellation.abort();
  await expect(cancelled).rejects.toThrow();
  await vi.waitUntil(() => getAction(second.id).status === 'revoked', 10_000);

  for (const input of [
    createArguments('PreToolUse', 'first'),
    createArguments('PreToolUse', 'third', { tool_input: '{"command":"ls","command":"make"}' }),
    createArguments('PreToolUse', 'fourth', { tool_input: '' }),
    {},
  ]) {
    expect((await call(HOOK_TOOL_NAME, input)).hookSpecificOutput.permissionDecision).toBe('deny');
  }
});
