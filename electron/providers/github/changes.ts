/**
 * The difference between two commits, worked out from their trees. GitHub's own lists of changed files stop at
 * 300 or 3,000, leave out patches and modes, and follow a head that may move while they are read.
 */
import pMap from 'p-map';
import type { Flag } from '../../../shared/actions/action.ts';
import { getDiffFlags } from '../../../shared/diff/notes.ts';
import { isWorkflowPath } from '../../../shared/diff/workflow-path.ts';
import type { ChangedFile, Changes, FileVersion } from '../../../shared/providers/github/payloads.ts';
import { GitHubRefusal } from '../../../shared/providers/github/errors.ts';
import { formatCount, formatPlural } from '../../../shared/text/format.ts';
import { compareAsync } from '../compare-async.ts';
import type { PrepareContext } from '../provider.ts';
import { CONCURRENCY, DIRECTORY_MODE, SUBMODULE_MODE } from './files.ts';
import { aggregateFileFlags, createFlagIf, type NotedFile } from './flags.ts';
import { createLfsNotes } from './lfs.ts';
import { MAX_FILE_BYTES, type Remote } from './remote.ts';
import type { Comparison, TreeEntry } from './replies.ts';

const MAX_LISTED_FILES = 3000;
const MAX_LISTED_DIRECTORIES = 1000;
/** Each file costs two calls, and GitHub allows 900 a minute. */
const MAX_FETCHED_FILES = 400;
export const MAX_FETCHED_BYTES = 64 * 2 ** 20;

type StoreBlob = PrepareContext['storeBlob'];

interface EntryPair {
  readonly path: string;
  readonly previous_path?: string;
  readonly before?: TreeEntry;
  readonly after?: TreeEntry;
}

export interface FlaggedChanges {
  readonly changes: Changes;
  readonly flags: readonly Flag[];
}

/** The diff from the merge base of `base` and `head` to `head`, as in a pull request. */
export async function computeProposedChanges(
  remote: Remote,
  base: string,
  head: string,
  storeBlob: StoreBlob,
): Promise<FlaggedChanges> {
  const comparison = await remote.compareCommits(base, head);
  if (!comparison)
    throw new GitHubRefusal(
      'unrelated_history',
      'The two branches have no commit in common. Choose another base.',
    );
  return computeChangesBetween(remote, comparison.merge_base_commit.sha, head, storeBlob, comparison.files);
}

export async function computeChangesBetween(
  remote: Remote,
  from_sha: string,
  to_sha: string,
  storeBlob: StoreBlob,
  renames: Comparison['files'] = [],
): Promise<FlaggedChanges> {
  const { pairs, gaps: omissions } = await listDifferingFiles(remote, from_sha, to_sha);
  const listed = mergeRenames(pairs, renames).toSorted((a, b) => (a.path < b.path ? -1 : 1));
  const fetched = selectWithinBudget(listed);
  const all_listed = (omissions.size === 0 && fetched.size < listed.length) || undefined;
  if (fetched.size < listed.length) {
    omissions.add(
      `The content of ${formatPlural(listed.length - fetched.size, 'file')} is past the limits on size and number.`,
    );
  }
  const files = await pMap(
    listed,
    (pair) => inspectFile(remote, pair, fetched.has(pair) ? storeBlob : null),
    CONCURRENCY,
  );
  const incomplete = omissions.size > 0 ? [...omissions].join(' ') : null;
  return {
    changes: { from_sha, to_sha, files: files.map(({ file }) => file), incomplete, all_listed },
    flags: [
      ...createFlagIf(
        incomplete !== null,
        'incomplete_diff',
        'danger',
        `This is not the whole diff. ${incomplete}`,
      ),
      ...aggregateFileFlags(files),
    ],
  };
}

/** Traverses both trees breadth-first, descending only into directories that differ. */
async function listDifferingFiles(
  remote: Remote,
  from: string,
  to: string,
): Promise<{ pairs: EntryPair[]; gaps: Set<string> }> {
  const omissions = new Set<string>();
  const getRootEntry = async (commit: string): Promise<TreeEntry> => ({
    path: '',
    mode: DIRECTORY_MODE,
    sha: await remote.getTreeSha(commit),
    size: 0,
  });
  const listChangedChildren = async (directory: EntryPair): Promise<EntryPair[]> => {
    const [before, after] = await Promise.all(
      [directory.before, directory.after].map(async (entry) => entry && remote.listTree(entry.sha)),
    );
    if (before?.truncated || after?.truncated)
      omissions.add(`GitHub's listing of ${directory.path || 'the root folder'} is incomplete.`);
    return [...new Set([...(before?.entries.keys() ?? []), ...(after?.entries.keys() ?? [])])]
      .map((name) => ({
        path: directory.path ? `${directory.path}/${name}` : name,
        before: before?.entries.get(name),
        after: after?.entries.get(name),
      }))
      .filter((pair) => pair.before?.sha !== pair.after?.sha || pair.before?.mode !== pair.after?.mode);
  };

  let pairs: EntryPair[] = [];
  let level: EntryPair[] = [{ path: '', before: await getRootEntry(from), after: await getRootEntry(to) }];
  for (
    let directoryCount = 1;
    level.length > 0 && directoryCount <= MAX_LISTED_DIRECTORIES;
    directoryCount += level.length
  ) {
    const found = (await pMap(level, listChangedChildren, CONCURRENCY)).flat();
    pairs = pairs.concat(filterSides(found, (entry) => entry.mode !== DIRECTORY_MODE));
    level = filterSides(found, (entry) => entry.mode === DIRECTORY_MODE);
  }
  if (level.length > 0)
    omissions.add(
      `More than ${formatCount(MAX_LISTED_DIRECTORIES)} folders changed, and some are not listed.`,
    );
  if (pairs.length > MAX_LISTED_FILES)
    omissions.add(`Only ${formatCount(MAX_LISTED_FILES)} of the changed files are listed.`);
  return { pairs: sortWorkflowsFirst(pairs).slice(0, MAX_LISTED_FILES), gaps: omissions };
}

/** A path may be a file in one tree and a directory in the other. */
function filterSides(pairs: readonly EntryPair[], predicate: (entry: TreeEntry) => boolean): EntryPair[] {
  const filterEntry = (entry?: TreeEntry): TreeEntry | undefined =>
    entry && predicate(entry) ? entry : undefined;
  return pairs
    .map(({ path, before, after }) => ({ path, before: filterEntry(before), after: filterEntry(after) }))
    .filter(({ before, after }) => before ?? after);
}

/** Joins a removed file to an added one where GitHub saw a rename. A workflow that moves away stays a removal. */
function mergeRenames(pairs: readonly EntryPair[], renames: Comparison['files']): EntryPair[] {
  const byPath = new Map(pairs.map((pair) => [pair.path, pair]));
  for (const { filename, previous_filename = filename } of renames) {
    const [from, to] = [byPath.get(previous_filename), byPath.get(filename)];
    if (!from || from.after || !to || to.before || isWorkflowPath(from.path)) continue;
    byPath.delete(from.path);
    byPath.set(to.path, { ...to, previous_path: from.path, before: from.before });
  }
  return [...byPath.values()];
}

/** Workflow files sort first, so that padding a change cannot push them past the listing limits. */
function sortWorkflowsFirst(pairs: readonly EntryPair[]): EntryPair[] {
  return pairs.toSorted((a, b) => Number(isWorkflowPath(b.path)) - Number(isWorkflowPath(a.path)));
}

function selectWithinBudget(pairs: readonly EntryPair[]): Set<EntryPair> {
  const selected = new Set<EntryPair>();
  let bytes = 0;
  for (const pair of sortWorkflowsFirst(pairs)) {
    const [before, after] = [pair.before?.size ?? 0, pair.after?.size ?? 0];
    if (Math.max(before, after) > MAX_FILE_BYTES || bytes + before + after > MAX_FETCHED_BYTES) continue;
    if (selected.size === MAX_FETCHED_FILES) break;
    selected.add(pair);
    bytes += before + after;
  }
  return selected;
}

async function inspectFile(
  remote: Remote,
  pair: EntryPair,
  storeBlob: StoreBlob | null,
): Promise<NotedFile & { file: ChangedFile }> {
  const loadVersion = async (entry?: TreeEntry): Promise<[FileVersion | null, Buffer | null]> => {
    if (!entry) return [null, null];
    const version = { blob_sha: entry.sha, mode: entry.mode, size: entry.size, digest: null };
    if (!storeBlob) return [version, null];
    const bytes =
      entry.mode === SUBMODULE_MODE
        ? Buffer.from(`Subproject commit ${entry.sha}\n`)
        : await remote.getBlob(entry.sha);
    return [{ ...version, digest: storeBlob(bytes) }, bytes];
  };
  const { path, previous_path } = pair;
  const [before, beforeBytes] = await loadVersion(pair.before);
  const [after, afterBytes] = await loadVersion(pair.after);
  const comparison = storeBlob && (await compareAsync(beforeBytes, afterBytes));
  return {
    path,
    file: { path, previous_path, before, after, lines: comparison?.counts ?? null },
    notes: comparison
      ? [
          ...getDiffFlags(
            { path, modeBefore: before?.mode ?? null, modeAfter: after?.mode ?? null },
            comparison,
          ),
          ...createLfsNotes(afterBytes),
        ]
      : [],
  };
}
