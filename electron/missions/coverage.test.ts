import { expect, test } from 'vitest';
import { createOutbox } from '../gate/testing/outbox.ts';
import { COMMAND, PLAN, refused, startMissions } from './testing/missions.ts';

const TOOL = ['mcp.notes.recall', { text: 'a' }] as const;

function startWithTool() {
  const [send] = createOutbox().providers;
  return startMissions({
    providers: [{ ...send, capability: { ...send.capability, id: TOOL[0], approval: 'allow' } }],
  });
}

test('web reads, MCP calls and host-run actions that are granted outside a mission are refused inside one', async () => {
  const { active, act } = await startWithTool();
  const id = await active([]);
  for (const call of [['browser.research.read', { url: 'http://127.0.0.1/' }], TOOL, COMMAND]) {
    await refused(act(id, call), 'no_mission_adapter', call[0]);
  }
  expect((await act(undefined, TOOL)).status).toBe('completed');
});

test('a tool in the internal-tool table works inside a mission, but never past grants or its own approval', async () => {
  const { app, active, request, act, view } = await startWithTool();
  const { internalTools } = app.workspace.missions;
  const id = await active([], { limits: { writes: 0 } });
  internalTools.set(TOOL[0], 'memory');
  internalTools.set(COMMAND[0], 'computation');
  expect((await act(id, TOOL)).status).toBe('completed');
  expect(view(id).usage.writes).toBe(0);

  const other = app.pairAgent('Other', { capabilities: [] });
  await expect(
    act(await request([], { parent_id: id, agent_id: other.agent.id }), TOOL, other),
  ).rejects.toMatchObject({ status: 403 });
  const waiting = await act(id, COMMAND);
  expect(waiting.status).toBe('awaiting_approval');
  internalTools.set(COMMAND[0], null);
  expect(() => app.clickApprove(waiting.execution_id)).toThrow('refused inside a mission');
  for (const external of ['email.send.external', 'browser.research.read', 'mcp.absent.tool']) {
    expect(() => internalTools.set(external, 'memory')).toThrow('cannot be made internal');
  }
});

test('Observe is the default and records, Legacy does not, and neither skips an approval', async () => {
  const { app, active } = await startWithTool();
  const { missions } = app.workspace;
  await active([]);
  expect(missions.mode.get()).toBe('observe');
  for (const origin of ['scheduled', 'scheduled', 'webhook', 'action_step'])
    await app.proposeAction(...TOOL, { origin });
  await app.proposeAction(...PLAN);
  expect((await app.proposeAction(...COMMAND)).execution.status).toBe('awaiting_approval');
  missions.mode.set('legacy');
  expect((await app.proposeAction(...COMMAND)).execution.status).toBe('awaiting_approval');

  const { observed, pending } = missions.previewEnforceMode();
  expect(
    observed.map(({ agent_name, origin, calls }) => `${agent_name} ${origin} ${calls}`).toSorted(),
  ).toEqual([
    'Test agent action_step 1',
    'Test agent interactive 1',
    'Test agent scheduled 2',
    'Test agent webhook 1',
  ]);
  expect(pending).toBe(2);
});

test('Enforce refuses external calls outside a mission, binds nothing by itself, and holds what was waiting', async () => {
  const { app, active, act } = await startWithTool();
  await active([]);
  const { execution_id } = await act(undefined, COMMAND);
  app.workspace.missions.mode.set('enforce');
  await app.restartWorkspace();
  await refused(app.proposeAction(...TOOL, { origin: 'scheduled' }), 'mission_required');
  expect(() => app.clickApprove(execution_id)).toThrow('Enforce');
  expect((await act(undefined, PLAN)).status).toBe('completed');
});

test("Coverage lists each agent's actual grants, inside and outside a mission", async () => {
  const { app } = await startWithTool();
  const { missions } = app.workspace;
  app.pairAgent('Narrow', { capabilities: ['agent.*', 'email.*', 'github.*', 'mcp.*'], repositories: [] });
  const rows = () =>
    missions
      .listCoverage()[1]
      .rows.map(({ capability, outside, inside }) => `${capability} ${outside} ${inside}`)
      .toSorted();
  expect(rows()).toEqual([
    'agent.plan.prepare allowed internal',
    'email.send.external recorded bounded',
    'mcp.notes.recall recorded bounded',
  ]);
  missions.mode.set('enforce');
  missions.internalTools.set(TOOL[0], 'team_read');
  expect(rows()).toEqual([
    'agent.plan.prepare allowed internal',
    'email.send.external refused bounded',
    'mcp.notes.recall allowed internal',
  ]);
});
