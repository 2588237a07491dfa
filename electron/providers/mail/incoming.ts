import type { ParsedMail } from 'mailparser';
import { digestBytes } from '../../../shared/protocol/digest.ts';
import { toComparableAddress } from './address.ts';
import { readCalendar, type CalendarMessage } from './calendar.ts';
import { readDeliveryReport, type DeliveryReport } from './delivery-report.ts';
import { getHeader, isAutomatic } from './headers.ts';
import { extractMessageIds } from './message-id.ts';
import { parseMail } from './read-message.ts';

/** The metadata that links an incoming message to sent ones. It contains no body text. */
export interface IncomingMail {
  /** The same in whichever folder the message is. */
  readonly key: string;
  readonly message_id: string | null;
  /** The Message-ID that the message was submitted with, if its server replaced that. */
  readonly replaced_message_id: string | null;
  readonly received_at: string;
  readonly from: string;
  readonly in_reply_to: readonly string[];
  readonly references: readonly string[];
  readonly automatic: boolean;
  readonly report: DeliveryReport | null;
  readonly calendar_reply: CalendarMessage | null;
}

function readCalendarReply({ attachments }: ParsedMail): CalendarMessage | null {
  const part = attachments.find(({ contentType }) => /^(text\/calendar|application\/ics)$/.test(contentType));
  const calendar = part && readCalendar(part.content.toString());
  return calendar?.method === 'REPLY' ? calendar : null;
}

/** `source` is the message, or only its headers. Rejects if it cannot be parsed. */
export async function parseIncomingMail(source: Buffer, received: Date): Promise<IncomingMail> {
  const mail = await parseMail(source);
  const from = toComparableAddress(mail.from?.value[0]?.address ?? '');
  const [message_id = null] = extractMessageIds(mail.messageId);
  const report = await readDeliveryReport(mail, source);
  return {
    key: digestBytes(message_id ?? `${from} ${getHeader(mail, 'date')}`),
    message_id,
    replaced_message_id: extractMessageIds(getHeader(mail, 'x-microsoft-original-message-id'))[0] ?? null,
    received_at: received.toISOString(),
    from,
    in_reply_to: extractMessageIds(getHeader(mail, 'in-reply-to')),
    references: extractMessageIds(getHeader(mail, 'references')),
    automatic: isAutomatic(mail) || report !== null,
    report,
    calendar_reply: readCalendarReply(mail),
  };
}
