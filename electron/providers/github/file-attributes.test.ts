import { expect, test } from 'vitest';
import { startGitHubHarness } from './testing/harness.ts';

const OID = `sha256:${'a'.repeat(64)}`;
const POINTER = `version https://git-lfs.github.com/spec/v1\noid ${OID}\nsize 12345\n`;

test('raw content is refused for exactly the paths to which git gives filter=lfs', async () => {
  const { git, proposeWrite } = await startGitHubHarness();
  git.commitFiles('main', {
    '.gitattributes': [
      '\ufeff*.zip filter=lfs',
      '*.csv filter=lfs diff=lfs merge=lfs -text',
      '# *.txt filter=lfs',
      '[attr]large filter=lfs -text',
      '/root.bin large',
      'assets/** filter=lfs',
      'docs filter=lfs',
      '"my file.dat"\tfilter=lfs',
      'copy[[:space:]](1).psd filter=lfs',
      'small.csv !filter',
    ].join('\r\n'),
    'plain/.gitattributes': '*.csv -filter\n',
  });
  git.runGit(['read-tree', 'main']);
  const paths =
    'data/rates.csv,.hidden/a.csv,a.txt,root.bin,a/root.bin,assets/a/b,docs/a.md,my file.dat,copy (1).psd,a/small.csv,plain/a.csv';
  const [expected, actual] = [{}, {}];
  for (const path of paths.split(',')) {
    const isLfs = git.runGit(['check-attr', '--cached', 'filter', '--', path]).endsWith(': lfs');
    expected[path] = isLfs ? 'lfs_unsupported' : 'accepted';
    actual[path] = await proposeWrite('main', [{ path, content: 'raw\n' }]).then(
      () => 'accepted',
      ({ code }) => code,
    );
  }
  expect(actual).toEqual(expected);
  expect(actual['data/rates.csv']).toBe('lfs_unsupported');
  // Git skips a byte-order mark in a working tree, though not with --cached.
  await expect(proposeWrite('main', [{ path: 'a.zip', content: 'raw' }])).rejects.toMatchObject({
    code: 'lfs_unsupported',
  });
});

test('an LFS pointer is named in a read, a write and a merge, and a path tracked since the review is not written', async () => {
  const { git, proposeWrite, runRead, approveActions, proposeOperation, openPullRequest, findFlag } =
    await startGitHubHarness();
  const earlier = await proposeWrite('main', [{ path: 'new.csv', content: 'a,b\n' }]);
  git.commitFiles('main', { '.gitattributes': '*.csv filter=lfs\n', 'data/rates.csv': POINTER });
  expect(await approveActions(earlier)).toMatchObject({
    status: 'failed_safe',
    ending: { code: 'lfs_unsupported' },
  });
  expect(await runRead('content.read', { path: 'data/rates.csv' })).toMatchObject({
    flags: [{ code: 'lfs_pointer' }],
    output: { lfs_pointer: { oid: OID, size: 12345 } },
  });
  expect(
    findFlag(await proposeWrite('main', [{ path: 'copy.csv', content: POINTER }]), 'lfs_pointer'),
  ).toBeDefined();
  expect(
    findFlag(
      await proposeOperation('pull_request.merge', openPullRequest({ 'b.csv': POINTER })),
      'lfs_pointer',
    ),
  ).toBeDefined();
});

test('a renamed executable keeps its mode, and a possible rename that does not is flagged', async () => {
  const { proposeWrite, approveActions, readFileBytes, getFileMode, findFlag, getDetail } =
    await startGitHubHarness();
  const content = String(readFileBytes('main', 'scripts/publish.sh'));
  const proposeRename = (from, file) => proposeWrite('main', [{ path: from, delete: true }, file]);
  await approveActions(await proposeRename('scripts/publish.sh', { path: 'bin/release', content }));
  expect(getFileMode('main', 'bin/release')).toBe('100755');
  await approveActions(
    await proposeRename('bin/release', { path: 'tools/release', content: `${content}true\n` }),
  );
  expect(getFileMode('main', 'tools/release')).toBe('100755');

  const rewritten = await proposeRename('tools/release', { path: 'ship', content: 'make\n' });
  expect(findFlag(rewritten, 'mode_not_kept').level).toBe('warning');
  const explicit = await proposeRename('tools/release', { path: 'release', content, executable: false });
  expect(getDetail(explicit).payload.files[1].mode).toBe('100644');
  expect(findFlag(explicit, 'mode_not_kept')).toBeUndefined();
});
