/** Headlines and search text for arguments whose meaning we do not know. */
import type { Json, JsonObject } from '../json.ts';

const HEADLINE_CHARACTERS = 80;

/** The start of a text on one line, with an ellipsis wherever more follows. */
export function truncateToLine(text: string): string {
  const [first = ''] = text
    .trimStart()
    .slice(0, HEADLINE_CHARACTERS)
    .split(/[\r\n]/, 1);
  const wellFormedLine = first.isWellFormed() ? first : first.slice(0, -1);
  return wellFormedLine.length < text.trim().length ? `${wellFormedLine}…` : wellFormedLine;
}

function stringifyArgument(value: Json | undefined): string {
  return typeof value === 'string' ? value : JSON.stringify(value);
}

/** Short arguments tend to say what is acted on (a path, an id, an amount), so they come before any content. */
export function sortArgumentsByLength(toolArguments: JsonObject): [name: string, value: Json | undefined][] {
  return Object.entries(toolArguments)
    .map((entry) => ({ entry, text: stringifyArgument(entry[1]) }))
    .map(({ entry, text }) => ({ entry, length: text.length, lines: Number(text.includes('\n')) }))
    .sort((a, b) => a.lines - b.lines || a.length - b.length || (a.entry[0] < b.entry[0] ? -1 : 1))
    .map(({ entry }) => entry);
}

export function formatCallHeadline(label: string, toolArguments: JsonObject): string {
  const parts = sortArgumentsByLength(toolArguments).map(
    ([name, value]) => `${name} ${stringifyArgument(value)}`,
  );
  return parts.length === 0 ? label : `${label}: ${truncateToLine(parts.join(', '))}`;
}

export function toSearchableText(value: Json | undefined): string {
  if (typeof value !== 'object' || value === null) return String(value ?? '');
  return Object.values(value).map(toSearchableText).join(' ');
}
