/** The patterns of `.gitattributes`. A regular expression for a whole pattern would be exponential in its stars. */
import picomatch from 'picomatch';
import { matchWildcardSequence } from '../../../shared/policy/constraints/glob.ts';

const TOKEN = /\[[!^]?\]?(?:\[:[a-z]+:\]|\\.|[^\]\\])*\]|\\.|./gs;
/** Neither can occur in a path, as a segment or as a character. */
const [ANY_SEGMENTS, ANY_CHARACTERS] = ['/', ''];

/** git matches bytes, so `?` does not match a letter of two. */
function toByteString(text: string): string {
  return Buffer.from(text).toString('latin1');
}

/** The function that it returns takes a path relative to the directory of the attributes file. */
export function createPathMatcher(pattern: string): (path: string) => boolean {
  // A pattern without a slash matches at any depth.
  const anchored = pattern.includes('/') ? pattern.replace(/^\//, '') : `**/${pattern}`;
  const segments = toByteString(anchored)
    .split('/')
    .map((segment) => (/^\*{2,}$/.test(segment) ? ANY_SEGMENTS : segment));
  if (segments.at(-1) === ANY_SEGMENTS) segments.push('*');
  const classMatchers = new Map<string, (text: string) => boolean>();

  function matchesCharacter(token: string, character: string): boolean {
    if (!token.startsWith('[')) return token === '?' || token.replace(/^\\/, '') === character;
    if (token === '[') return false;
    // The prefix keeps picomatch's rules for a leading dot out of it.
    const matchesClass =
      classMatchers.get(token) ?? picomatch(`x${token}`, { posix: true, literalBrackets: false });
    classMatchers.set(token, matchesClass);
    return matchesClass(`x${character}`);
  }

  function matchesSegment(segment: string, name: string): boolean {
    const tokens = (segment.match(TOKEN) ?? []).map((token) => (token === '*' ? ANY_CHARACTERS : token));
    return matchWildcardSequence(tokens, name.split(''), ANY_CHARACTERS, matchesCharacter);
  }

  return (path) =>
    matchWildcardSequence(segments, toByteString(path).split('/'), ANY_SEGMENTS, matchesSegment);
}
