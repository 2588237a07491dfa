/** Fetches messages from a mailbox that was opened read-only. Every fetch uses BODY.PEEK. */
import type { FetchMessageObject, ImapFlow, MailboxObject } from 'imapflow';
import type { MailLimits } from '../../../../shared/agents/mail-grant.ts';
import { MailRefusal } from '../../../../shared/providers/mail/errors.ts';
import { formatIsoTimestamp } from '../../../../shared/time.ts';
import { findByMessageId, ignoreUnopenableFolder } from '../imap.ts';
import { isMailboxAllowed, isWithinLimits, type LimitedAttributes } from './limits.ts';
import { getSender, parseReceivedMessage, type ReceivedMessage } from './message.ts';
import type { ReadSession } from './session.ts';

/** Holds a message's text, which comes before its attachments. */
export const TEXT_SOURCE_BYTES = 256 * 1024;
/** Holds the largest attachments that can be sent, in base64. */
const MAX_SOURCE_BYTES = 48 * 1024 * 1024;
const SUBSTITUTE_ID = /^<(\d{1,10})\.(\d{1,10})\.([\w-]+)@countersign\.invalid>$/;

export interface MessageLocation {
  readonly mailbox: string;
  readonly uid_validity: string;
  readonly uid: number;
}

export interface StoredMessage extends MessageLocation, LimitedAttributes {
  /** Its Message-ID or, without one, a substitute that encodes its location. */
  readonly message_id: string;
  readonly content: ReceivedMessage;
  /** False if only the beginning of its source was fetched. */
  readonly isComplete: boolean;
}

export function formatSubstituteId({ mailbox, uid_validity, uid }: MessageLocation): string {
  return `<${uid}.${uid_validity}.${Buffer.from(mailbox).toString('base64url')}@countersign.invalid>`;
}

function parseSubstituteId(id: string): MessageLocation | undefined {
  const [, uid, uid_validity = '', mailbox = ''] = SUBSTITUTE_ID.exec(id) ?? [];
  if (!Number(uid)) return undefined;
  return { mailbox: Buffer.from(mailbox, 'base64url').toString(), uid_validity, uid: Number(uid) };
}

/** Where `uid` is in the mailbox that `client` has open. */
export function getLocation({ mailbox }: ImapFlow, uid: number): MessageLocation {
  if (!mailbox) throw new Error('The connection was closed');
  return { mailbox: mailbox.path, uid_validity: String(mailbox.uidValidity), uid };
}

/** A sender cannot make a message newer than its arrival, and an import does not make old mail new. */
export function getMessageTimeMs({ internalDate }: FetchMessageObject, sentMs: number): number {
  return Math.min(new Date(internalDate ?? 0).getTime() || 0, sentMs);
}

/** Omits drafts, which Gmail keeps among the other mail, and messages that are marked for deletion. */
export async function fetchMessages(
  client: ImapFlow,
  uids: number[],
  maxLength: number,
): Promise<StoredMessage[]> {
  const query = { flags: true, internalDate: true, source: { maxLength } };
  const messages: StoredMessage[] = [];
  for (const fetched of uids.length > 0 ? await client.fetchAll(uids, query, { uid: true }) : []) {
    const { source, flags, uid } = fetched;
    if (!source || flags?.has('\\Draft') || flags?.has('\\Deleted')) continue;
    const location = getLocation(client, uid);
    // One malformed message must not fail every search of its mailbox.
    const content = await parseReceivedMessage(source).catch(() => null);
    if (!content) continue;
    const hasOwnId = content.id !== null && !SUBSTITUTE_ID.test(content.id);
    messages.push({
      ...location,
      message_id: hasOwnId ? content.id : formatSubstituteId(location),
      sender: getSender(content),
      date: formatIsoTimestamp(getMessageTimeMs(fetched, content.sentMs)),
      content,
      isComplete: source.length < maxLength,
    });
  }
  return messages;
}

/** Opens `path` read-only or, if it is open, has the server report its changes. */
export async function openMailbox(client: ImapFlow, path: string): Promise<MailboxObject> {
  if (client.mailbox && client.mailbox.path === path) await client.noop();
  const { mailbox } = client;
  return mailbox && mailbox.path === path ? mailbox : client.mailboxOpen(path, { readOnly: true });
}

/** Opens the mailbox of `location`, and returns whether the message is still there. */
export async function isAtLocation(client: ImapFlow, location: MessageLocation): Promise<boolean> {
  const { uidValidity } = await openMailbox(client, location.mailbox);
  if (String(uidValidity) !== location.uid_validity) return false;
  return (await client.fetchAll([location.uid], { uid: true }, { uid: true })).length > 0;
}

async function findUid(client: ImapFlow, mailbox: string, id: string): Promise<number | null> {
  const location = parseSubstituteId(id);
  if (!location) return (await findByMessageId(client, mailbox, id)).uid;
  return location.mailbox === mailbox && (await isAtLocation(client, location)) ? location.uid : null;
}

export interface MessageQuery {
  readonly id: string;
  readonly limits: MailLimits;
  readonly nowMs: number;
  /** Fetches its attachments too. */
  readonly whole: boolean;
}

/** Returns null both for a message that does not exist and for one outside `limits`. */
export function findMessage(session: ReadSession, query: MessageQuery): Promise<StoredMessage | null> {
  const { id, limits, nowMs, whole } = query;
  return session.runOperation(async (getClient) => {
    for (const { path } of await session.listMailboxes()) {
      if (!isMailboxAllowed(limits, path)) continue;
      const client = await getClient(path);
      const uid = await findUid(client, path, id).catch(ignoreUnopenableFolder);
      if (!uid) continue;
      const [message] = await fetchMessages(client, [uid], TEXT_SOURCE_BYTES);
      if (!message || !isWithinLimits(limits, message, nowMs)) continue;
      if (message.isComplete || !whole) return message;
      return (await fetchMessages(client, [uid], MAX_SOURCE_BYTES))[0] ?? null;
    }
    return null;
  });
}

export function createNotFoundError(id: string, account: string): Error {
  return new MailRefusal(
    'message_not_found',
    `There is no message ${id} in ${account} within the limits of your grant. Take a message_id from a search.`,
  );
}
