import type { Readable } from 'node:stream';
import MailComposer from 'nodemailer/lib/mail-composer';
import { encodeWord } from 'nodemailer/lib/mime-funcs';
import type { Attachment, EmailPayload } from '../../../shared/providers/mail/capabilities.ts';
import { countBytes, joinChunksAsync } from '../../large-json.ts';
import type { ExecuteContext } from '../provider.ts';
import { appendQuotation } from './quotation.ts';
import { createSliceStream } from './slice-stream.ts';

/** Leaves room within MIME's 76 columns for the soft line break that may be added to the last line. */
const LINE_LENGTH = 72;
/** Single spaces between short runs of printable ASCII survive folding. Anything else is encoded. */
const PLAIN_SUBJECT = /^(?!.*=\?)([!-~]{1,60}( |$))*$/;
/** RFC 5546's methods, less PUBLISH, which asks nothing of the recipient. */
const SCHEDULING_METHOD = /^(REQUEST|REPLY|ADD|CANCEL|REFRESH|COUNTER|DECLINECOUNTER)$/;

function toCrlfBytes(text: string): Buffer {
  return Buffer.from(text.replaceAll('\n', '\r\n'));
}

type ComposeContext = Pick<ExecuteContext, 'readBlob' | 'readBlobChunks' | 'admitted_at'>;
type CopyFor = 'recipients' | 'own_mailbox';

export interface MessageSource {
  /** Attachments are encoded as it is read. It can be read once. */
  readonly chunks: Iterable<Buffer> | AsyncIterable<Buffer>;
  /** A lower bound, which is close if attachments are most of the message. */
  readonly minBytes: number;
}

/**
 * The message as RFC 5322 bytes, whose parts decode to exactly the payload's. The Bcc header is written only in a
 * copy for the principal's own mailbox.
 */
export async function openMessageSource(
  payload: EmailPayload,
  context: ComposeContext,
  copyFor: CopyFor,
): Promise<MessageSource> {
  const chunksByDigest = new Map<string, readonly Uint8Array[]>();
  for (const { digest } of payload.attachments)
    chunksByDigest.set(digest, await context.readBlobChunks(digest));
  const toMailbox = (address: string): { address: string; name: string } => ({
    address,
    name: payload.names[address] ?? '',
  });
  const toPart = ({
    content_type,
    digest,
    calendar,
  }: Attachment): { contentType: string; content: Readable } => ({
    contentType: calendar ? `${content_type}; charset=utf-8; method=${calendar.method}` : content_type,
    content: createSliceStream(chunksByDigest.get(digest) ?? []),
  });
  // Outlook offers its Accept and Decline buttons only for a calendar that is an alternative of the body.
  const invitation = payload.attachments.find(
    ({ calendar }) => calendar && SCHEDULING_METHOD.test(calendar.method),
  );
  const { body, html } = appendQuotation(payload, context);
  const root = new MailComposer({
    from: toMailbox(payload.from),
    to: payload.to.map(toMailbox),
    cc: payload.cc.map(toMailbox),
    bcc: payload.bcc.map(toMailbox),
    subject: PLAIN_SUBJECT.test(payload.subject) ? payload.subject : encodeWord(payload.subject, 'B', 52),
    messageId: payload.message_id,
    inReplyTo: payload.in_reply_to,
    references: payload.references && [...payload.references],
    date: new Date(context.admitted_at),
    text: toCrlfBytes(body),
    html: html === undefined ? undefined : toCrlfBytes(html),
    encoding: 'quoted-printable',
    alternatives: invitation && [{ ...toPart(invitation), contentTransferEncoding: 'base64' }],
    attachments: payload.attachments.map((attachment) => ({
      ...toPart(attachment),
      filename: attachment.filename,
      cid: attachment.content_id,
    })),
    disableFileAccess: true,
    disableUrlAccess: true,
  }).compile();
  root.keepBcc = copyFor === 'own_mailbox';
  const stream = root.createReadStream({ lineLength: LINE_LENGTH });
  if (payload.attachments.length > 0)
    return {
      chunks: stream,
      minBytes: payload.attachments.reduce((sum, { size }) => sum + Math.floor((size * 4) / 3), body.length),
    };
  const source = Buffer.concat((await stream.toArray()) as Buffer[]);

  // A message must end with CRLF. Where the body is the whole message and has none, a soft break hides it.
  const hasAddedLineEnd = root.childNodes.length === 0 && body !== '' && !body.endsWith('\n');
  const chunks = hasAddedLineEnd ? [source.subarray(0, -2), Buffer.from('=\r\n')] : [source];
  return { chunks, minBytes: countBytes(chunks) };
}

/** All of `openMessageSource`. */
export async function composeMessage(
  payload: EmailPayload,
  context: ComposeContext,
  copyFor: CopyFor,
): Promise<Buffer> {
  const { chunks } = await openMessageSource(payload, context, copyFor);
  return joinChunksAsync(await Array.fromAsync(chunks));
}
