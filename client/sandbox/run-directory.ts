/** A run's own directory: its scripts, sockets and temporary files. Only `tmp` is writable inside. */
import { mkdirSync, mkdtempSync, realpathSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { quoteWords } from '../../shared/text/shell-quote.ts';
import { resolveBuiltFile } from '../built-file.ts';
import { formatGitWrapper } from './git-wrapper.ts';
import type { Tools } from './tools.ts';

export function createRunDirectory(): string {
  const directory = mkdtempSync(join(realpathSync('/tmp'), 'countersign-run-'));
  for (const name of ['bin', 'tmp', 'empty', 'runtime']) mkdirSync(join(directory, name));
  return directory;
}

function writeWrapper(path: string, ...command: string[]): string {
  writeFileSync(path, `#!/bin/sh\nexec ${quoteWords(...command)} "$@"\n`, { mode: 0o700 });
  return path;
}

/** The git configuration that is writable inside. No git outside reads it. */
export function getRunGitConfigPath(runDirectory: string): string {
  return join(runDirectory, 'tmp/.gitconfig-upstreams');
}

/** Puts Countersign's commands on the run's PATH, however it was installed, and the wrapper of git. */
export function writeCommandWrappers(runDirectory: string, { bash, git }: Tools): void {
  if (git) {
    const script = formatGitWrapper(bash, git, getRunGitConfigPath(runDirectory));
    writeFileSync(join(runDirectory, 'bin/git'), script, { mode: 0o700 });
  }
  const files = { countersign: 'cli/main.js', 'git-remote-countersign': 'git/git-remote-countersign.cjs' };
  for (const [name, file] of Object.entries(files))
    writeWrapper(join(runDirectory, 'bin', name), process.execPath, resolveBuiltFile(file));
  // A login shell resets PATH, and then reads the file in BASH_ENV.
  const binDirectory = quoteWords(join(runDirectory, 'bin'));
  writeFileSync(
    join(runDirectory, 'bash-env.sh'),
    `[[ $PATH == *${binDirectory}* ]] || PATH=${binDirectory}:$PATH\n`,
  );
}

/** The runtime's bridge to its proxy must survive Ctrl-C, and must not survive the launcher. */
export function writeSocatWrapper(runDirectory: string, { setsid, setpriv, socat }: Tools): string {
  return writeWrapper(join(runDirectory, 'runtime/socat'), setsid, setpriv, '--pdeathsig', 'TERM', socat);
}
