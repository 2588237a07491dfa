import { expect, test } from 'vitest';
import { startGitHubHarness } from '../../electron/providers/github/testing/harness.ts';
import { DEFAULT_TOOLS } from '../../shared/providers/index.ts';
import { connectMcpClient } from '../testing/agent.ts';
import { Catalogue } from './catalogue.ts';

test('a grouped tool runs the capability that its operation names', async () => {
  const { app, github } = await startGitHubHarness();
  const { call } = await connectMcpClient(app);
  const { repository } = github;
  const number = github.openIssue({ title: 'Totals are wrong' });
  const answer = await call('github_query', {
    operation: 'issue.read',
    repository,
    number,
    reason: 'Triage',
  });
  expect(answer.status).toBe('completed');
  expect(JSON.stringify(answer)).toContain('Totals are wrong');
  for (const input of [{}, { operation: 'issue.close', number }, { operation: 'issue.list', number }]) {
    expect((await call('github_query', { repository, ...input })).error.code).toBe('invalid_input');
  }
});

test('a grouped tool lists only the granted operations', async () => {
  const offered = DEFAULT_TOOLS.filter(({ id }) => id === 'github.issue.comment');
  const catalogue = new Catalogue({
    capabilities: async () => offered.map((capability) => ({ ...capability, input_schema: {} })),
    whoami: async () => ({ practice: false }),
  });
  await catalogue.refreshTools();
  expect(catalogue.listTools().filter(({ name }) => name.startsWith('github'))).toMatchObject([
    {
      name: 'github_issue_write',
      annotations: { readOnlyHint: false },
      inputSchema: { properties: { operation: { enum: ['comment'] } } },
    },
  ]);
});
