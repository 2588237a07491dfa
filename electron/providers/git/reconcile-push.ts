/** Settles a push whose reply was lost, from the remote's refs. */
import type { JsonObject } from '../../../shared/json.ts';
import type {
  PushOutput,
  PushPayload,
  PushResult,
  RefUpdate,
} from '../../../shared/providers/git/payloads.ts';
import { abbreviateOid, formatRef } from '../../../shared/providers/git/review.ts';
import { MINUTE_MS } from '../../../shared/time.ts';
import type { Confirmed, Effect } from '../provider.ts';
import type { ObjectCaches } from './object-cache.ts';
import { getRefTarget } from './ref-updates.ts';
import type { Remote } from './smart-http.ts';

/** A server may still be running its hooks for this long after it received a push. */
const SERVER_WORK_TIMEOUT_MS = 15 * MINUTE_MS;
const MAX_SUMMARY_REF_COUNT = 3;

function describeUpdate({ ref, new_oid }: RefUpdate): string {
  return `${formatRef(ref)} is ${new_oid === null ? 'deleted' : `at ${abbreviateOid(new_oid)}`}`;
}

/** The receipt names only the updates that `output` does not list as refused. */
export function createConfirmedEffect(
  payload: PushPayload,
  output: PushOutput,
  details?: JsonObject,
): Confirmed {
  const { account, repository } = payload;
  const refused = new Set(output.refused_refs.map(({ ref }) => ref));
  const updates = payload.updates.filter(({ ref }) => !refused.has(ref));
  const applied =
    updates.length > MAX_SUMMARY_REF_COUNT
      ? `${updates.length} refs are updated`
      : updates.map(describeUpdate).join(', ');
  const remainder =
    refused.size > 0 ? ` The host did not apply ${refused.size} of ${payload.updates.length} updates.` : '';
  const result: PushResult = {
    account,
    repository,
    updates,
    summary: `Pushed to ${repository}: ${applied}.${remainder}`,
  };
  return { kind: 'confirmed', signal: 'refs_pushed', result: { ...result, ...details }, output };
}

/** The updates whose ref is at `new_oid`, or has advanced from there. */
async function listAppliedUpdates(
  { updates }: PushPayload,
  remote: Remote,
  refs: ReadonlyMap<string, string>,
  caches: ObjectCaches,
): Promise<RefUpdate[]> {
  const applied: RefUpdate[] = [];
  for (const update of updates) {
    const { old_oid, new_oid } = update;
    const target = getRefTarget(refs, update);
    if (target === new_oid) applied.push(update);
    else if (target !== old_oid && target !== null && new_oid !== null) {
      const hasAdvanced = await caches.withCache(remote.pinned, async (cache) => {
        await cache.fetchHistory(remote, refs);
        const isAncestor = (ancestor: string, descendant: string): Promise<boolean> =>
          cache.repository.runGit(['merge-base', '--is-ancestor', ancestor, descendant]).then(
            () => true,
            () => false,
          );
        // A ref that was to be rewound contained `new_oid` before.
        return (
          (await isAncestor(new_oid, target)) && !(old_oid !== null && (await isAncestor(new_oid, old_oid)))
        );
      });
      if (hasAdvanced) applied.push(update);
    }
  }
  return applied;
}

/** `elapsedMs` is the time since the last bytes of the push were sent. */
export async function findEvidence(
  payload: PushPayload,
  remote: Remote,
  caches: ObjectCaches,
  elapsedMs: number,
): Promise<Effect> {
  const { refs } = await remote.listRefs();
  const applied = new Set(await listAppliedUpdates(payload, remote, refs, caches));
  const others = payload.updates.filter((update) => !applied.has(update));
  // A created ref that is absent may have been deleted again, as after a merge.
  const isSettled =
    elapsedMs >= SERVER_WORK_TIMEOUT_MS &&
    others.every((update) => update.old_oid !== null && getRefTarget(refs, update) === update.old_oid);
  if (others.length > 0 && !isSettled) {
    const message = `The remote does not show the update of ${others[0]?.ref}. That does not prove that nothing happened.`;
    return { kind: 'unknown', code: 'no_evidence', message };
  }
  if (applied.size === 0)
    return {
      kind: 'no_effect',
      code: 'not_applied',
      message: 'Every remote ref is still where it was before the push.',
    };
  const refused_refs = others.map(({ ref }) => ({ ref, reason: 'the ref is still where it was' }));
  return createConfirmedEffect(payload, { server_messages: '', refused_refs }, { evidence: 'remote_refs' });
}
