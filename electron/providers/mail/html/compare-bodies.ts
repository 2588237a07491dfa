/** Compares the words of a plain body with those that its HTML version shows. Markup, case and punctuation are ignored. */
import { normaliseUnicode } from '../../../../shared/text/unicode.ts';
import { BATCH_SIZE, type Steps } from '../../../../shared/diff/steps.ts';
import type { HtmlInspection } from '../../../../shared/providers/mail/html-inspection.ts';

const WEB_ADDRESS = /\b(?:https?:\/\/|mailto:|www\.)[^\s<>"()[\]]+/gi;
const LIST_NUMBER = /^[ \t>]{0,20}\d{1,3}[.)] /gm;
/** A character of a script that is written without spaces, a number, a word, or a unit. */
const WORD =
  /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}\p{Sc}%]|\p{N}{1,99}(?:[.,]\p{N}{1,99}){0,9}|(?:(?![\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}])[\p{L}\p{M}]){1,99}/gu;
/** How many words a heading and a footer that only the HTML has may come to. */
const MAX_DECORATION_WORDS = 12;
const EXCERPT = { before: 20, after: 40 };

export interface BodyDifference {
  /** `decoration`: the HTML only adds a few words at its start or end. */
  readonly kind: 'decoration' | 'wording' | 'figures' | 'address';
  readonly plainExcerpt: string;
  readonly htmlExcerpt: string;
}

interface Word {
  readonly key: string;
  readonly index: number;
  /** May be absent from the other body. */
  readonly isOptional: boolean;
}

function cleanText(text: string): string {
  return normaliseUnicode(text, 'NFKC')
    .replaceAll(/\p{Default_Ignorable_Code_Point}/gu, '')
    .replaceAll(WEB_ADDRESS, '');
}

function* splitWords(text: string, isOptional?: (key: string, index: number) => boolean): Steps<Word[]> {
  const words: Word[] = [];
  for (const { 0: word, index } of text.matchAll(WORD)) {
    const key = word.toLowerCase();
    if (words.push({ key, index, isOptional: isOptional?.(key, index) ?? false }) % BATCH_SIZE === 0) yield;
  }
  return words;
}

function* collectKeys(texts: readonly string[]): Steps<Set<string>> {
  return new Set((yield* splitWords(cleanText(texts.join(' ')))).map(({ key }) => key));
}

/** Drops an ASCII token that either end would cut, since half a secret would match no pattern. */
function getExcerpt(text: string, word: Word | undefined): string {
  const { length } = text.trimEnd();
  const index = word?.index ?? length;
  const [start, end] = [Math.max(index - EXCERPT.before, 0), index + EXCERPT.after];
  let excerpt = text.slice(start, end).toWellFormed();
  if (start > 0) excerpt = excerpt.replace(/^[!-~]*\s*/, '…');
  if (end < length) excerpt = excerpt.replace(/\s*[!-~]*$/, '…');
  return excerpt.replaceAll(/\s+/g, ' ').trim();
}

function toAddressKey(address: string): string {
  return address
    .toLowerCase()
    .replace(/^(https?:\/\/|mailto:)?(www\.)?/, '')
    .replace(/[/.,;:!?*_']{1,9}$/, '');
}

function findUnlinkedAddress(
  body: string,
  { links, visibleText, resources }: HtmlInspection,
): string | undefined {
  const known = [visibleText, ...links.map(({ target }) => target), ...resources].join(' ');
  const keys = new Set(known.match(WEB_ADDRESS)?.map(toAddressKey));
  return body.match(WEB_ADDRESS)?.find((address) => !keys.has(toAddressKey(address)));
}

function classifyDifference(plainWords: readonly Word[], htmlWords: readonly Word[]): BodyDifference['kind'] {
  const joinKeys = (words: readonly Word[]): string => ` ${words.map(({ key }) => key).join(' ')} `;
  const joinFigures = (words: readonly Word[]): string =>
    joinKeys(words.filter(({ key, isOptional }) => !isOptional && /^\p{N}/u.test(key)));
  if (joinFigures(plainWords) !== joinFigures(htmlWords)) return 'figures';
  const isShortAddition = htmlWords.length - plainWords.length <= MAX_DECORATION_WORDS;
  return isShortAddition && joinKeys(htmlWords).includes(joinKeys(plainWords)) ? 'decoration' : 'wording';
}

/** Returns the first difference, or null. The plain body may also spell out list numbers, addresses and `alt` texts. */
export function* findBodyDifference(body: string, inspection: HtmlInspection): Steps<BodyDifference | null> {
  const [plain, html] = [cleanText(body), cleanText(inspection.visibleText)];
  const spelledOut = [
    ...inspection.imageTexts,
    ...inspection.links.map(({ target }) => /^(?:mailto|tel):(.*)/i.exec(target)?.[1] ?? ''),
  ];
  const optionalKeys = yield* collectKeys(spelledOut);
  const listNumberIndexes = new Set(
    Array.from(plain.matchAll(LIST_NUMBER), ({ 0: marker, index }) => index + marker.search(/\d/)),
  );
  const plainWords = yield* splitWords(
    plain,
    (key, index) => optionalKeys.has(key) || listNumberIndexes.has(index),
  );
  // A link's text can be its address, which the plain body writes in full.
  const addressKeys = yield* collectKeys(
    inspection.links.flatMap(({ text, target }) => (toAddressKey(text) === toAddressKey(target) ? text : [])),
  );
  const htmlWords = yield* splitWords(html, (key) => addressKeys.has(key));

  for (let plainIndex = 0, htmlIndex = 0; plainIndex < plainWords.length || htmlIndex < htmlWords.length;) {
    const [plainWord, htmlWord] = [plainWords[plainIndex], htmlWords[htmlIndex]];
    if (plainWord?.key === htmlWord?.key) [plainIndex, htmlIndex] = [plainIndex + 1, htmlIndex + 1];
    else if (plainWord?.isOptional) plainIndex += 1;
    else if (htmlWord?.isOptional) htmlIndex += 1;
    else {
      const kind = classifyDifference(plainWords, htmlWords);
      return { kind, plainExcerpt: getExcerpt(plain, plainWord), htmlExcerpt: getExcerpt(html, htmlWord) };
    }
  }
  const address = findUnlinkedAddress(body, inspection);
  return address ? { kind: 'address', plainExcerpt: address, htmlExcerpt: '' } : null;
}
