import { expect, test } from 'vitest';
import { startHarness } from '../workspace/testing/harness.ts';

const PLAN = ['agent.plan.prepare', { title: 'Plan', steps: ['One'] }] as const;

async function startWithLimitedAgent() {
  const app = await startHarness();
  const limited = app.pairAgent('Limited');
  const { agents } = app.workspace;
  agents.setGrants(limited.agent.id, { capabilities: [], repositories: [], audit: false });
  return { limited, agents, missingGrants: agents.missingGrants, agent_id: limited.agent.id };
}

test('a refusal is listed once, and granting it adds that name alone', async () => {
  const { limited, agents, missingGrants, agent_id } = await startWithLimitedAgent();
  const grant = { agent_id, list: 'capabilities', name: PLAN[0] } as const;
  await expect(limited.proposeAction(...PLAN)).rejects.toMatchObject({ code: 'not_granted' });
  missingGrants.dismissGrant(grant);
  await expect(limited.proposeAction(...PLAN)).rejects.toMatchObject({ code: 'not_granted' });
  expect(missingGrants.listGrants()).toEqual([{ ...grant, agent_name: 'Limited', dismissed: true }]);

  missingGrants.addGrant(grant);
  expect(agents.get(agent_id).grants).toEqual({ capabilities: [PLAN[0]], repositories: [], audit: false });
  expect(missingGrants.listGrants()).toEqual([]);
  expect((await limited.proposeAction(...PLAN)).execution.status).toBe('completed');
});

test('only the last five exact names of a live agent can be granted', async () => {
  const { agents, missingGrants, agent_id } = await startWithLimitedAgent();
  const createGrant = (name) => ({ agent_id, list: 'repositories', name }) as const;
  const names = ['a/1', 'a/2', 'a/3', 'a/4', 'a/5', 'a/6'];
  for (const name of [...names, 'a/*']) missingGrants.recordRefusal(createGrant(name));
  expect(missingGrants.listGrants().map(({ name }) => name)).toEqual(names.slice(1));
  for (const name of ['a/1', 'a/*'])
    expect(() => missingGrants.addGrant(createGrant(name))).toThrow(
      expect.objectContaining({ code: 'not_found' }),
    );
  agents.setStatus(agent_id, 'revoked');
  expect(missingGrants.listGrants()).toEqual([]);
});
