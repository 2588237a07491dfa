import { isIPv4, isIPv6 } from 'node:net';
import { domainToASCII } from 'node:url';
import type { MailSettings } from '../../../shared/providers/mail/settings.ts';
import { Refusal } from '../../../shared/refusal.ts';
import { normaliseUnicode } from '../../../shared/text/unicode.ts';
import { sanitiseServerText } from './server.ts';

/** RFC 5322's dot-atom, with the characters that RFC 6532 adds. */
const DOT_ATOM = /^[^\s\p{C}"(),.:;<>@[\\\]]+(\.[^\s\p{C}"(),.:;<>@[\\\]]+)*$/u;
/** RFC 5321's Quoted-string, less the angle brackets that delimit an address in SMTP commands. */
const QUOTED_STRING = /^"(?:[^\p{C}\u2028\u2029"<>\\]|\\[ -;=?-~])+"$/u;
const DOMAIN = /^([a-z\d]([a-z\d-]{0,61}[a-z\d])?\.)+[a-z]([a-z\d-]{0,61}[a-z\d])$/;
const INVISIBLE = /\p{Default_Ignorable_Code_Point}/u;
const CONTROL = /[\p{Cc}\u2028\u2029]/u;
/** Mail programs decode these (RFC 2047), so the recipient would read something that the principal did not. */
const ENCODED_WORD = /=\?[^?]+\?[bq]\?/i;
const MAX_ADDRESS_BYTES = 254;

export function createInvalidFieldError(field: string, problem: string): Refusal {
  return new Refusal('invalid_input', `${field}: ${problem}`);
}

export function splitAddress(address: string): { local: string; domain: string } {
  const at = address.lastIndexOf('@');
  return { local: address.slice(0, Math.max(at, 0)), domain: address.slice(at + 1) };
}

/** Quotes only where they are needed, so that one mailbox has one spelling. Returns '' for an invalid `local`. */
function normaliseLocalPart(local: string): string {
  if (!QUOTED_STRING.test(local)) return DOT_ATOM.test(local) ? local : '';
  const content = local.slice(1, -1).replaceAll(/\\(.)/g, '$1');
  return DOT_ATOM.test(content) ? content : `"${content.replaceAll(/["\\]/g, '\\$&')}"`;
}

/** A host name in lower-case ASCII, or an address literal (RFC 5321, 4.1.3). Returns '' for an invalid `domain`. */
function normaliseDomain(domain: string): string {
  const [, ipv6Tag, ip] = /^\[(ipv6:)?([\da-f.:]+)\]$/i.exec(domain) ?? [];
  if (ip) return (ipv6Tag ? isIPv6 : isIPv4)(ip) ? domain.toLowerCase() : '';
  const ascii = /[%/\\?#\s]/.test(domain) ? '' : domainToASCII(domain);
  return DOMAIN.test(ascii) ? ascii : '';
}

/** The address as it goes into the envelope. The local part keeps its case, which only its server may interpret. */
export function normaliseAddress(text: string, field: string): string {
  const parts = splitAddress(normaliseUnicode(text.trim(), 'NFC'));
  const [local, domain] = [normaliseLocalPart(parts.local), normaliseDomain(parts.domain)];
  const address = `${local}@${domain}`;
  const isValid =
    local &&
    domain &&
    Buffer.byteLength(address) <= MAX_ADDRESS_BYTES &&
    !INVISIBLE.test(text) &&
    !ENCODED_WORD.test(local);
  if (!isValid) throw createInvalidAddressError(text, field);
  return address;
}

/** An address from incoming mail, in the form in which recipients are compared; '' if it is not one. */
export function toComparableAddress(address: string): string {
  const { local, domain } = splitAddress(address);
  if (!local) return '';
  return getAddressKey(
    `${sanitiseServerText(normaliseLocalPart(local) || local)}@${normaliseDomain(domain) || domainToASCII(domain)}`,
  );
}

export function createInvalidAddressError(text: string, field: string): Refusal {
  const excerpt = JSON.stringify(Array.from(text).slice(0, 100).join(''));
  return createInvalidFieldError(
    field,
    `${excerpt} is not an email address. Write it like dana@example.org.`,
  );
}

/** Two addresses are one recipient when their keys are equal. */
export function getAddressKey(address: string): string {
  return address.toLowerCase();
}

export function listOwnAddresses(account: MailSettings | undefined): string[] {
  return account ? [account.address, ...account.aliases] : [];
}

export function requireOneLine(text: string, field: string): string {
  if (CONTROL.test(text.replaceAll('\t', ' ')))
    throw createInvalidFieldError(
      field,
      'It holds a line break or another control character. Write it as one line.',
    );
  return text.trim();
}

/** A display name or a file name. A run of spaces would not survive the folding of a header, so it becomes one. */
export function requirePlainName(text: string, field: string): string {
  if (ENCODED_WORD.test(text))
    throw createInvalidFieldError(field, 'It holds a MIME encoded word. Write the name as plain text.');
  return requireOneLine(text, field).replaceAll(/[ \t]+/g, ' ');
}
