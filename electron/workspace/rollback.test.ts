import { expect, test } from 'vitest';
import { snapshotWorkspace } from '../custody/testing/tamper.ts';
import { clause, newBranch, refused, startWithGitHub } from '../missions/testing/missions.ts';

test('a cancelled mission that a rollback brings back is contained until the principal lifts it', async () => {
  const { app, active, act, view } = await startWithGitHub();
  const id = await active([clause('branch.create')]);
  const restoreSnapshot = snapshotWorkspace(app.home);
  app.workspace.missions.cancelMission(id);
  await app.restartWorkspace({ between: restoreSnapshot });
  await app.workspace.vault.custody.acknowledgeFindings();

  await refused(act(id, newBranch('a')), 'mission_contained');
  app.workspace.missions.setContained(id, false);
  await app.restartWorkspace();
  expect(view(id).status).toBe('active');
});

test('a write that was under way in an older database is never taken to have had no effect', async () => {
  const { app, github, act } = await startWithGitHub();
  const id = (await act(undefined, newBranch('a'))).execution_id;
  app.clickApprove(id);
  const restoreSnapshot = snapshotWorkspace(app.home);
  await app.workspace.gate.waitUntilIdle();
  await app.restartWorkspace({ between: restoreSnapshot });
  await app.workspace.vault.custody.acknowledgeFindings();

  expect(github.git.runGit(['for-each-ref', 'refs/heads/agent/a'])).not.toBe('');
  expect((await app.workspace.gate.reconciler.reconcileAction(id)).settled).toBe(false);
  expect(app.workspace.gate.getDetail(id).status).toBe('outcome_unknown');
});
