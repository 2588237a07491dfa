import { startTestRun } from '../../../runs/testing/test-run.ts';
import { startHarness } from '../../../workspace/testing/harness.ts';
import type { ContractEntries } from '../../testing/contract.ts';

export const contractEntries: ContractEntries = {
  async 'network.host.connect'() {
    const app = await startHarness();
    const { client } = await startTestRun(app);
    return {
      app: Object.assign(app, client),
      input: { host: 'docs.example.org' },
      countCalls: () => app.workspace.runs.listRuns()[0].hosts.length,
      bounds: { hosts: ['*.example.org', 'other.example'] },
    };
  },
};
