import { execFile } from 'node:child_process';
import { hash } from 'node:crypto';
import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { getCachedDirectory } from '../../../client/launch/cache.ts';

const PACKAGES_DIRECTORY = join(import.meta.dirname, '../packages');

/** Returns the `node_modules` that holds the agent programs. The user's cache has one for each lock file. */
export async function installPrograms(): Promise<string> {
  const lockDigest = hash('sha256', readFileSync(join(PACKAGES_DIRECTORY, 'package-lock.json')));
  const directory = await getCachedDirectory(
    `agent-programs-${lockDigest.slice(0, 12)}`,
    async (tempDirectory) => {
      console.error('Installing the agent programs (1.5 GB, once)');
      const cwd = join(tempDirectory, 'packages');
      cpSync(PACKAGES_DIRECTORY, cwd, { recursive: true });
      // An install script could start a program outside the network namespace.
      await promisify(execFile)('npm', ['ci', '--ignore-scripts', '--no-audit', '--no-fund'], { cwd });
      return cwd;
    },
  );
  return join(directory, 'node_modules');
}
