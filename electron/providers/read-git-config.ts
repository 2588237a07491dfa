/** Reads the git configuration of a directory. `git config` only reads files, so no setting runs code. */
import { execFile } from 'node:child_process';
import { promisify } from 'node:util';

/** An included file could be a pipe that never ends. */
const TIMEOUT_MS = 2000;

export interface ConfigEntry {
  /** `system`, `global`, `local` or `worktree`. */
  readonly scope: string;
  /** The section and the variable are in lower case. */
  readonly key: string;
  readonly value: string;
}

export async function readGitConfig(cwd: string, homeDirectory: string): Promise<ConfigEntry[] | null> {
  const variables = Object.entries(process.env).filter(([name]) => !name.startsWith('GIT_'));
  const env = { ...Object.fromEntries(variables), HOME: homeDirectory };
  // With `-C`, Windows does not search `cwd` for the program.
  const args = ['-C', cwd, 'config', '--list', '--show-scope', '-z'];
  try {
    const { stdout } = await promisify(execFile)('git', args, {
      env,
      timeout: TIMEOUT_MS,
      windowsHide: true,
    });
    return Array.from(stdout.matchAll(/([^\0]*)\0([^\0\n]*)\n?([^\0]*)\0/g), (match) => {
      const [, scope = '', key = '', value = ''] = match;
      return { scope, key, value };
    });
  } catch {
    return null;
  }
}
