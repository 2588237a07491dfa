/** The arguments of the git processes that a push needs. Each waits for its standard input. */
import { REVIEW_LIMITS } from '../../../shared/providers/git/review.ts';

const STREAM_LARGE_FILES = ['-c', 'core.bigFileThreshold=4m'];
/** Without `--ignore-submodules=none`, a committed `.gitmodules` could hide a change. */
export const RAW_DIFF_OPTIONS = ['--raw', '-r', '-z', '--no-abbrev', '--ignore-submodules=none'];
export const RENAME_OPTIONS = ['--find-renames', '-l400'];

export const INDEX_PACK = [...STREAM_LARGE_FILES, 'index-pack', '--stdin', '--fix-thin'];
/** The received pack is temporary, so it is not synced, and the bases that complete it are not compressed. */
export const INDEX_RECEIVED_PACK = [
  '-c',
  'core.fsync=none',
  '-c',
  'pack.compression=0',
  ...INDEX_PACK,
  '--fsck-objects',
];
export const PACK_OBJECTS = [
  ...STREAM_LARGE_FILES,
  'pack-objects',
  '--revs',
  '--stdout',
  '--delta-base-offset',
  '-q',
];
export const PACK_THIN_OBJECTS = [...PACK_OBJECTS, '--thin'];
/** Each line of its input is a commit, and the commit to compare it with. */
export const DIFF_COMMITS = [
  'diff-tree',
  '--stdin',
  '--no-commit-id',
  ...RAW_DIFF_OPTIONS,
  ...RENAME_OPTIONS,
];
export const READ_OBJECTS = ['cat-file', '--batch-command', '--buffer'];
/** Its output goes to the repository's `outputFile`. Through a pipe, each blob would wake the event loop twice. */
export const WRITE_OBJECTS = ['cat-file', '--batch', '--buffer'];

export function writesToOutputFile(args: readonly string[]): boolean {
  return args === WRITE_OBJECTS;
}

/** It lists one commit more than `maxCount`, which shows that there are more. */
export function createLogCommand(maxCount: number): string[] {
  const options = ['--stdin', '--topo-order', '--root', '--format=%H %P', `--max-count=${maxCount + 1}`];
  return ['log', ...options, ...RAW_DIFF_OPTIONS, ...RENAME_OPTIONS];
}

/** In the order in which a push first uses them. */
export const PUSH_COMMANDS = [
  INDEX_RECEIVED_PACK,
  READ_OBJECTS,
  createLogCommand(REVIEW_LIMITS.commitCount),
  DIFF_COMMITS,
  PACK_THIN_OBJECTS,
  WRITE_OBJECTS,
];
