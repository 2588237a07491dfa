import { randomUUID } from 'node:crypto';
import {
  listEnvelopeRecipients,
  type EmailInput,
  type EmailPayload,
} from '../../../shared/providers/mail/capabilities.ts';
import type { Blobs, PrepareContext, Prepared } from '../provider.ts';
import type { MailAccounts } from './accounts.ts';
import { createInvalidFieldError, requireOneLine, splitAddress } from './address.ts';
import { storeAttachments } from './attachments.ts';
import type { Correspondents } from './correspondents.ts';
import { getEmailFlags } from './flags.ts';
import { getHtmlFlags } from './html/flags.ts';
import { parseRecipients, parseSender, type Mailbox } from './mailboxes.ts';
import type { MailReading } from './reading/providers.ts';
import { checkServerLimits, startLimitsRefresh } from './server-limits.ts';
import type { Protocol } from './server.ts';
import { getRecipientHistories } from './recipient-history.ts';
import { resolveOriginal, resolveThreading } from './threading.ts';

export interface PrepareDependencies {
  readonly accounts: MailAccounts;
  readonly correspondents: Correspondents;
  readonly reading: MailReading;
}

export async function prepareEmail(
  written: EmailInput,
  gateContext: PrepareContext,
  { accounts, correspondents, reading }: PrepareDependencies,
  protocol: Protocol,
): Promise<Prepared<EmailPayload>> {
  const mail = accounts.requireAccount(written.account);
  const account = mail.requireAccount();
  const { context, blobs } = recordBlobs(gateContext);
  const original = await resolveOriginal(written, account, reading, context);
  const input = original?.input ?? written;
  const from = parseSender(input.from, account);
  const { to, cc, bcc } = parseRecipients(input);
  if (input.subject === undefined) throw createInvalidFieldError('input.subject', 'Give a subject.');
  const subject = requireOneLine(input.subject, 'input.subject');
  const limitsRefresh = startLimitsRefresh(input.attachments ?? [], mail, protocol);
  const html = input.html ? normaliseLineEndings(input.html) : undefined;
  const inspection = html ? await (await import('./html/inspect.ts')).inspectHtml(html) : undefined;
  const { attachments, flags } = await storeAttachments(
    [...(input.attachments ?? []), ...(original?.files ?? [])],
    inspection?.resources ?? [],
    context.storeBlob,
  );
  const { threading, flags: threadFlags } =
    original ?? (await resolveThreading(input.in_reply_to, account, context));

  const payload: EmailPayload = {
    account: account.address,
    from: from.address,
    to: listAddresses(to),
    cc: listAddresses(cc),
    bcc: listAddresses(bcc),
    names: getNamesByAddress([...to, ...cc, ...bcc, from]),
    subject,
    body: normaliseLineEndings(input.body),
    html,
    attachments: attachments.map((attachment) =>
      original?.attachmentDigests.has(attachment.digest)
        ? { ...attachment, from_original: true }
        : attachment,
    ),
    // Unguessable, so that only someone who has seen the message can refer to it.
    message_id: `<${randomUUID()}@${splitAddress(from.address).domain}>`,
    ...threading,
  };
  await checkServerLimits(payload, blobs, mail, protocol, limitsRefresh);
  const histories = await getRecipientHistories(
    listEnvelopeRecipients(payload),
    accounts.listOwnAddresses(),
    correspondents,
  );
  const replaced = context.replaced?.payload as EmailPayload | undefined;
  const htmlFlags = inspection ? await getHtmlFlags(payload, inspection, replaced) : [];
  return {
    payload,
    flags: [...htmlFlags, ...getEmailFlags(payload, histories), ...flags, ...threadFlags],
    blobContent: original?.quotation,
  };
}

/** Makes the blobs that are stored through the returned `context` readable before the action is saved. */
function recordBlobs(context: PrepareContext): { context: PrepareContext; blobs: Blobs } {
  const bytesByDigest = new Map<string, Uint8Array>();
  function storeBlob(bytes: Uint8Array): string {
    const digest = context.storeBlob(bytes);
    bytesByDigest.set(digest, bytes);
    return digest;
  }
  return {
    context: { ...context, storeBlob },
    blobs: { readBlob: (digest) => bytesByDigest.get(digest) ?? Buffer.alloc(0) },
  };
}

function listAddresses(mailboxes: readonly Mailbox[]): string[] {
  return mailboxes.map(({ address }) => address);
}

function getNamesByAddress(mailboxes: readonly Mailbox[]): EmailPayload['names'] {
  return Object.fromEntries(mailboxes.filter(({ name }) => name).map(({ address, name }) => [address, name]));
}

/** Mail encodes every line break as CRLF, so CR and CRLF are normalised to LF before the preview. */
function normaliseLineEndings(text: string): string {
  return text.replaceAll(/\r\n?/g, '\n');
}
