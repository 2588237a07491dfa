import { randomUUID } from 'node:crypto';
import { startHarness } from '../../../workspace/testing/harness.ts';
import type { ContractEntries } from '../../testing/contract.ts';
import { startHttpService } from '../../testing/http-service.ts';

export const contractEntries: ContractEntries = {
  async 'chat.message.post'() {
    const { url, countCalls, loseReply } = await startHttpService(() => '{}');
    const app = await startHarness();
    const key = randomUUID();
    app.workspace.vault.accounts.saveAccount('chat', 'chat.example', url + key);
    return {
      app,
      input: { channel: 'builds-main', text: 'The build passed.' },
      secrets: [key],
      countCalls,
      loseReply,
      bounds: { channels: ['builds-*', 'general'], account: ['chat.example', 'other.example'] },
    };
  },
};
