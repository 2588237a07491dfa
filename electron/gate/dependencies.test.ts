import { expect, test } from 'vitest';
import { BRANCH, commit, newBranch, startWithGitHub } from '../missions/testing/missions.ts';

async function startWithPendingBranch() {
  const harness = await startWithGitHub();
  const proposeRequest = async (request) => (await harness.act(undefined, request)).execution_id;
  const branch = await proposeRequest(newBranch('work'));
  const write = await proposeRequest(commit('a.txt', 'A\n', 'agent/work'));
  return {
    ...harness,
    proposeRequest,
    branch,
    write,
    getDetail: (id) => harness.app.workspace.gate.getDetail(id),
  };
}

test('a write cannot be approved before its branch, but can be with it or after it', async () => {
  const { app, branch, write, getDetail } = await startWithPendingBranch();
  expect(getDetail(write).hold).toMatchObject({ code: 'dependency_pending', waits_for: [branch] });
  for (const ids of [[write], [write, branch]])
    expect(() => app.clickApprove(...ids)).toThrow(expect.objectContaining({ code: 'dependency_pending' }));
  app.clickApprove(branch);
  expect((await app.approveAndWait(write)).execution.status).toBe('completed');
});

test('a write whose branch was rejected is held for a new review', async () => {
  const { app, branch, write, getDetail } = await startWithPendingBranch();
  app.workspace.gate.rejectActions([branch], '');
  expect(getDetail(write).hold).toMatchObject({ code: 'dependency_failed', review: true });
});

test('a failure returns its dependents to the Inbox, and the rest of the set runs', async () => {
  const { app, github, proposeRequest, branch, write, getDetail } = await startWithPendingBranch();
  const secondWrite = await proposeRequest(commit('a.txt', 'A again\n', 'agent/work'));
  const unrelated = await proposeRequest(commit('b.txt', 'B\n', BRANCH));
  github.git.commitFiles('agent/work', { 'theirs.txt': 'Theirs\n' });
  expect((await app.approveAndWait(branch, write, secondWrite, unrelated)).execution.status).toBe(
    'completed',
  );
  expect(getDetail(branch).status).toBe('failed_safe');

  await app.restartWorkspace();
  for (const id of [write, secondWrite]) {
    const answer = await app.waitForAction(id, 0);
    expect(answer).toMatchObject({
      replaces: id,
      execution: { status: 'awaiting_approval', input_hash: getDetail(id).input_hash },
    });
    expect(answer.warnings).toContainEqual(expect.objectContaining({ code: 'returned' }));
  }
  const reviewed = await app.workspace.gate.prepareAgain(getDetail(write).superseded_by);
  expect((await app.approveAndWait(reviewed.id)).execution.status).toBe('completed');
});
