import type { ImapFlow } from 'imapflow';
import { simpleParser, type ParsedMail } from 'mailparser';
import { createSliceStream } from './slice-stream.ts';

/** Enough for a message's text, a bounce's report or a calendar reply, which all come before attachments. */
const MAX_SOURCE_BYTES = 256 * 1024;

export function parseMail(source: Buffer): Promise<ParsedMail> {
  return simpleParser(source.length > MAX_SOURCE_BYTES ? createSliceStream([source]) : source, {
    keepDeliveryStatus: true,
    keepCidLinks: true,
    skipTextToHtml: true,
    skipHtmlToText: true,
    ignoreEmbedded: true,
  });
}

/** The beginning of a message in the open folder. It stays unread. */
export async function fetchSource(client: ImapFlow, uid: number): Promise<Buffer> {
  const message = await client.fetchOne(uid, { source: { maxLength: MAX_SOURCE_BYTES } }, { uid: true });
  if (!message || !message.source) throw new Error('The message was moved while it was being read');
  return message.source;
}
