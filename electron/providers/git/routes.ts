/** What `git-remote-countersign` calls. */
import { z } from 'zod';
import { isOpen, type ActionRecord } from '../../../shared/actions/action.ts';
import type { MinimalAnswer, Proposal } from '../../../shared/actions/proposal.ts';
import { parseOrRefuse } from '../../../shared/parse.ts';
import { gitFetch, gitPush } from '../../../shared/providers/git/capabilities.ts';
import { parseCommands } from '../../../shared/providers/git/commands.ts';
import { GitRefusal } from '../../../shared/providers/git/errors.ts';
import { GIT_LIMITS } from '../../../shared/providers/git/limits.ts';
import { PacketError, PacketReader } from '../../../shared/providers/git/packets.ts';
import type { PushAnswer, RefUpdate, RemotePayload } from '../../../shared/providers/git/payloads.ts';
import { readPreloadHint } from '../../../shared/providers/git/preload-hint.ts';
import { SECOND_MS } from '../../../shared/time.ts';
import type { ProviderRequest, ProviderRoute } from '../route.ts';
import { checkFetchOpen, relayAdvertisement, relayRequest } from './fetch.ts';
import type { GitServices } from './push.ts';
import { getRefTarget, listNewOids, sortUpdates } from './ref-updates.ts';
import type { Remote } from './smart-http.ts';

const UNATTENDED_WAIT_MS = 25 * SECOND_MS;
/** Room for the longest commands. */
const MAX_COMMAND_BYTES = GIT_LIMITS.refUpdates * 4096;

/** The rejected pushes whose note git has printed. It grows by at most one id for each click. */
const acknowledgedIds = new Set<string>();

const querySchema = z.strictObject({
  url: z.string(),
  account: z.string().optional(),
  mission_id: z.string().min(1).max(200).optional(),
});

function createPushProposal(
  { query, inheritMission }: ProviderRequest,
  updates: readonly RefUpdate[],
): Proposal {
  const { mission_id, ...input } = parseOrRefuse(querySchema, { ...query }, 'query');
  return inheritMission({
    capability: gitPush.id,
    input: { ...input, updates: sortUpdates(updates) },
    mission_id,
  });
}

/** No credential is used, and no object stored, for a proposal that the gate would refuse outright. */
async function openRemote(
  { hosts }: GitServices,
  request: ProviderRequest,
  proposal: Proposal,
): Promise<Remote> {
  const account = await request.precheckProposal(proposal);
  return hosts.openRemote({ url: proposal.input['url'] as string, account: account?.name });
}

/** The grants and the mission are checked again for each request of a fetch. */
function reopenFetch(git: GitServices, request: ProviderRequest): Promise<Remote> {
  const action = request.requireAction();
  checkFetchOpen(action, git.now());
  const { url, account } = request.readPayload(action) as RemotePayload;
  const mission_id = action.mission_id ?? undefined;
  return openRemote(git, request, { capability: gitFetch.id, input: { url, account }, mission_id });
}

function throwInvalidPush(error: unknown): never {
  if (!(error instanceof PacketError)) throw error;
  throw new GitRefusal('invalid_push', `The commands cannot be read: ${error.message}.`);
}

async function receivePush(git: GitServices, request: ProviderRequest): Promise<ActionRecord> {
  const reader = new PacketReader(request.bodyChunks);
  const updates = await reader.readLines(MAX_COMMAND_BYTES).then(parseCommands).catch(throwInvalidPush);
  const proposal = createPushProposal(request, updates);
  const remote = await openRemote(git, request, proposal);
  const pack = listNewOids(updates).length > 0 ? reader.readRemainder() : null;
  const preloadOids = pack ? await readPreloadHint(reader).catch(throwInvalidPush) : [];
  return git.receiver.receiveUpload(
    { agentId: request.agentId, remote, updates, preloadOids },
    pack,
    async () => {
      const action = await request.proposeAction(proposal, { join: true });
      // git has no idempotency key with which to ask again, so a rejection is reported only once.
      if (acknowledgedIds.has(action.id)) return request.proposeAction(proposal, { join: false });
      if (action.status !== 'completed' || action.decided_by !== 'click') return action;
      // It joined a push that has just completed. If that was undone since, this is a new request.
      const { refs } = await remote.listRefs();
      const isInEffect = updates.every((update) => getRefTarget(refs, update) === update.new_oid);
      return isInEffect ? action : request.proposeAction(proposal, { join: false });
    },
  );
}

/** An action that awaits a click is answered at once, so that git can say so. */
function waitUnlessAsked(request: ProviderRequest, { id, status }: ActionRecord): Promise<MinimalAnswer> {
  return request.waitForAnswer(id, isOpen(status) && status !== 'awaiting_approval' ? UNATTENDED_WAIT_MS : 0);
}

export const gitRoutes: readonly ProviderRoute<GitServices>[] = [
  {
    method: 'GET',
    path: '/refs',
    async handleRequest(git, request) {
      const remote = await openRemote(git, request, createPushProposal(request, []));
      return { json: await git.receiver.listRefs(request.agentId, remote) };
    },
  },
  {
    method: 'POST',
    path: '/push',
    async handleRequest(git, request) {
      const action = await receivePush(git, request);
      const answer = await waitUnlessAsked(request, action);
      return { json: { ...answer, decided_by: action.decided_by } satisfies PushAnswer };
    },
  },
  {
    method: 'POST',
    path: '/pushes/:id/acknowledge',
    async handleRequest(_git, request) {
      const { id, ending } = request.requireAction();
      if (ending?.code === 'rejected') acknowledgedIds.add(id);
      return { json: {} };
    },
  },
  {
    method: 'POST',
    path: '/fetches',
    async handleRequest(_git, request) {
      const { mission_id, ...input } = parseOrRefuse(querySchema, { ...request.query }, 'query');
      const proposal = request.inheritMission({ capability: gitFetch.id, input, mission_id });
      return { json: await waitUnlessAsked(request, await request.proposeAction(proposal, { join: true })) };
    },
  },
  {
    method: 'GET',
    path: '/fetches/:id',
    handleRequest: async (git, request) => ({
      contentType: 'application/x-git-upload-pack-advertisement',
      stream: relayAdvertisement(await reopenFetch(git, request), request.signal),
    }),
  },
  {
    method: 'POST',
    path: '/fetches/:id',
    handleRequest: async (git, request) => ({
      contentType: 'application/x-git-upload-pack-result',
      stream: await relayRequest(await reopenFetch(git, request), request.bodyChunks, {
        isVersion2: request.query['version'] === '2',
        signal: request.signal,
      }),
    }),
  },
];
