/** The text of a form field that lists command patterns, one on each line, as `argvType` describes them. */
import { argvType, type ArgvPattern } from '../../shared/policy/constraints/argv.ts';

const TOKEN = /"(?:[^"\\]|\\.)*"(?!\S)|'[^']*'(?!\S)|\S+/g;
const PREFIX_MARKERS: ReadonlySet<string> = new Set(['*', '…']);

function parseToken(written: string): string {
  if (/^'[^']*'$/.test(written)) return written.slice(1, -1);
  if (/^"(?:[^"\\\p{Cc}]|\\["\\/bfnrt]|\\u[\da-f]{4}|[\x7f-\x9f])*"$/u.test(written))
    return JSON.parse(written) as string;
  if (/[|&;<>()`$]/.test(written))
    throw new Error(
      `${written} is shell syntax. Write one simple command on each line, or quote the whole token.`,
    );
  if (/[*…]/.test(written))
    throw new Error(
      `${written} has a wildcard. Only a final * on its own is one; quote a token to match it literally.`,
    );
  if (/["'\\]/.test(written))
    throw new Error(`${written} has a stray quote or backslash. Put the whole token in single quotes.`);
  return written;
}

/** Throws for text that looks like a pattern but would be matched literally, since a deny rule would then miss. */
export function parseCommandPatterns(text: string): ArgvPattern[] {
  return text.split(/\r?\n/).flatMap((line) => {
    const written = line.match(TOKEN);
    if (!written) return [];
    const prefix = written.length > 1 && PREFIX_MARKERS.has(written.at(-1) ?? '');
    return { tokens: (prefix ? written.slice(0, -1) : written).map(parseToken), prefix };
  });
}

export function formatCommandPatterns(patterns: readonly ArgvPattern[]): string {
  return argvType
    .describeConstraint(patterns)
    .map((line) => line.replace(/ …$/, ' *'))
    .join('\n');
}
