import { expect, test, vi } from 'vitest';
import { DEFAULT_POLICY } from '../../../shared/actions/policy-setting.ts';
import { startGitHubHarness } from './testing/harness.ts';

const createFile = (path: string, content = `${path}\n`) => [{ path, content }];

test('stacked writes that are prepared again keep their order', async () => {
  const { app, proposeWrite, approveActions, getDetail, readFileBytes } = await startGitHubHarness();
  const ids: string[] = [];
  for (const content of ['one\n', 'two\n', 'three\n'])
    ids.push(await proposeWrite('main', createFile('a.md', content), { stack: true }));
  app.workspace.policies.set('github.content.write', { ...DEFAULT_POLICY, expiry_seconds: 3600 });
  await app.workspace.gate.waitUntilIdle();

  const again = ids.map((id) => getDetail(id).superseded_by);
  expect(getDetail(again[0]).payload).toMatchObject({ follows: [], files: [{ base: null }] });
  for (const id of again) expect((await approveActions(id)).status).toBe('completed');
  expect(readFileBytes('main', 'a.md').toString()).toBe('three\n');
});

test('a proposal does not load every open write again', async () => {
  const { app, proposeWrite } = await startGitHubHarness();
  const earlier = [
    await proposeWrite('main', createFile('a.md')),
    await proposeWrite('main', createFile('b.md')),
  ];
  await proposeWrite('main', createFile('c.md'));
  const loads = vi.spyOn(app.workspace.actions, 'readPayload');
  await proposeWrite('main', createFile('d.md'));
  expect(loads.mock.calls.filter(([{ id }]) => earlier.includes(id))).toHaveLength(0);
});

test('an open write whose content is damaged does not stop others on its repository', async () => {
  const { app, proposeWrite, approveActions } = await startGitHubHarness();
  await proposeWrite('main', createFile('a.md'));
  app.workspace.vault.db.run(`UPDATE payloads SET payload = '{}'`);
  await app.restartWorkspace();
  expect((await approveActions(await proposeWrite('main', createFile('b.md')))).status).toBe('completed');
});

test('a merge is flagged when an open write is on one of its files, or on its head', async () => {
  const { app, git, proposeWrite, proposeOperation, openPullRequest, findFlag } = await startGitHubHarness();
  const [other, merge] = [app.pairAgent('Other'), openPullRequest()];
  git.commitFiles('side', { 'c.md': 'C\n' });
  await proposeWrite('side', createFile('b.md'), {}, other);
  expect(findFlag(await proposeOperation('pull_request.merge', merge), 'same_file')).toBeUndefined();

  const onFile = await proposeWrite('side', createFile('a.txt'), {}, other);
  const id = await proposeOperation('pull_request.merge', merge);
  expect(findFlag(id, 'same_file')).toMatchObject({
    action_id: onFile,
    message: expect.stringContaining('a.txt, on side'),
  });
  expect(JSON.stringify((await app.waitForAction(id, 0)).warnings)).not.toContain('Other');

  const onHead = await proposeWrite('feature', createFile('b.md'), {}, other);
  expect(findFlag(await proposeOperation('pull_request.merge', merge), 'head_write').action_id).toBe(onHead);
});

test('an edit of a stacked write warns that the next one will stop as stale, until that is edited too', async () => {
  const { app, proposeWrite, approveActions, findFlag } = await startGitHubHarness();
  const { gate } = app.workspace;
  const editWrite = async (id, change) =>
    (await gate.editAction(id, { ...JSON.parse(JSON.stringify(gate.getInput(id))), ...change })).id;
  const first = await proposeWrite('main', createFile('a.md', 'one\n'), { stack: true });
  const second = await proposeWrite('main', createFile('a.md', 'two\n'), { stack: true });
  const reworded = await editWrite(first, { message: 'Reworded' });
  expect(findFlag(reworded, 'successor_stale')).toBeUndefined();
  const rewritten = await editWrite(reworded, { files: createFile('a.md', 'other\n') });
  expect(findFlag(rewritten, 'successor_stale').action_id).toBe(second);
  const restacked = await editWrite(second, { message: 'Restacked' });
  await approveActions(rewritten);
  expect((await approveActions(restacked)).status).toBe('completed');
});
