/** The stored data of the viewer. It is a blob of the action, so it is encrypted and erased with the payload. */
import type { CommitSummary, SecretFinding } from '../../../../shared/providers/git/review.ts';
import type { ArchiveIndex } from './archive.ts';
import type { CommitChanges, FileChange, TreeDiff } from './history.ts';
import type { Inspection } from './inspect-objects.ts';
import type { RefHistory } from './ref-history.ts';

/** Bounds the time that one serialisation or parse blocks the event loop. */
const MAX_STORED_CHANGE_COUNT = 10_000;

export interface Manifest {
  readonly refs: readonly {
    readonly commits: readonly string[];
    readonly dropped: readonly string[];
    readonly tagMessage: string | null;
    readonly overall: TreeDiff;
  }[];
  /** By object id. A commit that is too large to read has no summary. */
  readonly summaries: Readonly<Record<string, CommitSummary>>;
  readonly diffs: Readonly<Record<string, TreeDiff>>;
  readonly secrets: readonly SecretFinding[];
  readonly archive: ArchiveIndex;
}

/** Returns a function that truncates lists of changes once their total passes the limit. */
function createDiffLimiter(): (changes: readonly FileChange[], isComplete?: boolean) => TreeDiff {
  let remainingCount = MAX_STORED_CHANGE_COUNT;
  return (changes, isComplete = true) => {
    const stored = changes.slice(0, remainingCount);
    remainingCount -= stored.length;
    return { changes: stored, isComplete: isComplete && stored.length === changes.length };
  };
}

export function createManifest(
  histories: readonly RefHistory[],
  commits: readonly CommitChanges[],
  { summaries, tagMessages, secrets, archive }: Inspection,
): Manifest {
  const [limitOverall, limitCommit] = [createDiffLimiter(), createDiffLimiter()];
  const refs = histories.map(({ commits: listed, dropped, tagOids: [tagOid = ''], overall }) => ({
    commits: listed.map(({ oid }) => oid),
    dropped: dropped.oids,
    tagMessage: tagMessages.get(tagOid) ?? null,
    overall: limitOverall(overall.changes, overall.isComplete),
  }));
  return {
    refs,
    summaries: Object.fromEntries(summaries),
    diffs: Object.fromEntries(
      commits.map(({ oid, changes, isTruncated }) => [oid, limitCommit(changes, !isTruncated)]),
    ),
    secrets,
    archive: archive.index,
  };
}
