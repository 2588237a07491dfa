import { existsSync } from 'node:fs';
import { mkdir, mkdtemp, rename, rm } from 'node:fs/promises';
import { homedir } from 'node:os';
import { join } from 'node:path';

/**
 * Returns the cache directory `name`, creating it on first use. `populateDirectory` works in a temporary directory
 * and returns the finished one, which is renamed atomically, so a killed or concurrent run leaves no partial
 * directory.
 */
export async function getCachedDirectory(
  name: string,
  populateDirectory: (tempDirectory: string) => Promise<string>,
): Promise<string> {
  const cacheDirectory = join(process.env['XDG_CACHE_HOME'] || join(homedir(), '.cache'), 'countersign');
  const directory = join(cacheDirectory, name);
  if (existsSync(directory)) return directory;
  await mkdir(cacheDirectory, { recursive: true });
  const tempDirectory = await mkdtemp(`${directory}.`);
  try {
    await rename(await populateDirectory(tempDirectory), directory);
  } catch (error) {
    // Another process may have finished first.
    if (!existsSync(directory)) throw error;
  } finally {
    await rm(tempDirectory, { recursive: true, force: true });
  }
  return directory;
}
