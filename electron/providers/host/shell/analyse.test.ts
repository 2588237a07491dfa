import { execFileSync } from 'node:child_process';
import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { ANALYSIS_LIMITS, findBlockingReason } from '../../../../shared/providers/host/analysis.ts';
import { analyseCommand, analyseEdit } from './analyse.ts';
import { resolveProject } from './project.ts';
import {
  COMMANDS_BY_GROUP,
  COMMANDS_BY_RISK,
  READ_ONLY_COMMANDS,
  UNRESOLVED_COMMANDS,
} from './testing/commands.ts';
import { createTestProject, writeFiles } from './testing/project.ts';
import { lacksFeatures } from '../../../../shared/testing/system-features.ts';

const listOutsidePaths = (parts) =>
  parts
    .flatMap((part) => part.paths ?? [])
    .filter((path) => path.outside !== undefined)
    .map(({ path }) => path);

async function listFailures(commands: string[], isExpected) {
  const { analyseParts } = createTestProject();
  const failures = [];
  for (const command of commands) {
    const parts = await analyseParts(command);
    if (!isExpected(parts)) failures.push(`${command} => ${JSON.stringify(parts)}`);
  }
  return failures;
}

describe('classification', () => {
  test.each(Object.entries(COMMANDS_BY_RISK))('flags %s commands', async (code, commands) => {
    const hasRisk = (parts) => parts.some((part) => part.risks?.some((risk) => risk.code === code));
    expect(await listFailures(commands, hasRisk)).toEqual([]);
  });

  test('blocks inline code, unsafe options and syntax on which the grammar and bash disagree', async () => {
    expect(await listFailures(UNRESOLVED_COMMANDS, (parts) => parts.some(findBlockingReason))).toEqual([]);
  });

  test.each([['read', READ_ONLY_COMMANDS], ...Object.entries(COMMANDS_BY_GROUP)])(
    'puts routine commands in the group %s',
    async (group, commands) => {
      const isInGroup = (parts) =>
        parts.some((part) => part.group === group) &&
        parts.every((part) => part.group === group || part.group === 'read') &&
        listOutsidePaths(parts).length === 0;
      expect(await listFailures(commands, isInGroup)).toEqual([]);
    },
  );

  test('does not take a file with a well-known name for that program', async () => {
    const isReadOnly = (parts) => parts.every((part) => part.group === 'read');
    const commands = ['./ls', 'src/git status', '/tmp/cat README.md', 'uv run ls', '.venv/bin/cat x'];
    expect(await listFailures(commands, (parts) => !isReadOnly(parts))).toEqual([]);
  });

  test("flags Countersign's workspace, also through a recursive read", async () => {
    const { analyseParts, environment, root } = createTestProject();
    environment.workspaceDirectory = join(root, 'docs/workspace');
    for (const command of ['ls docs/workspace', 'grep -r x docs', 'touch docs/workspace/x'])
      expect((await analyseParts(command))[0].risks[0].code).toBe('countersign_workspace');
  });

  test('blocks git inside a bare repository that is committed in the project', async () => {
    const { analyseParts, root } = createTestProject();
    writeFiles(root, { 'docs/bare/HEAD': 'ref: refs/heads/main', 'docs/bare/objects/x': '' });
    expect((await analyseParts('git -C docs/bare log'))[0].unresolved).toBeDefined();
  });

  test('blocks PowerShell and a relative working directory', async () => {
    const { environment, root } = createTestProject();
    for (const request of [{ cwd: root, shell: 'powershell' }, { cwd: 'shop' }])
      expect((await analyseCommand({ command: 'ls', ...request }, environment)).parts).toEqual([
        { start: 0, end: 2, argv: [], unresolved: expect.any(String), incomplete: true },
      ]);
  });
});

describe('parts', () => {
  test('have their span, argv, wrappers and working directory', async () => {
    const { analyseParts, root } = createTestProject();
    const command = 'echo 😀 && cd src && timeout 5 uv run pytest "a b" > out.log -x';
    const parts = await analyseParts(command);
    expect(parts.map(({ start, end, argv, cwd }) => [command.slice(start, end), argv, cwd])).toEqual([
      ['echo 😀', ['echo', '😀'], undefined],
      ['cd src', ['cd', 'src'], undefined],
      ['timeout 5 uv run pytest "a b" > out.log -x', ['pytest', 'a b', '-x'], join(root, 'src')],
      ['> out.log', ['>', 'out.log'], join(root, 'src')],
    ]);
    expect(parts[2]).toMatchObject({
      runs: 'project_code',
      full_argv: expect.arrayContaining(['timeout', 'uv']),
    });
    expect(parts[3].paths).toEqual([{ path: 'src/out.log', access: 'write' }]);
  });

  test.each([
    'cat notes/todo.txt',
    'cat notes/../x',
    'cd missing; cat ../x',
    '(cd src); cat ../x',
    'cd src | cat; cat ../x',
    'cd src & cat ../x',
    'false && cd src; cat ../x',
    '! cd src || cat ../../x',
    'mv docs x; cd docs; cat ../y',
    'if false; then cd src; fi; cat ../x',
    'cd src/lib; for i in 1 2 3; do cat ../x; cd ..; done',
    'cd src; while true; do cd ..; break; cd src; done; cat ../x',
    'ls > ../x',
    'git -C .. status',
    'make -C ../notes',

    'cat .*/notes/todo.txt',
  ])('%s can leave the project', async (command) => {
    const parts = await createTestProject().analyseParts(command);
    expect(listOutsidePaths(parts)).not.toEqual([]);
  });

  test('keep their flags when another line cannot be parsed', async () => {
    const parts = await createTestProject().analyseParts('echo $((1 + 2))\ngit push');
    expect(parts[0].unresolved).toBeDefined();
    expect(parts.at(-1).risks[0].code).toBe('outward');
  });

  test.each([
    ['length', `echo ${'a'.repeat(ANALYSIS_LIMITS.commandCharacters)}`],
    ['nesting', `${'echo $('.repeat(5000)}ls${')'.repeat(5000)}`],
    ['part count', 'ls && '.repeat(10_000) + 'ls'],
    ['wrapper count', `${'env '.repeat(100)}ls`],
    ['brace expansion', `echo ${'{a,b}'.repeat(40)}`],
    ['variable growth', `a=xx; ${'a=$a$a; '.repeat(40)}`],
    ['loop steps', `${'for a in {1..99}; do '.repeat(5)}ls${'; done'.repeat(5)}`],
  ])('are unresolved past the limit of %s', async (_limit, command) => {
    const parts = await createTestProject().analyseParts(command);
    expect(parts.some((part) => part.unresolved)).toBe(true);
    expect(parts.length).toBeLessThanOrEqual(ANALYSIS_LIMITS.partCount + 1);
  });
});

describe('projects', () => {
  test.skipIf(lacksFeatures('symbolic links'))(
    'a repository includes its worktrees, but not a directory that only claims to be one',
    async () => {
      const { homeDirectory, analyseParts } = createTestProject();
      const [root, worktree, claimant] = ['app', 'app-fix', 'claimant'].map((name) =>
        join(homeDirectory, name),
      );
      const runGit = (...args) =>
        execFileSync('git', ['-c', 'user.name=Test', '-c', 'user.email=test@example.org', ...args]);
      runGit('init', '-q', '-b', 'main', root);
      runGit('-C', root, 'commit', '-q', '--allow-empty', '-m', 'First');
      runGit('-C', root, 'worktree', 'add', '-q', '-b', 'fix/a', worktree);
      writeFiles(claimant, { '.git': `gitdir: ${root}/.git/worktrees/app-fix\n` });
      symlinkSync(root, join(homeDirectory, 'link'));

      expect(resolveProject(join(homeDirectory, 'link/src'))).toEqual({
        root,
        worktree: root,
        branch: 'main',
      });
      expect(resolveProject(worktree)).toEqual({ root, worktree, branch: 'fix/a' });
      expect(resolveProject(claimant).root).toBe(claimant);
      expect(listOutsidePaths(await analyseParts('ls ../app-fix ../claimant', root))).toEqual([claimant]);
    },
  );

  test('the home directory is never a project, even if it is a repository', () => {
    const { homeDirectory } = createTestProject();
    writeFiles(homeDirectory, { '.git/HEAD': 'ref: refs/heads/main' });
    for (const cwd of [homeDirectory, '/', '/tmp', '/etc', '/usr/lib', join(homeDirectory, '.config/x')])
      expect(resolveProject(cwd)).toBeNull();
    expect(resolveProject(join(homeDirectory, 'notes')).root).toBe(join(homeDirectory, 'notes'));
  });

  test('an edit is located after symlinks', () => {
    const { root, homeDirectory, environment } = createTestProject();
    expect(analyseEdit({ path: join(root, 'src/new.ts') }, environment)).toEqual({
      project: { root, worktree: root, branch: 'main' },
      target: { path: 'src/new.ts', access: 'write' },
    });
    expect(analyseEdit({ path: 'notes/todo.txt', cwd: root }, environment).target.outside).toBe(
      join(homeDirectory, 'notes'),
    );
    expect(analyseEdit({ path: 'hooks/../x', cwd: root }, environment).unresolved).toBeDefined();
  });
});
