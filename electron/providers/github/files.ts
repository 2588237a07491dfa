/** Finds files by walking trees. The contents API is never used, because it silently follows symlinks. */
import { GitHubRefusal } from '../../../shared/providers/github/errors.ts';
import { formatBytes } from '../../../shared/text/format.ts';
import { createBadReplyError } from './errors.ts';
import { MAX_FILE_BYTES, type Remote } from './remote.ts';
import type { TreeEntry } from './replies.ts';

export const DIRECTORY_MODE = '040000';
export const SYMLINK_MODE = '120000';
export const SUBMODULE_MODE = '160000';
/** The maximum number of concurrent requests to GitHub for one action. */
export const CONCURRENCY = { concurrency: 8 };

const MAX_SYMLINK_BYTES = 4096;

/** The entry at `path`, or at its first ancestor that is not a directory, with its full path. Null if absent. */
export async function findTreeEntry(remote: Remote, root: string, path: string): Promise<TreeEntry | null> {
  let entry: TreeEntry = { path: '', mode: DIRECTORY_MODE, sha: root, size: 0 };
  for (const segment of path.split('/').filter(Boolean)) {
    if (entry.mode !== DIRECTORY_MODE) break;
    const { entries, truncated } = await remote.listTree(entry.sha);
    const child = entries.get(segment);
    if (!child && truncated)
      throw createBadReplyError(`has a truncated listing of the directory that would contain ${path}`);
    if (!child) return null;
    entry = { ...child, path: entry.path === '' ? segment : `${entry.path}/${segment}` };
  }
  return entry;
}

/** The regular file at a path, or null if nothing is there. Anything else is refused. */
export async function findRegularFile(remote: Remote, root: string, path: string): Promise<TreeEntry | null> {
  const entry = await findTreeEntry(remote, root, path);
  if (entry === null) return null;
  const subject = entry.path === path ? path : `${path} is inside ${entry.path}, which`;
  if (entry.mode === SYMLINK_MODE) {
    const target =
      entry.size > MAX_SYMLINK_BYTES ? 'an overlong path' : String(await remote.getBlob(entry.sha));
    throw new GitHubRefusal(
      'symlink',
      `${subject} is a symlink to ${target}. Symlinks are never followed: name the real file.`,
    );
  }
  if (entry.mode === SUBMODULE_MODE) {
    throw new GitHubRefusal(
      'submodule',
      `${subject} is a submodule. Name a file in that submodule's own repository.`,
    );
  }
  if (entry.mode === DIRECTORY_MODE)
    throw new GitHubRefusal('not_a_file', `${path} is a directory. Name a file in it.`);
  if (entry.path !== path)
    throw new GitHubRefusal('not_a_folder', `${subject} is a file. Choose another path.`);
  return entry;
}

export function checkSize(path: string, size: number): void {
  if (size <= MAX_FILE_BYTES) return;
  throw new GitHubRefusal(
    'file_too_large',
    `${path} is ${formatBytes(size)}, and the limit is ${MAX_FILE_BYTES / 2 ** 20} MiB. Use git for this file.`,
  );
}
