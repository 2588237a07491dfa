/** Maps a URL to the accounts that can reach it: those on a GitHub server, and those of other git hosts. */
import { z } from 'zod';
import { isSameAccountName, type AccountInfo } from '../../../shared/accounts/account.ts';
import type { FetchInput } from '../../../shared/providers/git/capabilities.ts';
import type { GitHostSettings, GitHostView } from '../../../shared/providers/git/channels.ts';
import { Refusal } from '../../../shared/refusal.ts';
import type { AccountStore } from '../../accounts/account-store.ts';
import { GITHUB_ORIGIN } from '../../accounts/github-server.ts';
import { getGitHubToken, GITHUB_PROVIDER, listGitHubAccounts } from '../../accounts/github.ts';
import { getRepositoryName, parseHostOrigin, parseRemoteUrl } from './remote-url.ts';
import { Remote, type Credential } from './smart-http.ts';

const GIT_PROVIDER = 'git';
/** GitHub ignores the user name of a token, except for an app's, which needs this one. */
const GITHUB_USERNAME = 'x-access-token';

const hostSecretSchema = z.object({ origin: z.string(), username: z.string(), token: z.string() });

export class GitHosts {
  readonly #accounts: AccountStore;

  constructor(accounts: AccountStore) {
    this.#accounts = accounts;
  }

  listHosts(): GitHostView[] {
    return this.#accounts.listAccounts(GIT_PROVIDER).flatMap(({ id, name }) => {
      const secret = this.#accounts.getSecret(id, hostSecretSchema);
      return secret ? { id, name, origin: secret.origin, username: secret.username } : [];
    });
  }

  /** The same user name and host replace the token. */
  connectHost({ server, username, token }: GitHostSettings): void {
    const origin = parseHostOrigin(server);
    if (origin === GITHUB_ORIGIN)
      throw new Refusal(
        'invalid_input',
        'git uses the GitHub connection for github.com. Connect the account there.',
      );
    if (/[:\p{Cc}]/u.test(username))
      throw new Refusal('invalid_input', 'The user name cannot contain a colon or a control character.');
    this.#accounts.saveAccount(GIT_PROVIDER, `${username}@${new URL(origin).host}`, {
      origin,
      username,
      token,
    });
  }

  disconnectHost(id: string): void {
    if (this.#accounts.getAccount(id)?.provider === GIT_PROVIDER) this.#accounts.removeAccount(id);
  }

  listCandidateAccounts({ url }: FetchInput): AccountInfo[] {
    const { origin } = parseRemoteUrl(url);
    const hostAccounts = this.#accounts
      .listAccounts(GIT_PROVIDER)
      .filter(({ id }) => this.#accounts.getSecret(id, hostSecretSchema)?.origin === origin);
    const candidates = [...listGitHubAccounts(this.#accounts, origin), ...hostAccounts];
    if (candidates.length > 0) return candidates;
    throw new Refusal(
      'not_connected',
      `No account is connected for ${origin}. Ask the principal to connect one under Connections in Countersign.`,
    );
  }

  /** The name depends on the URL and not on the account, so that no account evades a rule about the repository. */
  getRepository({ url }: FetchInput): string {
    const parsed = parseRemoteUrl(url);
    const isGitHub =
      parsed.origin === GITHUB_ORIGIN || listGitHubAccounts(this.#accounts, parsed.origin).length > 0;
    return getRepositoryName(parsed, isGitHub);
  }

  /** `input.account` is the one that the gate selected. */
  async openRemote(input: FetchInput): Promise<Remote> {
    const account = this.listCandidateAccounts(input).find(({ name }) =>
      isSameAccountName(name, input.account ?? ''),
    );
    const credential = account && (await this.#readCredential(account));
    if (!account || !credential)
      throw new Refusal('not_connected', `The account ${input.account} is no longer connected.`);
    const pinned = {
      account: account.name,
      url: parseRemoteUrl(input.url).href,
      repository: this.getRepository(input),
    };
    return new Remote(pinned, credential);
  }

  async #readCredential({ id, provider }: AccountInfo): Promise<Credential | undefined> {
    if (provider !== GITHUB_PROVIDER) return this.#accounts.getSecret(id, hostSecretSchema);
    const getToken = (rejectedToken?: string): Promise<string> =>
      getGitHubToken(this.#accounts, id, rejectedToken);
    return { username: GITHUB_USERNAME, token: await getToken(), isGitHub: true, refreshToken: getToken };
  }
}
