/** Classifies incoming mail as a bounce, reply or calendar reply to a sent message. Subjects are never matched. */
import { isDeepStrictEqual } from 'node:util';
import { listEnvelopeRecipients, type EmailPayload } from '../../../shared/providers/mail/capabilities.ts';
import type { JsonObject } from '../../../shared/json.ts';
import { MINUTE_MS } from '../../../shared/time.ts';
import type { Observation } from '../provider.ts';
import { getAddressKey, toComparableAddress } from './address.ts';
import { UNKNOWN_STATUS, type DeliveryFailure, type FailedRecipient } from './delivery-report.ts';
import type { IncomingMail } from './incoming.ts';

export interface SentMessage {
  readonly payload: EmailPayload;
  /** The generated Message-ID, and the server's if it replaced that. */
  readonly message_ids: readonly string[];
  readonly at: string;
}

export type Attribution = Omit<Observation, 'action_id' | 'key'>;

/** The tolerated difference between the server's clock and the local clock. */
const CLOCK_SKEW_MS = 5 * MINUTE_MS;
const PARTICIPATION_VERBS: Readonly<Record<string, string>> = {
  ACCEPTED: 'accepted',
  DECLINED: 'declined',
  TENTATIVE: 'tentatively accepted',
};

function isRecipient({ payload }: SentMessage, address: string): boolean {
  return listEnvelopeRecipients(payload).some((recipient) => getAddressKey(recipient) === address);
}

function includesSentId(ids: readonly string[], sent: SentMessage): boolean {
  return ids.some((id) => sent.message_ids.includes(id));
}

function createEvidence(incoming: IncomingMail, detector: string, summary: string): JsonObject {
  const { from, message_id, received_at } = incoming;
  return { detector, summary, from, message_id, received_at };
}

/** A report in prose names a recipient by mentioning it, and need not name the only one. */
function getFailedRecipients(
  { recipients, mentioned, status }: DeliveryFailure,
  sent: SentMessage,
): readonly FailedRecipient[] {
  if (recipients.length > 0) return recipients;
  const all = listEnvelopeRecipients(sent.payload).map(getAddressKey);
  const failed = all.length === 1 ? all : all.filter((address) => mentioned.includes(address));
  return failed.map((address) => ({ address, status }));
}

function attributeBounce(incoming: IncomingMail, sent: SentMessage): Attribution | null {
  const { report } = incoming;
  if (!report?.failure || !includesSentId(report.message_ids, sent)) return null;
  const failed = getFailedRecipients(report.failure, sent);
  const list = failed.map(({ address, status }) =>
    status === UNKNOWN_STATUS ? address : `${address} (${status})`,
  );
  const summary = `The message bounced for ${list.join(', ') || 'a recipient that the report does not name'}.`;
  return { signal: 'bounced', evidence: { ...createEvidence(incoming, 'delivery_status', summary), failed } };
}

function attributeCalendarReply(incoming: IncomingMail, sent: SentMessage): Attribution | null {
  const { calendar_reply: reply, from } = incoming;
  if (!reply || !isRecipient(sent, from)) return null;
  // An event's UID is the agent's choice, so a reply that predates this invitation belongs to an earlier one.
  if (Date.parse(incoming.received_at) < Date.parse(sent.at) - CLOCK_SKEW_MS) return null;
  const invited = sent.payload.attachments.some(({ calendar }) =>
    isDeepStrictEqual({ ...calendar }, { ...reply.event, method: 'REQUEST' }),
  );
  const status = reply.attendees.find(({ address }) => toComparableAddress(address) === from)?.status ?? '';
  if (!invited || !PARTICIPATION_VERBS[status]) return null;
  return {
    signal: status === 'ACCEPTED' ? 'next_step_scheduled' : 'responded',
    evidence: createEvidence(
      incoming,
      'calendar_reply',
      `${from} ${PARTICIPATION_VERBS[status]} the invitation.`,
    ),
  };
}

function attributeReply(
  incoming: IncomingMail,
  sent: SentMessage,
  ownAddresses: readonly string[],
): Attribution | null {
  const { from } = incoming;
  if (incoming.automatic || ownAddresses.map(getAddressKey).includes(from)) return null;
  const direct = includesSentId(incoming.in_reply_to, sent);
  if (isRecipient(sent, from) && (direct || includesSentId(incoming.references, sent)))
    return { signal: 'responded', evidence: createEvidence(incoming, 'reply', `${from} replied.`) };
  if (!direct) return null;
  return {
    signal: 'unknown',
    evidence: createEvidence(incoming, 'reply', `${from}, who was not a recipient, replied.`),
  };
}

/** Bounces and calendar replies come first, because both are marked as automatic. */
export function attributeMessage(
  incoming: IncomingMail,
  sent: SentMessage,
  ownAddresses: readonly string[],
): Attribution | null {
  return (
    attributeBounce(incoming, sent) ??
    attributeCalendarReply(incoming, sent) ??
    attributeReply(incoming, sent, ownAddresses)
  );
}

/** Describes how `incoming` proves that `sent` was sent, or returns null. Auto-replies and delay notices count. */
export function findProofOfSending(incoming: IncomingMail, sent: SentMessage): string | null {
  if (incoming.report && includesSentId(incoming.report.message_ids, sent))
    return 'A delivery report names this Message-ID.';
  const answers =
    isRecipient(sent, incoming.from) &&
    includesSentId([...incoming.in_reply_to, ...incoming.references], sent);
  return answers ? `A message from ${incoming.from} answers this Message-ID.` : null;
}
