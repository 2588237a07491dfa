import { startHarness } from '../../../workspace/testing/harness.ts';
import type { ContractEntries } from '../../testing/contract.ts';

async function startFixture(input) {
  const app = await startHarness();
  const countCalls = () =>
    Object.values(app.workspace.providers.local.listLatest({ plans: 9, tasks: 9 })).flat().length;
  return { app, input, countCalls };
}

export const contractEntries: ContractEntries = {
  'agent.plan.prepare': () => startFixture({ title: 'Plan', steps: ['Read the code'] }),
  'mission.task.update.local': () => startFixture({ task_id: 'docs', status: 'done' }),
};
