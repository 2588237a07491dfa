/** The client side of git's smart HTTP protocol. The credential stays in this process. */
import type { Readable } from 'node:stream';
import { GitRefusal } from '../../../shared/providers/git/errors.ts';
import { GIT_LIMITS } from '../../../shared/providers/git/limits.ts';
import { decodeLine, PacketError, PacketReader } from '../../../shared/providers/git/packets.ts';
import type { RemotePayload } from '../../../shared/providers/git/payloads.ts';
import { getErrorMessage, Refusal } from '../../../shared/refusal.ts';
import { MINUTE_MS } from '../../../shared/time.ts';
import { requestOutbound } from '../../network/fetch.ts';

/** Hosts recognise a smart client by this prefix. */
const USER_AGENT = 'git/2.0 (Countersign)';
const LIST_TIMEOUT_MS = MINUTE_MS;
/** A server may run its hooks, or build a pack, for this long without sending a byte. */
const SERVICE_TIMEOUT_MS = 10 * MINUTE_MS;
const MAX_ERROR_CHARACTERS = 500;

export type Service = 'git-upload-pack' | 'git-receive-pack';

export interface Credential {
  readonly username: string;
  readonly token: string;
  readonly isGitHub?: true;
  /** Another token, or `rejectedToken` if it cannot be refreshed. Throws if the sign-in has expired. */
  readonly refreshToken?: (rejectedToken: string) => Promise<string>;
}

export interface ServiceOptions {
  readonly isVersion2?: boolean;
  readonly contentLength?: number;
  readonly signal?: AbortSignal;
}

/** The server answered with a status that shows that it did not run the service. */
export class DeclinedRefusal extends GitRefusal {}

export interface Advertisement {
  /** Branches and tags. */
  readonly refs: ReadonlyMap<string, string>;
  readonly capabilities: ReadonlySet<string>;
}

/** One repository, with the credential of one account. */
export class Remote {
  readonly pinned: RemotePayload;
  readonly #credential: Credential;
  /** A rejected token stays in the list, so that it is still masked. */
  readonly #tokens: [current: string, ...rejected: string[]];

  constructor(pinned: RemotePayload, credential: Credential) {
    this.pinned = pinned;
    this.#credential = credential;
    this.#tokens = [credential.token];
  }

  /** The token for the same server's REST API, if it is GitHub. */
  getGitHubToken(): string | null {
    return this.#credential.isGitHub ? this.#tokens[0] : null;
  }

  /** For text from the server, which may repeat the request's headers. */
  maskCredential(text: string): string {
    return this.#tokens
      .flatMap((token) => [this.#encodeBasicToken(token), token])
      .reduce((masked, secret) => masked.replaceAll(secret, '[credential]'), text);
  }

  /** Converts a network or framing error. */
  toRefusal(error: unknown): Refusal {
    if (error instanceof Refusal) return error;
    const cause = this.maskCredential(getErrorMessage(error));
    return new GitRefusal('remote_failed', `The request to ${this.pinned.url} failed: ${cause}.`);
  }

  /** The lines of the advertisement of `service`, without its header. Stopping early closes the response. */
  async *readAdvertisement(service: Service, options: ServiceOptions = {}): AsyncGenerator<string> {
    const body = await this.#sendRequest(`info/refs?service=${service}`, `${service}-advertisement`, options);
    try {
      const reader = new PacketReader(body);
      let byteCount = 0;
      for (let packet; !(packet = await reader.readPacket())?.isFlush;) {
        if (!packet) throw new PacketError('the list of refs is truncated');
        if ((byteCount += packet.bytes.length) > GIT_LIMITS.refListBytes)
          throw new PacketError(`the list of refs exceeds ${GIT_LIMITS.refListBytes} bytes`);
        const line = decodeLine(packet.data);
        if (line.startsWith('ERR ')) throw new PacketError(line.slice(4, MAX_ERROR_CHARACTERS));
        if (line.startsWith('# service=')) await reader.readLines(MAX_ERROR_CHARACTERS);
        else yield line;
      }
      // Reading to the end keeps the connection for the next request.
      await reader.readPacket();
    } catch (error) {
      throw this.toRefusal(error);
    } finally {
      body.destroy();
    }
  }

  /** The refs as the host shows them to a push. */
  async listRefs(): Promise<Advertisement> {
    const refs = new Map<string, string>();
    let capabilities: Set<string> | undefined;
    for await (const line of this.readAdvertisement('git-receive-pack')) {
      const [entry = '', capabilityList] = line.split('\0');
      if (capabilityList !== undefined) capabilities ??= new Set(capabilityList.trim().split(' '));
      const [, oid, ref] = /^([0-9a-f]{40}) (refs\/(?:heads|tags)\/[^^]+)$/.exec(entry) ?? [];
      if (oid && ref) refs.set(ref, oid);
    }
    if (capabilities?.has('object-format=sha256'))
      throw new GitRefusal('invalid_remote', 'Countersign cannot push to a SHA-256 repository.');
    if (!capabilities?.has('report-status'))
      throw new GitRefusal('remote_failed', `${this.pinned.url} does not report the result of a push.`);
    return { refs, capabilities };
  }

  /** Null if `HEAD` names no existing branch. Only the first line of the advertisement is read. */
  async readDefaultBranch(): Promise<string | null> {
    for await (const line of this.readAdvertisement('git-upload-pack'))
      return /[\0 ]symref=HEAD:refs\/heads\/([^ ]+)/.exec(line)?.[1] ?? null;
    return null;
  }

  /** Resolves with the unread response. It is never retried. */
  callService(
    service: Service,
    body: Uint8Array | AsyncIterable<Uint8Array>,
    options: ServiceOptions = {},
  ): Promise<Readable> {
    return this.#sendRequest(service, `${service}-result`, options, body);
  }

  #encodeBasicToken(token: string): string {
    return Buffer.from(`${this.#credential.username}:${token}`).toString('base64');
  }

  /** Whether there is another token now. */
  async #refreshToken(rejectedToken: string): Promise<boolean> {
    const token = await this.#credential.refreshToken?.(rejectedToken);
    if (token === undefined || token === rejectedToken) return false;
    this.#tokens.unshift(token);
    return true;
  }

  /** After a 401 the token is refreshed, but only a GET is sent again, and only once. */
  async #sendRequest(
    path: string,
    expectedType: string,
    options: ServiceOptions,
    body?: Uint8Array | AsyncIterable<Uint8Array>,
  ): Promise<Readable> {
    const { isVersion2, contentLength, signal } = options;
    const [token] = this.#tokens;
    const { url, account } = this.pinned;
    const timeoutMs = body ? SERVICE_TIMEOUT_MS : LIST_TIMEOUT_MS;
    const response = await requestOutbound(new URL(`${url}/${path}`), {
      method: body ? 'POST' : 'GET',
      headers: {
        authorization: `Basic ${this.#encodeBasicToken(token)}`,
        'user-agent': USER_AGENT,
        'cache-control': 'no-cache',
        ...(isVersion2 && { 'git-protocol': 'version=2' }),
        ...(body && {
          'content-type': `application/x-${path}-request`,
          accept: `application/x-${expectedType}`,
        }),
        ...(contentLength !== undefined && { 'content-length': String(contentLength) }),
      },
      // undici takes an async iterable, which its types omit.
      body: body as Uint8Array | undefined,
      headersTimeout: timeoutMs,
      bodyTimeout: timeoutMs,
      signal,
    }).catch((error: unknown) => {
      throw this.toRefusal(error);
    });
    const { statusCode, headers } = response;
    // Destroying an unread body emits an error, and a reader gets errors from its iterator.
    response.body.on('error', () => {});
    const contentType = String(headers['content-type']);
    if (statusCode === 200 && contentType.startsWith(`application/x-${expectedType}`)) return response.body;

    const detail = contentType.startsWith('text/plain') ? await this.#readErrorText(response.body) : '';
    response.body.destroy();
    if (statusCode === 401 && token === this.#credential.token) {
      // A failed refresh must not replace the `DeclinedRefusal`, which shows that a POST had no effect.
      if (body) await this.#refreshToken(token).catch(() => {});
      else if (await this.#refreshToken(token)) return this.#sendRequest(path, expectedType, options);
    }
    if (statusCode >= 300 && statusCode < 400) {
      const location = this.maskCredential(String(headers['location'])).split('/info/refs')[0];
      const message = `${url} redirects to ${location?.slice(0, MAX_ERROR_CHARACTERS)}. Countersign follows no redirect: set the remote to the new URL.`;
      throw new DeclinedRefusal('remote_failed', message);
    }
    const answer = `${url} answered with status ${statusCode}${detail && ` (${detail})`}`;
    if ([401, 403, 404].includes(statusCode))
      throw new DeclinedRefusal('remote_denied', `${answer}. Check the URL, and the access of ${account}.`);
    if (statusCode >= 400 && statusCode < 500) throw new DeclinedRefusal('remote_failed', `${answer}.`);
    throw new GitRefusal(
      'remote_failed',
      `${answer}${statusCode === 200 ? ', but not as a git server' : ''}.`,
    );
  }

  async #readErrorText(body: Readable): Promise<string> {
    const [chunk = ''] = await body
      .take(1)
      .toArray()
      .catch(() => []);
    return this.maskCredential(String(chunk)).trim().slice(0, MAX_ERROR_CHARACTERS);
  }
}
