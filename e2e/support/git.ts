import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { resolveBuiltFile } from '../../client/built-file.ts';

/** Gives `home` a git identity and the remote helper, as an installation would. Returns the directory for `PATH`. */
export function installRemoteHelper(home: string): string {
  const binDirectory = join(home, 'bin');
  mkdirSync(binDirectory, { recursive: true });
  symlinkSync(
    resolveBuiltFile('git/git-remote-countersign.cjs'),
    join(binDirectory, 'git-remote-countersign'),
  );
  writeFileSync(join(home, '.gitconfig'), '[user]\nname = Sample agent\nemail = agent@example.com\n');
  return binDirectory;
}
