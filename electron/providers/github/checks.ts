/** The checks on one commit. A source that the token cannot read is reported as such, never as empty. */
import pMap from 'p-map';
import type { Check, CheckSource } from '../../../shared/providers/github/approval-policy.ts';
import { requireCompleteList } from './api.ts';
import { ignoreStatuses } from './errors.ts';
import { CONCURRENCY } from './files.ts';
import type { Remote } from './remote.ts';
import * as replies from './replies.ts';

/** Any other conclusion, known or not, is a failure. */
const STATES: Readonly<Record<string, Check['state']>> = {
  success: 'passed',
  pending: 'pending',
  neutral: 'skipped',
  skipped: 'skipped',
};
/** Conclusions of a run that was stopped before it had a result. */
const ABORTED_CONCLUSIONS = new Set(['cancelled', 'stale']);

interface Run extends replies.Job {
  readonly workflowId?: number;
  readonly appId?: number;
}

function toCheck(name: string, state: string | null): Check {
  return { name, state: STATES[state ?? ''] ?? 'failed' };
}

function toRunCheck({ name, status, conclusion }: Run): Check {
  return toCheck(name, status === 'completed' ? conclusion : 'pending');
}

/** Two workflows may each have a job with one name, so a run with a result is superseded only within its workflow. */
function isSupersededBy(run: Run, later: Run): boolean {
  if (later.id <= run.id || later.conclusion === 'skipped') return false;
  if (run.workflowId !== undefined) return run.workflowId === later.workflowId;
  return run.appId === later.appId && ABORTED_CONCLUSIONS.has(run.conclusion ?? '');
}

function selectLatestRuns<Item extends Run>(runs: readonly Item[]): Item[] {
  return [...Map.groupBy(runs, ({ name }) => name).values()].flatMap((group) =>
    group.filter((run) => !group.some((later) => isSupersededBy(run, later))),
  );
}

/** Null if unreadable. */
function listWorkflowRuns({ api, address }: Remote, head_sha: string): Promise<replies.WorkflowRun[] | null> {
  return api
    .listAllPages(replies.workflowRuns, (rest, page) =>
      rest.actions.listWorkflowRunsForRepo({ ...address, ...page, head_sha }),
    )
    .then((list) => requireCompleteList('workflow runs', list), ignoreStatuses(403, 404));
}

/** Null if unreadable, as for a fine-grained token on a private repository. */
async function listCheckRuns(remote: Remote, ref: string): Promise<Run[] | null> {
  const runs = await remote.api
    .listAllPages(replies.checkRuns, (rest, page) =>
      rest.checks.listForRef({ ...remote.address, ...page, ref, filter: 'latest' }),
    )
    .then((list) => requireCompleteList('checks', list), ignoreStatuses(403, 404));
  // `filter: 'latest'` removes duplicates only within one check suite.
  if (!runs || new Set(runs.map(({ name }) => name)).size === runs.length) return runs;
  const workflowRuns = (await listWorkflowRuns(remote, ref)) ?? [];
  const workflowIds = new Map(workflowRuns.map((run) => [run.check_suite_id, run.workflow_id]));
  return selectLatestRuns(
    runs.map((run) => ({
      ...run,
      appId: run.app?.id,
      workflowId: run.check_suite ? workflowIds.get(run.check_suite.id) : undefined,
    })),
  );
}

/** The check runs that belong to GitHub Actions, read through the Actions API. Null if unreadable. */
async function listWorkflowJobs(remote: Remote, sha: string): Promise<Run[] | null> {
  const workflowRuns = await listWorkflowRuns(remote, sha);
  if (!workflowRuns) return null;
  const listJobs = async (run: replies.WorkflowRun & Run): Promise<Run[]> => {
    const jobs = await remote.api
      .listAllPages(replies.jobs, (rest, page) =>
        rest.actions.listJobsForWorkflowRun({ ...remote.address, ...page, run_id: run.id }),
      )
      .then((list) => requireCompleteList('jobs', list), ignoreStatuses(403, 404));
    // A run can be pending, or fail, before its jobs exist.
    const isExplainedByJobs = jobs?.some(({ conclusion }) => conclusion === run.conclusion);
    return [...(jobs ?? []), ...(isExplainedByJobs ? [] : [run])];
  };
  const latestRuns = selectLatestRuns(workflowRuns.map((run) => ({ ...run, workflowId: run.workflow_id })));
  return (await pMap(latestRuns, listJobs, CONCURRENCY)).flat();
}

/** The failed GitHub Actions jobs, which are the only checks that have a log. */
export async function listFailedJobs(remote: Remote, sha: string): Promise<replies.Job[]> {
  return ((await listWorkflowJobs(remote, sha)) ?? []).filter(
    (run) => run.workflowId === undefined && toRunCheck(run).state === 'failed',
  );
}

/** GitHub's combined state is not used: it reads "pending" for a commit that has no statuses at all. */
export async function readChecks(
  remote: Remote,
  ref: string,
): Promise<{ checks: Check[]; unreadableSources: CheckSource[] }> {
  const [checkRuns, statuses] = await Promise.all([
    listCheckRuns(remote, ref),
    remote.api
      .listAllPages(replies.statuses, (rest, page) =>
        rest.repos.getCombinedStatusForRef({ ...remote.address, ...page, ref }),
      )
      .then((list) => requireCompleteList('statuses', list), ignoreStatuses(403, 404)),
  ]);
  const runs = checkRuns ?? (await listWorkflowJobs(remote, ref));
  const sources = [
    ['check_runs', checkRuns],
    ['workflow_runs', runs],
    ['statuses', statuses],
  ] as const;
  return {
    checks: [
      ...(runs ?? []).map(toRunCheck),
      ...(statuses ?? []).map(({ context, state }) => toCheck(context, state)),
    ],
    unreadableSources: sources.flatMap(([source, items]) => (items === null ? source : [])),
  };
}
