/** One server's OAuth sign-in: it adds the access token to each request, and refreshes it. */
import type { SignInStatus } from '../../../../shared/providers/mcp/servers.ts';
import { Refusal } from '../../../../shared/refusal.ts';
import { fetchOutbound } from '../../../network/fetch.ts';
import type { StoredGrant } from './stored-grant.ts';

/** A long call can answer with the token that it was sent with, after several refreshes. */
const MAX_REMEMBERED_TOKENS = 16;

export type Fetch = (url: string | URL, init?: RequestInit) => Promise<Response>;

function isToolCall(init: RequestInit | undefined): boolean {
  return (
    typeof init?.body === 'string' && (JSON.parse(init.body) as { method?: string }).method === 'tools/call'
  );
}

export class SignIn {
  /** The current and the recent secrets, for redaction. The array is replaced whenever they change. */
  secrets: readonly string[] = [];
  /** Stores a changed grant. It runs before the new access token is used. */
  saveGrant: (grant: StoredGrant) => void = () => {};
  #grant: StoredGrant;
  #refreshing: Promise<void> | undefined;
  readonly #server: string;
  readonly #now: () => number;

  constructor(server: string, grant: StoredGrant, now: () => number) {
    this.#server = server;
    this.#now = now;
    this.#grant = grant;
    this.#setGrant(grant);
  }

  get grant(): StoredGrant {
    return this.#grant;
  }

  get status(): SignInStatus {
    if (this.#grant.is_expired) return 'expired';
    return this.#grant.missing_scope === undefined ? 'active' : 'insufficient_scope';
  }

  checkNotExpired(): void {
    if (this.#grant.is_expired)
      throw new Refusal(
        'sign_in_expired',
        `The sign-in to the MCP server ${this.#server} has expired, so nothing was sent. The principal must sign in again under Connections.`,
      );
  }

  /** After a 401 it refreshes, and sends the request again unless it is a tool call. */
  readonly fetchWithToken: Fetch = async (url, init) => {
    const { access_token, refresh_token, refresh_at_ms = Infinity } = this.#grant;
    if (refresh_token !== undefined && this.#now() >= refresh_at_ms) await this.#refreshToken(access_token);
    const sentToken = this.#grant.access_token;
    const response = await this.#sendRequest(url, init);
    if (response.status !== 401) return response;
    await response.body?.cancel();
    await this.#refreshToken(sentToken);
    this.checkNotExpired();
    if (!isToolCall(init)) return this.#sendRequest(url, init);
    throw new Refusal(
      'sign_in_failed',
      'The server refused the access token, so the tool did not run. The token has been refreshed.',
    );
  };

  /** Resolves once a refresh that is under way has been stored. */
  async waitUntilIdle(): Promise<void> {
    await Promise.allSettled([this.#refreshing]);
  }

  async #sendRequest(url: string | URL, init: RequestInit | undefined): Promise<Response> {
    this.checkNotExpired();
    const headers = new Headers(init?.headers);
    if (new URL(url).origin === new URL(this.#grant.server_url).origin)
      headers.set('authorization', `Bearer ${this.#grant.access_token}`);
    const response = await fetchOutbound(url, { ...init, headers });
    if (response.status !== 403) return response;
    const { error, scope = '' } = (await import('./flow.ts')).parseChallenge(response);
    if (error !== 'insufficient_scope') return response;
    await response.body?.cancel();
    if (scope !== this.#grant.missing_scope) this.#setGrant({ ...this.#grant, missing_scope: scope });
    throw new Refusal(
      'sign_in_failed',
      'The sign-in lacks a scope that this needs. The principal must sign in again under Connections.',
    );
  }

  /** One refresh at a time, since a server that rotates refresh tokens revokes the grant when one is used twice. */
  async #refreshToken(staleToken: string): Promise<void> {
    if (this.#grant.access_token !== staleToken || this.#grant.is_expired) return;
    await (this.#refreshing ??= import('./flow.ts')
      .then(({ refreshGrant }) => refreshGrant(this.#grant, this.#now))
      .then((grant) => this.#setGrant(grant))
      .finally(() => (this.#refreshing = undefined)));
  }

  #setGrant(grant: StoredGrant): void {
    this.#grant = grant;
    const secrets = [grant.access_token, grant.refresh_token, grant.client['client_secret']];
    const current = secrets.filter((secret) => typeof secret === 'string');
    this.secrets = [...new Set([...current, ...this.secrets])].slice(0, MAX_REMEMBERED_TOKENS);
    this.saveGrant(grant);
  }
}
