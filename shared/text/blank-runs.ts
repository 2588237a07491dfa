/** The `text` of all spans, concatenated in order, is the original. */
export type TextSpan = {
  readonly text: string;
  /** Set for white space that is long enough to make what follows it look absent: "400 blank lines". */
  readonly blank?: string;
};

const MIN_BLANK_LINES = 5;
const MIN_SPACES = 200;

function describeBlankRun(run: string): string | undefined {
  const lines = run.split('\n').length - 2;
  if (lines >= MIN_BLANK_LINES) return `${lines} blank lines`;
  return run.length >= MIN_SPACES ? `${run.length} spaces` : undefined;
}

export function splitAtBlankRuns(text: string): TextSpan[] {
  const spans: TextSpan[] = [];
  let offset = 0;
  for (const { 0: run, index } of text.matchAll(/\s{6,}/g)) {
    const blank = describeBlankRun(run);
    if (!blank) continue;
    if (index > offset) spans.push({ text: text.slice(offset, index) });
    spans.push({ text: run, blank });
    offset = index + run.length;
  }
  if (offset < text.length) spans.push({ text: text.slice(offset) });
  return spans;
}

/** The longest blank run that has more text after it. */
export function findLongestBlankRun(spans: readonly TextSpan[]): string | undefined {
  const gaps = spans.slice(0, -1).filter(({ blank }) => blank);
  return gaps.toSorted((a, b) => b.text.length - a.text.length)[0]?.blank;
}
