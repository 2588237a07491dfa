/**
 * Finds values that have the form of a code, a password or a sign-in link, whatever the wording around them. A value
 * counts unless its context identifies it as something else, so unknown wordings and languages fail closed.
 */
import { normaliseUnicode } from '../../../../shared/text/unicode.ts';
import { ADDRESS_PATTERN } from './sign-in-mail.ts';
import { CODE, INSTRUCTION, PASSWORD } from './sign-in-words.ts';
import { foldText, removeDiacritics } from './search-text.ts';

/** Up to this length without URLs, every unidentified number and every link with a token counts. */
const SHORT_TEXT_CHARACTERS = 1500;
/** Up to this length, so does a number of four digits. */
const BRIEF_TEXT_CHARACTERS = 200;
const CONTEXT_CHARACTERS = 32;

/** With any scheme, or with none. */
const URL_PATTERN =
  /(?<![\w.@+-])(?:[a-z][a-z\d+.-]{1,20}:\/\/|(?:[a-z\d-]{1,63}\.){1,5}[a-z]{2,12}\/)[^\s<>"\]]+/gi;
const URL_PASSWORD = /^[^/]*\/\/[^/:@]*:[^/@]+@/;

/** Digits that may be grouped, and that are not part of a date, amount, version, identifier or phone number. */
const NUMBER =
  /(?<![A-Za-z\p{Nd}#№$€£¥₹+/_]|[\p{Nd})][ .,:-]|[A-Za-z]{2}-|[$€£¥₹#№] )(?:\p{Nd}{4,9}|\d{3,4}[ -]\d{3,4}|\d\d[ -]\d\d[ -]\d\d|\d(?:[ -]\d){3,7})(?![A-Za-z\p{Nd}%/_]|[ .,:-]\p{Nd})/gu;
const YEAR = /^(?:19|20)\d\d(?:[ -](?:19|20)\d\d)?$/;
/** A label that makes the following value a reference or an amount. */
const REFERENCE_LABEL = new RegExp(
  `(?:${removeDiacritics(
    [
      String.raw`\b(?:order|invoice|receipt|ticket|case|issue|pr|po|quote|ref|reference|booking|parcel|tracking|build|job|pipeline|run|commit|version|line|port|error|status|exit|room|suite|flight|zip|postal|promo|discount|project|customer|contract|revenue|budget|total|figure|price|amount|cost|balance|phone|tel|fax|ext|rfc|iso|usd|eur|gbp|chf)s?`,
      String.raw`\b(?:rechnung|bestellung|angebot|sendung|kunden|raum|commande|facture|devis|pedido|factura|presupuesto|sala|ordine|fattura|offerte|factuur)(?:s?nummer)?`,
      'заказ|счёт|договор|注文|請求書|見積|電話|订单|电话|주문',
    ].join('|'),
  )})(?:[ :.#]|number|\\bno\\b|\\bnr\\b|\\bid\\b|\\bcode\\b|\\bis\\b|\\bwas\\b|\\bof\\b|\\bmet\\b|nummer|lautet|番号|号码?|번호)*$`,
  'u',
);
const UNIT =
  /^ ?(?:[$€£¥₹円元원年室]|(?:usd|eur|euros?|gbp|chf|dollars|pounds|seats|users|units|items|rows|staff|people|words|km|kg|[kmg]b|ms)\b|руб)/u;
/** A postal code after a US state, or a house number before a street. */
const STATE_PREFIX = /, [A-Z]{2} $/;
const STREET_SUFFIX = /^ (?:[A-Z]\w+ ){1,2}(?:St|Street|Ave|Avenue|Road|Rd|Blvd|Way|Drive)\b/;
/** Letters mixed with digits, or capitals in groups, as a whole word. */
const MIXED_WORD =
  /(?<![!-~])(?:(?=[!-~]{0,63}\d)(?=[!-~]{0,63}[A-Za-z])[!-~]{5,64}|[A-Z]{3,5}(?:-[A-Z]{3,5}){1,4}\.?)(?![!-~])/g;
/** A file name, a measure, a version, an issue key, or a product such as IPv6. */
const TECHNICAL_WORD =
  /\.[a-z]{2,4}\W?$|^\W?[\d.,:-]+[a-z]{1,3}\W?$|^v\d|^\W?[A-Z]{2,8}-\d{1,5}\W?$|^[A-Za-z]{2,5}\d\W?$/;
/** Both cases, a digit and a symbol; or a capitalised word with a number. */
const PASSWORD_WORD = /^(?=.*[a-z])(?=.*[A-Z])(?=.*\d).+[!#$%&*^~]|^[A-Z][a-z]{3,}\d{2,}/;
const CAPITALS = /(?<![\w-])[A-Z]{5,10}(?![\w-])/g;
const CAPITALS_LABEL = /\b(?:enter|type|paste|use|code|pin)(?: is)?:? $/;
const SECRET_LABEL = /\b(?:pw|pwd|pass|phrase|keys?|secret|credentials?|login)\b/g;
const LABELLED_WORDS =
  /\b(?:pass(?:word|code|phrase)|pw|phrase|pin|code|secret|(?:these|magic|recovery|seed) words)(?: is| are)?\s{0,8}:[\s*>|]{0,200}[^\n]{4,80}/gi;

/** A parameter or a path segment that names a credential. */
const TOKEN_PARAMETER =
  /[?&#][\w-]{0,24}(?:token|code|otp|ticket|key|secret|nonce|auth)=[^&]{6}|\/(?:confirm|verify|activate|recover|invite)\/[\w-]{0,40}\d/i;
/** A link that gives no access to an account. */
const HARMLESS_URL =
  /unsubscribe|opt-?out|\/(?:commits?|pull|compare|blob|tree|issues|merge_requests)\/|^https:\/\/(?:(?:docs|drive|meet|calendar|maps)\.google\.com|(?:www\.)?youtube\.com|youtu\.be)\//i;

function hasToken(url: string): boolean {
  const parts = url.replace(/^(?:[^/]*\/\/)?[^/?#]*/, '').split(/[/?&=#.]/);
  return parts.some((part) => {
    const isSlug = /^(?:[a-z]+|[A-Z][a-z]+|\d{1,4})(?:[-_+](?:[a-z]+|[A-Z][a-z]*|\d{1,4}))+$/.test(part);
    const isMixed = /\d/.test(part) ? /[a-z]/i.test(part) : /[a-z][A-Z].{0,8}[a-z][A-Z]/.test(part);
    return !isSlug && part.length >= (isMixed ? 8 : 20);
  });
}

function isSuspectUrl(url: string, isShort: boolean): boolean {
  if (URL_PASSWORD.test(url)) return true;
  if (HARMLESS_URL.test(url.split('?', 1)[0] ?? '')) return false;
  return TOKEN_PARAMETER.test(url) || (isShort && hasToken(url));
}

function containsAny(text: string, patterns: readonly RegExp[]): boolean {
  return patterns.some((pattern) => text.search(pattern) >= 0);
}

function sliceBefore(text: string, index: number): string {
  return text.slice(Math.max(0, index - CONTEXT_CHARACTERS), index);
}

function hasSuspectValue(text: string): boolean {
  const getContext = ({ index, 0: value }: RegExpExecArray) => {
    const before = sliceBefore(text, index);
    const after = text.slice(index + value.length, index + value.length + CONTEXT_CHARACTERS);
    return {
      isIdentified:
        REFERENCE_LABEL.test(foldText(before)) ||
        UNIT.test(foldText(after)) ||
        STATE_PREFIX.test(before) ||
        STREET_SUFFIX.test(after),
      isSetApart: /(?:^|\n|[:/] ?)$/.test(before) && /^\.? ?(?:\n|$)/.test(after),
      isLabelled: containsAny(foldText(before), [CODE, PASSWORD]),
      isIntroduced: containsAny(foldText(before), [CODE, PASSWORD, SECRET_LABEL, INSTRUCTION]),
    };
  };
  const hasNumber = text.matchAll(NUMBER).some((match) => {
    const { isIdentified, isSetApart, isLabelled, isIntroduced } = getContext(match);
    if (isIdentified) return false;
    if (YEAR.test(match[0])) return isSetApart || isLabelled;
    const maxLength = match[0].length > 4 ? SHORT_TEXT_CHARACTERS : BRIEF_TEXT_CHARACTERS;
    return isSetApart || isIntroduced || text.length <= maxLength;
  });
  const hasWord = text.matchAll(MIXED_WORD).some((match) => {
    if (TECHNICAL_WORD.test(match[0])) return false;
    const { isIdentified, isSetApart, isIntroduced } = getContext(match);
    return !isIdentified && (isSetApart || isIntroduced || PASSWORD_WORD.test(match[0]));
  });
  const hasCapitals = text
    .matchAll(CAPITALS)
    .some(({ index }) => CAPITALS_LABEL.test(foldText(sliceBefore(text, index))));
  return hasNumber || hasWord || hasCapitals || containsAny(text, [LABELLED_WORDS]);
}

/** Whether a message has a value that could be a secret. */
export function hasPossibleSecret(subject: string, body: string): boolean {
  const source = removeDiacritics(`${subject}\n${body}`);
  const text = source
    .replaceAll(URL_PATTERN, ' ')
    .replaceAll(ADDRESS_PATTERN, ' ')
    .replaceAll(/[\s*>|]+/g, (run) => (run.includes('\n') ? '\n' : ' '));
  const isShort = text.length <= SHORT_TEXT_CHARACTERS;
  return source.matchAll(URL_PATTERN).some(([url]) => isSuspectUrl(url, isShort)) || hasSuspectValue(text);
}

/** Replaces every form that `hasPossibleSecret` looks for, and every other word with a digit but a reference or a year. */
export function maskPossibleSecrets(text: string): string {
  return normaliseUnicode(text, 'NFKC')
    .replaceAll(/\p{Default_Ignorable_Code_Point}/gu, '')
    .replaceAll(URL_PATTERN, '…')
    .replaceAll(LABELLED_WORDS, '…')
    .replaceAll(/[!-~\p{Nd}]+/gu, (word, index: number, whole: string) => {
      if (!/\p{Nd}|[A-Z]{3}-[A-Z]{3}|[A-Z]{5}/u.test(word)) return word;
      const before = foldText(sliceBefore(whole, index));
      const isReference = /^#?[A-Za-z\d-]+\W?$/.test(word) && REFERENCE_LABEL.test(before);
      const isPeriod =
        /^(?:[QH][1-4]|20\d\d)\W?$/.test(word) &&
        /\p{L} $/u.test(before) &&
        !containsAny(before, [CODE, PASSWORD]);
      return isReference || isPeriod ? word : '…';
    });
}
