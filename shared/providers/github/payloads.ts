/** What each GitHub action pins before approval, and what its receipt records. Paths and refs are normalised. */
import type { Hunk } from '../../diff/changed-lines.ts';
import type { LineCounts } from '../../diff/compare.ts';
import type { ApprovalPolicy, PullRequestReviewStatus } from './approval-policy.ts';

export type Pinned = {
  /** The login that the token belongs to, or `login@host` if it was added beside an account on another server. */
  readonly account: string;
  /** The web origin, such as `https://github.com`. */
  readonly server: string;
  /** `owner/name`, in GitHub's own case. */
  readonly repository: string;
  readonly repository_id: number;
  readonly default_branch: string;
};

export function getLogin({ account }: Pick<Pinned, 'account'>): string {
  return account.replace(/@.*/, '');
}

/** One side of a diff. */
export type FileVersion = {
  readonly blob_sha: string;
  /** Git's mode: `100644`, `100755`, `120000` (symlink) or `160000` (submodule). */
  readonly mode: string;
  readonly size: number;
  /** Names the bytes kept beside the payload; null when they were not fetched. */
  readonly digest: string | null;
};

export type ChangedFile = {
  readonly path: string;
  readonly previous_path?: string;
  readonly before: FileVersion | null;
  readonly after: FileVersion | null;
  /** Null for a file that is binary or was not fetched. */
  readonly lines: LineCounts | null;
};

/** The difference between two commits. */
export type Changes = {
  readonly from_sha: string;
  readonly to_sha: string;
  readonly files: readonly ChangedFile[];
  /** Says what is missing, when this is not the whole difference. */
  readonly incomplete: string | null;
  /** Set when only content is missing, and every changed file is listed. */
  readonly all_listed?: true;
};

/** What git stores in place of a file that Git LFS tracks. `size` is that of the object, in bytes. */
export type LfsPointer = { readonly oid: string; readonly size: number };

export type ContentReadPayload = Pinned & {
  readonly path: string;
  /** The default branch, when the input names no ref. */
  readonly ref: string;
  readonly commit_sha: string;
  /** For a directory, the id of its tree. */
  readonly blob_sha: string;
  readonly size: number;
  readonly directory?: true;
  readonly start_line?: number;
  readonly end_line?: number;
};

type FileChange = {
  readonly path: string;
  /** What the file must still be when the write runs; null when it must not exist. */
  readonly base: FileVersion | null;
  readonly lines: LineCounts | null;
};

type BlobContent = {
  /** Names the blob that holds the new file. */
  readonly digest: string;
  readonly size: number;
  /** Null if the change is binary or large, or holds a secret. */
  readonly hunks: readonly Hunk[] | null;
  /** Names the blob that holds the input's `edits` as JSON. */
  readonly edits_digest?: string;
};

/** Earlier versions stored the whole `content`. */
export type WrittenFile = FileChange &
  (BlobContent | { readonly content: string }) & {
    /** Of the input's `content`. */
    readonly encoding: 'utf8' | 'base64';
    readonly mode: '100644' | '100755';
    readonly blob_sha: string;
    readonly delete?: undefined;
  };

export type FileWrite = WrittenFile | (FileChange & { readonly delete: true });

export type ContentWritePayload = Pinned & {
  readonly branch: string;
  readonly message: string;
  /** The commit that the preview was made against. */
  readonly base_sha: string;
  readonly files: readonly FileWrite[];
  /** Actions that were still open, and whose effects the preview assumes. */
  readonly follows: readonly string[];
  readonly stack?: true;
  /** The branch was protected at the preview, so only a click can approve the write. */
  readonly protected_branch?: true;
};

export type BranchCreatePayload = Pinned & {
  readonly branch: string;
  readonly base: string;
  readonly base_sha: string;
  /** A ruleset restricted the name at the preview, so only a click can approve the creation. */
  readonly protected_branch?: true;
};

export type PullRequestReadPayload = Pinned & { readonly number: number };

export type PullRequestCreatePayload = Pinned & {
  readonly head: string;
  readonly base: string;
  readonly title: string;
  readonly body: string;
  readonly draft: boolean;
  /** An HTML comment that ends the body, by which the pull request is recognised after a lost reply. */
  readonly marker: string;
  /** What the head held at the preview. GitHub cannot pin it: a pull request follows its branch. */
  readonly changes: Changes;
  /** Actions on the head branch that were still open, and are not in `changes`. */
  readonly follows: readonly string[];
};

export type MergeMethod = 'merge' | 'squash' | 'rebase';

export type PullRequestMergePayload = Pinned & {
  readonly number: number;
  readonly expected_head_sha: string;
  readonly method: MergeMethod;
  readonly approval_policy: ApprovalPolicy;
  readonly title: string;
  readonly author: string;
  /** The branch name, as `owner:branch` when it is in a fork. */
  readonly head: string;
  readonly base: string;
  /** At the preview. It is read again just before the merge. */
  readonly standing: PullRequestReviewStatus;
  readonly changes: Changes;
  /** From the head that an earlier request to merge this pull request named. */
  readonly since_earlier: Changes | null;
};

export type Result = {
  readonly summary: string;
  readonly account: string;
  readonly repository: string;
  /** How the effect was proven, when GitHub's reply was lost. */
  readonly evidence?: string;
};

export type ContentReadResult = Result & {
  readonly path: string;
  readonly commit_sha: string;
  readonly blob_sha: string;
  readonly size: number;
  /** The SHA-256 digest of the file's bytes. */
  readonly digest: string;
};

export type ContentWriteResult = Result & { readonly branch: string; readonly commit_sha: string };

export type BranchCreateResult = Result & { readonly branch: string; readonly commit_sha: string };

/** Of a read and of a creation. */
export type PullRequestResult = Result & {
  readonly number: number;
  readonly head: string;
  readonly base: string;
  readonly head_sha: string;
  readonly merged: boolean;
  readonly url: string;
};

export type PullRequestMergeResult = PullRequestResult & { readonly merge_commit_sha: string };

/** What a read of a file gives the agent, beside its result. */
export type ContentReadOutput = {
  readonly content: string;
  readonly encoding: 'utf8' | 'base64';
  /** Present if `content` is a Git LFS pointer rather than the file's data. */
  readonly lfs_pointer?: LfsPointer;
};

export type PullRequestReadOutput = PullRequestReviewStatus & {
  readonly title: string;
  readonly body: string | null;
  readonly author: string | null;
  readonly state: string;
  readonly draft: boolean;
  /** Null while GitHub is working it out, and once the pull request is closed. */
  readonly mergeable: boolean | null;
  readonly changed_files: number;
  /** False when GitHub listed fewer files than have changed. */
  readonly files_complete: boolean;
  readonly files: readonly {
    readonly filename: string;
    readonly previous_filename?: string;
    readonly status: string;
    readonly additions: number;
    readonly deletions: number;
    /** GitHub leaves it out for a binary or very large file. */
    readonly patch?: string;
  }[];
};
