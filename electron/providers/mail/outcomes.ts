import { z } from 'zod';
import type { EmailPayload } from '../../../shared/providers/mail/capabilities.ts';
import type { Effect, ExecuteContext, Observation, WatchedAction } from '../provider.ts';
import type { Account } from './account.ts';
import { listOwnAddresses } from './address.ts';
import { attributeMessage, findProofOfSending, type SentMessage } from './attribution.ts';
import { withImap } from './imap.ts';
import type { IncomingMail } from './incoming.ts';
import { scanMailbox, type ScanCache } from './scan.ts';
import { confirmSend } from './send.ts';
import { describeReplacedSender, getReplacedSender } from './sent-copy.ts';

const progressSchema = z.object({ refused: z.array(z.object({ address: z.string(), reply: z.string() })) });

/** Ends the watch of a message whose mailbox cannot be read, since `no_response` would be unfounded. */
function createNotWatchedObservation(
  { id, payload }: WatchedAction<EmailPayload>,
  account: Account | undefined,
): Observation {
  const cause = account ? 'has no IMAP server here' : 'is no longer connected';
  const summary = `Replies are not watched, because ${payload.account} ${cause}.`;
  return {
    action_id: id,
    key: 'not-watched',
    signal: 'unknown',
    evidence: { detector: 'account', summary },
    final: true,
  };
}

function createUnreadFolderObservation(action_id: string, folders: readonly string[]): Observation {
  const summary = `No response was seen, but the server would not open ${folders.join(', ')}.`;
  return {
    action_id,
    key: 'unread',
    signal: 'unknown',
    evidence: { detector: 'account', summary },
    unseen: true,
  };
}

/** For a copy that was filed after the receipt was signed. */
function observeSender(
  { id, payload, result }: WatchedAction<EmailPayload>,
  copy: IncomingMail | undefined,
): Observation[] {
  const from = getReplacedSender(payload, copy?.from);
  if (!from || from === result['from']) return [];
  const summary = describeReplacedSender(payload.from, from);
  const evidence = { detector: 'sent_copy', summary, from, requested_from: payload.from };
  return [{ action_id: id, key: 'sender-replaced', signal: 'unknown', evidence }];
}

/** Messages by each Message-ID and event UID that they mention, so that a poll is linear in messages and watches. */
function indexByMention(mail: readonly IncomingMail[]): Map<string, IncomingMail[]> {
  const index = new Map<string, IncomingMail[]>();
  for (const incoming of mail) {
    const { in_reply_to, references, report, calendar_reply } = incoming;
    for (const id of new Set([
      ...in_reply_to,
      ...references,
      ...(report?.message_ids ?? []),
      calendar_reply?.event.uid,
    ])) {
      if (id === undefined) continue;
      if (!index.has(id)) index.set(id, []);
      index.get(id)?.push(incoming);
    }
  }
  return index;
}

/** All of `watched` were sent from `account`, which is undefined if it has been disconnected. */
export async function observeSends(
  watched: readonly WatchedAction<EmailPayload>[],
  account: Account | undefined,
  scanCache: ScanCache,
): Promise<Observation[]> {
  if (!account?.imap) return watched.map((item) => createNotWatchedObservation(item, account));
  const [since] = watched.map(({ completed_at }) => completed_at).toSorted();
  const { mail, sentCopies, unopenedFolders } = since
    ? await withImap(account, (client) => scanMailbox(client, since, scanCache))
    : { mail: [], sentCopies: new Map<string, IncomingMail>(), unopenedFolders: [] };
  const index = indexByMention(mail);
  const own = listOwnAddresses(account);

  const observed = watched.flatMap(({ id, payload, result, completed_at }) => {
    const message_ids = [
      payload.message_id,
      result['server_message_id'],
      sentCopies.get(payload.message_id)?.message_id,
    ].filter((item) => typeof item === 'string');
    const sent: SentMessage = { payload, message_ids, at: completed_at };
    const mentions = [...message_ids, ...payload.attachments.flatMap(({ calendar }) => calendar?.uid ?? [])];
    return [...new Set(mentions.flatMap((mention) => index.get(mention) ?? []))].flatMap((incoming) => {
      const found = attributeMessage(incoming, sent, own);
      return found ? { action_id: id, key: incoming.key, ...found } : [];
    });
  });
  const unreadObservations =
    unopenedFolders.length > 0
      ? watched.map(({ id }) => createUnreadFolderObservation(id, unopenedFolders))
      : [];
  return [
    ...watched.flatMap((item) => observeSender(item, sentCopies.get(item.payload.message_id))),
    ...observed,
    ...unreadObservations,
  ];
}

/** Finding nothing never proves that a message was not sent. */
export async function reconcileSend(
  payload: EmailPayload,
  context: ExecuteContext,
  account: Account,
): Promise<Effect> {
  const sent: SentMessage = { payload, message_ids: [payload.message_id], at: context.admitted_at };
  const { mail, sentCopies } = await withImap(account, (client) => scanMailbox(client, sent.at, new Map()));
  // With `save_sent` the app appends the copy itself, so a copy is no evidence from the server.
  const copy = account.save_sent ? undefined : sentCopies.get(payload.message_id);
  const evidence = copy
    ? 'The mail server filed a copy with this Message-ID in Sent.'
    : mail.map((incoming) => findProofOfSending(incoming, sent)).find((proof) => proof !== null);
  if (evidence) {
    const refused = context.progress ? progressSchema.parse(context.progress).refused : [];
    return confirmSend(payload, account, { refused, evidence }, copy?.from);
  }
  const message =
    'The mailbox holds no reply, bounce or copy from the server. That does not prove that the message was not sent.';
  return { kind: 'unknown', code: 'no_evidence', message };
}
