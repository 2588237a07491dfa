import { expect, test } from 'vitest';
import { BRANCH, clause, commit, startWithGitHub } from './testing/missions.ts';

test('a standing clause never covers a write to a protected branch', async () => {
  const { github, active, act } = await startWithGitHub();
  const missionId = await active([clause('content.write')]);
  expect((await act(missionId, commit('docs/a.md'))).status).toBe('completed');
  github.protectBranch(BRANCH, { required_reviews: 1 });
  expect((await act(missionId, commit('docs/b.md'))).status).toBe('awaiting_approval');
});
