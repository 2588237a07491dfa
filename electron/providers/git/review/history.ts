/** Lists commits and the files that they change. */
import { createHash } from 'node:crypto';
import { REVIEW_LIMITS } from '../../../../shared/providers/git/review.ts';
import { createLogCommand, DIFF_COMMITS, RAW_DIFF_OPTIONS, RENAME_OPTIONS } from '../commands.ts';
import { GitOutput, type SpawnGit } from './git-output.ts';

export const SYMLINK_MODE = '120000';
export const SUBMODULE_MODE = '160000';

export interface FileVersion {
  readonly mode: string;
  readonly oid: string;
}

export interface FileChange {
  readonly path: string;
  readonly previousPath?: string;
  readonly before: FileVersion | null;
  readonly after: FileVersion | null;
}

export interface CommitChanges {
  readonly oid: string;
  readonly parents: readonly string[];
  readonly changes: readonly FileChange[];
  /** A limit cut `changes` short. */
  isTruncated?: boolean;
}

function toVersion(mode = '', oid = ''): FileVersion | null {
  return mode === '000000' ? null : { mode, oid };
}

export function listPaths({ path, previousPath }: FileChange): string[] {
  return previousPath === undefined ? [path] : [previousPath, path];
}

/** What remains of the limits on listing. */
export class ListingBudget {
  commitCount: number = REVIEW_LIMITS.commitCount;
  changeCount: number = REVIEW_LIMITS.changeCount;
  /** Paths repeat over commits, so this is larger than the limit on distinct paths. */
  pathCharacters: number = 4 * REVIEW_LIMITS.pathBytes;
  mergeCount: number = REVIEW_LIMITS.mergeCount;

  get isExceeded(): boolean {
    return this.changeCount < 0 || this.pathCharacters < 0;
  }
}

export interface Listing {
  readonly commits: readonly CommitChanges[];
  readonly isComplete: boolean;
}

/**
 * Parses headers of the form `OID PARENT…`, each followed by its raw diff, until the output or `budget` ends. Changes
 * that precede every header go into `changes`.
 */
async function readListing(
  output: GitOutput,
  budget: ListingBudget,
  changes: FileChange[] = [],
): Promise<Listing> {
  const commits: CommitChanges[] = [];
  try {
    for (let token; (token = await output.readToken('\0')) !== null;) {
      const [first = '', ...fields] = token.trim().split(' ');
      if (!first.startsWith(':')) {
        changes = [];
        commits.push({ oid: first, parents: fields, changes });
        continue;
      }
      const [modeAfter, oidBefore, oidAfter, status = ''] = fields;
      const previousPath = status.startsWith('R') ? await output.readToken('\0') : undefined;
      const path = await output.readToken('\0');
      if (path === null || previousPath === null) throw new Error('git printed a change without its path');
      budget.changeCount -= 1;
      budget.pathCharacters -= path.length + (previousPath?.length ?? 0);
      if (budget.isExceeded) {
        for (const commit of commits.slice(-1)) commit.isTruncated = true;
        return { commits, isComplete: false };
      }
      const [before, after] = [toVersion(first.slice(1), oidBefore), toVersion(modeAfter, oidAfter)];
      changes.push({ path, previousPath, before, after });
    }
    return { commits, isComplete: true };
  } finally {
    output.close();
  }
}

function formatRange(tip: string, excluded: readonly string[]): string[] {
  return [tip, ...excluded.map((oid) => `^${oid}`)];
}

/** The commits that `tip` reaches and `excluded` do not, children first, with what each changes. */
export async function listCommits(
  spawnGit: SpawnGit,
  tip: string,
  excluded: readonly string[],
  budget: ListingBudget,
): Promise<Listing> {
  const maxCount = budget.commitCount;
  const output = new GitOutput(spawnGit, createLogCommand(maxCount));
  const listing = await readListing(output.writeLines(formatRange(tip, excluded)).endInput(), budget);
  let isComplete = listing.isComplete && listing.commits.length <= maxCount;
  const commits = listing.commits.slice(0, maxCount);
  budget.commitCount -= commits.length;
  for (const [index, commit] of commits.entries()) {
    if (commit.parents.length < 2) continue;
    const changes = await listMergeChanges(spawnGit, commit, budget);
    isComplete &&= changes !== null;
    commits[index] = { ...commit, changes: changes ?? [], isTruncated: changes === null };
  }
  return { commits, isComplete };
}

/**
 * The files that a merge itself changes: those that match no parent, and those where it discards a parent's change.
 * A combined diff omits the second kind, by which `merge -s ours` can revert any file. Null if `budget` ran out.
 */
async function listMergeChanges(
  spawnGit: SpawnGit,
  { oid, parents }: CommitChanges,
  budget: ListingBudget,
): Promise<FileChange[] | null> {
  if (budget.isExceeded) return null;
  const bases =
    parents.length === 2 && --budget.mergeCount >= 0
      ? await new GitOutput(spawnGit, ['merge-base', '--all', ...parents], [0, 1]).endInput().readLines()
      : [];
  const base = bases.length === 1 ? bases[0] : undefined;
  const pairs = [
    ...parents.map((parent) => `${oid} ${parent}`),
    ...(base ? parents.map((parent) => `${parent} ${base}`) : []),
  ];
  const output = new GitOutput(spawnGit, ['diff-tree', '--stdin', '--always', ...RAW_DIFF_OPTIONS]);
  const { commits: diffs, isComplete } = await readListing(
    output.writeLines(pairs).endInput(),
    new ListingBudget(),
  );
  if (!isComplete) return null;
  if (diffs.length !== pairs.length) throw new Error(`git printed ${diffs.length} of ${pairs.length} diffs`);
  const pathSets = diffs.map(({ changes }) => new Set(changes.map(({ path }) => path)));
  const changesByPath = new Map<string, FileChange>();
  for (const index of parents.keys()) {
    for (const change of diffs[index]?.changes ?? []) {
      const { path } = change;
      const isCleanlyMerged = base && !pathSets[1 - index]?.has(path) && !pathSets[2 + index]?.has(path);
      if (isCleanlyMerged || changesByPath.has(path)) continue;
      changesByPath.set(path, change);
      budget.changeCount -= 1;
      budget.pathCharacters -= path.length;
    }
  }
  return [...changesByPath.values()];
}

/** The ids of at most `maxCount` commits that `tip` reaches and `excluded` do not, and the count of all of them. */
export async function listCommitIds(
  spawnGit: SpawnGit,
  tip: string,
  excluded: readonly string[],
  maxCount: number,
): Promise<{ oids: string[]; count: number }> {
  const output = new GitOutput(spawnGit, ['rev-list', '--stdin']);
  output.writeLines(formatRange(tip, excluded)).endInput();
  const oids: string[] = [];
  let count = 0;
  for (let oid; (oid = await output.readToken('\n')) !== null; count += 1)
    if (count < maxCount) oids.push(oid);
  return { oids, count };
}

/** The commit that `commits` build on: the newest of their parents outside the list. Null if they have none. */
export async function findBaseCommit(
  spawnGit: SpawnGit,
  commits: readonly CommitChanges[],
): Promise<string | null> {
  const listedOids = new Set(commits.map(({ oid }) => oid));
  const boundary = [...new Set(commits.flatMap(({ parents }) => parents))].filter(
    (oid) => !listedOids.has(oid),
  );
  if (boundary.length < 2) return boundary[0] ?? null;
  const args = ['merge-base', '--independent', ...boundary.slice(0, REVIEW_LIMITS.mergeCount)];
  return (await new GitOutput(spawnGit, args).endInput().readLines())[0] ?? null;
}

export interface TreeDiff {
  readonly changes: readonly FileChange[];
  readonly isComplete: boolean;
}

/** The difference between two commits. A null `base` stands for the empty tree. */
export async function diffCommits(
  spawnGit: SpawnGit,
  base: string | null,
  tip: string,
  budget: ListingBudget,
): Promise<TreeDiff> {
  const emptyTree = createHash(tip.length === 40 ? 'sha1' : 'sha256').update('tree 0\0');
  const output =
    base === null
      ? new GitOutput(spawnGit, [
          'diff-tree',
          ...RAW_DIFF_OPTIONS,
          ...RENAME_OPTIONS,
          emptyTree.digest('hex'),
          tip,
        ])
      : new GitOutput(spawnGit, DIFF_COMMITS).writeLines([`${tip} ${base}`]);
  const changes: FileChange[] = [];
  const { isComplete } = await readListing(output.endInput(), budget, changes);
  return { changes, isComplete };
}
