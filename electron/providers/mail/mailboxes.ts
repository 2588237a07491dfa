import addressparser from 'nodemailer/lib/addressparser';
import { z } from 'zod';
import {
  EMAIL_LIMITS,
  type EmailInput,
  type Mailboxes,
} from '../../../shared/providers/mail/capabilities.ts';
import { MailRefusal } from '../../../shared/providers/mail/errors.ts';
import type { MailStatus } from '../../../shared/providers/mail/settings.ts';
import type { Account } from './account.ts';
import {
  createInvalidFieldError,
  getAddressKey,
  normaliseAddress,
  createInvalidAddressError,
  listOwnAddresses,
  requireOneLine,
  requirePlainName,
} from './address.ts';

export interface Mailbox {
  readonly address: string;
  readonly name: string;
}

const MAX_NAME_CHARACTERS = 200;
const QUOTED = /"(?:\\.|[^"\\])*"?/g;
const ADDRESS_LITERAL = /(?<=@)\[[\w.:]+\]/g;
const COMMENT = /\((?:[^()]|\([^()]*\))*\)/g;
const BRACKETED = /^[^<]*<\s*[^\s<>@]+@[^\s<>]+\s*>\s*$/;

/** Some clients send an array as the text of its JSON. */
function parseJsonArray(text: string, field: string): string[] {
  try {
    return z.array(z.string()).parse(JSON.parse(text));
  } catch {
    throw createInvalidFieldError(
      field,
      'It looks like a JSON array of addresses, but is not one. Send a real array.',
    );
  }
}

function parseText(text: string, field: string): { address: string; name?: string }[] {
  const texts = /^\s*\[\s*["'\]]/.test(text) ? parseJsonArray(text, field) : [text];
  return texts.flatMap((addressList) => {
    const malformedEntry = findAddressSyntaxError(requireOneLine(addressList, field));
    if (malformedEntry) throw createInvalidAddressError(malformedEntry, field);
    return addressparser(addressList, { flatten: true });
  });
}

/** The parser would read `Bob <bob>` as part of the next name, and `john smith@x` as John at `smith@x`. */
function findAddressSyntaxError(text: string): string | undefined {
  const masked = text
    .replaceAll(QUOTED, ({ length }) => '_'.repeat(length))
    .replaceAll(ADDRESS_LITERAL, ({ length }) => '_'.repeat(length))
    .replaceAll(COMMENT, ({ length }) => ' '.repeat(length));
  const malformedEntry = [...masked.matchAll(/[^,;:]+/g)].find(([entry]) =>
    entry.includes('<') ? !BRACKETED.test(entry) : entry.includes('@') && /\s/.test(entry.trim()),
  );
  return (
    malformedEntry && text.slice(malformedEntry.index, malformedEntry.index + malformedEntry[0].length).trim()
  );
}

export function parseMailboxes(value: Mailboxes | undefined, field: string): Mailbox[] {
  return [value ?? []]
    .flat()
    .flatMap((entry) => (typeof entry === 'string' ? parseText(entry, field) : entry))
    .map(({ address, name = '' }) => {
      if (address === '') throw createInvalidAddressError(name, field);
      if (name.length > MAX_NAME_CHARACTERS)
        throw createInvalidFieldError(field, `A name may have ${MAX_NAME_CHARACTERS} characters.`);
      return { address: normaliseAddress(address, field), name: requirePlainName(name, field) };
    });
}

/** An address that is given twice stays where it first appears. */
export function parseRecipients(input: EmailInput): Record<'to' | 'cc' | 'bcc', Mailbox[]> {
  const seen = new Set<string>();
  const isFirst = ({ address }: Mailbox): boolean => seen.size < seen.add(getAddressKey(address)).size;
  const parseField = (field: 'to' | 'cc' | 'bcc'): Mailbox[] =>
    parseMailboxes(input[field], `input.${field}`).filter(isFirst);
  const recipients = { to: parseField('to'), cc: parseField('cc'), bcc: parseField('bcc') };

  if (recipients.to.length === 0) throw createInvalidFieldError('input.to', 'Give at least one recipient.');
  if (seen.size > EMAIL_LIMITS.recipients)
    throw createInvalidFieldError(
      'input.to',
      `There are ${seen.size} recipients, and the limit is ${EMAIL_LIMITS.recipients}.`,
    );
  return recipients;
}

/** Those of `accounts` that have `from` as their address or, failing that, as an alias. */
export function filterSenderAccounts<T extends MailStatus>(
  from: EmailInput['from'],
  accounts: readonly T[],
): T[] {
  const [sender] = parseMailboxes(from, 'input.from');
  const isSender = (address: string): boolean =>
    getAddressKey(address) === getAddressKey(sender?.address ?? '');
  const owners = accounts.filter(({ address }) => isSender(address));
  return owners.length > 0 ? owners : accounts.filter(({ aliases }) => aliases.some(isSender));
}

/** The account's own address always goes with the account's own name. */
export function parseSender(from: EmailInput['from'], account: Account): Mailbox {
  const [requested = { address: account.address, name: '' }, ...others] = parseMailboxes(from, 'input.from');
  if (others.length > 0) throw createInvalidFieldError('input.from', 'Give one sender.');
  const address = listOwnAddresses(account).find(
    (own) => getAddressKey(own) === getAddressKey(requested.address),
  );
  if (!address) {
    throw new MailRefusal(
      'wrong_sender',
      `The account is ${account.address}, and ${requested.address} is not one of its aliases. Leave out "from", or ask the principal to add the alias in Connections.`,
    );
  }
  return { address, name: (address !== account.address && requested.name) || account.name };
}
