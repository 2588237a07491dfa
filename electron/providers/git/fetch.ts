/** A fetch is one receipted read. Its receipt then admits the requests of git's conversation for a short time. */
import type { ActionRecord } from '../../../shared/actions/action.ts';
import { gitFetch, type FetchInput } from '../../../shared/providers/git/capabilities.ts';
import { GitRefusal } from '../../../shared/providers/git/errors.ts';
import { GIT_LIMITS } from '../../../shared/providers/git/limits.ts';
import { encodeLine, FLUSH_PACKET } from '../../../shared/providers/git/packets.ts';
import type { FetchOutput, RemotePayload } from '../../../shared/providers/git/payloads.ts';
import { Refusal } from '../../../shared/refusal.ts';
import { MINUTE_MS } from '../../../shared/time.ts';
import type { Provider } from '../provider.ts';
import type { GitHosts } from './hosts.ts';
import type { Remote, ServiceOptions } from './smart-http.ts';

const FETCH_LIFETIME_MS = 10 * MINUTE_MS;
/** Others, such as `bundle-uri`, would send git to another server. */
const RELAYED_CAPABILITY = /^(?:ls-refs|fetch|object-format)(?:=|$)/;

async function readCapabilities(remote: Remote): Promise<FetchOutput['capabilities']> {
  const lines: string[] = [];
  for await (const line of remote.readAdvertisement('git-upload-pack', { isVersion2: true })) {
    if (lines.length === 0 && line !== 'version 2') return null;
    lines.push(line.replace(/\bpackfile-uris\b ?/, ''));
  }
  return lines.length === 0 ? null : lines.filter((line) => RELAYED_CAPABILITY.test(line));
}

export function createFetchProvider(hosts: GitHosts): Provider<FetchInput, RemotePayload> {
  return {
    capability: gitFetch,
    getRepository: (input) => hosts.getRepository(input),
    listCandidateAccounts: (input) => hosts.listCandidateAccounts(input),
    prepare: async (input) => ({ payload: (await hosts.openRemote(input)).pinned }),
    describe: ({ repository, url }) => ({ title: `Fetch ${repository}`, target: repository, effect: url }),
    getSearchText: ({ url }) => url,
    async execute(payload) {
      const remote = await hosts.openRemote(payload);
      const { account, repository } = payload;
      return {
        kind: 'confirmed',
        signal: 'repository_opened',
        result: { account, repository, summary: `Opened ${repository} for git to fetch.` },
        output: { capabilities: await readCapabilities(remote) },
      };
    },
  };
}

export function checkFetchOpen(
  { id, capability, status, updated_at, erased_at }: ActionRecord,
  nowMs: number,
): void {
  const isRecent = nowMs - Date.parse(updated_at) < FETCH_LIFETIME_MS;
  if (capability === gitFetch.id && status === 'completed' && isRecent && !erased_at) return;
  throw new GitRefusal(
    'fetch_closed',
    `${id} is not a fetch that completed in the last ten minutes. Fetch again.`,
  );
}

/** The refs of a server that speaks only protocol version 0. */
export async function* relayAdvertisement(remote: Remote, signal: AbortSignal): AsyncGenerator<string> {
  for await (const line of remote.readAdvertisement('git-upload-pack', { signal })) yield encodeLine(line);
  yield FLUSH_PACKET;
}

/** The request is buffered, since some servers refuse a chunked body. The response is streamed. */
export async function relayRequest(
  remote: Remote,
  request: AsyncIterable<Uint8Array>,
  options: ServiceOptions,
): Promise<AsyncIterable<Uint8Array>> {
  const chunks: Uint8Array[] = [];
  let byteCount = 0;
  for await (const chunk of request) {
    if ((byteCount += chunk.length) > GIT_LIMITS.fetchRequestBytes)
      throw new Refusal(
        'too_large',
        `A request of a fetch exceeds ${GIT_LIMITS.fetchRequestBytes} bytes. Fetch fewer refs.`,
      );
    chunks.push(chunk);
  }
  return remote.callService('git-upload-pack', Buffer.concat(chunks), options);
}
