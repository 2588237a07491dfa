import type { MailHealth, MailStatus } from '../../../shared/providers/mail/settings.ts';
import { getErrorMessage } from '../../../shared/refusal.ts';
import { formatIsoTimestamp, MINUTE_MS } from '../../../shared/time.ts';
import type { ScanCache } from './scan.ts';
import type { Protocol, ServerLimits } from './server.ts';

/** It has either a `password` or `getAccessToken`. */
export type Account = MailStatus & {
  readonly password?: string;
  /** Given the token that a server has just rejected, it returns another if it can. */
  readonly getAccessToken?: (rejectedToken?: string) => Promise<string>;
};

const HEALTH_TTL_MS = 10 * MINUTE_MS;
/** A proposal waits this long for a server's limits, and is then accepted without them. */
const LIMITS_TIMEOUT_MS = 5000;

/** One credential of a mail account, and what is cached about its servers. */
export class MailAccount {
  readonly scanCache: ScanCache = new Map();
  readonly #account: Account;
  readonly #now: () => number;
  #health: MailHealth | null = null;
  /** From the last login. */
  readonly #limits = new Map<Protocol, ServerLimits>();

  constructor(account: Account, now: () => number) {
    this.#account = account;
    this.#now = now;
  }

  requireAccount(): Account {
    return this.#account;
  }

  /** Logs in to each server, and sends nothing. */
  async testConnection(signal?: AbortSignal): Promise<MailHealth> {
    const findProblem = (protocol: Protocol): Promise<string | null> =>
      this.#logIn(protocol, signal).then(() => null, getErrorMessage);
    const [smtp, imap] = await Promise.all([findProblem('smtp'), this.#account.imap && findProblem('imap')]);
    signal?.throwIfAborted();
    this.#health = { checked_at: formatIsoTimestamp(this.#now()), smtp, imap };
    return this.#health;
  }

  /** The last test while it is recent, so that browsing the Inbox does not log in again and again. */
  async getHealth(): Promise<MailHealth> {
    const last = this.#health;
    return last && Math.abs(this.#now() - Date.parse(last.checked_at)) < HEALTH_TTL_MS
      ? last
      : this.testConnection();
  }

  /** Call it after a failed operation, which makes the cached test result stale. */
  invalidateHealthCache(): void {
    this.#health = null;
  }

  getLimits(protocol: Protocol): ServerLimits | undefined {
    return this.#limits.get(protocol);
  }

  /** If the server cannot be reached, the last limits stay. The review shows a broken connection. */
  async refreshLimits(protocol: Protocol): Promise<void> {
    await this.#logIn(protocol, AbortSignal.timeout(LIMITS_TIMEOUT_MS)).catch(() => {});
  }

  async #logIn(protocol: Protocol, signal?: AbortSignal): Promise<void> {
    const saveLimits = (limits: ServerLimits): Promise<unknown> =>
      Promise.resolve(this.#limits.set(protocol, limits));
    if (protocol === 'smtp') {
      const { withSmtp } = await import('./smtp.ts');
      await withSmtp(this.#account, (_connection, limits) => saveLimits(limits), signal);
    } else {
      const { getAppendLimits, withImap } = await import('./imap.ts');
      await withImap(this.#account, (client) => saveLimits(getAppendLimits(client)), signal);
    }
  }
}
