import type { AccountInfo } from '../../../shared/accounts/account.ts';
import { parseOrRefuse } from '../../../shared/parse.ts';
import type { EmailInput } from '../../../shared/providers/mail/capabilities.ts';
import { MailRefusal } from '../../../shared/providers/mail/errors.ts';
import {
  mailSettingsSchema,
  mailSignInSchema,
  type MailSignIn,
  type MailSettings,
  type MailStatus,
} from '../../../shared/providers/mail/settings.ts';
import { Refusal } from '../../../shared/refusal.ts';
import type { AccountStore } from '../../accounts/account-store.ts';
import type { OAuthGrant, SignInPrompt } from '../../accounts/oauth/grant.ts';
import type { Ports } from '../ports.ts';
import { MailAccount, type Account } from './account.ts';
import { listOwnAddresses } from './address.ts';
import {
  hasSameLogin,
  isSameJson,
  normaliseSettings,
  storedAccountSchema,
  toStatus,
  type StoredAccount,
} from './stored-account.ts';

const PROVIDER = 'mail';

/** The connected mail accounts, by address. */
export class MailAccounts {
  readonly #store: AccountStore;
  readonly #now: () => number;
  /** By account id. */
  readonly #opened = new Map<string, { credentialId: string; mail: MailAccount }>();

  constructor({ accounts, now }: Ports) {
    this.#store = accounts;
    this.#now = now;
  }

  findAccount(address: string): MailAccount | undefined {
    const info = this.#store.findAccount(PROVIDER, address);
    return info && this.#openAccount(info);
  }

  /** `address` is the `account` of a payload, or of an input that has passed the gate. */
  requireAccount(address: string | undefined): MailAccount {
    const mail = address === undefined ? undefined : this.findAccount(address);
    if (mail) return mail;
    const cause = address === undefined ? 'No mail account is connected' : `${address} is not connected`;
    throw new Refusal('not_connected', `${cause}. The principal can change that in Connections.`);
  }

  listStatuses(): MailStatus[] {
    return this.#store.listAccounts(PROVIDER).map((info) => this.#getStatus(info));
  }

  /** The addresses and aliases of all accounts. */
  listOwnAddresses(): string[] {
    return this.listStatuses().flatMap(listOwnAddresses);
  }

  /** Without `account`, a `from` that belongs to some accounts rules out the others. */
  async listSenderAccounts({ account, from }: Pick<EmailInput, 'account' | 'from'>): Promise<AccountInfo[]> {
    const connected = this.#store.listAccounts(PROVIDER);
    if (connected.length < 2 || account !== undefined || from === undefined) return connected;
    const { filterSenderAccounts } = await import('./mailboxes.ts');
    const senders = filterSenderAccounts(
      from,
      connected.map((info) => ({ ...this.#getStatus(info), info })),
    );
    return senders.length > 0 ? senders.map(({ info }) => info) : connected;
  }

  /** Saves the settings only if both servers accept them. Unchanged settings keep their credential id. */
  async connect(input: MailSettings, signal?: AbortSignal): Promise<void> {
    const {
      replaces,
      password: typedPassword,
      ...fields
    } = parseOrRefuse(mailSettingsSchema, input, 'settings');
    const settings = normaliseSettings(fields);
    const current = this.#findStored(replaces ?? settings.address)?.stored;
    // A stored password is never sent to another server than the one that it was typed for.
    const password =
      typedPassword ?? (current && hasSameLogin(settings, current) ? current.password : undefined);
    if (password === undefined)
      throw new MailRefusal('password_needed', 'Enter the password, since the user name or a server is new.');
    const account = { ...settings, password };
    if (isSameJson(account, current)) return;
    const mail = await this.#requireWorkingAccount(account, signal);
    const id = this.#store.saveAccount(PROVIDER, account.address, account, replaces);
    const saved = this.#store.getAccount(id);
    if (saved?.name === account.address) this.#opened.set(id, { credentialId: saved.credential_id, mail });
  }

  /** As `connect`. It opens the browser unless the account has a working sign-in for the same client and servers. */
  async signIn(input: MailSignIn, prompt: SignInPrompt): Promise<void> {
    const { replaces, oauth_client, ...fields } = parseOrRefuse(mailSignInSchema, input, 'settings');
    const settings = normaliseSettings(fields);
    const current = this.#findStored(replaces ?? settings.address);
    const storedClient = current?.stored.oauth_client;
    const isSameClient = isSameJson(
      { ...oauth_client, client_secret: oauth_client.client_secret ?? storedClient?.client_secret },
      storedClient,
    );
    const account = { ...settings, oauth_client: isSameClient && storedClient ? storedClient : oauth_client };

    let grant: OAuthGrant | undefined;
    if (
      current &&
      isSameClient &&
      hasSameLogin(settings, current.stored) &&
      !current.stored.oauth?.is_expired
    ) {
      const getAccessToken = (rejected?: string): Promise<string> =>
        this.#store.tokens.getAccessToken(current.info, rejected);
      await this.#requireWorkingAccount({ ...settings, getAccessToken }, prompt.signal);
      // Read only now, since the login may have rotated the tokens.
      await getAccessToken();
      grant = this.#store.tokens.getGrant(current.info.id);
    }
    grant ??= await this.#obtainGrant(account, prompt);
    this.#store.saveAccount(PROVIDER, account.address, { ...account, oauth: grant }, replaces);
  }

  /** Refuses another user's sign-in, since the account keeps its credential id. */
  async renewSignIn(address: string, prompt: SignInPrompt): Promise<void> {
    const current = this.#findStored(address);
    const { oauth_client, oauth } = current?.stored ?? {};
    if (!current || !oauth_client)
      throw new Refusal('not_connected', `${address} is not connected by a sign-in.`);
    const grant = await this.#obtainGrant({ ...toStatus(current.stored), oauth_client }, prompt);
    if (grant.subject !== oauth?.subject)
      throw new Refusal(
        'sign_in_mismatch',
        `That sign-in is not the user who connected ${address}. Nothing was saved.`,
      );
    this.#store.tokens.renewGrant(current.info, grant);
    this.findAccount(address)?.invalidateHealthCache();
  }

  disconnect(address: string): void {
    const id = this.#store.findAccount(PROVIDER, address)?.id;
    if (id === undefined) return;
    this.#store.removeAccount(id);
    this.#opened.delete(id);
  }

  async #obtainGrant(account: Required<MailStatus>, prompt: SignInPrompt): Promise<OAuthGrant> {
    const { signInToMail } = await import('./sign-in.ts');
    const grant = await signInToMail(account, account.oauth_client, prompt, this.#now);
    await this.#requireWorkingAccount(
      { ...account, getAccessToken: async () => grant.access_token },
      prompt.signal,
    );
    return grant;
  }

  async #requireWorkingAccount(account: Account, signal?: AbortSignal): Promise<MailAccount> {
    const mail = new MailAccount(account, this.#now);
    const health = await mail.testConnection(signal);
    const problem = [...new Set([health.smtp, health.imap])].filter(Boolean).join(' ');
    if (problem) throw new MailRefusal('connection_failed', problem);
    return mail;
  }

  #findStored(address: string): { info: AccountInfo; stored: StoredAccount } | undefined {
    const info = this.#store.findAccount(PROVIDER, address);
    const stored = info && this.#store.getSecret(info.id, storedAccountSchema);
    return stored && { info, stored };
  }

  #getStatus(info: AccountInfo): MailStatus {
    return toStatus(this.#openAccount(info).requireAccount());
  }

  #openAccount(info: AccountInfo): MailAccount {
    const { id, name, credential_id } = info;
    const opened = this.#opened.get(id);
    if (opened?.credentialId === credential_id) return opened.mail;
    const stored = this.#store.getSecret(id, storedAccountSchema);
    if (!stored)
      throw new Refusal('not_connected', `The settings of ${name} cannot be read. Connect it again.`);
    const login = stored.oauth
      ? { getAccessToken: (rejected?: string) => this.#store.tokens.getAccessToken(info, rejected) }
      : { password: stored.password };
    const mail = new MailAccount({ ...toStatus(stored), address: name, ...login }, this.#now);
    this.#opened.set(id, { credentialId: credential_id, mail });
    return mail;
  }
}
