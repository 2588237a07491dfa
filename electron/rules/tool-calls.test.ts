import { expect, test } from 'vitest';
import { startRulesHarness } from './testing/harness.ts';

test('the rule offered for a web fetch covers its host alone, and none is offered for a file tool', async () => {
  const app = await startRulesHarness();
  const proposeCall = (tool, toolArguments) =>
    app.propose('host.tool.call', { tool, arguments: toolArguments, cwd: app.project });
  app.acceptOffer(await proposeCall('WebFetch', { url: 'https://docs.example/a', prompt: 'Summarise' }));

  expect((await proposeCall('WebFetch', { url: 'https://docs.example/b', format: 'text' })).status).toBe(
    'approved',
  );
  for (const [tool, toolArguments] of [
    ['WebFetch', { url: 'https://docs.example@other.example/' }],
    ['WebFetch', { url: 'https://docs.example.other.example/' }],
    ['WebFetch', { url: 'ftp://docs.example/' }],
    ['WebFetch', { urls: ['https://docs.example/', 'https://other.example/'] }],
    ['Upload', { url: 'https://docs.example/' }],
  ])
    expect((await proposeCall(tool, toolArguments)).status).toBe('awaiting_approval');

  for (const tool of ['Delete', 'Edit', 'apply_patch'])
    expect(app.getOffer((await proposeCall(tool, { file_path: '.env' })).execution_id)).toBeNull();
});
