/** Email over SMTP and IMAP. Everything that needs a mail library is loaded at its first use. */
import { setTimeout as sleep } from 'node:timers/promises';
import { z } from 'zod';
import {
  draftCreate,
  emailSend,
  listEnvelopeRecipients,
  type EmailInput,
  type EmailPayload,
} from '../../../shared/providers/mail/capabilities.ts';
import type {
  MailHealth,
  MailSettings,
  MailSignIn,
  MailStatus,
  RecipientHistory,
} from '../../../shared/providers/mail/settings.ts';
import { MailRefusal } from '../../../shared/providers/mail/errors.ts';
import type { SignInPrompt } from '../../accounts/oauth/grant.ts';
import { observeByAccount } from '../observe-by-account.ts';
import type { Ports } from '../ports.ts';
import type { Effect, ExecuteContext, Provider, ProviderSource } from '../provider.ts';
import type { Account, MailAccount } from './account.ts';
import { MailAccounts } from './accounts.ts';
import { Correspondents } from './correspondents.ts';
import { describeEmail, toEditableInput, getLink, getSearchText } from './describe.ts';
import { toNoEffect } from './no-effect.ts';
import type { PrepareDependencies } from './prepare.ts';
import { MailReading } from './reading/providers.ts';

export interface Mail extends ProviderSource {
  connect(settings: MailSettings, signal?: AbortSignal): Promise<void>;
  signIn(settings: MailSignIn, prompt: SignInPrompt): Promise<void>;
  renewSignIn(address: string, prompt: SignInPrompt): Promise<void>;
  disconnect(address: string): void;
  listAccounts(): MailStatus[];
  testConnection(address: string, signal?: AbortSignal): Promise<MailHealth>;
  /** As `testConnection`, unless there is a recent result. */
  getHealth(address: string): Promise<MailHealth>;
  getRecipientHistories(addresses: readonly string[]): Promise<RecipientHistory[]>;
  /** Waits up to `SENT_COPY_TIMEOUT_MS` for pending appends to the Sent folder. */
  close(): Promise<void>;
}

const SENT_COPY_TIMEOUT_MS = 5000;

type MailProvider = Provider<EmailInput, EmailPayload>;

interface MailDependencies extends PrepareDependencies {
  readonly pendingCopies: Set<Promise<void>>;
}

export function createMail(ports: Ports): Mail {
  const accounts = new MailAccounts(ports);
  const correspondents = new Correspondents(ports);
  const reading = new MailReading(ports, accounts);
  const dependencies: MailDependencies = { accounts, correspondents, reading, pendingCopies: new Set() };
  const providers = [
    createSendProvider(dependencies),
    createDraftProvider(dependencies),
    reading.createSearchProvider(),
    reading.createReadProvider(),
  ];

  return {
    listProviders: () => providers,
    connect: (settings, signal) => accounts.connect(settings, signal),
    signIn: (settings, prompt) => accounts.signIn(settings, prompt),
    renewSignIn: (address, prompt) => accounts.renewSignIn(address, prompt),
    disconnect: (address) => accounts.disconnect(address),
    listAccounts: () => accounts.listStatuses(),
    testConnection: async (address, signal) => accounts.requireAccount(address).testConnection(signal),
    getHealth: async (address) => accounts.requireAccount(address).getHealth(),
    async getRecipientHistories(addresses) {
      const { getRecipientHistories } = await import('./recipient-history.ts');
      return getRecipientHistories(addresses, accounts.listOwnAddresses(), correspondents);
    },
    async close() {
      await reading.close();
      await Promise.race([
        Promise.all(dependencies.pendingCopies),
        sleep(SENT_COPY_TIMEOUT_MS, undefined, { ref: false }),
      ]);
    },
  };
}

/** Runs a write under the account that its payload pins. */
async function runWrite(
  accounts: MailAccounts,
  payload: EmailPayload,
  attempt: (account: Account) => Promise<Effect>,
): Promise<Effect> {
  let mail: MailAccount;
  try {
    mail = accounts.requireAccount(payload.account);
  } catch (error) {
    return toNoEffect(error, 'Nothing was done.');
  }
  const effect = await attempt(mail.requireAccount());
  if (effect.kind !== 'confirmed') mail.invalidateHealthCache();
  return effect;
}

function createSendProvider(dependencies: MailDependencies): MailProvider {
  const { accounts, correspondents, pendingCopies, reading } = dependencies;

  function scheduleSentCopy(
    effect: Effect,
    payload: EmailPayload,
    context: ExecuteContext,
    account: Account,
  ): Effect {
    if (effect.kind !== 'confirmed' || !account.imap || !account.save_sent) return effect;
    // Not awaited: the receipt must neither wait for this copy nor depend on it.
    const copy = import('./own-mailbox.ts')
      .then(({ appendSentCopy: fileSentCopy }) => fileSentCopy(payload, context, account))
      .catch(() => accounts.findAccount(payload.account)?.invalidateHealthCache())
      .finally(() => pendingCopies.delete(copy));
    pendingCopies.add(copy);
    return effect;
  }

  return {
    capability: emailSend,
    listCandidateAccounts: (input, _isGranted, grants) => reading.listSenderAccounts(input, grants),
    checkGrants: (payload, grants) => reading.checkOriginalGranted(payload, grants),
    describe: (payload) => describeEmail('Send', payload),
    getSearchText,
    toEditableInput,
    getLink,
    prepare: async (input, context) =>
      (await import('./prepare.ts')).prepareEmail(input, context, dependencies, 'smtp'),
    execute: (payload, context) =>
      runWrite(accounts, payload, async (account) => {
        const { sendEmail } = await import('./send.ts');
        return scheduleSentCopy(await sendEmail(payload, context, account), payload, context, account);
      }),
    onCompleted(payload, action) {
      const accepted = z.array(z.string()).safeParse(action.authority?.receipt?.result['accepted']).data;
      for (const address of accepted ?? listEnvelopeRecipients(payload))
        correspondents.recordSend(address, action.updated_at);
    },
    async reconcile(payload, context) {
      const { reconcileSend } = await import('./outcomes.ts');
      const account = accounts.requireAccount(payload.account).requireAccount();
      return scheduleSentCopy(await reconcileSend(payload, context, account), payload, context, account);
    },
    async observe(watched) {
      const { observeSends } = await import('./outcomes.ts');
      return observeByAccount(watched, (actions, address) => {
        const mail = accounts.findAccount(address);
        return observeSends(actions, mail?.requireAccount(), mail?.scanCache ?? new Map());
      });
    },
  };
}

function createDraftProvider(dependencies: MailDependencies): MailProvider {
  const { accounts, reading } = dependencies;
  return {
    capability: draftCreate,
    listCandidateAccounts: (input, _isGranted, grants) => reading.listSenderAccounts(input, grants),
    checkGrants: (payload, grants) => reading.checkOriginalGranted(payload, grants),
    describe: (payload) => describeEmail('Draft', payload),
    getSearchText,
    toEditableInput,
    getLink,
    async prepare(input, context) {
      const { prepareEmail } = await import('./prepare.ts');
      if (accounts.requireAccount(input.account).requireAccount().imap)
        return prepareEmail(input, context, dependencies, 'imap');
      throw new MailRefusal(
        'imap_not_connected',
        'A draft needs an IMAP server. The principal can add one in Connections.',
      );
    },
    execute: (payload, context) =>
      runWrite(accounts, payload, async (account) =>
        (await import('./own-mailbox.ts')).saveDraft(payload, context, account),
      ),
    reconcile: async (payload) =>
      (await import('./own-mailbox.ts')).reconcileDraft(
        payload,
        accounts.requireAccount(payload.account).requireAccount(),
      ),
  };
}
