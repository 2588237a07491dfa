/** Refuses, before the review, a message that the server has announced it will refuse. */
import {
  listEnvelopeRecipients,
  type AttachmentInput,
  type EmailPayload,
} from '../../../shared/providers/mail/capabilities.ts';
import { MailRefusal } from '../../../shared/providers/mail/errors.ts';
import { Refusal } from '../../../shared/refusal.ts';
import { formatCount } from '../../../shared/text/format.ts';
import type { Blobs } from '../provider.ts';
import type { MailAccount } from './account.ts';
import { appendQuotation } from './quotation.ts';
import type { Protocol } from './server.ts';

/** Only a larger message is worth a login to read the present limit. A smaller one uses the last that was seen. */
const REFRESH_ABOVE_BYTES = 256 * 1024;
const FIXED_HEADER_BYTES = 4096;

/** An upper bound. Quoted-printable at most quadruples text, and an invitation is sent twice. */
function estimateMaxSize(payload: EmailPayload, blobs: Blobs): number {
  const attachmentBytes = payload.attachments.reduce(
    (sum, { size, calendar }) => sum + size * (calendar ? 3 : 1.4),
    0,
  );
  return (
    FIXED_HEADER_BYTES +
    4 * Buffer.byteLength(JSON.stringify({ ...payload, ...appendQuotation(payload, blobs) })) +
    attachmentBytes
  );
}

/** Starts the login that large `attachments` will need, so that it overlaps with decoding them. */
export function startLimitsRefresh(
  attachments: readonly AttachmentInput[],
  mail: MailAccount,
  protocol: Protocol,
): Promise<void> | undefined {
  const encodedBytes = attachments.reduce((sum, { content_base64 = '' }) => sum + content_base64.length, 0);
  return encodedBytes > REFRESH_ABOVE_BYTES ? mail.refreshLimits(protocol) : undefined;
}

/** `startedRefresh` is the result of `startLimitsRefresh`. */
export async function checkServerLimits(
  payload: EmailPayload,
  { readBlob }: Blobs,
  mail: MailAccount,
  protocol: Protocol,
  startedRefresh: Promise<void> | undefined,
): Promise<void> {
  const maxSize = estimateMaxSize(payload, { readBlob });
  const nonAsciiAddress = [payload.from, ...listEnvelopeRecipients(payload)].find((address) =>
    /\P{ASCII}/u.test(address),
  );
  if (maxSize > REFRESH_ABOVE_BYTES || nonAsciiAddress)
    await (startedRefresh ?? mail.refreshLimits(protocol));
  const limits = mail.getLimits(protocol);
  if (!limits) return;

  if (nonAsciiAddress && !limits.acceptsUtf8Addresses) {
    throw new MailRefusal(
      'address_not_supported',
      `${nonAsciiAddress} is not ASCII, and the SMTP server does not support SMTPUTF8. Use another address.`,
    );
  }
  if (maxSize <= limits.maxMessageBytes) return;
  const { composeMessage: compose } = await import('./compose.ts');
  const context = {
    readBlob,
    readBlobChunks: (digest: string) => Promise.resolve([readBlob(digest)]),
    admitted_at: new Date().toISOString(),
  };
  const { length } = await compose(payload, context, protocol === 'smtp' ? 'recipients' : 'own_mailbox');
  if (length <= limits.maxMessageBytes) return;
  throw new Refusal(
    'too_large',
    `The encoded message has ${formatCount(length)} bytes, and the ${protocol.toUpperCase()} server accepts at most ${formatCount(limits.maxMessageBytes)}. Encoding adds over a third to the size of attachments. Send a link instead.`,
  );
}
