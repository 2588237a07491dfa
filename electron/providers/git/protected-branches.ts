import pMap from 'p-map';
import { z } from 'zod';
import type { RefUpdate } from '../../../shared/providers/git/payloads.ts';
import { getBranchName } from '../../../shared/providers/git/review.ts';
import { MINUTE_MS } from '../../../shared/time.ts';
import { getApiBaseUrl } from '../../accounts/github-server.ts';
import { fetchOutbound } from '../../network/fetch.ts';
import type { Remote } from './smart-http.ts';

const CONCURRENCY = 4;
const branchSchema = z.object({ protected: z.boolean() });

async function isProtected(remote: Remote, token: string, branch: string): Promise<boolean> {
  const { url, repository } = remote.pinned;
  const path = `/repos/${repository}/branches/${encodeURIComponent(branch)}`;
  const response = await fetchOutbound(getApiBaseUrl(new URL(url).origin) + path, {
    headers: { authorization: `Bearer ${token}`, accept: 'application/vnd.github+json' },
    redirect: 'error',
    signal: AbortSignal.timeout(MINUTE_MS),
  });
  if (response.ok) return branchSchema.parse(await response.json()).protected;
  await response.body?.cancel();
  if (response.status === 404) return false;
  throw new Error(`GitHub answered with status ${response.status} when asked if ${branch} is protected`);
}

/** The existing branches among `updates` that GitHub protects. git's protocol cannot ask that of other hosts. */
export async function listProtectedRefs(remote: Remote, updates: readonly RefUpdate[]): Promise<Set<string>> {
  const token = remote.getGitHubToken();
  const findProtectedRef = async ({ ref, old_oid }: RefUpdate): Promise<string[]> => {
    const branch = getBranchName(ref);
    return token && branch && old_oid && (await isProtected(remote, token, branch)) ? [ref] : [];
  };
  try {
    return new Set((await pMap(updates, findProtectedRef, { concurrency: CONCURRENCY })).flat());
  } catch (error) {
    throw remote.toRefusal(error);
  }
}
