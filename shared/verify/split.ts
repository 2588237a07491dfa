/**
 * Cuts text into its top-level JSON objects without parsing it. A line break between `}` and `{` cannot occur inside
 * one value, so this serves JSON Lines and indented JSON alike, with any line endings.
 */
const BOUNDARY = /\}[ \t]*[\r\n]\s*(?=\{)/g;

/** The texts of whole records, each with the white space that follows it. */
export function splitRecords(text: string): string[] {
  const records: string[] = [];
  let start = 0;
  for (const boundary of text.matchAll(BOUNDARY)) {
    const end = boundary.index + boundary[0].length;
    records.push(text.slice(start, end));
    start = end;
  }
  if (start < text.length) records.push(text.slice(start));
  return records;
}

/** Where the first record ends at or after `from`, or -1. */
export function findNextBoundary(text: string, from: number): number {
  const search = new RegExp(BOUNDARY);
  search.lastIndex = from;
  return search.test(text) ? search.lastIndex : -1;
}

export function countLines(text: string): number {
  let lines = 0;
  for (let index = text.indexOf('\n'); index >= 0; index = text.indexOf('\n', index + 1)) lines += 1;
  return lines;
}
