/** The providers of `email.message.search` and `email.message.read`. The IMAP code loads at their first use. */
import { isDeepStrictEqual } from 'node:util';
import { grantsAccount, type AccountInfo } from '../../../../shared/accounts/account.ts';
import type { OrdinaryGrants } from '../../../../shared/agents/agent.ts';
import type { JsonObject } from '../../../../shared/json.ts';
import { findMailLimits } from '../../../../shared/agents/mail-grant.ts';
import type { Rule } from '../../../../shared/policy/rule.ts';
import type { EmailInput, EmailPayload } from '../../../../shared/providers/mail/capabilities.ts';
import {
  messageRead,
  messageSearch,
  type ReadInput,
  type ReadPayload,
  type SearchInput,
  type SearchPayload,
} from '../../../../shared/providers/mail/reading.ts';
import type { Ports } from '../../ports.ts';
import type { Provider } from '../../provider.ts';
import type { MailAccounts } from '../accounts.ts';
import { checkMessageGranted, createGrantChangedError, requireMailLimits, usesOriginal } from './grants.ts';
import type { MailReader } from './reader.ts';

/** The engine asks for sign-in mail by downgrading an allow rule, which the capability's default is not. */
export const ALLOW_READ_RULE: Rule = {
  id: 'granted_mail',
  source: 'provider',
  effect: 'allow',
  capability: messageRead.id,
  bounds: {},
  reason: 'the agent’s grant covers it',
};

function getHeaderText({ from, to, cc, subject }: JsonObject): string {
  return [from, to, cc, subject].filter((value) => typeof value === 'string').join('\n');
}

export class MailReading {
  readonly #ports: Ports;
  readonly #accounts: MailAccounts;
  #reader: Promise<MailReader> | undefined;

  constructor(ports: Ports, accounts: MailAccounts) {
    this.#ports = ports;
    this.#accounts = accounts;
  }

  getReader(): Promise<MailReader> {
    return (this.#reader ??= import('./reader.ts').then(
      ({ MailReader }) => new MailReader(this.#accounts, this.#ports.now),
    ));
  }

  async close(): Promise<void> {
    (await this.#reader)?.close();
  }

  /** Without `account` or `from`, a reply or forward goes from the account that holds the original. */
  async listSenderAccounts(input: EmailInput, grants: OrdinaryGrants): Promise<AccountInfo[]> {
    const candidates = await this.#accounts.listSenderAccounts(input);
    const id = input.forward || input.in_reply_to;
    if (!id || input.account !== undefined) return candidates;
    return this.#preferHolders(candidates, id, grants, usesOriginal(input));
  }

  checkOriginalGranted({ account, original }: EmailPayload, grants: OrdinaryGrants): void {
    if (original) checkMessageGranted(grants, account, original, this.#ports.now());
  }

  createSearchProvider(): Provider<SearchInput, SearchPayload> {
    return {
      capability: messageSearch,
      listCandidateAccounts: (input, _isGranted, grants) => this.#listReadableAccounts(input, grants),
      prepare: async (input, context) =>
        (await import('./operations.ts')).prepareSearch(
          await this.getReader(),
          this.#pinAccount(input),
          context,
        ),
      describe: (payload) => ({ title: describeSearch(payload), target: payload.account, effect: payload }),
      getSearchText: ({ query = '', from = '' }) => `${query}\n${from}`,
      getOutputSearchText: ({ messages }) => (messages as JsonObject[]).map(getHeaderText).join('\n'),
      checkGrants({ account, limits }, grants) {
        if (!isDeepStrictEqual(requireMailLimits(grants, account), limits)) throw createGrantChangedError();
      },
      execute: async (payload) =>
        (await import('./operations.ts')).executeSearch(await this.getReader(), payload),
    };
  }

  createReadProvider(): Provider<ReadInput, ReadPayload> {
    return {
      capability: messageRead,
      listCandidateAccounts: (input, _isGranted, grants) => {
        const readable = this.#listReadableAccounts(input, grants);
        if (input.account !== undefined) return readable;
        return this.#preferHolders(readable, input.message_id, grants, true);
      },
      prepare: async (input, context) =>
        (await import('./operations.ts')).prepareRead(
          await this.getReader(),
          this.#pinAccount(input),
          context,
        ),
      describe: ({ account, message_id, sender, is_sign_in_mail }) => ({
        title: `Read ${is_sign_in_mail ? 'possible sign-in mail' : 'a message'} from ${sender || 'an unknown sender'}`,
        target: account,
        effect: { account, message_id },
      }),
      getSearchText: ({ message_id, sender, mailbox }) => [message_id, sender, mailbox].join('\n'),
      getOutputSearchText: getHeaderText,
      listRules: () => [ALLOW_READ_RULE],
      checkGrants: (payload, grants) =>
        checkMessageGranted(grants, payload.account, payload, this.#ports.now()),
      execute: async (payload, context) =>
        (await import('./operations.ts')).executeRead(await this.getReader(), payload, context),
    };
  }

  #pinAccount<Input extends { readonly account?: string }>(input: Input): Input & { account: string } {
    return { ...input, account: this.#accounts.requireAccount(input.account).requireAccount().address };
  }

  /** If none is readable, all are returned, so that the refusal names the missing grant. */
  #listReadableAccounts({ account }: SearchInput | ReadInput, grants: OrdinaryGrants): AccountInfo[] {
    const connected = this.#ports.accounts.listAccounts('mail');
    const readable = connected.filter(({ name }) => findMailLimits(grants, name));
    return account === undefined && readable.length > 0 ? readable : connected;
  }

  /** No server is asked about an account that `grants` do not include. */
  async #preferHolders(
    candidates: AccountInfo[],
    messageId: string,
    grants: OrdinaryGrants,
    needsContent: boolean,
  ): Promise<AccountInfo[]> {
    const granted = candidates.filter((account) => grantsAccount(grants, account));
    if (granted.length < 2) return candidates;
    const reader = await this.getReader();
    const holders = await reader.listHoldingAccounts(granted, messageId, needsContent ? grants : undefined);
    return holders.length > 0 ? holders : candidates;
  }
}

function describeSearch({ query, from, mailbox = 'mail' }: SearchPayload): string {
  return `Search ${mailbox}${from ? ` from ${from}` : ''}${query ? ` for “${query}”` : ''}`;
}
