import type { AccountInfo } from '../../../shared/accounts/account.ts';
import type {
  CliTakeover,
  GitHubAccountStatus,
  GitHubSettings,
  GitHubSignIn,
} from '../../../shared/providers/github/channels.ts';
import { GitHubRefusal } from '../../../shared/providers/github/errors.ts';
import { getLogin, type Pinned } from '../../../shared/providers/github/payloads.ts';
import { Refusal } from '../../../shared/refusal.ts';
import type { AccountStore } from '../../accounts/account-store.ts';
import {
  GITHUB_PROVIDER,
  listGitHubAccounts,
  requireGitHubSecret,
  type GitHubSecret,
} from '../../accounts/github.ts';
import type { DevicePrompt, OAuthGrant } from '../../accounts/oauth/grant.ts';
import type { Ports } from '../ports.ts';
import { Api } from './api.ts';
import type { TokenSource } from './authentication.ts';
import { ignoreStatuses } from './errors.ts';
import { parseRepositoryName, Remote } from './remote.ts';
import * as replies from './replies.ts';
import { parseServerOrigin } from './server.ts';

/** `workflow` is needed to change a file under .github/workflows. */
const SCOPE = 'repo workflow';

interface Session {
  readonly api: Api;
  readonly account: string;
  readonly server: string;
  readonly credential_id: string;
}

/** The connected GitHub accounts, and the repositories that are reached through them. */
export class Account {
  readonly #store: AccountStore;
  readonly #now: () => number;
  /** By account id. */
  readonly #sessions = new Map<string, Session>();

  constructor({ accounts, now }: Ports) {
    this.#store = accounts;
    this.#now = now;
  }

  listAccounts(): AccountInfo[] {
    return listGitHubAccounts(this.#store);
  }

  listStatuses(): GitHubAccountStatus[] {
    return this.listAccounts().map((info) => {
      const { account, server, api } = this.#openSession(info);
      const client_id = this.#store.tokens.getGrant(info.id)?.client_id;
      return { account, server, client_id, problem: api.lastErrorMessage };
    });
  }

  async connect({ server, token, replaces }: GitHubSettings, signal?: AbortSignal): Promise<void> {
    await this.#saveAccount({ server: parseServerOrigin(server), token }, token, replaces, signal);
  }

  async signIn({ client_id, replaces, ...settings }: GitHubSignIn, prompt: DevicePrompt): Promise<void> {
    const server = parseServerOrigin(settings.server);
    const oauth = await this.#obtainGrant(server, client_id, prompt);
    await this.#saveAccount({ server, oauth }, oauth.access_token, replaces, prompt.signal);
  }

  /** Refuses another user's sign-in, since the account keeps its credential id. */
  async renewSignIn(name: string, prompt: DevicePrompt): Promise<void> {
    const info = this.#store.findAccount(GITHUB_PROVIDER, name);
    const previous = info && this.#store.tokens.getGrant(info.id);
    if (!previous) throw new Refusal('not_connected', `${name} is not connected by a sign-in.`);
    const session = this.#openSession(info);
    const grant = await this.#obtainGrant(session.server, previous.client_id, prompt);
    const login = await this.#fetchTokenLogin(session.server, grant.access_token, prompt.signal);
    if (login !== getLogin(session))
      throw new Refusal(
        'sign_in_mismatch',
        `You signed in as ${login}, not as ${getLogin(session)}. Nothing was saved.`,
      );
    this.#store.tokens.renewGrant(info, grant);
    session.api.lastErrorMessage = null;
  }

  /** The CLI is logged out only after its token has been tested and stored. */
  async takeOverCliLogin(
    { log_out, replaces, ...settings }: CliTakeover,
    signal?: AbortSignal,
  ): Promise<{ is_logged_out: boolean }> {
    const { logOutCli, readCliToken } = await import('./cli-login.ts');
    const server = parseServerOrigin(settings.server);
    const { host } = new URL(server);
    const token = await readCliToken(host, signal);
    const login = await this.#saveAccount({ server, token }, token, replaces, signal);
    return { is_logged_out: log_out && (await logOutCli(host, login, token)) };
  }

  disconnect(name: string): void {
    const id = this.#store.findAccount(GITHUB_PROVIDER, name)?.id;
    if (id === undefined) return;
    this.#store.removeAccount(id);
    this.#sessions.delete(id);
  }

  async testConnection(name: string, signal?: AbortSignal): Promise<void> {
    const session = this.requireSession(name);
    const login = await fetchLogin(session.api, signal);
    if (login !== getLogin(session)) {
      throw new Refusal(
        'account_changed',
        `The token now belongs to ${login}, not ${getLogin(session)}. Connect again.`,
      );
    }
  }

  /** Opens a repository by name, to prepare an action. `input.account` is the one that the gate selected. */
  async openRepository(input: { readonly account?: string; readonly repository: string }): Promise<Remote> {
    const name = input.repository;
    const { api, account, server } = this.requireSession(input.account);
    const found = await api
      .sendRequest(replies.repository, (rest) => rest.repos.get(parseRepositoryName(name)))
      .catch(ignoreStatuses(404));
    if (found?.full_name.toLowerCase() !== name.toLowerCase()) {
      throw new GitHubRefusal(
        'repository_not_found',
        `There is no repository ${name} that ${account} can see. Check its name, and the token's access.`,
      );
    }
    const { id: repository_id, full_name: repository, default_branch } = found;
    return new Remote(api, { account, server, repository, repository_id, default_branch }, found);
  }

  /** Opens the repository in `pinned`, as its account. Refuses if its name now resolves to another `repository_id`. */
  async reopenRepository(pinned: Pinned): Promise<Remote> {
    if (this.listAccounts().length > 0 && !this.#store.findAccount(GITHUB_PROVIDER, pinned.account))
      throw new Refusal('account_changed', `The GitHub account ${pinned.account} is no longer connected.`);
    if (this.requireSession(pinned.account).server !== pinned.server) {
      throw new GitHubRefusal('server_changed', `Countersign is no longer connected to ${pinned.server}.`);
    }
    const remote = await this.openRepository(pinned);
    if (remote.pinned.repository_id === pinned.repository_id) return remote;
    throw new GitHubRefusal(
      'repository_replaced',
      `${pinned.repository} is now a different repository from the one that was reviewed. Propose the action again.`,
    );
  }

  /** `name` is the `account` of a payload, or of an input that has passed the gate. */
  requireSession(name: string | undefined): Session {
    const info = name === undefined ? undefined : this.#store.findAccount(GITHUB_PROVIDER, name);
    if (info) return this.#openSession(info);
    throw new Refusal(
      'not_connected',
      'GitHub is not connected. Ask the principal to connect it under Connections in Countersign.',
    );
  }

  async #obtainGrant(server: string, client_id: string, prompt: DevicePrompt): Promise<OAuthGrant> {
    const { signInWithDevice } = await import('../../accounts/oauth/device-flow.ts');
    const endpoints = {
      device_authorization_endpoint: `${server}/login/device/code`,
      token_endpoint: `${server}/login/oauth/access_token`,
    };
    return signInWithDevice({ ...endpoints, client_id, scope: SCOPE }, prompt, this.#now);
  }

  async #fetchTokenLogin(server: string, token: string, signal?: AbortSignal): Promise<string> {
    if (!/^[!-~]+$/.test(token))
      throw new GitHubRefusal('invalid_token', 'A token has no spaces or special characters. Copy it again.');
    const login = await fetchLogin(new Api({ server, getToken: () => token }, this.#now), signal);
    signal?.throwIfAborted();
    return login;
  }

  /** Stores `secret` if GitHub accepts its `token`, and returns the login. */
  async #saveAccount(
    secret: GitHubSecret,
    token: string,
    replacedName: string | undefined,
    signal?: AbortSignal,
  ): Promise<string> {
    const login = await this.#fetchTokenLogin(secret.server, token, signal);
    const name = this.#createAccountName(secret.server, login, replacedName);
    this.#store.saveAccount(GITHUB_PROVIDER, name, secret, replacedName);
    return login;
  }

  #openSession(info: AccountInfo): Session {
    const { id, name, credential_id } = info;
    const opened = this.#sessions.get(id);
    if (opened?.credential_id === credential_id) return opened;
    const { server, token } = requireGitHubSecret(this.#store, id);
    const getToken: TokenSource = (rejected) => token ?? this.#store.tokens.getAccessToken(info, rejected);
    const session = { api: new Api({ server, getToken }, this.#now), account: name, server, credential_id };
    this.#sessions.set(id, session);
    return session;
  }

  /** The same login on two servers is two people, so beside an account on another server the name includes the host. */
  #createAccountName(server: string, login: string, replacedName: string | undefined): string {
    const statuses = this.listStatuses();
    const existing = statuses.find((status) => status.server === server && getLogin(status) === login);
    const hasOtherServer = statuses.some(
      (status) => status.account !== replacedName && status.server !== server,
    );
    return existing?.account ?? (hasOtherServer ? `${login}@${new URL(server).host}` : login);
  }
}

async function fetchLogin(api: Api, signal?: AbortSignal): Promise<string> {
  return (
    await api.sendRequest(
      replies.user,
      (rest) => rest.users.getAuthenticated({ request: { signal } }),
      signal,
    )
  ).login;
}
