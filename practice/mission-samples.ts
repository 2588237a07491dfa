import type { MissionRequest } from '../shared/missions/request.ts';
import { HOUR_MS, formatIsoTimestamp } from '../shared/time.ts';

/** A body for `POST /v1/missions`: documentation work with no click, and a merge that still asks. */
export function createSampleMission(repository: string): MissionRequest {
  const bounds = { repository, branches: ['agent/*'], paths: ['docs/**'] };
  const intoMain = { ...bounds, base: 'main' };
  return {
    title: 'Bring the billing guide up to date',
    reason:
      'The guide still describes the old rounding. I expect one branch, a few commits under docs/ and a pull request.',
    expires_at: formatIsoTimestamp(Date.now() + 8 * HOUR_MS),
    capabilities: [
      { capability: 'github.branch.create', approval: 'standing', bounds: intoMain },
      { capability: 'github.content.write', approval: 'standing', bounds },
      { capability: 'github.pull_request.create', approval: 'standing', bounds: intoMain },
      { capability: 'github.pull_request.merge', approval: 'each', bounds: intoMain },
    ],
    limits: { writes: 20, model_spend: 5000 },
    completion: [{ type: 'pull_request_merged', repository, head: 'agent/*', base: 'main' }],
  };
}
