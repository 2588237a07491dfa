/** What the app found out about a push from its objects. It holds no file content. */
import type { LineCounts } from '../../diff/compare.ts';
import { isWorkflowPath } from '../../diff/workflow-path.ts';
import { formatPlural } from '../../text/format.ts';

const MIB = 1024 * 1024;

/** Past a limit of listing or scanning, a push asks. Past a limit of storage, the viewer says what it omits. */
export const REVIEW_LIMITS = {
  commitCount: 10_000,
  /** Changed files, summed over the commits. */
  changeCount: 25_000,
  /** Distinct paths, summed over the refs. */
  pathCount: 10_000,
  pathBytes: 2 * MIB,
  /** Further merges count every file that differs from any parent. */
  mergeCount: 200,
  /** A larger object is neither read nor scanned. */
  objectBytes: 8 * MIB,
  readBytes: 1024 * MIB,
  /** The changed regions of files, and commit and tag messages. */
  scannedBytes: 64 * MIB,
  storedOverallBytes: 8 * MIB,
  storedIntermediateBytes: 4 * MIB,
  storedBinaryFileBytes: MIB / 2,
  droppedCommitCount: 1000,
  messageCharacters: 4000,
} as const;

/** A `count` at the limit of the review may have been cut short. */
export function formatCommitCount(count: number): string {
  return `${count >= REVIEW_LIMITS.commitCount ? 'at least ' : ''}${formatPlural(count, 'commit')}`;
}

export type RefUpdateKind = 'create' | 'fast_forward' | 'force' | 'delete';

export type RefReview = {
  /** The full name, such as `refs/heads/main`. */
  readonly ref: string;
  readonly old_oid: string | null;
  readonly new_oid: string | null;
  readonly kind: RefUpdateKind;
  readonly is_protected: boolean;
  readonly commit_count: number;
  /** The commits that the ref no longer reaches. For a deletion, those that no remaining branch reaches. */
  readonly dropped_count: number;
  /** Every path that any of its commits touches. Null if a limit cut the list short. */
  readonly paths: readonly string[] | null;
};

export type PushReview = {
  /** Null if the remote names none. */
  readonly default_branch: string | null;
  readonly refs: readonly RefReview[];
  /** Distinct commits, over all refs. */
  readonly commit_count: number;
  /** The subjects of the newest commits, with secrets masked. */
  readonly subjects: readonly string[];
  /** False if something was not listed or not scanned for secrets. */
  readonly is_complete: boolean;
  /** The blobs that hold the viewer's data. */
  readonly manifest_digest: string;
  readonly content_digest: string;
};

/** The fields of a push's payload that policy and the preview read. */
export type ReviewedPush = {
  readonly account?: string;
  readonly repository: string;
  readonly url: string;
  readonly review: PushReview;
};

export type CommitSummary = {
  readonly oid: string;
  readonly parent_count: number;
  /** `Name <address>`, as the commit claims. */
  readonly author: string;
  readonly committer: string;
  /** Milliseconds since the epoch, or null if the commit has no valid time. */
  readonly authored_ms: number | null;
  readonly message: string;
};

export type SecretFinding = {
  /** The commit or tag. */
  readonly oid: string;
  /** Null for the message or headers of that object. */
  readonly path: string | null;
  readonly kinds: readonly string[];
};

/** What the preview lists for one ref. Commits are newest first. */
export type RefDetail = {
  readonly commits: readonly CommitSummary[];
  readonly dropped: readonly CommitSummary[];
  /** The message of an annotated tag. */
  readonly tag_message: string | null;
};

export type PushDetail = {
  /** In the order of `PushReview.refs`. */
  readonly refs: readonly RefDetail[];
  readonly secrets: readonly SecretFinding[];
};

export type PushedFile = {
  readonly path: string;
  readonly previous_path?: string;
  readonly mode_before: string | null;
  readonly mode_after: string | null;
  /** Null if a side was not stored. A side is null where the file does not exist. */
  readonly content: { readonly before: Uint8Array | null; readonly after: Uint8Array | null } | null;
  readonly counts: LineCounts | null;
};

export type DiffPage = {
  readonly files: readonly PushedFile[];
  readonly file_count: number;
  /** False if a limit cut the list of files short. */
  readonly is_complete: boolean;
};

/** Null for a ref that is not a branch. */
export function getBranchName(ref: string): string | null {
  return ref.startsWith('refs/heads/') ? ref.slice('refs/heads/'.length) : null;
}

export function isTag(ref: string): boolean {
  return ref.startsWith('refs/tags/');
}

/** `main`, `tag v1.0`, or the full name of any other ref. */
export function formatRef(ref: string): string {
  return getBranchName(ref) ?? ref.replace(/^refs\/tags\//, 'tag ');
}

export function abbreviateOid(oid: string): string {
  return oid.slice(0, 7);
}

export function getSubject(message: string): string {
  return message.trimStart().split('\n', 1)[0] ?? '';
}

/** Whether the CI service of a common git host runs this file. */
export function isCiPath(path: string): boolean {
  return isWorkflowPath(path) || CI_PATH.test(path);
}

const CI_PATH =
  /^(?:\.(?:gitea|forgejo)\/(?:workflows|actions)|\.circleci|\.buildkite|\.woodpecker)(?:\/|$)|^(?:\.gitlab-ci|\.woodpecker|\.drone|\.travis|bitbucket-pipelines|azure-pipelines)\.ya?ml$|^Jenkinsfile$|^\.(?:github|gitea|forgejo)$/i;
