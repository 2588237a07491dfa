/** U+FF9E and U+FF9F are letters that decompose to marks. */
const LONG_MARK_RUN = /[\p{M}\uff9e\uff9f]{30}(?=[\p{M}\uff9e\uff9f])/gu;
/** Matches wherever `LONG_MARK_RUN` does, and is far faster on text that is mostly Latin. */
const LONG_RUN_PREFILTER = /[\u0300-\uffff]{30}/;
const GRAPHEME_JOINER = '\u034f';

/**
 * `String.normalize` for untrusted text. The engine sorts a run of combining marks in quadratic time, so a run is
 * broken after every 30, like the stream-safe format of UAX #15.
 */
export function normaliseUnicode(text: string, form: 'NFC' | 'NFD' | 'NFKC' | 'NFKD'): string {
  if (!LONG_RUN_PREFILTER.test(text)) return text.normalize(form);
  return text.replaceAll(LONG_MARK_RUN, `$&${GRAPHEME_JOINER}`).normalize(form);
}
