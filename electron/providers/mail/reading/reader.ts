import type { AccountInfo } from '../../../../shared/accounts/account.ts';
import type { OrdinaryGrants } from '../../../../shared/agents/agent.ts';
import { findMailLimits } from '../../../../shared/agents/mail-grant.ts';
import type { MailAccount } from '../account.ts';
import type { MailAccounts } from '../accounts.ts';
import { parseMessageId } from '../message-id.ts';
import { requireMailLimits } from './grants.ts';
import { ReadSession } from './session.ts';
import { createNotFoundError, findMessage, type StoredMessage } from './stored-message.ts';

/** Reads received mail, over one kept connection for each account. */
export class MailReader {
  readonly now: () => number;
  readonly #accounts: MailAccounts;
  /** By address. A new credential gives a new `mail`. */
  readonly #sessions = new Map<string, { readonly mail: MailAccount; readonly session: ReadSession }>();

  constructor(accounts: MailAccounts, now: () => number) {
    this.#accounts = accounts;
    this.now = now;
  }

  getSession(account: string): ReadSession {
    const mail = this.#accounts.requireAccount(account);
    const kept = this.#sessions.get(account);
    if (kept?.mail === mail) return kept.session;
    kept?.session.close();
    const session = new ReadSession(() => mail.requireAccount());
    this.#sessions.set(account, { mail, session });
    return session;
  }

  /** The whole message `id`, if `grants` cover it. */
  async requireMessage(grants: OrdinaryGrants, account: string, id: string): Promise<StoredMessage> {
    const query = { id, limits: requireMailLimits(grants, account), nowMs: this.now(), whole: true };
    const message = await findMessage(this.getSession(account), query);
    if (message) return message;
    throw createNotFoundError(id, account);
  }

  /**
   * Those of `candidates` that hold the message, within the limits of `grants` if they are given. An account that
   * received it wins over one that sent it. An account whose server fails is left out. If `grants` cover some of them
   * and none holds it, throws that failure or `message_not_found`.
   */
  async listHoldingAccounts(
    candidates: readonly AccountInfo[],
    messageId: string,
    grants?: OrdinaryGrants,
  ): Promise<AccountInfo[]> {
    const id = parseMessageId(messageId);
    const errors: unknown[] = [];
    const lookups = candidates.map(async (info) => {
      const limits = grants ? findMailLimits(grants, info.name) : {};
      if (!id || !limits) return [];
      const query = { id, limits, nowMs: this.now(), whole: false };
      const message = await findMessage(this.getSession(info.name), query).catch(
        (error: unknown) => void errors.push(error),
      );
      return message ? [{ info, isAuthor: message.sender === info.name.toLowerCase() }] : [];
    });
    const holders = (await Promise.all(lookups)).flat();
    const readableNames = candidates
      .map(({ name }) => name)
      .filter((name) => grants && findMailLimits(grants, name));
    if (id && holders.length === 0 && readableNames.length > 0)
      throw errors[0] ?? createNotFoundError(id, readableNames.join(' or '));
    const recipients = holders.filter(({ isAuthor }) => !isAuthor);
    return (recipients.length > 0 ? recipients : holders).map(({ info }) => info);
  }

  close(): void {
    for (const { session } of this.#sessions.values()) session.close();
  }
}
