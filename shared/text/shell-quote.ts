/** Joins `words` into text that a POSIX shell splits into the same words, with no expansion. */
export function quoteWords(...words: readonly string[]): string {
  return words
    .map((word) => (/^[\w./-]+$/.test(word) ? word : `'${word.replaceAll("'", String.raw`'\''`)}'`))
    .join(' ');
}
