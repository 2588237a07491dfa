import { listEnvelopeRecipients, type EmailPayload } from '../../../shared/providers/mail/capabilities.ts';
import type { Json, JsonObject } from '../../../shared/json.ts';
import type { Blobs, Description } from '../provider.ts';
import { getAddressKey } from './address.ts';
import { extractHtmlWords } from './html-words.ts';

const MAX_TITLE_CHARACTERS = 120;

export function describeEmail(verb: 'Send' | 'Draft', payload: EmailPayload): Description {
  const [first, ...others] = listEnvelopeRecipients(payload);
  const characters = Array.from(payload.subject);
  const subject =
    characters.slice(0, MAX_TITLE_CHARACTERS).join('') +
    (characters.length > MAX_TITLE_CHARACTERS ? '…' : '');
  const subjectLabel = subject ? `“${subject}”` : 'a message with no subject';
  return {
    title: `${verb} ${subjectLabel} to ${first}${others.length > 0 ? ` and ${others.length} more` : ''}`,
    target: payload.to.join(', '),
    // Equal for the same content and recipients, whatever the sender, thread, Message-ID, date, names or order.
    effect: {
      verb,
      recipients: listEnvelopeRecipients(payload).map(getAddressKey).toSorted(),
      subject: payload.subject,
      body: payload.body.trim(),
      html: payload.html?.trim(),
      attachments: payload.attachments.map(({ digest }) => digest).toSorted(),
      quotation: payload.original?.quotation,
    },
  };
}

export function getSearchText(payload: EmailPayload): string {
  return [
    payload.from,
    ...listEnvelopeRecipients(payload),
    ...Object.values(payload.names),
    payload.subject,
    payload.message_id,
    ...payload.attachments.map(({ filename }) => filename),
    payload.body,
    extractHtmlWords(payload.html ?? ''),
  ].join('\n');
}

/** The original's attachments are among the payload's own, so they are not taken again. */
function toOriginalInput({ original, in_reply_to }: EmailPayload): JsonObject {
  if (original?.use === 'forward') return { forward: original.message_id, original_attachments: false };
  return original?.quotation ? { in_reply_to: original.message_id, quote: true } : { in_reply_to };
}

export function toEditableInput(payload: EmailPayload, { readBlob }: Blobs): Json {
  const toMailbox = (address: string): JsonObject => ({ address, name: payload.names[address] });
  return {
    // Left out for the account's own address, so that a review under another account can go ahead.
    from: payload.from === payload.account ? undefined : toMailbox(payload.from),
    to: payload.to.map(toMailbox),
    cc: payload.cc.map(toMailbox),
    bcc: payload.bcc.map(toMailbox),
    subject: payload.subject,
    body: payload.body,
    html: payload.html,
    ...toOriginalInput(payload),
    attachments: payload.attachments.map(({ filename, content_type, digest, path, cwd }) => ({
      path,
      cwd,
      filename,
      content_type,
      content_base64: Buffer.from(readBlob(digest)).toString('base64'),
    })),
  };
}

/** A search for the Message-ID, at the providers whose web mail has one. */
export function getLink({ account, message_id }: EmailPayload, { server }: JsonObject): string | null {
  if (typeof server !== 'string') return null;
  const id = encodeURIComponent(message_id.slice(1, -1));
  if (server.endsWith('.gmail.com'))
    return `https://mail.google.com/mail/?authuser=${encodeURIComponent(account)}#search/rfc822msgid%3A${id}`;
  return server.endsWith('.fastmail.com') ? `https://app.fastmail.com/mail/search:msgid%3A${id}` : null;
}
