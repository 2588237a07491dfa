import { isLoopbackHost } from '../../../shared/loopback.ts';
import type { MailServer } from '../../../shared/providers/mail/settings.ts';
import { describeLoginFailure } from './login-failure.ts';

export const CONNECT_TIMEOUT_MS = 20_000;

export type Protocol = 'smtp' | 'imap';

/** What a server announces when a client connects. */
export interface ServerLimits {
  /** Infinity if it announces none. */
  readonly maxMessageBytes: number;
  readonly acceptsUtf8Addresses: boolean;
}

export function isLoopback({ host }: MailServer): boolean {
  return isLoopbackHost(host);
}

/** Truncates a server's reply and joins its lines, for use in an error message or a receipt. */
export function sanitiseServerText(text: string): string {
  return Array.from(text.replaceAll(/[\s\p{Cc}]+/gu, ' ').trim())
    .slice(0, 300)
    .join('')
    .toWellFormed();
}

/** Why a connection failed, for the principal. `loginReply` is the reply to a refused login, otherwise null. */
export function describeConnectionError(
  protocol: string,
  server: MailServer,
  error: Error,
  loginReply: string | null,
  usesToken = false,
): string {
  const name = `The ${protocol} server ${server.host}:${server.port}`;
  if (loginReply !== null) return `${name} ${describeLoginFailure(loginReply, usesToken)}.`;
  if (/wrong.version.number/i.test(error.message)) return `${name} does not begin with TLS. Try STARTTLS.`;
  return `${name} could not be used: ${sanitiseServerText(error.message).replace(/\.$/, '')}.`;
}
