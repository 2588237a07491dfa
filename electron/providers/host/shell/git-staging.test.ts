/** Compares the analysis of `git add` with the files that git itself lists as untracked and not ignored. */
import { execFileSync } from 'node:child_process';
import { devNull } from 'node:os';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createTestProject, writeFiles } from './testing/project.ts';

function createRepository(files) {
  const { homeDirectory, analyseParts } = createTestProject();
  const root = join(homeDirectory, 'api');
  writeFiles(root, { 'src/app.ts': 'text\n', ...files });
  const env = { PATH: process.env.PATH, HOME: homeDirectory, GIT_CONFIG_SYSTEM: devNull };
  const runGit = (...args) => execFileSync('git', args, { cwd: root, env, encoding: 'utf8' });
  runGit('init', '-q');
  const isFlagged = async (command) =>
    (await analyseParts(command, root)).some((part) =>
      part.risks?.some(({ code }) => code === 'secret_file'),
    );
  return { runGit, isFlagged };
}

test.each([
  [{}, true],
  [{ '.gitignore': '\uFEFF.env\r\n' }, false],
  [{ '.gitignore': ' .env\n#.env\n/.env\n.ENV\n' }, true],
  [{ '.gitignore': 'config/\n' }, false],
  [{ '.gitignore': '.env\n', 'web/.gitignore': '!.env\n' }, true],
  [{ '.gitignore': 'config\n', 'web/.gitignore': '!config\n' }, true],
  [{ 'web/.gitignore': '/config/.env\n' }, false],
  [{ 'web/.gitignore': '.env\n' }, false],
  [{ 'src/.gitignore': '.env\n' }, true],
  [{ '.git/info/exclude': '.env\n' }, false],
  [{ '../.config/git/ignore': '.env\n' }, false],
  [{ '../.gitconfig': '[core]\n\texcludesFile = ~/.ignored\n', '../.ignored': '.env\n' }, false],
])('with the ignore files %j, staging a secret file is flagged: %s', async (files, expected) => {
  const { runGit, isFlagged } = createRepository({ 'web/config/.env': 'A=1\n', ...files });
  expect(runGit('ls-files', '--others', '--exclude-standard').includes('.env')).toBe(expected);
  for (const command of ['git add -A', 'git add web', 'git add -N .', 'git -C src add :/', 'git stash -u'])
    expect.soft(await isFlagged(command), command).toBe(expected);
});

test('staging is not flagged if it omits the secret file, or if git already tracks that file', async () => {
  const { runGit, isFlagged } = createRepository({ '.npmrc': 'fund=false\n' });
  for (const command of ['git add src', 'cd src && git add .', 'git add -u', 'git stash'])
    expect.soft(await isFlagged(command), command).toBe(false);
  runGit('add', '.npmrc');
  expect(await isFlagged('git add -A')).toBe(false);
});

test('staging is flagged if an earlier part changes the ignore file', async () => {
  const { isFlagged } = createRepository({ '.env': 'A=1\n', '.gitignore': '.env\n' });
  expect(await isFlagged("echo '!.env' >> .gitignore && git add -A")).toBe(true);
  expect(await isFlagged('mv .gitignore x && git add -A')).toBe(true);
});
