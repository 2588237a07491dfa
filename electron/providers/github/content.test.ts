import { randomBytes } from 'node:crypto';
import { describe, expect, test } from 'vitest';
import { digestBytes } from '../../../shared/protocol/digest.ts';
import { createNumberedLines, startGitHubHarness } from './testing/harness.ts';

const createSymlink = (content: string) => ({ content, mode: '120000' });

describe('reading', () => {
  test('pins a commit, and returns text, binary and large files whole', async () => {
    const { git, runRead } = await startGitHubHarness();
    const [large, binary] = ['\ufeffé\r\n'.repeat(200_000), randomBytes(5000)];
    const sha = git.commitFiles('main', { 'large.txt': large, 'a/b/c.bin': binary });
    git.runGit(['tag', '--annotate', '--message=First', 'v1', sha]);

    const text = await runRead('content.read', { path: './large.txt' });
    expect(text.output).toEqual({ content: large, encoding: 'utf8' });
    expect(text.authority.receipt.result).toMatchObject({ commit_sha: sha, digest: digestBytes(large) });

    expect((await runRead('content.read', { path: 'large.txt', ref: 'HEAD' })).payload.ref).toBe('main');

    git.commitFiles('main', { 'a/b/c.bin': null });
    for (const ref of ['v1', 'refs/tags/v1', sha.toUpperCase()]) {
      const { output } = await runRead('content.read', { path: 'a/b/c.bin', ref });
      expect(output).toEqual({ content: binary.toString('base64'), encoding: 'base64' });
    }
  });

  test('refuses a symlink, a path under one, a submodule, lines of a directory and a missing file', async () => {
    const { git, runRead } = await startGitHubHarness();
    const module = { content: git.getHead('main'), mode: '160000' };
    git.commitFiles('main', {
      'GUIDE.md': createSymlink('README.md'),
      manual: createSymlink('docs'),
      vendor: module,
    });
    for (const [input, code, message] of [
      [{ path: 'GUIDE.md' }, 'symlink', 'symlink to README.md'],
      [{ path: 'manual/invoices.md' }, 'symlink', 'inside manual, which is a symlink to docs'],
      [{ path: 'vendor' }, 'submodule', 'vendor is a submodule'],
      [{ path: 'vendor/README.md' }, 'submodule', 'inside vendor'],
      [{ path: 'docs', start_line: 1 }, 'not_a_file', 'is a directory'],
      [{ path: 'readme.md' }, 'file_not_found', 'no file readme.md'],
      [{ path: '../../../user' }, 'invalid_path', '".."'],
      [{ path: 'README.md', ref: 'nowhere' }, 'ref_not_found', 'nowhere'],
      [{ path: 'README.md', repository: 'practice/other' }, 'repository_not_found', 'practice/other'],
      [{ path: 'README.md', baseUrl: 'x' }, 'invalid_input', 'baseUrl'],
    ]) {
      await expect(runRead('content.read', input)).rejects.toMatchObject({
        code,
        message: expect.stringContaining(message),
      });
    }
  });

  test('bytes that are not those of the pinned blob are never returned', async () => {
    const { github, git, runRead } = await startGitHubHarness();
    github.overrideNextReply('git/get-blob', { content: btoa('other') });
    await expect(runRead('content.read', { path: 'README.md' })).rejects.toMatchObject({
      code: 'github_bad_reply',
    });
    git.commitFiles('main', { 'long.txt': createNumberedLines(200) });
    github.overrideNextReply('git/get-blob', { content: btoa('other') });
    expect(await runRead('content.read', { path: 'long.txt' })).toMatchObject({
      status: 'failed',
      output: null,
    });
  });
});

describe('writing', () => {
  test('many files land as one commit, byte for byte, and unrelated commits do not stop it', async () => {
    const { git, proposeWrite, approveActions, readFileBytes } = await startGitHubHarness();
    const [binary, text, long] = [randomBytes(3000), '\ufeffمرحبا\r\n\0😀', createNumberedLines(20_000)];
    const id = await proposeWrite('refs/heads/main', [
      { path: 'new/é #?%20.txt', content: text },
      {
        path: 'logo.png',
        content: binary.toString('base64').replace(/.{76}/g, '$&\r\n'),
        encoding: 'base64',
      },
      { path: 'long.txt', content: long },
      { path: 'empty', content: '' },
      { path: 'docs/invoices.md', delete: true },
    ]);
    const unrelated = git.commitFiles('main', { 'README.md': 'Changed by someone else\n' });

    const { status, authority } = await approveActions(id);
    expect(status).toBe('completed');
    expect(authority.receipt.result).toMatchObject({ commit_sha: git.getHead('main'), account: 'practice' });
    expect(git.resolveCommit('main^')).toBe(unrelated);
    expect(readFileBytes('main', 'new/é #?%20.txt').toString()).toBe(text);
    expect(readFileBytes('main', 'logo.png')).toEqual(binary);
    expect(readFileBytes('main', 'long.txt').toString()).toBe(long);
    expect(git.runGit(['diff', '--name-status', '-z', 'main^', 'main']).replaceAll('\0', ' ')).toBe(
      'D docs/invoices.md A empty A logo.png A long.txt A new/é #?%20.txt ',
    );
  });

  test('of two writes from one base, the second stops as stale', async () => {
    const { app, git, proposeWrite, approveActions, getDetail, readFileBytes, findFlag } =
      await startGitHubHarness();
    const path = 'docs/Q3 plan #2.md';
    git.commitFiles('main', { [path]: 'Base\n' });
    const first = await proposeWrite('main', [{ path, content: 'First\n' }]);
    const second = await proposeWrite(
      'main',
      [{ path, content: 'Second\n' }],
      { stack: true },
      app.pairAgent('Other agent'),
    );
    const again = await proposeWrite('main', [{ path, content: 'Third\n' }]);
    expect(findFlag(second, 'same_file')).toMatchObject({
      action_id: first,
      message: expect.stringContaining('stale'),
    });
    expect(
      Buffer.from(app.workspace.actions.readBlob(getDetail(second).payload.files[0].base.digest)).toString(),
    ).toBe('Base\n');

    expect((await approveActions(first)).status).toBe('completed');
    for (const id of [second, again])
      expect(await approveActions(id)).toMatchObject({ status: 'failed_safe', ending: { code: 'stale' } });
    expect(readFileBytes('main', path).toString()).toBe('First\n');
  });

  test('a file that appeared, changed mode or went under a symlink is stale too', async () => {
    const { git, proposeWrite, approveActions } = await startGitHubHarness();
    git.commitFiles('main', { 'run.sh': 'true\n' });
    const ids = [];
    for (const path of ['new.txt', 'run.sh', 'folder/a.txt'])
      ids.push(await proposeWrite('main', [{ path, content: 'Mine\n' }]));
    const head = git.commitFiles('main', {
      'new.txt': 'Theirs\n',
      'run.sh': { content: 'true\n', mode: '100755' },
      folder: createSymlink('docs'),
    });
    for (const id of ids) expect((await approveActions(id)).ending.code).toBe('stale');
    expect(git.getHead('main')).toBe(head);
  });

  test('a push between the check and the update is never overwritten', async () => {
    const { github, git, proposeWrite, approveActions, readFileBytes, listCalls } =
      await startGitHubHarness();
    const id = await proposeWrite('main', [{ path: 'README.md', content: 'Mine\n' }]);
    github.interceptNextCall('git/update-ref', () => git.commitFiles('main', { 'README.md': 'Theirs\n' }));
    expect((await approveActions(id)).status).toBe('failed_safe');
    expect(readFileBytes('main', 'README.md').toString()).toBe('Theirs\n');
    expect(listCalls('git/update-ref').map(({ body }) => body.force)).toEqual([false]);
  });

  test('a tree that does not hold the approved bytes is never committed', async () => {
    const { github, git, proposeWrite, approveActions, listCalls } = await startGitHubHarness();
    const id = await proposeWrite('main', [{ path: 'README.md', content: 'Mine\n' }]);
    github.overrideNextReply('git/create-tree', { sha: git.runGit(['rev-parse', 'main^{tree}']) });
    expect(await approveActions(id)).toMatchObject({
      status: 'failed_safe',
      ending: { code: 'github_bad_reply' },
    });
    expect(listCalls('git/update-ref')).toEqual([]);
  });

  test('a fragment in place of a file is named in the list and kept out of bulk approval', async () => {
    const { app, git, proposeWrite, getDetail, findFlag } = await startGitHubHarness();
    git.commitFiles('work', { 'billing.ts': createNumberedLines(1200) });
    const id = await proposeWrite('work', [{ path: 'billing.ts', content: createNumberedLines(30) }]);
    expect(getDetail(id).title).toBe('Edit billing.ts on work: removes 1,170 of 1,200 lines');
    expect(findFlag(id, 'mostly_removed')).toMatchObject({
      level: 'danger',
      message: 'billing.ts: removes 1,170 of 1,200 lines.',
    });
    const other = await proposeWrite('work', [{ path: 'a.txt', content: 'A\n' }]);
    expect(() => app.clickApprove(other, id)).toThrow(expect.objectContaining({ code: 'needs_own_review' }));
  });

  test('a symlink is refused with its target, a mode is kept, and a change of mode is shown', async () => {
    const { git, proposeWrite, approveActions, getFileMode, findFlag } = await startGitHubHarness();
    git.commitFiles('main', {
      'GUIDE.md': createSymlink('docs/invoices.md'),
      'bin/ship': { content: 'one\n', mode: '100755' },
    });
    await expect(proposeWrite('main', [{ path: 'GUIDE.md', content: 'Prose\n' }])).rejects.toMatchObject({
      code: 'symlink',
      message: expect.stringContaining('docs/invoices.md'),
    });

    const edit = await proposeWrite('main', [{ path: 'bin/ship', content: 'two\n' }]);
    expect(findFlag(edit, 'mode_changed')).toBeUndefined();
    await approveActions(edit);
    expect(getFileMode('main', 'bin/ship')).toBe('100755');

    const change = await proposeWrite('main', [{ path: 'bin/ship', content: 'two\n', executable: false }]);
    expect(findFlag(change, 'mode_changed').message).toContain('100755 to 100644');
    await approveActions(change);
    expect(getFileMode('main', 'bin/ship')).toBe('100644');
  });

  test('changes that a diff cannot show are named', async () => {
    const { git, proposeWrite, findFlag } = await startGitHubHarness();
    git.commitFiles('main', { 'data.csv': '\ufeffa,b\r\n1,2\r\n' });
    const id = await proposeWrite('main', [{ path: 'data.csv', content: 'a,b\n1,2' }]);
    expect(findFlag(id, 'format_changed').message).toBe(
      'data.csv: BOM removed, CRLF to LF, final newline removed.',
    );
  });

  test("the headline comes from the inputs, not from the agent's summary", async () => {
    const { app, github, git, getDetail } = await startGitHubHarness();
    const path = '.github/workflows/release.yml';
    git.commitFiles('main', { [path]: createNumberedLines(12) });
    const input = {
      repository: github.repository,
      branch: 'main',
      message: 'Fix a typo',
      files: [{ path, content: '' }],
    };
    const { execution } = await app.proposeAction('github.content.write', input, { reason: 'Fix a typo' });
    const { title, reason, flags } = getDetail(execution.execution_id);
    expect(title).toBe(`Empty ${path} on main (default branch): removes all lines (12 of 12)`);
    expect(reason).toBe('Fix a typo');
    expect(flags.map(({ code, level }) => `${level} ${code}`)).toEqual([
      'danger mostly_removed',
      'danger workflow_file',
      'warning default_branch',
    ]);
  });

  test('a hidden character in a branch name is flagged, and reaches git unchanged', async () => {
    const { git, proposeOperation, approveActions, findFlag } = await startGitHubHarness();
    const id = await proposeOperation('branch.create', { branch: 'rel\u200bease', base: 'main' });
    expect(findFlag(id, 'hidden_characters').level).toBe('danger');
    await approveActions(id);
    expect([git.getHead('rel\u200bease'), git.getHead('release')]).toEqual([git.getHead('main'), null]);
  });

  test('bad input is refused with its cause', async () => {
    const { proposeWrite, readFileBytes } = await startGitHubHarness();
    const createFile = (path: string) => ({ path, content: 'x' });
    for (const [files, code, excerpt] of [
      [[createFile('a'), createFile('./a')], 'invalid_input', 'a is named twice'],
      [[createFile('a'), createFile('a-b'), createFile('a/b')], 'invalid_input', 'a is named twice'],
      [[createFile('README.md/a')], 'not_a_folder', 'inside README.md'],
      [[createFile('docs')], 'not_a_file', 'docs'],
      [[{ path: 'a', content: 'not base64!', encoding: 'base64' }], 'invalid_input', 'base64'],
      [[{ path: 'a', content: 'x', delete: true }], 'invalid_input', 'files.0'],
      [[{ path: 'gone', delete: true }], 'file_not_found', 'gone'],
      [[{ path: 'README.md', content: readFileBytes('main', 'README.md').toString() }], 'no_changes', 'main'],
    ]) {
      await expect(proposeWrite('main', files)).rejects.toMatchObject({
        code,
        message: expect.stringContaining(excerpt),
      });
    }
    await expect(proposeWrite('nowhere', [createFile('a')])).rejects.toMatchObject({
      code: 'branch_not_found',
      message: expect.stringContaining('nowhere'),
    });
  });

  test('a stacked repeat is told that its content is still only proposed', async () => {
    const { proposeWrite } = await startGitHubHarness();
    const proposeAgain = () => proposeWrite('main', [{ path: 'a.md', content: 'A\n' }], { stack: true });
    const first = await proposeAgain();
    await expect(proposeAgain()).rejects.toMatchObject({
      code: 'no_changes',
      message: expect.stringContaining(first),
    });
  });

  test('an edit before approval commits the edited message and keeps the rest', async () => {
    const { app, git, proposeWrite, approveActions, getFileMode } = await startGitHubHarness();
    const id = await proposeWrite('main', [{ path: 'go.sh', content: 'true\n', executable: true }]);
    const edited = await app.workspace.gate.editAction(id, {
      ...JSON.parse(JSON.stringify(app.workspace.gate.getInput(id))),
      message: 'Better',
    });
    await approveActions(edited.id);
    expect([git.runGit(['log', '-1', '--format=%s', 'main']), getFileMode('main', 'go.sh')]).toEqual([
      'Better',
      '100755',
    ]);
  });

  test('an edit says, through later edits too, when it would overwrite what was committed meanwhile', async () => {
    const { app, git, proposeWrite, findFlag } = await startGitHubHarness();
    const { gate } = app.workspace;
    const rewordMessage = async (id, message) =>
      (await gate.editAction(id, { ...JSON.parse(JSON.stringify(gate.getInput(id))), message })).id;
    const original = await proposeWrite('main', [{ path: 'README.md', content: 'Mine\n' }]);
    git.commitFiles('main', { 'other.md': 'Unrelated\n' });
    const first = await rewordMessage(original, 'First');
    expect(findFlag(first, 'base_moved')).toBeUndefined();

    git.commitFiles('main', { 'README.md': 'Theirs\n' });
    const second = await rewordMessage(first, 'Second');
    const warning = { level: 'danger', message: expect.stringMatching(/^README\.md: .*overwrite/) };
    expect(findFlag(second, 'base_moved')).toMatchObject(warning);
    expect(findFlag(await rewordMessage(second, 'Third'), 'base_moved')).toMatchObject(warning);
  });
});

describe('a set of actions', () => {
  test('a branch, six writes and a pull request are proposed together and run as one', async () => {
    const { github, git, proposeOperation, proposeWrite, approveActions, getDetail, readFileBytes } =
      await startGitHubHarness();
    const base = git.getHead('main');
    const ids = [await proposeOperation('branch.create', { branch: 'docs/faq', base: 'main' })];
    for (const name of 'abcde')
      ids.push(await proposeWrite('docs/faq', [{ path: `docs/${name}.md`, content: `${name}\n` }]));
    ids.push(await proposeWrite('docs/faq', [{ path: 'docs/a.md', content: 'a\nmore\n' }], { stack: true }));
    ids.push(
      await proposeOperation('pull_request.create', { head: 'docs/faq', base: 'main', title: 'Add answers' }),
    );
    expect(getDetail(ids[6]).payload).toMatchObject({
      follows: ids.slice(0, 2),
      files: [{ lines: { added: 1, removed: 0 } }],
    });
    expect(ids.flatMap((id) => getDetail(id).flags)).toEqual([]);
    git.commitFiles('main', { 'README.md': 'Moved on\n' });

    const { authority } = await approveActions(...ids);
    expect(new Set(ids.map((id) => getDetail(id).authority.receipt.receipt_id)).size).toBe(8);
    expect(authority.receipt.result).toMatchObject({ number: 1, head_sha: git.getHead('docs/faq') });
    expect(git.resolveCommit('docs/faq~6')).toBe(base);
    expect(readFileBytes('docs/faq', 'docs/a.md').toString()).toBe('a\nmore\n');
    expect(github.pulls).toHaveLength(1);
  });

  test('a failure stops the steps that depend on it', async () => {
    const { github, git, proposeOperation, proposeWrite, approveActions, getDetail } =
      await startGitHubHarness();
    const ids = [await proposeOperation('branch.create', { branch: 'work', base: 'main' })];
    ids.push(await proposeWrite('work', [{ path: 'a.txt', content: 'A\n' }]));
    ids.push(await proposeOperation('pull_request.create', { head: 'work', base: 'main', title: 'Work' }));
    const otherWrite = git.commitFiles('work', { 'b.txt': 'B\n' });
    await approveActions(...ids);
    expect(ids.map((id) => getDetail(id).ending.code)).toEqual([
      'branch_exists',
      'batch_stopped',
      'batch_stopped',
    ]);
    expect([git.getHead('work'), github.pulls]).toEqual([otherWrite, []]);
  });
});
