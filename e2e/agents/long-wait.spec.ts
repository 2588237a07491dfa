import { setTimeout as sleep } from 'node:timers/promises';
import { getDecisionButtons } from '../window.ts';
import { expect, test } from './support/test.ts';

/** Longer than the MCP SDK's default timeout of 60 seconds. */
const DECISION_DELAY_MS = 65_000;

test('Claude Code spends no model turn on a slow decision', async ({ connectProgram }) => {
  const { app, startRun } = await connectProgram('claude-code');
  const input = { to: 'dana@client.example', subject: 'Quote', body: 'As agreed.' };
  const run = startRun([{ mcp: 'email_send_external', input }]);
  const { approve } = getDecisionButtons(app.page);
  await expect(approve).toBeVisible();
  const requestCount = run.model.requests.length;
  await sleep(DECISION_DELAY_MS);
  expect(run.model.requests).toHaveLength(requestCount);
  await approve.click();
  expect(await run.exitCode).toBe(0);
  expect(run.results).toEqual([expect.stringContaining('"status":"completed"')]);
});
