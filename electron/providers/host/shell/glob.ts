/** Pathname expansion. In a pattern, a backslash escapes the next character. */
import { FileSystemView, getStats } from './file-system.ts';
import { UnresolvedError } from './syntax.ts';

const PATTERN_TOKEN = /\\[^]|\[[!^]?[^][^\]]{0,255}\]|[^]/gu;

export function escapePattern(text: string): string {
  return text.replace(/[\\*?[\]]/g, '\\$&');
}

export function unescapePattern(pattern: string): string {
  return pattern.replace(/\\([^])/g, '$1');
}

function splitPattern(pattern: string): string[] {
  return pattern.match(PATTERN_TOKEN) ?? [];
}

export function hasWildcard(pattern: string): boolean {
  return splitPattern(pattern).some((token) => /^(?:[*?]$|\[.)/s.test(token));
}

function matchesCharacter(token: string, character: string): boolean {
  if (token === '?') return true;
  if (token.length === 1 || !token.startsWith('[')) return unescapePattern(token) === character;
  const [, negation, members] = /^\[([!^]?)([\w.-]+)\]$/.exec(token) ?? [];
  if (!members) throw new UnresolvedError('a glob has a character class that is not analysed');
  const isMember = [...members.matchAll(/(.)(?:-(.))?/g)].some(
    ([, first = '', last = first]) => character >= first && character <= last,
  );
  return isMember !== Boolean(negation);
}

/** Takes time proportional to the product of the lengths, which a regular expression does not guarantee. */
export function createNameMatcher(pattern: string): (name: string) => boolean {
  const tokens = splitPattern(pattern);
  return (name) => {
    const characters = Array.from(name);
    let tokenIndex = 0;
    let retry: [tokenIndex: number, index: number] | undefined;
    for (let index = 0; index < characters.length;) {
      const token = tokens[tokenIndex++];
      if (token === '*') retry = [tokenIndex, index];
      else if (token !== undefined && matchesCharacter(token, characters[index] ?? '')) index += 1;
      else if (retry) [tokenIndex, index] = retry = [retry[0], retry[1] + 1];
      else return false;
    }
    return tokens.slice(tokenIndex).every((token) => token === '*');
  };
}

/** The matching paths, or the pattern itself if there is none. `**` is recursive, as in zsh: a superset of bash's result. */
export function expandGlob(pattern: string, cwd: string, files: FileSystemView): string[] {
  const components = pattern.split('/');
  let prefixes = [''];
  for (const [index, component] of components.entries()) {
    const suffix = index < components.length - 1 ? '/' : '';
    if (!hasWildcard(component)) {
      prefixes = prefixes.map((prefix) => prefix + unescapePattern(component) + suffix);
      continue;
    }
    const matchesName = createNameMatcher(component);
    const matchesHidden = component.startsWith('.');
    const isRecursive = /^\*{2,}$/.test(component) && suffix !== '';
    const matches = isRecursive ? [...prefixes] : [];
    for (const prefix of prefixes) {
      const entries = files.listEntries(files.resolvePath(cwd, prefix));
      // Bash before 5.2 also matches `..`.
      if (matchesHidden && matchesName('..')) matches.push(`${prefix}..${suffix}`);
      for (const entry of entries) {
        if ((entry.name.startsWith('.') && !matchesHidden) || !matchesName(entry.name)) continue;
        if (suffix && entry.isFile()) continue;
        matches.push(prefix + entry.name + suffix);
        if (isRecursive && entry.isDirectory()) prefixes.push(prefix + entry.name + suffix);
      }
    }
    prefixes = matches;
  }
  const paths = hasWildcard(components.at(-1) ?? '')
    ? prefixes
    : prefixes.filter((path) => {
        const stats = getStats(files.resolvePath(cwd, path));
        return path.endsWith('/') ? stats?.isDirectory() : stats;
      });
  return paths.length > 0 ? paths.sort() : [unescapePattern(pattern)];
}
