import { domainToUnicode } from 'node:url';

/** An address or a host name, up to the length that RFC 5321 allows. */
const NAME = /[\w.+@-]{1,320}/g;
const PUNYCODE_LABEL = /\bxn--[a-z0-9-]{1,59}/gi;

/** `text`, and then each address or host name in it that has a Punycode label, as a person would type it. */
export function appendUnicodeDomains(text: string): string {
  if (text.search(PUNYCODE_LABEL) < 0) return text;
  const names = new Set(text.match(NAME)?.filter((name) => name.search(PUNYCODE_LABEL) >= 0));
  return [
    text,
    ...[...names].map((name) => name.replaceAll(PUNYCODE_LABEL, (label) => domainToUnicode(label))),
  ].join('\n');
}
