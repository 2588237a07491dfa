import pMap from 'p-map';
import type { NumberPayload } from '../../../shared/providers/github/discussion-payloads.ts';
import { abbreviateSha } from '../../../shared/providers/github/names.ts';
import { pullRequestReadLogs, type PullInput } from '../../../shared/providers/github/pull-capabilities.ts';
import { formatPlural } from '../../../shared/text/format.ts';
import type { Provider } from '../provider.ts';
import type { Account } from './account.ts';
import { listFailedJobs, readChecks } from './checks.ts';
import { confirmDiscussion, getResultLink } from './discussion.ts';
import { CONCURRENCY } from './files.ts';
import { readJobLog, type JobLog } from './job-logs.ts';
import { createDescription } from './operation.ts';

const MAX_LOG_COUNT = 5;
const PAST_LIMIT: JobLog = { log: null, unavailable: `Only ${MAX_LOG_COUNT} logs are read.` };
const NO_JOB: JobLog = { log: null, unavailable: 'It has no GitHub Actions job that the token can read.' };

export function createPullReadLogsProvider(account: Account): Provider<PullInput, NumberPayload> {
  return {
    capability: pullRequestReadLogs,
    prepare: async (input) => ({
      payload: { ...(await account.openRepository(input)).pinned, number: input.number },
    }),
    describe: (payload) =>
      createDescription(payload, `Read the failed checks of pull request #${payload.number}`, payload.number),
    getSearchText: () => '',
    async execute(payload) {
      const remote = await account.reopenRepository(payload);
      const head_sha = (await remote.getPull(payload.number)).head.sha;
      const [{ checks, unreadableSources }, jobs] = await Promise.all([
        readChecks(remote, head_sha),
        listFailedJobs(remote, head_sha),
      ]);
      const logs = await pMap(
        jobs,
        async ({ id, name }, index) => ({
          name,
          ...(index < MAX_LOG_COUNT ? await readJobLog(remote, id) : PAST_LIMIT),
        }),
        CONCURRENCY,
      );
      const others = checks.filter(
        ({ name, state }) => state === 'failed' && !jobs.some((job) => job.name === name),
      );
      const failed_checks = [...logs, ...others.map(({ name }) => ({ name, ...NO_JOB }))];
      const summary = `Read ${formatPlural(failed_checks.length, 'failed check')} at ${abbreviateSha(head_sha)}.`;
      return {
        ...confirmDiscussion(payload, 'check_logs_read', 'pull', { summary, head_sha }),
        output: { failed_checks, unreadable_sources: unreadableSources },
      };
    },
    getLink: getResultLink,
  };
}
