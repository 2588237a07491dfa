/** Recognises mail that lets its reader into an account. It is a heuristic, tuned to prefer a needless approval. */
import { foldText, removeDiacritics } from './search-text.ts';
import {
  AUTHENTICATION,
  CAUTION,
  CODE,
  INSTRUCTION,
  ONE_TIME_SECRET,
  OTHER_CODE,
  PASSWORD,
  RESET,
  SIGN_IN_LINK,
} from './sign-in-words.ts';

/** Maximum distances in characters: from a label to its value, between the words of a phrase, and from a phrase to its secret. */
const LABEL_DISTANCE = 30;
const PHRASE_DISTANCE = 60;
const SECRET_DISTANCE = 250;
/** In a text of at most this length, less evidence is enough. */
const SHORT_TEXT_CHARACTERS = 600;

const URL_PATTERN = /\bhttps?:\/\/[^\s<>"\]]+/gi;
export const ADDRESS_PATTERN = /(?<![\w.+=-])[\w.+=-]+@[\w.-]+/g;
/** Digits that may be grouped, letters with digits, or groups of capitals. Not part of a date, amount or version. */
const CODE_VALUE =
  /(?<![A-Za-z\p{Nd}#$€£+/]|\p{Nd}[.,:-])(?:(?!(?:19|20)\d\d(?!\d|[ -]\d{4}))\p{Nd}{4,10}(?:-\d{4,5})?|\d{4} \d{4}|\d{2,3}(?:[ -]\d{2,3}){1,2}|\d(?: \d){3,7}|(?=[A-Za-z-]{0,11}\d)(?=[\d-]{0,11}[A-Za-z])[A-Za-z\d]{3,12}(?:-[A-Za-z\d]{3,6}){1,3}|(?=[A-Za-z]{0,11}\d)(?=\d{0,11}[A-Za-z])[A-Za-z\d]{5,12}|[A-Z]{3,5}-[A-Z]{3,5})(?![A-Za-z\p{Nd}%/]|[.,:-]\p{Nd})/gu;
/** The usual form of a code: six to eight digits, or capitals with no vowel. */
const TYPICAL_CODE_VALUE =
  /(?<![A-Za-z\p{Nd}#$€£+/]|[\w][.,-]|\d )(?:\p{Nd}{6,8}|\d{3}[ -]\d{3}|[B-DF-HJ-NP-TV-Z]{6,8})(?![A-Za-z\p{Nd}%/]|[ .,:-]\p{Nd})/gu;
const AUTOMATED_SENDER =
  /^[^@]*(?:no.?reply|not.?reply|security|verif|account(?![si])|auth(?!or)|login|otp)/i;
/** Any value that a label introduces or that has its own line, such as a code of letters or words. */
const LABELLED_VALUE = /(?:(?:\bis|:)\s{1,4}|\n)(?:[A-Z]{5,10}|[a-z]{2,10}(?:-[a-z]{2,10}){2,5})\.?(?=\n|$)/g;
const CODE_LABEL = /\b(?:code|pin|codigo|codice|kode?)(?: ?:| is )/g;
const PASSWORD_VALUE = /^(?: is| lautet| est| es)?(?: ?:\s{0,4}| )(?=\S{0,40}[\d!#$%&*])\S{6,}/;
const CODE_LINE = /^(?:\p{Nd}{6}|\d{3}[ -]\d{3})$/mu;
const OPAQUE_TOKEN = /(?=[\w%-]{0,15}\d|[\w%-]{24})[\w%-]{12}|[?&](?:token|code|key|t)=/;
const SIGN_IN_PATH =
  /(?:reset|recover|forgot|new|set)[\w/-]{0,12}passw|passw[\w/-]{0,12}(?:reset|recover|edit)|magic[_/-]?(?:link|login)|oobcode=|\/(?:reset|magic|otp|passwordless)[/?]|(?:log-?in|sign[_-]?in|auth|verify|confirm)[^\s?]{0,40}\?(?:\S{0,200}[&_])?(?:token|code|otp|ticket|key)=/i;

function listIndexes(text: string, pattern: RegExp): number[] {
  return Array.from(text.matchAll(pattern), ({ index }) => index);
}

/** The entries of `indexes` that are within `distance` of an entry of `others`. Both are ascending. */
function selectNear(indexes: readonly number[], others: readonly number[], distance: number): number[] {
  let position = 0;
  return indexes.filter((index) => {
    while ((others[position] ?? Infinity) < index - distance) position += 1;
    return (others[position] ?? Infinity) <= index + distance;
  });
}

function isNear(indexes: readonly number[], others: readonly number[], distance: number): boolean {
  return selectNear(indexes, others, distance).length > 0;
}

/** Stands for a URL with a token, so that distances do not depend on the length of URLs. */
const LINK_MARK = '\uFFFC';

/** `text` is the message without URLs and addresses. `folded` is its lower-case form, with the same indexes. */
interface Features {
  readonly text: string;
  readonly folded: string;
  readonly hasCaution: boolean;
  readonly isShort: boolean;
  readonly isAutomated: boolean;
}

function holdsCode({ text, folded, hasCaution, isShort, isAutomated }: Features): boolean {
  const values = [...listIndexes(text, CODE_VALUE), ...listIndexes(text, LABELLED_VALUE)].toSorted(
    (a, b) => a - b,
  );
  const typicalValues = listIndexes(text, TYPICAL_CODE_VALUE);
  const codeWords = listIndexes(folded, CODE);
  const authenticationWords = listIndexes(folded, AUTHENTICATION);
  const instructions = listIndexes(folded, INSTRUCTION);
  const labelledCodes = selectNear(codeWords, values, SECRET_DISTANCE);
  const hasContext = hasCaution || authenticationWords.length > 0;
  return (
    isNear(listIndexes(folded, ONE_TIME_SECRET), values, SECRET_DISTANCE) ||
    isNear(labelledCodes, authenticationWords, PHRASE_DISTANCE) ||
    isNear(selectNear(codeWords, values, LABEL_DISTANCE), instructions, LABEL_DISTANCE) ||
    isNear(typicalValues, codeWords, LABEL_DISTANCE) ||
    (isShort && isNear(listIndexes(folded, CODE_LABEL), values, LABEL_DISTANCE)) ||
    isNear(typicalValues, listIndexes(folded, PASSWORD), PHRASE_DISTANCE) ||
    isNear(selectNear(values, instructions, LABEL_DISTANCE), authenticationWords, PHRASE_DISTANCE) ||
    isNear(typicalValues, authenticationWords, 2 * PHRASE_DISTANCE) ||
    (hasCaution && (labelledCodes.length > 0 || isNear(authenticationWords, values, PHRASE_DISTANCE))) ||
    (hasCaution && isShort && typicalValues.length > 0) ||
    (hasContext && isNear(typicalValues, instructions, LABEL_DISTANCE)) ||
    (CODE_LINE.test(text) && (hasContext || isShort)) ||
    (isAutomated && isShort && typicalValues.length > 0)
  );
}

function holdsLink({ text, folded, hasCaution, isShort }: Features): boolean {
  const links = listIndexes(folded, new RegExp(LINK_MARK, 'g'));
  if (links.length === 0) return false;
  const passwordWords = listIndexes(folded, PASSWORD);
  const authenticationWords = listIndexes(folded, AUTHENTICATION);
  return (
    listIndexes(folded, SIGN_IN_LINK).length > 0 ||
    isNear(passwordWords, listIndexes(folded, RESET), PHRASE_DISTANCE) ||
    (hasCaution && (isShort || isNear(authenticationWords, links, SECRET_DISTANCE))) ||
    (isShort && passwordWords.length > 0) ||
    (isShort &&
      (authenticationWords[0] ?? Infinity) < text.indexOf('\n') &&
      !/^(?:re|\[.*\])\W/.test(folded)) ||
    (isShort && links.length === 1 && isNear(authenticationWords, links, 2 * PHRASE_DISTANCE))
  );
}

function holdsPassword({ text, folded }: Features): boolean {
  const passwordWords = [...folded.matchAll(PASSWORD)];
  const resetPhrases = selectNear(
    passwordWords.map(({ index }) => index),
    listIndexes(folded, RESET),
    PHRASE_DISTANCE,
  );
  return (
    passwordWords.some(({ index, 0: word }) => PASSWORD_VALUE.test(folded.slice(index + word.length))) ||
    isNear(resetPhrases, listIndexes(text, CODE_VALUE), SECRET_DISTANCE)
  );
}

/** Whether a message holds a sign-in code, a password, or a link that signs in or resets a password. */
export function isSignInMail(subject: string, body: string, sender = ''): boolean {
  const urls: string[] = [];
  const text = removeDiacritics(`${subject}\n${body}`.replaceAll(/[，：]/g, '$& '))
    .replaceAll(URL_PATTERN, (url) => {
      if (!OPAQUE_TOKEN.test(url.replace(/^.*?\/\/[^/?#]*/, ''))) return ' ';
      urls.push(url);
      return LINK_MARK;
    })
    .replaceAll(ADDRESS_PATTERN, ' ')
    .replaceAll(/[\s*>|]+/g, (run) => (run.includes('\n') ? '\n' : ' '));
  if (urls.some((url) => SIGN_IN_PATH.test(url))) return true;
  // A line break may fall inside a phrase.
  const folded = foldText(text)
    .replaceAll('\n', ' ')
    .replaceAll(OTHER_CODE, ({ length }) => '_'.repeat(length));
  const features = {
    text,
    folded,
    hasCaution: listIndexes(folded, CAUTION).length > 0,
    isShort: text.length <= SHORT_TEXT_CHARACTERS,
    isAutomated: AUTOMATED_SENDER.test(sender),
  };
  return holdsCode(features) || holdsLink(features) || holdsPassword(features);
}
