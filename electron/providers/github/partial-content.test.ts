import { expect, test, vi } from 'vitest';
import { digestBytes } from '../../../shared/protocol/digest.ts';
import { formatIsoTimestamp, HOUR_MS } from '../../../shared/time.ts';
import { createNumberedLines, startGitHubHarness } from './testing/harness.ts';

const TEXT = createNumberedLines(3000);
const createEdits = (old_string, new_string, path = 'big.txt') => [
  { path, edits: [{ old_string, new_string }] },
];

test("a write's payload holds the changed lines and two digests, and stacked edits build on each other", async () => {
  const { app, git, proposeWrite, approveActions, getDetail, readFileBytes } = await startGitHubHarness();
  git.commitFiles('work', { 'big.txt': TEXT, 'copy.txt': TEXT });
  const edited = TEXT.replace('line 1500\n', 'first\n');
  const first = await proposeWrite('work', [
    ...createEdits('line 1500\n', 'first\n'),
    { path: 'copy.txt', content: edited },
  ]);
  const expected = {
    base: { digest: digestBytes(TEXT) },
    digest: digestBytes(edited),
    hunks: [{ line: 1501, removed: 'line 1500\n', added: 'first\n' }],
  };
  expect(getDetail(first).payload.files).toMatchObject([expected, expected]);
  expect(app.workspace.gate.getInput(first).files).toMatchObject([
    ...createEdits('line 1500\n', 'first\n'),
    { content: edited },
  ]);
  const second = await proposeWrite('work', createEdits('first', 'second'), { stack: true });
  await app.restartWorkspace();
  expect((await approveActions(first, second)).status).toBe('completed');
  expect(String(readFileBytes('work', 'big.txt'))).toBe(edited.replace('first', 'second'));
  expect(JSON.stringify(await app.getChain(first))).not.toContain('line 2999');

  const stale = await proposeWrite('work', createEdits('second', 'third'));
  git.commitFiles('work', { 'big.txt': 'second\n' });
  expect((await approveActions(stale)).ending.code).toBe('stale');
  await expect(proposeWrite('work', createEdits('a', 'b', 'absent.txt'))).rejects.toMatchObject({
    code: 'file_not_found',
  });
});

test('a pending write that holds its whole content, as earlier versions stored it, can be stacked on and runs', async () => {
  const { app, git, proposeWrite, approveActions, getDetail, readFileBytes } = await startGitHubHarness();
  git.commitFiles('work', { 'big.txt': TEXT });
  const provider = app.workspace.registry.requireProvider('github.content.write');
  const { prepare } = provider;
  vi.spyOn(provider, 'prepare').mockImplementationOnce(async (input, context) => {
    const { payload } = await prepare(input, { ...context, storeBlob: digestBytes });
    const { path, base, lines, encoding, mode, blob_sha } = payload.files[0];
    return {
      payload: { ...payload, files: [{ path, base, lines, encoding, mode, blob_sha, content: 'old\n' }] },
    };
  });
  const first = await proposeWrite('work', [{ path: 'big.txt', content: 'old\n' }]);
  await app.restartWorkspace();
  expect(getDetail(first).payload.files[0].content).toBe('old\n');
  expect(app.workspace.gate.getInput(first).files).toMatchObject([{ content: 'old\n' }]);
  await approveActions(first, await proposeWrite('work', createEdits('old', 'new'), { stack: true }));
  expect(String(readFileBytes('work', 'big.txt'))).toBe('new\n');
});

test('a secret that a write adds is flagged and masked, and one that it removes is not stored', async () => {
  const { git, proposeWrite, getDetail, findFlag } = await startGitHubHarness();
  const secret = `ghp_${'aB3dE5gH7'.repeat(4)}`;
  git.commitFiles('work', { 'big.txt': TEXT, 'leak.txt': `token ${secret}\nother\n` });
  const adding = await proposeWrite('work', createEdits('line 1500\n', `${secret}\n`));
  expect(findFlag(adding, 'secret').level).toBe('danger');
  expect(getDetail(adding).masked).toBeDefined();
  const removing = await proposeWrite('work', createEdits(secret, '', 'leak.txt'));
  expect(findFlag(removing, 'secret')).toBeUndefined();
  expect(JSON.stringify([getDetail(adding), getDetail(removing)])).not.toContain(secret);
});

test('a read gives a range of lines, or the entries of a directory', async () => {
  const { git, runRead } = await startGitHubHarness();
  git.commitFiles('main', {
    'docs/deep/crlf.txt': '\ufeffa\r\nb\r\nc',
    'docs/link': { content: 'invoices.md', mode: '120000' },
    binary: Buffer.from([0, 1]),
  });
  const readPath = (path, range = {}) => runRead('content.read', { path, ...range });
  const path = 'docs/deep/crlf.txt';
  expect((await readPath(path, { start_line: 2, end_line: 2 })).output).toEqual({
    content: 'b\r\n',
    encoding: 'utf8',
    start_line: 2,
    end_line: 2,
    line_count: 3,
  });
  expect((await readPath(path, { start_line: 2, end_line: 99 })).output).toMatchObject({
    content: 'b\r\nc',
    end_line: 3,
  });
  expect((await readPath(path, { start_line: 4 })).ending.code).toBe('invalid_input');
  expect((await readPath('binary', { end_line: 1 })).ending.code).toBe('not_text_file');
  await expect(readPath(path, { start_line: 2, end_line: 1 })).rejects.toMatchObject({
    code: 'invalid_input',
  });

  expect((await readPath('docs/')).output).toEqual({
    entries: [
      { name: 'deep', path: 'docs/deep', type: 'directory' },
      { name: 'invoices.md', path: 'docs/invoices.md', type: 'file', size: expect.any(Number) },
      { name: 'link', path: 'docs/link', type: 'symlink' },
    ],
    entries_complete: true,
  });
  for (const root of ['', '.', '/'])
    expect((await readPath(root)).output.entries.map((entry) => entry.path)).toContain('README.md');
});

test('a mission allows a listing only where it allows every name in it', async () => {
  const { app, github, exchanges } = await startGitHubHarness();
  const { repository } = github;
  const { missions } = app.workspace;
  const capability = 'github.content.read';
  const { mission } = await app.requestOk('POST', '/v1/missions', {
    title: 'Read',
    expires_at: formatIsoTimestamp(app.now() + HOUR_MS),
    capabilities: [
      {
        capability,
        approval: 'standing',
        bounds: { repository, paths: ['docs/**', 'src/*.ts', 'README.md/**'] },
      },
    ],
  });
  const { mission_id } = mission;
  missions.authoriseMission(mission_id, missions.getDetail(mission_id).review.review_digest);
  const readPath = (path) => app.proposeAction(capability, { repository, path }, { mission_id });
  const callCount = exchanges.length;
  for (const path of ['.', 'src', 'scripts/absent'])
    await expect(readPath(path), path).rejects.toMatchObject({ code: 'out_of_bounds' });
  expect(exchanges).toHaveLength(callCount);
  await expect(readPath('README.md')).rejects.toMatchObject({ code: 'out_of_bounds' });
  const { execution } = await readPath('docs');
  await app.workspace.gate.waitUntilIdle();
  expect(app.workspace.gate.getDetail(execution.execution_id).output.entries).toHaveLength(1);
});
