/** A received message, parsed into what reads, searches and replies use. */
import type { AddressObject, Attachment } from 'mailparser';
import { extractHtmlText } from '../../html-text.ts';
import { toComparableAddress } from '../address.ts';
import type { Mailbox } from '../mailboxes.ts';
import { extractMessageIds, parseMessageId } from '../message-id.ts';
import { parseMail } from '../read-message.ts';
import { hasPossibleSecret } from './possible-secrets.ts';
import { isSignInMail } from './sign-in-mail.ts';

const MAX_TEXT_CHARACTERS = 100_000;

export interface ReceivedMessage {
  /** Null if it has no valid Message-ID. */
  readonly id: string | null;
  /** From its Date header. Infinity if it has none. */
  readonly sentMs: number;
  readonly from: readonly Mailbox[];
  readonly to: readonly Mailbox[];
  readonly cc: readonly Mailbox[];
  readonly replyTo: readonly Mailbox[];
  readonly subject: string;
  /** The ids of its ancestors, oldest first. */
  readonly references: readonly string[];
  /** The plain body or, without one, the text of the HTML body. */
  readonly text: string;
  readonly isTruncated: boolean;
  readonly htmlText: string;
  readonly attachments: readonly Attachment[];
  /** Its wording is that of a sign-in code, password or reset link. */
  readonly isSignInMail: boolean;
  /** It has a value in the form of one, whatever its wording. */
  readonly hasPossibleSecret: boolean;
}

function listMailboxes(header: AddressObject | AddressObject[] | undefined): Mailbox[] {
  return [header ?? []]
    .flat()
    .flatMap(({ value }) => value)
    .flatMap((entry) => entry.group ?? entry)
    .map(({ address = '', name }) => ({ address: address.toWellFormed(), name: name.toWellFormed() }));
}

export function formatMailboxes(mailboxes: readonly Mailbox[]): string {
  return mailboxes
    .map(({ name, address }) => {
      if (!name || !address) return name || address;
      return `${/[",:;<>@]/.test(name) ? JSON.stringify(name) : name} <${address}>`;
    })
    .join(', ');
}

/** The comparable address of the only author, or '' if the message has none or several. */
export function getSender({ from }: ReceivedMessage): string {
  return from.length === 1 ? toComparableAddress(from[0]?.address ?? '') : '';
}

function truncateText(text: string): string {
  return text.slice(0, MAX_TEXT_CHARACTERS).toWellFormed();
}

export async function parseReceivedMessage(source: Buffer): Promise<ReceivedMessage> {
  const mail = await parseMail(source);
  // A message whose HTML is too deep to convert is still readable by its plain body.
  const htmlText = mail.html
    ? await extractHtmlText(mail.html, { limit: MAX_TEXT_CHARACTERS }).then(
        ({ text }) => text,
        () => '',
      )
    : '';
  const plainText = mail.text?.trim() ?? '';
  const from = listMailboxes(mail.from);
  const subject = truncateText(mail.subject ?? '');
  const bodies = [plainText, htmlText].filter(Boolean).map(truncateText);
  const inspectedBodies = bodies.length > 0 ? bodies : [''];
  return {
    id: parseMessageId(mail.messageId ?? ''),
    sentMs: mail.date?.getTime() || Infinity,
    from,
    to: listMailboxes(mail.to),
    cc: listMailboxes(mail.cc),
    replyTo: listMailboxes(mail.replyTo),
    subject,
    references: extractMessageIds(mail.references ?? mail.inReplyTo),
    text: bodies[0] ?? '',
    isTruncated: (plainText || htmlText).length > MAX_TEXT_CHARACTERS,
    htmlText: truncateText(htmlText),
    attachments: mail.attachments,
    isSignInMail:
      mail.headers.has('one-time-code') ||
      inspectedBodies.some((body) => isSignInMail(subject, body, from[0]?.address)),
    hasPossibleSecret: inspectedBodies.some((body) => hasPossibleSecret(subject, body)),
  };
}
