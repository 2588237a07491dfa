import { mkdirSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { describeClause } from '../../shared/missions/words.ts';
import { createTemporaryHome } from '../custody/testing/vault.ts';
import { contractEntries } from '../providers/mcp/testing/contract-entries.ts';
import { refused, startMissions } from './testing/missions.ts';

async function startInProject() {
  const project = realpathSync(createTemporaryHome());
  mkdirSync(join(project, '.git'));
  const missions = await startMissions();
  missions.app.workspace.missions.mode.set('enforce');
  return {
    ...missions,
    project,
    createClause: (capability, bounds, approval = 'standing') => ({
      capability,
      approval,
      bounds: { project, ...bounds },
    }),
    createCommand: (command, cwd = project) => ['host.command.run', { command, cwd }] as const,
    createEdit: (path) =>
      ['host.file.edit', { path: join(project, path), before: null, after: 'A\n' }] as const,
  };
}

test('under Enforce a contract allows the commands and edits that it names, and refuses the others', async () => {
  const { app, active, act, createClause, createCommand, createEdit } = await startInProject();
  await refused(act(undefined, createCommand('ls')), 'mission_required');
  const id = await active([
    createClause('host.command.run', { groups: 'read' }),
    createClause('host.command.run', { commands: [{ tokens: ['npm', 'test'], prefix: true }] }),
    createClause('host.command.run', { commands: [{ tokens: ['git', 'push'], prefix: true }] }),
    createClause('host.file.edit', { paths: 'src/**' }),
  ]);
  for (const call of [createCommand('ls'), createCommand('npm test -- a | head'), createEdit('src/a.ts')]) {
    const { execution_id } = await act(id, call);
    expect(app.workspace.gate.getDetail(execution_id)).toMatchObject({ decided_by: 'mission' });
  }
  for (const call of [createCommand('git push --force'), createCommand('cat /etc/hostname')])
    expect((await act(id, call)).status).toBe('awaiting_approval');
  for (const call of [
    createCommand('ls && npm publish'),
    createCommand('ls', createTemporaryHome()),
    createEdit('README.md'),
  ])
    await refused(act(id, call), 'out_of_bounds');
  await refused(
    act(id, ['host.tool.call', { tool: 'Deploy', arguments: {}, cwd: '/' }]),
    'no_mission_adapter',
  );
});

test('commands and edits count as writes, except commands that only read', async () => {
  const { app, active, act, view, createClause, createCommand, createEdit } = await startInProject();
  const id = await active([createClause('host.command.run', {}), createClause('host.file.edit', {})], {
    limits: { writes: 2 },
  });
  const runCall = async (call) => {
    const { execution_id } = await act(id, call);
    app.workspace.gate.claimAction(execution_id);
    app.workspace.gate.reportResult(execution_id, { status: 'completed' });
  };
  for (const call of [createCommand('ls'), createCommand('ls > list.txt'), createEdit('a.ts')])
    await runCall(call);
  expect(view(id).usage.writes).toBe(2);
  await refused(runCall(createCommand('npm test')), 'write_limit');
  await runCall(createCommand('git status'));
  expect(view(id).usage.writes).toBe(2);
});

test('a child can narrow a command clause, and gains no directory that its parent lacks', async () => {
  const { active, request, act, createClause, createCommand } = await startInProject();
  const createPrefixClause = (tokens, bounds = {}) =>
    createClause('host.command.run', { commands: [{ tokens, prefix: true }], ...bounds });
  const parent_id = await active([createPrefixClause(['npm', 'run']), createPrefixClause(['cat'])]);
  await refused(request([createPrefixClause(['npm'])], { parent_id }), 'wider_than_parent');
  const child = await request(
    [createPrefixClause(['npm', 'run', 'lint']), createPrefixClause(['cat'], { read_directories: '/etc' })],
    { parent_id },
  );
  expect((await act(child, createCommand('npm run lint'))).status).toBe('approved');
  await refused(act(child, createCommand('npm run build')), 'out_of_bounds');
  expect((await act(child, createCommand('cat /etc/hostname'))).status).toBe('awaiting_approval');
});

test('a clause on an internal tool is enforced, and a clause on an unknown class is refused', async () => {
  const { app, active, request, act, view } = await startInProject();
  const capability = 'billing.refund';
  const clause = { capability, approval: 'standing', bounds: { arguments: [{ name: 'cents', max: 500 }] } };
  await refused(request([clause]), 'no_mission_adapter');
  app.workspace.providers.host.declareCapability({ id: capability, label: 'Refund', approval: 'ask' });
  app.workspace.missions.internalTools.set(capability, 'computation');
  const id = await active([clause]);
  expect((await act(id, [capability, { cents: 500 }])).status).toBe('approved');
  await refused(act(id, [capability, { cents: 501 }]), 'out_of_bounds');
  expect(describeClause(view(id).capabilities[0]).lead).toBe('Call billing.refund');
});

test.each([
  ['mcp.raw.write', 1],
  ['mcp.raw.read', 0],
])('a call of %s runs by a contract, and counts as %i writes', async (capability, writes) => {
  const { app, input } = await contractEntries[capability]();
  const { missions } = app.workspace;
  const request = {
    title: 'Work',
    expires_at: '2099-01-01T00:00:00Z',
    capabilities: [{ capability, approval: 'standing', bounds: { argument_names: Object.keys(input) } }],
  };
  const draft = { agent_id: app.agent.id, request };
  const mission_id = missions.authoriseDraft(draft, missions.reviewDraft(draft).review_digest);
  const { execution } = await app.proposeAction(capability, input, { mission_id });
  expect((await app.waitForAction(execution.execution_id)).execution.status).toBe('completed');
  expect(missions.getDetail(mission_id).mission.usage.writes).toBe(writes);
  await refused(app.proposeAction(capability, { ...input, force: true }, { mission_id }), 'out_of_bounds');
});

test.each(['host.command.run', 'host.file.edit', 'host.tool.call', 'browser.research.read'])(
  'a standing clause for %s must have a target',
  async (capability) => {
    const { request } = await startMissions();
    await refused(request([{ capability, approval: 'standing' }]), 'invalid_bounds');
  },
);
