import { Readable } from 'node:stream';
import type { NodemailerError } from 'nodemailer';
import SMTPConnection, {
  type SMTPConnectionSendInfo,
  type SMTPEnvelope,
} from 'nodemailer/lib/smtp-connection';
import XOAuth2 from 'nodemailer/lib/xoauth2';
import type { RefusedRecipient } from '../../../shared/providers/mail/capabilities.ts';
import { splitIntoChunks } from '../../../shared/chunks.ts';
import { MailRefusal } from '../../../shared/providers/mail/errors.ts';
import { MINUTE_MS } from '../../../shared/time.ts';
import { findTcpProxy, getTlsOptions, openTunnel } from '../../network/route.ts';
import type { Unconfirmed } from '../provider.ts';
import type { Account } from './account.ts';
import type { MessageSource } from './compose.ts';
import { LoginRejectedError, withLogin, type LoginCredential } from './login.ts';
import {
  CONNECT_TIMEOUT_MS,
  describeConnectionError,
  sanitiseServerText,
  type ServerLimits,
} from './server.ts';

/** The timeout that RFC 5321 (4.5.3.2.6) sets for the final reply, without which the outcome is unknown. */
const SOCKET_TIMEOUT_MS = 10 * MINUTE_MS;

export interface Submission {
  readonly from: string;
  readonly to: readonly string[];
  readonly source: MessageSource;
  /** Called before the first byte of the message, with the recipients that the server has refused. */
  readonly onBeforeBody: (refused: readonly RefusedRecipient[]) => void;
}

export interface Submitted {
  readonly kind: 'submitted';
  readonly refused: readonly RefusedRecipient[];
  readonly reply: string;
  readonly server_message_id: string | undefined;
}

function parseLimits(ehloReply: string): ServerLimits {
  return {
    // RFC 1870: a SIZE of 0, or without a number, sets no limit.
    maxMessageBytes: Number(/^250[ -]SIZE +(\d+)/im.exec(ehloReply)?.[1]) || Infinity,
    acceptsUtf8Addresses: /^250[ -]SMTPUTF8\b/im.test(ehloReply),
  };
}

/** Runs `operation` on a connection of its own. A failure to connect or log in is a `Refusal`. */
export function withSmtp<T>(
  account: Account,
  operation: (connection: SMTPConnection, limits: ServerLimits) => Promise<T>,
  signal?: AbortSignal,
): Promise<T> {
  return withLogin(account, operation, (credential, run) => runSession(account, credential, run, signal));
}

async function runSession<T>(
  account: Account,
  credential: LoginCredential,
  operation: (connection: SMTPConnection, limits: ServerLimits) => Promise<T>,
  signal?: AbortSignal,
): Promise<T> {
  const { smtp: server, username: user } = account;
  const usesToken = 'accessToken' in credential;
  const auth = usesToken ? { user, oauth2: new XOAuth2({ user, ...credential }) } : { user, ...credential };
  const proxy = await findTcpProxy(server);
  const tunnel = proxy
    ? await openTunnel(proxy, server.host, server.port).catch((error: Error) => {
        throw new MailRefusal('smtp_failed', describeConnectionError('SMTP', server, error, null));
      })
    : undefined;
  const connection = new SMTPConnection({
    connection: tunnel,
    tls: server.security === 'none' ? {} : await getTlsOptions(),
    host: server.host,
    port: server.port,
    secure: server.security === 'tls',
    requireTLS: server.security === 'starttls',
    ignoreTLS: server.security === 'none',
    connectionTimeout: CONNECT_TIMEOUT_MS,
    greetingTimeout: CONNECT_TIMEOUT_MS,
    socketTimeout: SOCKET_TIMEOUT_MS,
  });
  const closeConnection = (): void => connection.close();
  if (signal?.aborted) tunnel?.destroy();
  signal?.throwIfAborted();
  signal?.addEventListener('abort', closeConnection);
  const loggedIn = new Promise<ServerLimits>((resolve, reject) => {
    const deadline = setTimeout(
      () => reject(new Error(`The login timed out after ${(2 * CONNECT_TIMEOUT_MS) / 1000} seconds`)),
      2 * CONNECT_TIMEOUT_MS,
    );
    connection.on('error', reject).on('end', () => {
      clearTimeout(deadline);
      reject(new Error('The connection was closed'));
    });
    connection.connect((error) => {
      if (error) return reject(error);
      const limits = parseLimits(connection.lastServerResponse || '');
      connection.login(auth, (loginError) => (loginError ? reject(loginError) : resolve(limits)));
    });
  });
  try {
    const limits = await loggedIn.catch((error: NodemailerError) => {
      const loginReply = error.code === 'EAUTH' ? (error.response ?? '') : null;
      const problem = describeConnectionError('SMTP', server, error, loginReply, usesToken);
      throw new (loginReply === null ? MailRefusal : LoginRejectedError)('smtp_failed', problem);
    });
    return await operation(connection, limits);
  } finally {
    signal?.removeEventListener('abort', closeConnection);
    if (!connection.destroyed) connection.quit();
    connection.close();
  }
}

/**
 * One attempt. A server acts on a message only after its last byte, and a lost connection reports the same error
 * at every stage, so the message is fed from a stream that notes whether it was read to its end.
 */
export function submitMessage(
  connection: SMTPConnection,
  submission: Submission,
): Promise<Submitted | Unconfirmed> {
  const { from, to, source, onBeforeBody } = submission;
  // The connection records the server's refusals in the envelope as they come.
  const envelope: SMTPEnvelope & Pick<SMTPConnectionSendInfo, 'rejectedErrors'> = {
    from,
    to: [...to],
    // RFC 1870 allows an estimate.
    size: source.minBytes,
  };
  let isBodySent = false;
  async function* generateChunks(): AsyncGenerator<Uint8Array> {
    onBeforeBody(toRefusedRecipients(envelope.rejectedErrors));
    for await (const chunk of source.chunks) yield* splitIntoChunks(chunk);
    isBodySent = true;
  }

  return new Promise((resolve) => {
    connection.send(envelope, Readable.from(generateChunks(), { objectMode: false }), (error, info) => {
      if (error) return resolve(classifySmtpError(error, isBodySent));
      resolve({
        kind: 'submitted',
        refused: toRefusedRecipients(info.rejectedErrors),
        reply: sanitiseServerText(info.response),
        server_message_id: info.serverMessageId,
      });
    });
  });
}

function toRefusedRecipients(errors: readonly NodemailerError[] = []): RefusedRecipient[] {
  return errors.map(({ recipient = '', response = '' }) => ({
    address: recipient,
    reply: sanitiseServerText(response),
  }));
}

export function formatRefusals(refused: readonly RefusedRecipient[]): string {
  return refused.map(({ address, reply }) => `${address} (${reply})`).join(', ');
}

function classifySmtpError(error: NodemailerError, isBodySent: boolean): Unconfirmed {
  const cause = sanitiseServerText(error.response ?? error.message);
  const createUnsentEffect = (code: string, reason: string): Unconfirmed => ({
    kind: 'no_effect',
    code,
    message: `${reason} Nothing was sent.`,
  });
  const declined = error.code === 'EENVELOPE' || error.code === 'EMESSAGE';

  if (error.rejectedErrors?.length)
    return createUnsentEffect(
      'recipients_refused',
      `The mail server refused every recipient: ${formatRefusals(toRefusedRecipients(error.rejectedErrors))}.`,
    );
  if (declined && (!isBodySent || /^[45]\d\d/.test(error.response ?? '')))
    return createUnsentEffect('message_refused', `The mail server refused the message (${cause}).`);
  if (!isBodySent)
    return createUnsentEffect(
      'connection_lost',
      `The connection ended before the message had been handed over (${cause}).`,
    );
  return {
    kind: 'unknown',
    code: 'reply_lost',
    message: `The whole message was handed to the mail server, which did not confirm it (${cause}). It may have been sent.`,
  };
}
