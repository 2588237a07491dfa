import { pullRequestMerge } from '../../../shared/providers/github/capabilities.ts';
import type { PullRequestMergePayload } from '../../../shared/providers/github/payloads.ts';
import { Refusal } from '../../../shared/refusal.ts';
import type { githubChannels } from '../../../shared/providers/github/channels.ts';
import type { ProviderModule } from '../module.ts';
import { createGitHub, type GitHub } from './index.ts';

export const githubModule: ProviderModule<GitHub, typeof githubChannels> = {
  order: 40,
  createSource: createGitHub,
  createHandlers: (getSource, { getActionDetail, reportObstacles, openBrowser, showUserCode }) => ({
    'github.status': () => getSource().getStatus(),
    'github.connect': (settings, signal) => getSource().connect(settings, signal),
    'github.sign-in': (settings, signal) =>
      getSource().signIn(settings, { openBrowser, showUserCode, signal }),
    'github.has-cli': async () => (await import('./cli-login.ts')).isCliInstalled(),
    'github.take-over-cli': (settings, signal) => getSource().takeOverCliLogin(settings, signal),
    'github.test': ({ account }, signal) => getSource().testConnection(account, signal),
    'github.disconnect': ({ account }) => getSource().disconnect(account),
    'github.require-reviews': ({ required_reviews }) => getSource().requireReviews(required_reviews),
    async 'github.merge-readiness'({ id }) {
      const { capability, payload } = getActionDetail(id);
      if (capability !== pullRequestMerge.id || !payload)
        throw new Refusal('not_a_merge', `${id} is not a merge.`);
      let obstacles: readonly string[] = [];
      try {
        const readiness = await getSource().getMergeReadiness(payload as PullRequestMergePayload);
        obstacles = readiness.obstacles;
        return readiness;
      } finally {
        // If GitHub could not be asked, failure is not certain, so nothing blocks the approval.
        reportObstacles(id, obstacles.length > 0 ? ['This would not merge now.', ...obstacles] : []);
      }
    },
  }),
};
