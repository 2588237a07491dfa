/** Reads a mail system's report on a message: RFC 3464 and RFC 6533 fields where it has them, otherwise its prose. */
import type { ParsedMail } from 'mailparser';
import { extractHtmlText } from '../html-text.ts';
import { toComparableAddress } from './address.ts';
import { getHeader, isAboutDeliveredMail, isFromMailSystem, mayBeDeliveryReport } from './headers.ts';
import { extractMessageIds, parseMessageId } from './message-id.ts';

export type FailedRecipient = { readonly address: string; readonly status: string };

export interface DeliveryFailure {
  /** The recipients that the report's fields list as failed. */
  readonly recipients: readonly FailedRecipient[];
  /** The addresses in its prose, which can include the sender's and a postmaster's. */
  readonly mentioned: readonly string[];
  readonly status: string;
}

export interface DeliveryReport {
  /** The Message-ID of the message reported on, and the one that a server replaced in it. */
  readonly message_ids: readonly string[];
  /** Null for a report of a delay or of success. */
  readonly failure: DeliveryFailure | null;
}

export const UNKNOWN_STATUS = 'unknown';
const MAX_NOTICE_CHARACTERS = 20_000;
const MAX_ADDRESSES = 1000;

const ADDRESS =
  /(?:"[^"\n]{1,64}"|[^\s<>()[\]"@,;:]{1,64})@(?:\[[\w.:]{1,60}\]|[\p{L}\p{N}.-]{0,252}[\p{L}\p{N}])/gu;
const QUOTED_MESSAGE_ID = /^[> \t]{0,20}message-id:\s{0,20}(<[^<>\s]+>|[^<>\s]+)/gim;
const REPLACED_MESSAGE_ID = /^[> \t]{0,20}x-(?:[a-z]+-)?original-message-id:\s{0,20}(<[^<>\s]+>)/im;
/** Where the copy of the original message begins, whose words say nothing about its delivery. */
const QUOTED_HEADERS = /^[> \t]{0,20}(?:received|return-path|dkim-signature|mime-version):/im;
const ENHANCED_STATUS = /(?<![\d.])[45]\.\d{1,3}\.\d{1,3}(?!\.?\d)/;

const NO_FAILURE_SUBJECT =
  /^\W{0,3}(warning|delayed|delivery (is )?(delayed|incomplete)|(mail |message )delayed|delivered|relayed|success|return receipt)\b|notification\W+(mail delivery )?(delay|warning|success|relay)/i;
const NO_FAILURE_NOTICE =
  /warning (message )?only|(not?|n't) need to re-?send|(not|n't) yet been delivered|(is|has been|was) delayed|will (be )?(retr(y|ied)|(keep|continue) (on )?(re)?trying|continue to try)|attempts will continue|still (being|trying)|temporary failure report|(was|been) (successfully (delivered|relayed)|(delivered|relayed) successfully)/i;
const FAILURE_WORDING =
  /undeliver|returned (mail|to sender)|returning (message )?to sender|failure (notice|reason|delivery)|(mail|delivery|delivery (has|to .{1,80})) fail|failed (delivery|permanently)|notification\W+(fail|error)|permanent (fatal )?(error|failure)|(not|n't) (be |been )?deliver|(unable|(not|n't) able|failed) to deliver|(not|n't) reach the following|(error|trouble|problem).{0,30}(deliver|sending your)|given up|(was|been) (aborted|blocked|rejected)|user unknown|unknown (user|recipient)|no such (user|mailbox)|^\W{0,9}5\d\d[ -]|(?<![\d.])5\.\d\.\d{1,3}(?!\.?\d)|unzustellbar|nicht zugestellt|non remis|no se (puede|pudo) entregar|non recapitabile|onbestelbaar|не доставлено|配信できません|送信できません|退信/im;

function findAddresses(text: string): string[] {
  return [...new Set(text.match(ADDRESS))].slice(0, MAX_ADDRESSES).map(toComparableAddress);
}

function readParts(mail: ParsedMail, type: RegExp): string {
  const parts = mail.attachments.filter(({ contentType }) => type.test(contentType));
  return parts.map(({ content }) => content.toString()).join('\n\n');
}

/** Only the first counts: a later one belongs to a message that the original itself quoted or forwarded. */
function findQuotedMessageIds(text: string): string[] {
  const first = Array.from(text.matchAll(QUOTED_MESSAGE_ID), ([, id = '']) => parseMessageId(id)).find(
    Boolean,
  );
  return first ? [first, ...extractMessageIds(REPLACED_MESSAGE_ID.exec(text)?.[1])] : [];
}

/** Returns null if `text` has no `Action` field. A recipient's fields end at a blank line, or where one repeats. */
function readStatusFields(text: string): { hasFailure: boolean; recipients: FailedRecipient[] } | null {
  const groups = [new Map<string, string>()];
  const lines = text.replaceAll(/([:;])[ \t]*\r?\n[ \t]+/g, '$1 ').split('\n');
  for (const line of lines) {
    const [, field, value = ''] =
      /^\s*(action|status|(?:original|final)-recipient)\s*:\s*(.*)/i.exec(line) ?? [];
    const name = field?.toLowerCase();
    if (name ? groups.at(-1)?.has(name) : line.trim() === '') groups.push(new Map());
    if (name) groups.at(-1)?.set(name, value);
  }
  const filterByAction = (pattern: RegExp): typeof groups =>
    groups.filter((group) => pattern.test(group.get('action') ?? ''));
  const failed = filterByAction(/^(fail|expired)/i);
  if (failed.length + filterByAction(/^(delayed|deliver|relayed|expanded)/i).length === 0) return null;
  const recipients = failed.flatMap((group) => {
    const [address] = findAddresses(
      [group.get('original-recipient'), group.get('final-recipient')].join(' '),
    );
    const status = ENHANCED_STATUS.exec(group.get('status') ?? '')?.[0] ?? UNKNOWN_STATUS;
    return address ? { address, status } : [];
  });
  return { hasFailure: failed.length > 0, recipients };
}

function isFailureNotice(subject: string, notice: string): boolean {
  if (NO_FAILURE_SUBJECT.test(subject)) return false;
  // The original's subject, in the notice or after a colon in this subject, is its author's text.
  const prose = notice.replaceAll(/^.{0,30}\bsubject\b.{0,30}:.*/gim, '');
  return (
    !NO_FAILURE_NOTICE.test(prose.replaceAll(/\s+/g, ' ')) &&
    FAILURE_WORDING.test(`${subject.split(':')[0]}\n${prose}`)
  );
}

/** `source` is searched too, since many mail systems write malformed MIME. */
export async function readDeliveryReport(mail: ParsedMail, source: Buffer): Promise<DeliveryReport | null> {
  const statusPart = readParts(mail, /^message\/(global-)?delivery-status$/);
  if (isAboutDeliveredMail(mail) || readParts(mail, /^message\/feedback-report$/)) return null;
  if (!statusPart && !mayBeDeliveryReport(mail)) return null;

  const rawBody = source.toString().replace(/^.*?\n\r?\n/s, '');
  const text = mail.text?.trim() || (await extractHtmlText(mail.html || '', { limit: source.length })).text;
  const quotedIds = [readParts(mail, /^(message\/(rfc822|global)|text\/)/), text, rawBody]
    .map(findQuotedMessageIds)
    .find((ids) => ids.length > 0);
  // Every auto-reply has an In-Reply-To too, so that alone is a match only in a mail system's message.
  const parentIds =
    statusPart || isFromMailSystem(mail) ? extractMessageIds(getHeader(mail, 'in-reply-to')) : [];
  const message_ids = quotedIds ?? parentIds;
  if (message_ids.length === 0) return null;

  const [notice = ''] = (text || rawBody).slice(0, MAX_NOTICE_CHARACTERS).split(QUOTED_HEADERS, 1);
  const fields = readStatusFields(statusPart) ?? readStatusFields(notice);
  const listed = findAddresses(getHeader(mail, 'x-failed-recipients') ?? '');
  const hasFailure = fields?.hasFailure ?? (listed.length > 0 || isFailureNotice(mail.subject ?? '', notice));
  if (!hasFailure) return { message_ids, failure: null };

  const status = ENHANCED_STATUS.exec(notice)?.[0] ?? UNKNOWN_STATUS;
  const recipients = fields?.recipients.length
    ? fields.recipients
    : listed.map((address) => ({ address, status }));
  const mentioned = findAddresses(notice.replaceAll(/^[ \t]*(from|to|cc):.*/gim, ''));
  return { message_ids, failure: { recipients, mentioned, status } };
}
