import { randomUUID } from 'node:crypto';
import { startHarness } from '../../../workspace/testing/harness.ts';
import type { ContractEntries } from '../../testing/contract.ts';
import { startHttpService } from '../../testing/http-service.ts';
import { answerMessage } from './raw-server.js';

async function startFixture(tool: string, read_only: boolean) {
  const { url, ...service } = await startHttpService(
    (body) => (body ? answerMessage(JSON.parse(body), { tools: [{ name: tool }] }) : undefined),
    (body) => /"(?:tools\/call|resources\/read)"/.test(body),
  );
  const app = await startHarness();
  const { mcp } = app.workspace.providers;
  const key = randomUUID();
  await mcp.add('raw', { kind: 'http', url, settings: [{ name: 'X-Api-Key', value: key, secret: true }] });
  mcp.setTool('raw', tool, { approval: 'ask', read_only }, mcp.listServers()[0].tools[0].offered);
  return {
    app,
    ...service,
    secrets: [key],
    input: { reply: { result: { content: [] } }, delayMs: 1 },
    bounds: {
      arguments: [[{ name: 'delayMs', max: 1 }], [{ name: 'delayMs', min: 2 }]],
      argument_names: [['reply', 'delayMs'], 'other'],
    },
  };
}

export const contractEntries: ContractEntries = {
  'mcp.raw.write': () => startFixture('write', false),
  'mcp.raw.read': () => startFixture('read', true),
  async 'mcp.raw.resources/read'() {
    const fixture = await startFixture('read', true);
    fixture.app.workspace.providers.mcp.setFeatures('raw', { resources: 'ask' });
    const bounds = {
      arguments: [[{ name: 'uri', matches: ['notes:*'] }], [{ name: 'uri', matches: ['other:*'] }]],
      argument_names: ['uri', 'other'],
    };
    return { ...fixture, input: { uri: 'notes:today' }, bounds };
  },
};
