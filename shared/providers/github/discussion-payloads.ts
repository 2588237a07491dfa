/** What the actions on issues and on existing pull requests pin, and what their receipts record. */
import type { Changes, Pinned, Result } from './payloads.ts';

export type Comment = {
  readonly id: number;
  /** Null for a deleted account. */
  readonly author: string | null;
  readonly body: string;
  readonly created_at: string;
};

export type ReviewComment = Comment & {
  readonly path: string;
  /** Null if the comment is on the whole file, or on a line that has since changed. */
  readonly line: number | null;
  /** The first comment of the thread; null for that comment itself. */
  readonly in_reply_to: number | null;
};

/** Markdown to publish. `marker` is an HTML comment that ends it, by which it is recognised after a lost reply. */
export type MarkedBody = { readonly body: string; readonly marker: string };

/** An existing issue, as it was at the preview. */
export type PinnedIssue = Pinned & {
  readonly number: number;
  readonly title: string;
  readonly author: string | null;
};

/** An existing pull request, as it was at the preview. */
export type PinnedPull = PinnedIssue & {
  /** The branch name, as `owner:branch` when it is in a fork. */
  readonly head: string;
  readonly base: string;
  readonly head_sha: string;
};

export type ListPayload = Pinned & {
  readonly state: 'open' | 'closed' | 'all';
  readonly page: number;
  readonly labels?: readonly string[];
  readonly head?: string;
  readonly base?: string;
};

/** Of a read that names one issue or pull request. */
export type NumberPayload = Pinned & { readonly number: number };

export type IssueCreatePayload = Pinned &
  MarkedBody & { readonly title: string; readonly labels: readonly string[] };

export type IssueCommentPayload = PinnedIssue & MarkedBody;

export type IssueClosePayload = PinnedIssue & { readonly state_reason: 'completed' | 'not_planned' };

export type PullCommentPayload = PinnedPull & MarkedBody & { readonly reply_to: ReviewComment | null };

export type PullFields = {
  readonly title?: string;
  readonly body?: string;
  readonly base?: string;
  readonly state?: string;
};

/** `before` and `after` have the same keys: the fields that change. */
export type PullUpdatePayload = PinnedPull & { readonly before: PullFields; readonly after: PullFields };

export type PullReviewPayload = PinnedPull &
  MarkedBody & {
    readonly event: 'approve' | 'request_changes' | 'comment';
    readonly comments: readonly { readonly path: string; readonly line: number; readonly body: string }[];
    /** The diff at `head_sha`. Only an approval has it. */
    readonly changes: Changes | null;
  };

export type DiscussionResult = Result & {
  readonly number: number;
  readonly url: string;
  readonly comment_id?: number;
  readonly review_id?: number;
  readonly head_sha?: string;
};
