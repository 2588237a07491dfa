import { fillFields, FILLER_TIME, FILLER_URL, createRepositoryShape, createUrlFields } from './shapes.ts';
import { ApiError, getPage, requireFound, type Route, type ServerContext } from './context.ts';
import type { StoredCheck } from './state.ts';

/** From worst to best. */
const STATES = ['pending', 'failure', 'cancelled', 'success', 'skipped'] as const;

type CheckRun = Required<StoredCheck> & { readonly id: number };

/** The runs of every suite, as GitHub's `filter=latest` gives them. Ids ascend with the suite. */
function listCheckRuns({ state }: ServerContext, sha?: string): CheckRun[] {
  return state.checks
    .filter((check) => check.kind === 'run')
    .map(({ suite_id = 1, workflow_id = 1, ...check }) => ({ ...check, suite_id, workflow_id }))
    .toSorted((a, b) => a.suite_id - b.suite_id)
    .map((run, index) => ({ ...run, id: index + 1 }))
    .filter((run) => sha === undefined || run.sha === sha);
}

function createRunShape({ id, name, sha, state }: Pick<CheckRun, 'id' | 'name' | 'sha' | 'state'>): object {
  return {
    id,
    name,
    node_id: name,
    head_sha: sha,
    status: state === 'pending' ? 'in_progress' : 'completed',
    conclusion: state === 'pending' ? null : state,
  };
}

/** One workflow run for each suite of an Actions workflow on each commit. Its id is its index plus 1. */
function listWorkflowRuns(
  site: ServerContext,
): { id: number; sha: string; suite_id: number; jobs: CheckRun[] }[] {
  return [...new Set(site.state.checks.map(({ sha }) => sha))]
    .flatMap((sha) => {
      const jobs = listCheckRuns(site, sha).filter(({ workflow_id }) => workflow_id !== null);
      return [...Map.groupBy(jobs, ({ suite_id }) => suite_id)].map(([suite_id, suiteJobs]) => ({
        sha,
        suite_id,
        jobs: suiteJobs,
      }));
    })
    .map((run, index) => ({ ...run, id: index + 1 }));
}

/** Keyed by GitHub's operation ids. */
export const checkRoutes = {
  'checks/list-for-ref': {
    method: 'GET',
    path: '/repos/:owner/:repo/commits/:ref/check-runs',
    handleRequest(site, { params, query }) {
      const runs = listCheckRuns(site, params.ref).map((run) => ({
        ...createUrlFields('html details'),
        ...fillFields('app completed_at external_id started_at', null),
        ...createRunShape(run),
        check_suite: { id: run.suite_id },
        output: {
          ...fillFields('title summary text', null),
          annotations_count: 0,
          annotations_url: FILLER_URL,
        },
        pull_requests: [],
      }));
      return { total_count: runs.length, check_runs: getPage(runs, query) };
    },
  },
  'actions/list-workflow-runs-for-repo': {
    method: 'GET',
    path: '/repos/:owner/:repo/actions/runs',
    handleRequest(site, { query }) {
      const runs = listWorkflowRuns(site)
        .filter(({ sha }) => sha === (query.get('head_sha') ?? sha))
        .map(({ id, sha, suite_id, jobs }) => {
          const state = STATES.find((worst) => jobs.some((job) => job.state === worst)) ?? 'pending';
          const workflow_id = jobs[0]?.workflow_id;
          return {
            ...createRunShape({ id, sha, state, name: `Workflow ${workflow_id}` }),
            workflow_id,
            check_suite_id: suite_id,
          };
        });
      return { total_count: runs.length, workflow_runs: getPage(runs.toReversed(), query) };
    },
  },
  'actions/list-jobs-for-workflow-run': {
    method: 'GET',
    path: '/repos/:owner/:repo/actions/runs/:id/jobs',
    handleRequest(site, { params, query }) {
      const jobs = listWorkflowRuns(site)[Number(params.id) - 1]?.jobs ?? [];
      return { total_count: jobs.length, jobs: getPage(jobs, query).map(createRunShape) };
    },
  },
  'actions/download-job-logs-for-workflow-run': {
    method: 'GET',
    path: '/repos/:owner/:repo/actions/jobs/:id/logs',
    status: 302,
    handleRequest(site, { params }) {
      const { name } = requireFound(listCheckRuns(site).find(({ id }) => id === Number(params.id)));
      if (!Object.hasOwn(site.state.logs, name)) throw new ApiError(410, 'Gone');
      return {
        location: `http://127.0.0.1:${site.state.port}/logs/${encodeURIComponent(name)}?sig=practice`,
      };
    },
  },
  'repos/get-combined-status-for-ref': {
    method: 'GET',
    path: '/repos/:owner/:repo/commits/:ref/status',
    handleRequest(site, { params, query }) {
      const statuses = site.state.checks
        .filter(({ sha, kind }) => sha === params.ref && kind === 'status')
        .map(({ name, state }, index) => ({
          ...createUrlFields('avatar target'),
          ...fillFields('created_at updated_at', FILLER_TIME),
          id: index + 1,
          node_id: name,
          context: name,
          description: null,
          state,
        }));
      // As on GitHub, a commit with no statuses at all is "pending".
      const state = ['failure', 'pending', 'success'].find((worst) =>
        statuses.some((each) => each.state === worst),
      );
      return {
        ...createUrlFields('commit'),
        sha: params.ref,
        state: state ?? 'pending',
        total_count: statuses.length,
        statuses: getPage(statuses, query),
        repository: createRepositoryShape(site),
      };
    },
  },
} satisfies Record<string, Route>;
