import { tmpdir } from 'node:os';
import { expect, test } from 'vitest';
import { startHarness } from '../../electron/workspace/testing/harness.ts';
import { HOOK_TOOL_NAME } from '../programs/bridge-hook.ts';
import { connectMcpClient, waitForPendingAction } from '../testing/agent.ts';

test('pausing a session ends its waiting MCP call and refuses later ones, but not those of another session', async () => {
  const harness = await startHarness();
  const { client, call } = await connectMcpClient(harness);
  const runHookedCall = (session_id) =>
    call(HOOK_TOOL_NAME, {
      hook_event_name: 'PreToolUse',
      tool_use_id: session_id,
      session_id,
      cwd: tmpdir(),
      tool_name: 'Bash',
      tool_input: JSON.stringify({ command: 'echo' }),
    });
  const { policies } = harness.workspace;
  const setAlwaysAsk = (always_ask) =>
    policies.set('agent.plan.prepare', { ...policies.getSetting('agent.plan.prepare'), always_ask });
  const plan = { name: 'agent_plan_prepare', arguments: { title: 'Plan', steps: ['Count'] } };

  await runHookedCall('first');
  setAlwaysAsk(true);
  const waiting = client.callTool(plan);
  await waitForPendingAction(harness);
  await harness.workspace.sessions.setStatus(`${harness.agent.id} first`, 'paused');
  expect((await waiting).structuredContent.status).toBe('revoked');
  setAlwaysAsk(false);
  expect(JSON.stringify(await client.callTool(plan))).toContain('session_paused');
  expect((await client.callTool({ ...plan, _meta: { sessionId: 'named' } })).isError).toBeFalsy();
  await runHookedCall('second');
  expect((await client.callTool(plan)).isError).toBeFalsy();
  const sessions = await harness.workspace.sessions.listSessions();
  expect(sessions.map(({ key, action_count }) => [key.split(' ')[1], action_count])).toEqual([
    ['second', 2],
    ['named', 1],
    ['first', 2],
  ]);
});
