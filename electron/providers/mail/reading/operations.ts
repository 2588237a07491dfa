/** Prepares and executes searches and reads. */
import type { Flag } from '../../../../shared/actions/action.ts';
import { emailType } from '../../../../shared/policy/constraints/email.ts';
import { MailRefusal } from '../../../../shared/providers/mail/errors.ts';
import {
  DEFAULT_SEARCH_LIMIT,
  type MessageContent,
  type ReadInput,
  type ReadPayload,
  type SearchInput,
  type SearchPayload,
} from '../../../../shared/providers/mail/reading.ts';
import { formatPlural } from '../../../../shared/text/format.ts';
import { createNonce } from '../../../secrets/nonce.ts';
import type { Blobs, Confirmed, PrepareContext, Prepared } from '../../provider.ts';
import { createInvalidFieldError, requireOneLine, toComparableAddress } from '../address.ts';
import { requireMessageId } from '../message-id.ts';
import { requireMailLimits } from './grants.ts';
import { isMailboxAllowed } from './limits.ts';
import { formatMailboxes } from './message.ts';
import { listOriginalFiles } from './original.ts';
import type { MailReader } from './reader.ts';
import { searchMessages } from './search.ts';
import { createNotFoundError, isAtLocation } from './stored-message.ts';

const SIGN_IN_FLAG: Flag = {
  code: 'sign_in_mail',
  level: 'danger',
  message:
    'This message seems to hold a sign-in code, password or reset link. Whoever reads it may be able to enter that account.',
};

const POSSIBLE_SECRET_FLAG: Flag = {
  code: 'sign_in_mail',
  level: 'warning',
  message: 'This message has a number, word or link that could be a sign-in code, password or reset link.',
};

const QUERY_OPERATOR =
  /(?:^|\s)-?((?:from|to|cc|subject|since|after|before|newer_than|older_than|is|in|has|label|filename):)\S/i;

/** A mail client's operator would be searched for as text, and silently match nothing. */
function parseQuery(written: string): string | undefined {
  const query = requireOneLine(written, 'input.query');
  const operator = QUERY_OPERATOR.exec(query.replaceAll(/"[^"]*"/g, '""'))?.[1];
  if (operator === undefined) return query || undefined;
  throw createInvalidFieldError(
    'input.query',
    `The operator "${operator}" is not supported. Give plain words, and use the fields from, since, before and mailbox. To find it as text, put it in double quotes.`,
  );
}

/** Accepts `Name <address>` as a search result gives it, and `@domain` for `*@domain`. */
function parseFrom(written: string): Pick<SearchPayload, 'from' | 'sender'> {
  const text = requireOneLine(written, 'input.from').replace(/^.*<([^<>]+@[^<>]+)>$/, '$1');
  if (/^\*?@[^@\s]+\.[^@\s]+$/.test(text)) return { from: emailType.parseConstraint(text)[0] };
  const sender = /^[^@\s]+@[^@\s]+\.[^@\s]+$/.test(text) ? toComparableAddress(text) : undefined;
  return { from: sender ?? (text || undefined), sender };
}

/** A time without an offset is in UTC. */
function toIsoTimestamp(text: string | undefined): string | undefined {
  return text && new Date(/T[\d:.]+$/.test(text) ? `${text}Z` : text).toISOString();
}

/** The server's own spelling of the name, so that a rule's bound cannot be avoided by a change of case. */
async function resolveMailbox(reader: MailReader, payload: SearchPayload, name: string): Promise<string> {
  const session = reader.getSession(payload.account);
  const paths = (await session.runOperation(() => session.listMailboxes()))
    .map(({ path }) => path)
    .filter((path) => isMailboxAllowed(payload.limits, path));
  const found = paths.includes(name) ? name : paths.find((path) => path.toLowerCase() === name.toLowerCase());
  if (found !== undefined) return found;
  throw new MailRefusal(
    'mailbox_not_found',
    `There is no mailbox ${JSON.stringify(name)} that you may search. You may search: ${paths.slice(0, 50).join(', ') || 'none'}.`,
  );
}

export async function prepareSearch(
  reader: MailReader,
  input: SearchInput & { readonly account: string },
  { grants }: PrepareContext,
): Promise<Prepared<SearchPayload>> {
  const { account, query = '', from = '', mailbox, limit = DEFAULT_SEARCH_LIMIT } = input;
  const payload: SearchPayload = {
    account,
    query: parseQuery(query),
    ...parseFrom(from),
    since: toIsoTimestamp(input.since),
    before: toIsoTimestamp(input.before),
    limit,
    limits: requireMailLimits(grants, account),
  };
  return {
    payload: mailbox ? { ...payload, mailbox: await resolveMailbox(reader, payload, mailbox) } : payload,
  };
}

export async function executeSearch(reader: MailReader, payload: SearchPayload): Promise<Confirmed> {
  const { account } = payload;
  const output = await searchMessages(reader.getSession(account), payload, reader.now());
  const message_count = output.messages.length;
  const hint =
    payload.query && message_count === 0 ? ' Sign-in mail never matches `query`: find it by `from`.' : '';
  const summary = `Found ${formatPlural(message_count, 'message')} in the mail of ${account}.${hint}`;
  return { kind: 'confirmed', signal: 'mail_searched', result: { summary, account, message_count }, output };
}

export async function prepareRead(
  reader: MailReader,
  { account, message_id: writtenId }: ReadInput & { readonly account: string },
  { grants, storeBlob }: PrepareContext,
): Promise<Prepared<ReadPayload>> {
  const stored = await reader.requireMessage(
    grants,
    account,
    requireMessageId(writtenId, 'input.message_id'),
  );
  const { message_id, mailbox, uid, uid_validity, sender, date, content } = stored;
  const message: MessageContent = {
    from: formatMailboxes(content.from),
    to: formatMailboxes(content.to),
    cc: formatMailboxes(content.cc),
    reply_to: formatMailboxes(content.replyTo),
    subject: content.subject,
    date,
    text: content.text,
    truncated: content.isTruncated || !stored.isComplete,
    attachments: listOriginalFiles(stored).map(({ filename, content_type, bytes }) => ({
      filename,
      content_type: content_type ?? 'application/octet-stream',
      size: bytes.length,
    })),
  };
  // Without the nonce, a short code could be found from the digest by trying every value.
  const digest = storeBlob(Buffer.from(JSON.stringify({ nonce: createNonce(), message })));
  const location = { account, message_id, mailbox, uid, uid_validity };
  const is_sign_in_mail = content.isSignInMail || content.hasPossibleSecret;
  return {
    payload: { ...location, sender, date, is_sign_in_mail, content: digest },
    flags: is_sign_in_mail ? [content.isSignInMail ? SIGN_IN_FLAG : POSSIBLE_SECRET_FLAG] : [],
  };
}

/** Returns the content that was pinned, unless the message has left its mailbox since. */
export async function executeRead(
  reader: MailReader,
  payload: ReadPayload,
  { readBlob }: Blobs,
): Promise<Confirmed> {
  const { account, message_id, mailbox } = payload;
  if (
    !(await reader
      .getSession(account)
      .runOperation(async (getClient) => isAtLocation(await getClient(mailbox), payload)))
  )
    throw createNotFoundError(message_id, account);
  const { message } = JSON.parse(Buffer.from(readBlob(payload.content)).toString()) as {
    message: MessageContent;
  };
  const summary = `Read one message in ${mailbox} of ${account}.`;
  const result = { summary, account, mailbox, message_id };
  return { kind: 'confirmed', signal: 'mail_read', result, output: message };
}
