import type { ImapFlow, ListResponse } from 'imapflow';
import { LRUCache } from 'lru-cache';
import pLimit from 'p-limit';
import { MailRefusal } from '../../../../shared/providers/mail/errors.ts';
import { getErrorMessage, Refusal } from '../../../../shared/refusal.ts';
import type { Account } from '../account.ts';
import { withImap } from '../imap.ts';
import { sanitiseServerText } from '../server.ts';

/** Shorter than the socket timeout of `withImap`. */
const IDLE_TIMEOUT_MS = 50_000;
const MAILBOX_LIST_TTL_MS = 30_000;
const MAX_REMEMBERED_MESSAGES = 10_000;

interface OpenConnection {
  readonly client: ImapFlow;
  readonly release: () => void;
}

/** Returns the connection that `mailbox` is read on. */
export type ClientSource = (mailbox: string) => Promise<ImapFlow>;

/**
 * The IMAP connections for an account's reads, which stay open between them. INBOX has one of its own, since it
 * takes a server long to open a large mailbox again. Operations run one at a time.
 */
export class ReadSession {
  /** The messages that were recognised as sign-in mail, by their location. */
  readonly signInLocations = new LRUCache<string, true>({ max: MAX_REMEMBERED_MESSAGES });
  readonly #getAccount: () => Account;
  readonly #serialise = pLimit(1);
  readonly #connections = new Map<'inbox' | 'others', OpenConnection>();
  #isClosed = false;
  #idleTimer: NodeJS.Timeout | undefined;
  #mailboxes: { readonly entries: ListResponse[]; readonly listedMs: number } | undefined;

  constructor(getAccount: () => Account) {
    this.#getAccount = getAccount;
  }

  /** `operation` must not write: it is repeated once if the server has closed a kept connection. */
  runOperation<T>(operation: (getClient: ClientSource) => Promise<T>): Promise<T> {
    const getClient: ClientSource = (mailbox) => this.#getClient(mailbox);
    return this.#serialise(async () => {
      clearTimeout(this.#idleTimer);
      const kept = [...this.#connections.values()].filter(({ client }) => client.usable);
      try {
        return await operation(getClient).catch((error: unknown) => {
          if (kept.every(({ client }) => client.usable)) throw error;
          this.#releaseConnections();
          return operation(getClient);
        });
      } catch (error) {
        if (error instanceof Refusal) throw error;
        const cause = sanitiseServerText(getErrorMessage(error));
        throw new MailRefusal('imap_failed', `The mail could not be read from the IMAP server: ${cause}.`);
      } finally {
        const timeoutMs = this.#isClosed ? 0 : IDLE_TIMEOUT_MS;
        this.#idleTimer = setTimeout(() => this.#releaseConnections(), timeoutMs).unref();
      }
    });
  }

  /** Every mailbox that can be opened except Drafts, with INBOX first. Call it inside an operation. */
  async listMailboxes(): Promise<ListResponse[]> {
    if (!this.#mailboxes || performance.now() - this.#mailboxes.listedMs > MAILBOX_LIST_TTL_MS)
      this.#mailboxes = {
        entries: await (await this.#getClient('INBOX')).list(),
        listedMs: performance.now(),
      };
    return this.#mailboxes.entries.filter(
      ({ flags, specialUse }) =>
        !flags.has('\\Noselect') && !flags.has('\\NonExistent') && specialUse !== '\\Drafts',
    );
  }

  close(): void {
    this.#isClosed = true;
    clearTimeout(this.#idleTimer);
    this.#releaseConnections();
  }

  #releaseConnections(): void {
    for (const { release } of this.#connections.values()) release();
    this.#connections.clear();
  }

  async #getClient(mailbox: string): Promise<ImapFlow> {
    if (this.#isClosed) throw new Error('The account was closed');
    const key = mailbox === 'INBOX' ? 'inbox' : 'others';
    const kept = this.#connections.get(key);
    if (kept?.client.usable) return kept.client;
    kept?.release();
    const connection = await new Promise<OpenConnection>((resolve, reject) => {
      withImap(
        this.#getAccount(),
        (client) => new Promise<void>((release) => resolve({ client, release })),
      ).catch(reject);
    });
    this.#connections.set(key, connection);
    return connection.client;
  }
}
