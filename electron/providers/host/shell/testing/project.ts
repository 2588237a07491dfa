import { mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { onTestFinished, vi } from 'vitest';
import { analyseCommand } from '../analyse.ts';
import { lacksFeatures } from '../../../../../shared/testing/system-features.ts';

export function writeFiles(directory: string, files: Record<string, string>) {
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(directory, path)), { recursive: true });
    writeFileSync(join(directory, path), content);
  }
}

/** A temporary HOME with a repository that holds source files, secret files and symlinks that leave it. */
export function createTestProject() {
  const homeDirectory = realpathSync(mkdtempSync(join(tmpdir(), 'countersign-home-')));
  const root = join(homeDirectory, 'shop');
  const paths = `package.json README.md Makefile .env config/server.key src/app.ts src/app.test.ts src/lib/util.ts
    docs/guide.md build/app.js scripts/test.sh scripts/report.py node_modules/.bin/vitest template/.husky/pre-commit`;
  writeFiles(root, Object.fromEntries(paths.split(/\s+/).map((path) => [path, 'text\n'])));
  writeFiles(root, { '.git/HEAD': 'ref: refs/heads/main\n', '.git/hooks/pre-push.sample': 'text\n' });
  writeFiles(root, { '.gitignore': '.env\n*.key\n' });
  writeFiles(homeDirectory, { '.ssh/id_ed25519': 'text\n', '.bashrc': 'text\n', 'notes/todo.txt': 'text\n' });
  if (!lacksFeatures('symbolic links')) {
    symlinkSync('.env', join(root, 'settings.txt'));
    symlinkSync('../.ssh', join(root, 'keys'));
    symlinkSync('../notes', join(root, 'notes'));
    symlinkSync('.git/hooks', join(root, 'hooks'));
    symlinkSync('../.zshrc', join(root, 'dangling'));
  }
  vi.stubEnv('HOME', homeDirectory);
  onTestFinished(() => {
    vi.unstubAllEnvs();
    rmSync(homeDirectory, { recursive: true, force: true });
  });
  const environment = { homeDirectory, workspaceDirectory: join(homeDirectory, 'workspace') };
  const analyseParts = async (command: string, cwd = root) =>
    (await analyseCommand({ command, cwd }, environment)).parts;
  return { root, homeDirectory, environment, analyseParts };
}
