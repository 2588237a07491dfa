import { randomBytes } from 'node:crypto';
import { existsSync, readFileSync, renameSync, writeFileSync } from 'node:fs';

export interface StoredReview {
  readonly user: string;
  readonly state: 'APPROVED' | 'CHANGES_REQUESTED' | 'COMMENTED' | 'DISMISSED';
  readonly commit_id: string | null;
  readonly submitted_at: string;
  readonly body?: string;
}

export interface StoredIssue {
  readonly number: number;
  readonly title: string;
  readonly body: string | null;
  readonly user: string;
  readonly labels: readonly string[];
  readonly created_at: string;
  closure: { readonly reason: string; readonly by: string } | null;
}

export interface StoredComment {
  readonly id: number;
  /** Of the issue or pull request. */
  readonly number: number;
  readonly user: string;
  readonly body: string;
  readonly created_at: string;
  /** Present on a review comment. */
  readonly position?: { readonly path: string; readonly line: number; readonly in_reply_to_id?: number };
}

export interface StoredPull {
  readonly number: number;
  title: string;
  body: string | null;
  readonly user: string;
  readonly head: string;
  base: string;
  draft: boolean;
  readonly created_at: string;
  readonly reviews: StoredReview[];
  /** Part of a stack, which the merge endpoint does not support. */
  stacked?: boolean;
  /** An open pull request follows its branches; these hold where they were when it opened or closed. */
  head_sha: string;
  base_sha: string;
  closed_at: string | null;
  merge: { readonly sha: string; readonly by: string } | null;
}

export interface StoredCheck {
  readonly sha: string;
  readonly name: string;
  readonly state: 'success' | 'failure' | 'pending' | 'cancelled' | 'skipped';
  /** GitHub has two kinds: check runs, and the older commit statuses. */
  readonly kind: 'run' | 'status';
  /** The check suite of a run; 1 if absent. A higher id is a later suite. */
  readonly suite_id?: number;
  /** The Actions workflow that started the suite; 1 if absent, and null for another app. */
  readonly workflow_id?: number | null;
}

export type MergeMethod = 'merge' | 'squash' | 'rebase';

export interface BranchProtection {
  /** Classic branch protection if absent. Only a ruleset can have `merge_methods` or `restrict_creation`. */
  readonly ruleset?: boolean;
  /** Otherwise an administrator bypasses it. */
  readonly enforce_admins?: boolean;
  /** If present, changes need a pull request with this many approvals. */
  readonly required_reviews?: number;
  readonly required_checks?: readonly string[];
  /** The head must contain the base. */
  readonly strict?: boolean;
  readonly required_signatures?: boolean;
  readonly linear_history?: boolean;
  readonly merge_queue?: boolean;
  readonly merge_methods?: readonly MergeMethod[];
  readonly restrict_creation?: boolean;
}

/** What GitHub keeps outside git. */
export interface State {
  port: number;
  readonly token: string;
  repository_id: number;
  readonly pulls: StoredPull[];
  readonly issues: StoredIssue[];
  readonly comments: StoredComment[];
  /** If set, this user comments on the diff of each pull request that the account opens. */
  reviewer: string | null;
  /** By check name. */
  readonly logs: Record<string, string>;
  checks: StoredCheck[];
  /** Everyone else may write. */
  readonly readers: string[];
  /** The role of the token's account. */
  role: 'admin' | 'write' | 'read';
  /** Operations that answer 403, as check runs do for a fine-grained token. */
  forbidden_operations: string[];
  /** Without it, a token cannot change files under `.github/workflows`. */
  workflow_scope: boolean;
  archived: boolean;
  merge_methods: MergeMethod[];
  /** By branch name. */
  protections: Record<string, BranchProtection>;
  /** How many reads after each update of a ref still give its previous value. */
  stale_read_count: number;
  /** Calls per hour. */
  rate_limit: number;
}

export function loadState(file: string): State {
  const defaults: State = {
    port: 0,
    token: `practice_${randomBytes(16).toString('hex')}`,
    repository_id: 1001,
    pulls: [],
    issues: [],
    comments: [],
    reviewer: null,
    logs: {},
    checks: [],
    readers: [],
    role: 'admin',
    forbidden_operations: [],
    workflow_scope: true,
    archived: false,
    merge_methods: ['merge', 'squash', 'rebase'],
    protections: {},
    stale_read_count: 0,
    rate_limit: 5000,
  };
  return existsSync(file)
    ? { ...defaults, ...(JSON.parse(readFileSync(file, 'utf8')) as Partial<State>) }
    : defaults;
}

export function saveState(file: string, state: State): void {
  writeFileSync(`${file}.new`, JSON.stringify(state), { mode: 0o600 });
  renameSync(`${file}.new`, file);
}
