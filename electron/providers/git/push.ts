import { gitPush, type PushInput } from '../../../shared/providers/git/capabilities.ts';
import type { PushOutput, PushPayload } from '../../../shared/providers/git/payloads.ts';
import { Refusal } from '../../../shared/refusal.ts';
import { SECOND_MS } from '../../../shared/time.ts';
import type { Effect, ExecuteContext, Provider } from '../provider.ts';
import type { GitHosts } from './hosts.ts';
import type { ObjectCaches } from './object-cache.ts';
import { preparePush } from './prepare-push.ts';
import type { PushReceiver } from './push-receiver.ts';
import type { Quarantine } from './quarantine.ts';
import { createConfirmedEffect, findEvidence } from './reconcile-push.ts';
import { checkRefsUnmoved, listNewOids, normaliseUpdates } from './ref-updates.ts';
import { describePush, getPushSearchText } from './review/describe.ts';
import { createRivalFlags } from './rival-pushes.ts';
import { sendPack } from './send-pack.ts';
import { DeclinedRefusal, type Remote } from './smart-http.ts';
import type { SpareRepositories } from './spare-repositories.ts';

/** A push that runs at once needs no second listing, since the server compares each `old_oid` itself. */
const MAX_SNAPSHOT_AGE_MS = 10 * SECOND_MS;

export interface GitServices {
  readonly hosts: GitHosts;
  readonly receiver: PushReceiver;
  readonly quarantine: Quarantine;
  readonly caches: ObjectCaches;
  readonly spares: SpareRepositories;
  readonly now: () => number;
}

/** A server gives no reliable reason when it loses a race for a ref, so the refs are listed again. */
async function createRefusedEffect(
  payload: PushPayload,
  remote: Remote,
  output: PushOutput,
): Promise<Effect> {
  try {
    checkRefsUnmoved(payload.updates, (await remote.listRefs()).refs);
  } catch (error) {
    if (error instanceof Refusal && error.code === 'remote_moved')
      return { kind: 'no_effect', code: error.code, message: error.message, output };
  }
  const reasons = [...new Set(output.refused_refs.map(({ reason }) => reason))].slice(0, 3).join('; ');
  return {
    kind: 'no_effect',
    code: 'push_refused',
    message: `The git host refused the push: ${reasons}.`,
    output,
  };
}

/** It runs in the background. If it fails, the next push downloads the objects instead. */
function cachePushedPack({ quarantine, caches, spares }: GitServices, payload: PushPayload): void {
  const { pack, updates } = payload;
  if (!pack) return;
  caches.startTask(payload, async (cache) => {
    const stream = quarantine.openPack(pack.id);
    await cache.addPushedPack(stream, listNewOids(updates)).finally(() => stream.destroy());
    spares.prepareRepository(payload, cache);
  });
}

async function executePush(
  services: GitServices,
  payload: PushPayload,
  { execution_id, saveProgress }: ExecuteContext,
): Promise<Effect> {
  const { hosts, receiver, quarantine, now } = services;
  const snapshot = receiver.findSnapshot(execution_id);
  let remote: Remote | undefined;
  let wasSent = false;
  let hasFailed = false;
  try {
    remote = await hosts.openRemote(payload);
    const isCurrent =
      snapshot &&
      performance.now() - snapshot.listedMs < MAX_SNAPSHOT_AGE_MS &&
      (payload.updates.length === 1 || snapshot.capabilities.has('atomic'));
    const { refs, capabilities } = isCurrent ? snapshot : await remote.listRefs();
    checkRefsUnmoved(payload.updates, refs);
    const output = await sendPack(payload, {
      remote,
      quarantine,
      serverCapabilities: capabilities,
      onLastChunk() {
        if (hasFailed) throw new Error('The request has already failed');
        saveProgress({ sent_ms: now() });
        wasSent = true;
      },
    });
    if (output.refused_refs.length === payload.updates.length)
      return await createRefusedEffect(payload, remote, output);
    cachePushedPack(services, payload);
    return createConfirmedEffect(payload, output);
  } catch (error) {
    hasFailed = true;
    const refusal = remote?.toRefusal(error) ?? error;
    if (!(refusal instanceof Refusal)) throw error;
    const kind = wasSent && !(refusal instanceof DeclinedRefusal) ? 'unknown' : 'no_effect';
    return { kind, code: refusal.code, message: refusal.message };
  }
}

export function createPushProvider(services: GitServices): Provider<PushInput, PushPayload> {
  const { hosts, receiver, quarantine, caches, now } = services;
  async function* readPack(id: string): AsyncGenerator<Uint8Array> {
    yield* quarantine.openPack(id) as AsyncIterable<Buffer>;
  }
  return {
    capability: gitPush,
    getRepository: (input) => hosts.getRepository(input),
    listCandidateAccounts: (input) => hosts.listCandidateAccounts(input),
    async prepare(input, context) {
      const updates = normaliseUpdates(input.updates);
      const remote = await hosts.openRemote(input);
      const push = { agentId: context.agent_id, executionId: context.execution_id, remote, updates };
      const replacedPack = (context.replaced?.payload as PushPayload | undefined)?.pack;
      const { payload, flags = [] } = await receiver.withObjects(
        push,
        replacedPack ? readPack(replacedPack.id) : null,
        (received) => preparePush(push, received, quarantine, context),
      );
      return {
        payload,
        flags: [...flags, ...createRivalFlags(payload, context.listOpenActions(payload.repository))],
      };
    },
    describe(payload) {
      const remoteKey = payload.url.toLowerCase().replace(/\.git$/, '');
      return {
        title: describePush(payload),
        target: payload.repository,
        effect: [remoteKey, payload.updates],
        lane: remoteKey,
      };
    },
    getSearchText: getPushSearchText,
    execute: (payload, context) => executePush(services, payload, context),
    async reconcile(payload, { progress }) {
      if (!progress)
        return {
          kind: 'no_effect',
          code: 'never_sent',
          message: 'Countersign stopped before it had sent the push.',
        };
      return findEvidence(
        payload,
        await hosts.openRemote(payload),
        caches,
        now() - Number(progress['sent_ms']),
      );
    },
  };
}
