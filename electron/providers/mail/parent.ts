import pLimit from 'p-limit';
import type { ParentMessage } from '../../../shared/providers/mail/capabilities.ts';
import { MailRefusal } from '../../../shared/providers/mail/errors.ts';
import type { Account } from './account.ts';
import { findByMessageId, listMailFolders, ignoreUnopenableFolder, withImap } from './imap.ts';
import { fetchSource } from './read-message.ts';
import { formatMailboxes, parseReceivedMessage, type ReceivedMessage } from './reading/message.ts';

const MAX_TEXT_CHARACTERS = 20_000;
/** Beyond this a References header keeps the thread's first message and its latest ones (RFC 5537, 3.4.4). */
const MAX_REFERENCES = 50;

/** Servers allow about ten connections for an account, and an approved draft must still get one. */
const limitConcurrency = pLimit(4);

export interface ParentLookup {
  readonly message: ParentMessage;
  /** The ids that come before the parent's own in the reply's References. */
  readonly references: string[];
}

export function toParentLookup(received: ReceivedMessage, id: string): ParentLookup {
  const { from, to, cc, subject, sentMs, text } = received;
  const ids = received.references.filter((other) => other !== id);
  return {
    references: ids.toSpliced(1, Math.max(ids.length - MAX_REFERENCES, 0)),
    message: {
      from: formatMailboxes(from),
      to: formatMailboxes([...to, ...cc]),
      subject,
      date: Number.isFinite(sentMs) ? new Date(sentMs).toISOString() : null,
      text: text.slice(0, MAX_TEXT_CHARACTERS).toWellFormed(),
      shortened: text.length > MAX_TEXT_CHARACTERS,
    },
  };
}

export function findParent(account: Account, id: string): Promise<ParentLookup | null> {
  return limitConcurrency(withImap<ParentLookup | null>, account, async (client) => {
    let isExhaustive = true;
    for (const { path } of await listMailFolders(client)) {
      const lookup = await findByMessageId(client, path, id).catch(ignoreUnopenableFolder);
      if (lookup?.isExhaustive === false) isExhaustive = false;
      if (!lookup?.uid) continue;
      return toParentLookup(await parseReceivedMessage(await fetchSource(client, lookup.uid)), id);
    }
    if (isExhaustive) return null;
    throw new MailRefusal(
      'imap_failed',
      'The IMAP server cannot search by header, and it is not among the newest messages.',
    );
  });
}
