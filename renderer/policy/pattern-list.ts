/** The text of a form field that lists patterns. Entries are separated by lines, commas or semicolons. */
import { hasWildcard } from '../../shared/policy/constraints/glob.ts';

/** A quoted entry, or an unquoted one. Braces stay whole, so that the error about them shows the entry. */
const ENTRY = /[ \t]*"((?:[^"\n]|"")*)"|((?:\{[^{}\n]*\}|[^,;\n])+)/g;

/** A path with no wildcard and no file extension. */
function mayNameDirectory(entry: string): boolean {
  return !hasWildcard(entry) && !/[^./]\.\w+$|\/$/.test(entry);
}

/** A quoted entry is taken as written. With `isPathList`, an unquoted `docs` also covers `docs/**`. */
export function parsePatternList(text: string, isPathList: boolean): string[] {
  return [...text.matchAll(ENTRY)]
    .flatMap(([, quoted, unquoted = '']) => {
      if (quoted !== undefined) return quoted.replaceAll('""', '"');
      const entry = unquoted.trim();
      return entry && isPathList && mayNameDirectory(entry) ? [entry, `${entry}/**`] : entry;
    })
    .filter(Boolean);
}

/** The inverse of `parsePatternList`. */
export function formatPatternList(entries: readonly string[], isPathList: boolean): string {
  const needsQuotes = (entry: string): boolean =>
    /[,;"]|^\s|\s$/.test(entry) || (isPathList && mayNameDirectory(entry));
  return entries.map((entry) => (needsQuotes(entry) ? `"${entry.replaceAll('"', '""')}"` : entry)).join('\n');
}
