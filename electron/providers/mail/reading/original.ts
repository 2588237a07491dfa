/** Completes a reply or a forward from the message that it refers to. */
import type { Flag } from '../../../../shared/actions/action.ts';
import {
  EMAIL_LIMITS,
  type EmailInput,
  type Mailboxes,
} from '../../../../shared/providers/mail/capabilities.ts';
import { MailRefusal } from '../../../../shared/providers/mail/errors.ts';
import { Refusal } from '../../../../shared/refusal.ts';
import type { Account } from '../account.ts';
import { getAddressKey, listOwnAddresses, toComparableAddress } from '../address.ts';
import type { OriginalFile } from '../attachments.ts';
import { parseMailboxes, type Mailbox } from '../mailboxes.ts';
import { formatMailboxes } from './message.ts';
import { hasPossibleSecret, maskPossibleSecrets } from './possible-secrets.ts';
import type { StoredMessage } from './stored-message.ts';

export interface Derivation {
  readonly input: EmailInput & { readonly to: Mailboxes; readonly subject: string };
  /** The text that follows the body. */
  readonly quotation?: string;
  readonly files: readonly OriginalFile[];
  readonly flags: readonly Flag[];
}

const REPLY_PREFIX = /^(re|aw|sv|antw|odp)\s?:/i;
const FORWARD_PREFIX = /^(fwd?|wg):/i;

/** Received headers may hold what an input may not: control characters, or an encoded word inside another. */
function toOneLine(text: string, maxLength: number): string {
  const line = text.replaceAll(/[\s\p{Cc}]+/gu, ' ').replaceAll('=?', '= ?');
  return line.slice(0, maxLength).toWellFormed().trim();
}

function toRecipients(mailboxes: readonly Mailbox[]): Mailbox[] {
  return mailboxes
    .filter(({ address }) => /.@.+\../.test(address))
    .map(({ address, name }) => ({ address, name: hasPossibleSecret(name, '') ? '' : toOneLine(name, 200) }));
}

function deriveRecipients(
  input: EmailInput,
  { content }: StoredMessage,
  isOwn: (mailbox: Mailbox) => boolean,
): { to: Mailboxes; cc: Mailbox[] } {
  const { from, replyTo, to, cc } = content;
  // A reply to one's own message continues it, to the same people.
  const authors = from.some(isOwn) && replyTo.length === 0 ? to : replyTo.length > 0 ? replyTo : from;
  const others = input.reply_all ? [...to, ...cc].filter((mailbox) => !isOwn(mailbox)) : [];
  return {
    to: input.to ?? toRecipients(authors),
    cc: [...toRecipients(others), ...parseMailboxes(input.cc, 'input.cc')],
  };
}

function getReplyToFlags({ to }: EmailInput, { content, sender }: StoredMessage): Flag[] {
  const others = content.replyTo.filter(({ address }) => toComparableAddress(address) !== sender);
  if (to !== undefined || others.length === 0) return [];
  const addresses = toOneLine(others.map(({ address }) => address).join(', '), 300);
  const message = `The original is from ${sender || 'no single sender'}, but its Reply-To header sends this reply to ${addresses}.`;
  return [{ code: 'reply_to_differs', level: 'warning', message }];
}

function formatQuotation({ content, date }: StoredMessage, isForward: boolean): string {
  const [from, to, cc] = [content.from, content.to, content.cc].map((mailboxes) =>
    toOneLine(formatMailboxes(mailboxes), 5000),
  );
  const time = new Date(date).toUTCString();
  const text = content.text.replaceAll(/\r\n?/g, '\n') + (content.isTruncated ? '\n[…]' : '');
  if (!isForward) return `On ${time}, ${from} wrote:\n${text.replaceAll(/(?<=^|\n)/g, '> ')}\n`;
  const subject = toOneLine(content.subject, EMAIL_LIMITS.subjectCharacters);
  const headers = Object.entries({ From: from, Date: time, Subject: subject, To: to, Cc: cc })
    .filter(([, value]) => value)
    .map(([name, value]) => `${name}: ${value}\n`);
  return `-------- Forwarded message --------\n${headers.join('')}\n${text}\n`;
}

export function listOriginalFiles({ content }: StoredMessage): OriginalFile[] {
  return content.attachments.map(({ filename, contentType, content: bytes }, index) => ({
    filename:
      toOneLine(filename ?? '', 255)
        .replaceAll(/[/\\]/g, '_')
        .replace(/^\.+$/, '') || `attachment-${index + 1}${contentType === 'message/rfc822' ? '.eml' : ''}`,
    content_type: /^[\w.+-]+\/[\w.+-]+$/.test(contentType) ? contentType : undefined,
    bytes,
  }));
}

export function deriveFromOriginal(input: EmailInput, original: StoredMessage, account: Account): Derivation {
  const { content } = original;
  const isForward = Boolean(input.forward);
  if (content.isSignInMail) {
    throw new MailRefusal(
      'sign_in_mail',
      'That message may hold a sign-in code or reset link, so it cannot be forwarded or quoted. To answer it, give in_reply_to, to and subject only.',
    );
  }
  const includesFiles = input.original_attachments ?? isForward;
  if (includesFiles && !original.isComplete)
    throw new Refusal(
      'too_large',
      'The original is too large to pass on. Set original_attachments to false.',
    );

  const ownKeys = listOwnAddresses(account).map(getAddressKey);
  const isOwn = ({ address }: Mailbox): boolean => ownKeys.includes(toComparableAddress(address));
  // The subject goes into the payload, which the agent sees before any approval.
  const visibleSubject =
    content.hasPossibleSecret && hasPossibleSecret(content.subject, '')
      ? maskPossibleSecrets(content.subject)
      : content.subject;
  const subject = toOneLine(visibleSubject, EMAIL_LIMITS.subjectCharacters - 5);
  const [pattern, prefix] = isForward ? [FORWARD_PREFIX, 'Fwd: '] : [REPLY_PREFIX, 'Re: '];
  return {
    input: {
      ...input,
      ...(isForward ? { to: input.to ?? [] } : deriveRecipients(input, original, isOwn)),
      from: input.from ?? [...content.from, ...content.to, ...content.cc].find(isOwn)?.address,
      subject: input.subject ?? (pattern.test(subject) ? subject : prefix + subject),
    },
    quotation: isForward || input.quote !== false ? formatQuotation(original, isForward) : undefined,
    files: includesFiles ? listOriginalFiles(original) : [],
    flags: isForward ? [] : getReplyToFlags(input, original),
  };
}
