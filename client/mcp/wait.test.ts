import { TasksClientExtension } from '@modelcontextprotocol/client/ext/tasks';
import { describe, expect, test, vi } from 'vitest';
import { startHarness } from '../../electron/workspace/testing/harness.ts';
import { connectMinimal } from '../client.ts';
import { connectMcpClient, waitForPendingAction } from '../testing/agent.ts';
import { getWaitSeconds } from './client-timeouts.ts';
import { AppTaskStore } from './tasks.ts';

const PLAN = { title: 'Release', steps: ['Tag'] };

/** A workspace in which a plan needs a click. */
async function startWithApproval() {
  const app = await startHarness();
  const { policies } = app.workspace;
  policies.set('agent.plan.prepare', { ...policies.getSetting('agent.plan.prepare'), always_ask: true });
  return app;
}

test("a call waits until just before its client's timeout, or 45 seconds for an unknown client", () => {
  expect(getWaitSeconds('claude-code', false)).toBe(1785);
  expect(getWaitSeconds('codex-mcp-client', true)).toBe(285);
  expect(getWaitSeconds('opencode', false)).toBe(45);
  expect([getWaitSeconds('constructor', true), getWaitSeconds(undefined, true)]).toEqual([45, 45]);
});

test('the wait follows the name that the client gives in either revision, unless --wait is set', async () => {
  const app = await startWithApproval();
  const options = [{ wait: null }, { wait: null, modern: true }, { wait: 60 }];
  const totals = await Promise.all(
    options.map(async (option) => {
      const { call } = await connectMcpClient(app, { ...option, name: 'claude-code' });
      const onprogress = vi.fn();
      call('agent_plan_prepare', PLAN, { onprogress }).catch(() => {});
      return (await vi.waitUntil(() => onprogress.mock.calls[0], { timeout: 40_000 }))[0].total;
    }),
  );
  expect(totals).toEqual([86_385, 86_385, 60]);
});

test('the first thing that a rejected call reads is the rejection and its note, also when it is repeated', async () => {
  const app = await startWithApproval();
  const { call } = await connectMcpClient(app);
  const proposePlan = () => call('agent_plan_prepare', { ...PLAN, idempotency_key: 'release' });
  const rejected = proposePlan();
  app.workspace.gate.rejectActions([(await waitForPendingAction(app)).id], 'Wait for Monday');
  for (const { content, status } of [await rejected, await proposePlan()]) {
    expect(content[0].text).toMatch(/^\{"message":"Rejected by the principal: Wait for Monday/);
    expect(status).toBe('revoked');
  }
});

describe('a client that declares tasks', () => {
  async function connectWithTasks(app) {
    const tasks = new TasksClientExtension();
    const { client } = await connectMcpClient(app, { modern: true, extensions: [tasks] });
    const startTask = async (name: string, toolArguments) => {
      const outcome = await tasks.callTool({ name, arguments: toolArguments });
      expect(outcome).toMatchObject({ kind: 'task', task: { status: 'working' } });
      return outcome.task.taskId;
    };
    return { client, tasks, startTask };
  }

  test('gets a task for a pending action, which outlives the server process', async () => {
    const app = await startWithApproval();
    const first = await connectWithTasks(app);
    const taskId = await first.startTask('agent_plan_prepare', PLAN);
    await first.client.close();

    const { tasks } = await connectWithTasks(app);
    expect((await tasks.get(taskId)).status).toBe('working');
    const { id } = await waitForPendingAction(app);
    await app.approveAndWait(id);
    expect(await tasks.waitFor(taskId)).toMatchObject({
      status: 'completed',
      result: { isError: false, structuredContent: { execution_id: id, status: 'completed' } },
    });
    expect((await tasks.callTool({ name: 'action_wait', arguments: { execution_id: id } })).kind).toBe(
      'result',
    );

    const otherAgentStore = new AppTaskStore(
      connectMinimal({ home: app.home, token: app.pairAgent('Other').token }),
    );
    expect([await otherAgentStore.get(taskId), await otherAgentStore.cancel(taskId)]).toEqual([
      undefined,
      false,
    ]);
    const closedAppStore = new AppTaskStore(connectMinimal({ home: import.meta.dirname, token: app.token }));
    expect((await closedAppStore.get(taskId)).status).toBe('working');
  });

  test('withdraws an action or a mission by cancelling its task', async () => {
    const app = await startWithApproval();
    const { tasks, startTask } = await connectWithTasks(app);
    const taskIds = await Promise.all([
      startTask('agent_plan_prepare', PLAN),
      startTask('mission_propose', { title: 'Tidy', expires_at: '2099-01-01T00:00:00Z', capabilities: [] }),
    ]);
    for (const taskId of taskIds) {
      await tasks.cancel(taskId);
      expect((await tasks.get(taskId)).status).toBe('cancelled');
    }
    expect(app.workspace.actions.listUnsettled()).toEqual([]);
    await expect(tasks.get('action:absent')).rejects.toMatchObject({ code: -32602 });
  });
});
