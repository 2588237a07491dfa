/** Works out what the update of one ref adds and drops. */
import { REVIEW_LIMITS, getBranchName, type RefUpdateKind } from '../../../../shared/providers/git/review.ts';
import type { SpawnGit } from './git-output.ts';
import {
  diffCommits,
  findBaseCommit,
  listCommitIds,
  listCommits,
  ListingBudget,
  type Listing,
  type TreeDiff,
} from './history.ts';
import type { ObjectReader } from './object-reader.ts';

export interface RefUpdate {
  readonly ref: string;
  readonly old_oid: string | null;
  readonly new_oid: string | null;
  readonly is_protected?: boolean;
}

export interface PushSource {
  readonly spawnGit: SpawnGit;
  readonly updates: readonly RefUpdate[];
  /** Without `refs/heads/`. */
  readonly defaultBranch: string | null;
  /** The remote's branches by full ref name. The repository has their objects, and those of each `old_oid`. */
  readonly remoteBranches: ReadonlyMap<string, string>;
}

export interface RefHistory extends Listing {
  readonly update: RefUpdate;
  readonly kind: RefUpdateKind;
  /** The annotated tags between the ref and its commit, outermost first. */
  readonly tagOids: readonly string[];
  readonly dropped: { readonly oids: readonly string[]; readonly count: number };
  readonly overall: TreeDiff;
}

const MAX_TAG_DEPTH = 10;
const NO_COMMITS = { oids: [], count: 0 };
const NO_CHANGES = { changes: [], isComplete: true };

/** Follows annotated tags. `commit` is null if `oid` leads to a blob or a tree, or passes a limit. */
async function peelTags(
  reader: ObjectReader,
  oid: string,
): Promise<{ tagOids: string[]; commit: string | null }> {
  const tagOids: string[] = [];
  for (let target: string | undefined = oid; target && tagOids.length <= MAX_TAG_DEPTH;) {
    await reader.loadInfo([target]);
    const { type, size } = reader.getInfo(target);
    if (type === 'commit') return { tagOids, commit: target };
    if (type !== 'tag' || size > REVIEW_LIMITS.objectBytes) break;
    tagOids.push(target);
    reader.requestObjects([target]);
    target = /^object (\w+)\n/.exec((await reader.readObject(target)).toString('latin1', 0, 100))?.[1];
  }
  return { tagOids, commit: null };
}

/**
 * A new ref adds only what no branch of the remote has. An existing branch also gains what it takes from other
 * branches, except from the default branch, so that it can be kept up to date.
 */
function listExcludedTips(
  { remoteBranches, defaultBranch }: PushSource,
  { ref, old_oid }: RefUpdate,
): string[] {
  if (old_oid === null || getBranchName(ref) === null) return [...new Set(remoteBranches.values())];
  const defaultTip = defaultBranch === null ? undefined : remoteBranches.get(`refs/heads/${defaultBranch}`);
  return defaultTip ? [old_oid, defaultTip] : [old_oid];
}

function listRemainingTips({ remoteBranches, updates }: PushSource): string[] {
  const tips = new Map<string, string | null>(remoteBranches);
  for (const { ref, new_oid } of updates) if (getBranchName(ref) !== null) tips.set(ref, new_oid);
  return [...tips.values()].filter((oid) => oid !== null);
}

export async function listRefHistories(source: PushSource, reader: ObjectReader): Promise<RefHistory[]> {
  const { spawnGit } = source;
  const [budget, overallBudget] = [new ListingBudget(), new ListingBudget()];
  let droppedBudget: number = REVIEW_LIMITS.droppedCommitCount;

  async function listDropped(
    tip: string | null,
    excluded: readonly string[],
  ): Promise<RefHistory['dropped']> {
    const dropped = tip === null ? NO_COMMITS : await listCommitIds(spawnGit, tip, excluded, droppedBudget);
    droppedBudget -= dropped.oids.length;
    return dropped;
  }

  /** For a ref that had no commit. */
  async function diffFromBase({ commits, isComplete }: Listing, tip: string): Promise<TreeDiff> {
    if (commits.length === 0) return { changes: [], isComplete };
    const base = await findBaseCommit(spawnGit, commits);
    const [first] = commits;
    return first?.oid === tip && first.parents.join() === (base ?? '')
      ? { changes: first.changes, isComplete }
      : diffCommits(spawnGit, base, tip, overallBudget);
  }

  async function listRefHistory(update: RefUpdate): Promise<RefHistory> {
    const { ref, old_oid, new_oid } = update;
    const empty = {
      update,
      tagOids: [],
      commits: [],
      isComplete: true,
      dropped: NO_COMMITS,
      overall: NO_CHANGES,
    };
    if (new_oid === null)
      return { ...empty, kind: 'delete', dropped: await listDropped(old_oid, listRemainingTips(source)) };

    const { tagOids, commit } = await peelTags(reader, new_oid);
    if (commit === null) return { ...empty, tagOids, kind: old_oid ? 'force' : 'create', isComplete: false };
    const oldCommit = old_oid && (await peelTags(reader, old_oid)).commit;
    const [listing, diffFromOld] = await Promise.all([
      listCommits(spawnGit, commit, listExcludedTips(source, update), budget),
      oldCommit ? diffCommits(spawnGit, oldCommit, commit, overallBudget) : undefined,
    ]);
    const isDescendant = listing.commits.some(({ parents }) => old_oid !== null && parents.includes(old_oid));
    const dropped = isDescendant ? NO_COMMITS : await listDropped(old_oid, [commit]);
    const isBranch = getBranchName(ref) !== null;
    // Git requires force to move a tag, even forwards.
    const kind = old_oid === null ? 'create' : isBranch && dropped.count === 0 ? 'fast_forward' : 'force';
    const overall = diffFromOld ?? (await diffFromBase(listing, commit));
    return { ...listing, update, kind, tagOids, dropped, overall };
  }

  const histories: RefHistory[] = [];
  for (const update of source.updates) histories.push(await listRefHistory(update));
  return histories;
}
