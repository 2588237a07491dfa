import { startHarness } from '../../../workspace/testing/harness.ts';
import type { ContractEntries } from '../../testing/contract.ts';
import { startHttpService } from '../../testing/http-service.ts';

export const contractEntries: ContractEntries = {
  async 'browser.research.read'() {
    const { url, ...service } = await startHttpService(() => '{}');
    const app = await startHarness();
    app.workspace.providers.web.allowHost(url, { private: true });
    return { app, ...service, input: { url }, bounds: { hosts: [new URL(url).host, 'other.example'] } };
  },
};
