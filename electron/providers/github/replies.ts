/** The parts of GitHub's replies that are relied on. */
import { z } from 'zod';

const sha = z.string().regex(/^[0-9a-f]{40}$/);
export const text = z.string().transform((value) => value.toWellFormed());
const toggle = z.object({ enabled: z.boolean().nullish() }).nullish();
/** GitHub omits a merge setting that the token may not read. */
const isAllowed = z
  .boolean()
  .nullish()
  .transform((value) => value ?? true);
const identified = z.object({ id: z.int() }).nullish();

export const user = z.object({ login: text });
export const object = z.object({ sha });
export const repository = z.object({
  id: z.int(),
  full_name: text,
  default_branch: text,
  archived: z.boolean().nullish(),
  permissions: z.object({ push: z.boolean() }).nullish(),
  allow_merge_commit: isAllowed,
  allow_squash_merge: isAllowed,
  allow_rebase_merge: isAllowed,
});
export type Repository = z.infer<typeof repository>;

export const branch = z.object({
  commit: object,
  protected: z.boolean(),
  protection: toggle,
});
export type Branch = z.infer<typeof branch>;

export const classicProtection = z.object({
  required_pull_request_reviews: z.object({}).nullish(),
  required_status_checks: z.object({}).nullish(),
  required_signatures: toggle,
  required_linear_history: toggle,
  lock_branch: toggle,
});

export const rule = z.object({
  type: text,
  parameters: z.object({ allowed_merge_methods: z.array(z.string()).nullish() }).nullish(),
});
export type Rule = z.infer<typeof rule>;

export const ref = z.object({ object });
export const commit = z.object({ tree: object });
export const blob = z.object({ content: z.string(), encoding: z.literal('base64') });
export const permission = z.object({ permission: z.string() });
export const merge = z.object({ sha, merged: z.literal(true) });

export const tree = z.object({
  truncated: z.boolean(),
  tree: z.array(z.object({ path: text, mode: z.string(), sha, size: z.int().default(0) })),
});
export type TreeEntry = z.infer<typeof tree>['tree'][number];

export const files = z.array(
  z.object({
    filename: text,
    previous_filename: text.optional(),
    status: z.string(),
    additions: z.int(),
    deletions: z.int(),
    patch: text.optional(),
  }),
);

export const comparison = z.object({
  merge_base_commit: object,
  files: files.default([]),
});

export type Comparison = z.infer<typeof comparison>;

const side = z.object({ ref: text, label: text.nullable(), sha, repo: z.object({ id: z.int() }).nullable() });

export const pullSummary = z.object({
  number: z.int(),
  state: z.string(),
  draft: z.boolean().default(false),
  title: text,
  body: text.nullable(),
  user: user.nullable(),
  head: side,
  base: side,
  merged_at: z.string().nullable(),
  /** Before the merge, this is a test merge commit. */
  merge_commit_sha: z.string().nullable(),
});
export type PullSummary = z.infer<typeof pullSummary>;

export const pull = pullSummary.extend({
  node_id: z.string(),
  merged: z.boolean(),
  merged_by: user.nullable(),
  /** Null while GitHub is still computing it. */
  mergeable: z.boolean().nullable(),
  mergeable_state: text.nullish().transform((state) => state ?? 'unknown'),
  /** Present if the pull request is part of a stack. */
  stack: z.object({}).nullish(),
  changed_files: z.int(),
});
export type Pull = z.infer<typeof pull>;

export const reviews = z.array(
  z.object({ id: z.int(), user: user.nullable(), state: z.string(), commit_id: z.string().nullable() }),
);

const job = z.object({
  id: z.int(),
  name: text.nullish().transform((name) => name ?? 'unnamed'),
  status: z.string().nullable(),
  conclusion: z.string().nullable(),
});
export type Job = z.infer<typeof job>;

export const jobs = z.object({ jobs: z.array(job) }).transform((reply) => reply.jobs);

export const checkRuns = z
  .object({ check_runs: z.array(job.extend({ app: identified, check_suite: identified })) })
  .transform((reply) => reply.check_runs);

const workflowRun = job.extend({ workflow_id: z.int(), check_suite_id: z.int().nullish() });
export type WorkflowRun = z.infer<typeof workflowRun>;

export const workflowRuns = z
  .object({ workflow_runs: z.array(workflowRun) })
  .transform((reply) => reply.workflow_runs);

export const statuses = z
  .object({ statuses: z.array(z.object({ context: text, state: z.string() })) })
  .transform((reply) => reply.statuses);
