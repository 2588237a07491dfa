import { GitRefusal } from '../../../shared/providers/git/errors.ts';
import type { PushPayload, RefUpdate } from '../../../shared/providers/git/payloads.ts';
import { getErrorMessage, Refusal } from '../../../shared/refusal.ts';
import type { PrepareContext, Prepared } from '../provider.ts';
import { PACK_OBJECTS, PACK_THIN_OBJECTS } from './commands.ts';
import type { LocalRepository } from './local-repository.ts';
import { toInvalidObjectsRefusal, type IncomingPush, type ReceivedPush } from './push-receiver.ts';
import type { Quarantine } from './quarantine.ts';
import { listNewOids } from './ref-updates.ts';

/**
 * Packs exactly the objects that `updates` reach and `remoteOids` do not, so whatever else the agent's pack held stays
 * behind. It fails if one is missing.
 */
async function* generatePack(
  repository: LocalRepository,
  updates: readonly RefUpdate[],
  remoteOids: Iterable<string>,
  isThin: boolean,
): AsyncGenerator<Uint8Array> {
  const revisions = [...listNewOids(updates), ...[...new Set(remoteOids)].map((oid) => `^${oid}`)];
  const process = repository.startGit(isThin ? PACK_THIN_OBJECTS : PACK_OBJECTS, `${revisions.join('\n')}\n`);
  try {
    yield* process.stdout as AsyncIterable<Buffer>;
    await process.exited;
  } finally {
    process.stopProcess();
  }
}

/** Builds the pack that approval sends while the same commits are reviewed. */
export async function preparePush(
  { remote, updates }: IncomingPush,
  { repository, snapshot, protectedRefs, preloadedBlobs }: ReceivedPush,
  quarantine: Quarantine,
  { execution_id: id, agent_id: agentId, storeBlob }: PrepareContext,
): Promise<Prepared<PushPayload>> {
  const remoteBranches = new Map([...snapshot.refs].filter(([ref]) => ref.startsWith('refs/heads/')));
  const isThin = !snapshot.capabilities.has('no-thin');
  const packing =
    listNewOids(updates).length === 0
      ? null
      : quarantine.writePack(id, agentId, generatePack(repository, updates, remoteBranches.values(), isThin));
  const reviewing = Promise.all([
    import('./review/review-push.ts'),
    snapshot.defaultBranch,
    protectedRefs,
  ]).then(([{ reviewPush }, defaultBranch, refs]) =>
    reviewPush({
      spawnGit: repository.spawnGit,
      updates: updates.map((update) => ({ ...update, is_protected: refs.has(update.ref) })),
      defaultBranch,
      remoteBranches,
      preloadedBlobs,
      storeBlob,
    }),
  );
  const [packed, reviewed] = await Promise.allSettled([packing, reviewing]);
  if (packed.status === 'fulfilled' && reviewed.status === 'fulfilled') {
    const { review, flags } = reviewed.value;
    return { payload: { ...remote.pinned, updates, pack: packed.value, review }, flags };
  }
  quarantine.removePack(id);
  if (packed.status === 'rejected') throw toInvalidObjectsRefusal(packed.reason);
  const error: unknown = reviewed.status === 'rejected' ? reviewed.reason : null;
  if (error instanceof Refusal) throw error;
  throw new GitRefusal('invalid_objects', `The push cannot be reviewed: ${getErrorMessage(error)}`);
}
