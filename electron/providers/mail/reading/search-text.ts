import { normaliseUnicode } from '../../../../shared/text/unicode.ts';

/** Folds case, width and Latin, Greek and Cyrillic diacritics, and removes invisible characters. */
export function foldText(text: string): string {
  return removeDiacritics(text).toLowerCase();
}

export function removeDiacritics(text: string): string {
  const decomposed = normaliseUnicode(text, 'NFKD');
  return normaliseUnicode(
    decomposed.replaceAll(/[\u0300-\u036f]|\p{Default_Ignorable_Code_Point}/gu, ''),
    'NFC',
  );
}

/** The words and "quoted phrases" of `query`, longest first. */
export function parseQueryTerms(query: string): string[] {
  return [...query.matchAll(/"([^"]*)"|[^\s"]+/g)]
    .map(([word, phrase = word]) => phrase.trim().replaceAll(/\s+/g, ' '))
    .filter(Boolean)
    .toSorted((a, b) => b.length - a.length);
}

export function containsEveryTerm(texts: readonly string[], terms: readonly string[]): boolean {
  if (terms.length === 0) return true;
  const foldPhrase = (phrase: string): string => foldText(phrase).replaceAll(/\s+/g, ' ');
  const text = foldPhrase(texts.join(' '));
  return terms.every((term) => text.includes(foldPhrase(term)));
}

/** Shorter words could be guessed by repeated searches. */
const MIN_UNGUESSABLE_CHARACTERS = 10;

/** `terms` without the long ones that equal a whole word of `texts`, such as a tracking number. */
export function omitExactLongTerms(texts: readonly string[], terms: readonly string[]): string[] {
  const words = new Set(foldText(texts.join(' ')).match(/[\p{L}\p{N}](?:\S{0,200}[\p{L}\p{N}])?/gu));
  return terms.filter((term) => term.length < MIN_UNGUESSABLE_CHARACTERS || !words.has(foldText(term)));
}
