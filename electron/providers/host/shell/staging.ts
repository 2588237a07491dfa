/** Finds the secret files that git would start to track. It reads git's files, and does not run git. */
import { readFileSync } from 'node:fs';
import { dirname, join, relative, sep } from 'node:path';
import ignore, { type Ignore } from 'ignore';
import { isWithin } from '../../../../shared/paths.ts';
import { getStats } from './file-system.ts';
import type { PartBuilder } from './part.ts';
import { isSecretPath } from './path-risks.ts';
import { formatPath } from './scope.ts';
import { UnresolvedError } from './syntax.ts';

const MAX_IGNORE_BYTES = 64 * 1024;
const MAX_INDEX_BYTES = 64 * 1024 * 1024;
/** Matching time is polynomial in the number of wildcards in one pattern. */
const MAX_WILDCARD_COUNT = 3;

/** Empty unless `path` is a readable regular file. */
function readGitFile(path: string, maxBytes = MAX_IGNORE_BYTES): Buffer {
  const stats = getStats(path);
  if (stats && stats.size > maxBytes)
    throw new UnresolvedError(`${formatPath(path)} is larger than ${maxBytes} bytes`);
  try {
    return stats?.isFile() ? readFileSync(path) : Buffer.alloc(0);
  } catch {
    return Buffer.alloc(0);
  }
}

/** The patterns in the file `path`, anchored at `prefix`, which is a directory relative to the worktree. */
function readIgnorePatterns(path: string, prefix = ''): string[] {
  const base = prefix && `/${prefix.replace(/[\\*?[\]]/g, '\\$&')}`;
  const lines = new TextDecoder().decode(readGitFile(path)).split(/\r?\n/);
  return lines.flatMap((line) => {
    const negation = line.startsWith('!') ? '!' : '';
    const pattern = line.slice(negation.length);
    if (line.startsWith('#') || !pattern.trim()) return [];
    // A pattern that is not evaluated must never cause a file to count as ignored.
    if (pattern.split(/\*+/).length - 1 > MAX_WILDCARD_COUNT) return negation ? `!${base}/**` : [];
    if (!base) return line;
    const isAnchored = pattern.trimEnd().slice(0, -1).includes('/');
    return `${negation}${base}/${isAnchored ? pattern.replace(/^\//, '') : `**/${pattern}`}`;
  });
}

/** The patterns of `core.excludesFile` and `info/exclude`. */
function readExcludePatterns({ host: { scope } }: PartBuilder, repositoryRoot: string): string[] {
  const { files, homeDirectory } = scope;
  const config = readGitFile(files.resolvePath(homeDirectory, '.gitconfig')).toString();
  const [, path = '.config/git/ignore'] =
    /^[ \t]*excludesfile ?= ?"?(?:~\/)?([^"\r\n]*)/im.exec(config) ?? [];
  return [files.resolvePath(homeDirectory, path), join(repositoryRoot, '.git/info/exclude')].flatMap((file) =>
    readIgnorePatterns(file),
  );
}

/** An entry ends with the length of its path, the path and NUL. A compressed entry (version 4) is not found. */
function hasIndexEntry(index: Buffer, path: string): boolean {
  return index.includes(Buffer.concat([Buffer.of(Buffer.byteLength(path)), Buffer.from(`${path}\0`)]));
}

/** Flags `part` if an untracked secret file that git does not ignore matches `pathspecs`. */
export function checkStagedSecrets(part: PartBuilder, pathspecs: readonly string[]): void {
  const { files, locator } = part.host.scope;
  const cwd = part.resolvePath('.');
  // Without a repository, an earlier part may run `git init`.
  const { root, worktree } = locator.findRepository(cwd) ?? { root: cwd, worktree: cwd };
  const toRelativePath = (path: string): string => relative(worktree, path).replaceAll(sep, '/');
  const matchers = new Map<string, Ignore>();
  const getMatcher = (directory: string): Ignore => {
    let matcher = matchers.get(directory);
    if (matcher) return matcher;
    matcher =
      directory === worktree
        ? ignore({ ignorecase: false, allowRelativePaths: true }).add(readExcludePatterns(part, root))
        : getMatcher(dirname(directory));
    const patterns = readIgnorePatterns(join(directory, '.gitignore'), toRelativePath(directory));
    if (patterns.length > 0)
      matcher = ignore({ ignorecase: false, allowRelativePaths: true }).add(matcher).add(patterns);
    matchers.set(directory, matcher);
    return matcher;
  };
  const skipsEntry = (_name: string, isDirectory: boolean, path: string): boolean => {
    // Git stages a nested repository as a commit id.
    if (isDirectory ? getStats(join(path, '.git')) : !isSecretPath(path)) return true;
    if (part.host.hasChangedIgnoreRules) return false;
    return getMatcher(dirname(path)).ignores(toRelativePath(path) + (isDirectory ? '/' : ''));
  };

  // A wildcard or pathspec magic is taken to match the whole worktree.
  const isLiteral = pathspecs.length > 0 && !pathspecs.some((pathspec) => /^:|[*?[\\]/.test(pathspec));
  const directories = isLiteral ? pathspecs.map((pathspec) => part.resolvePath(pathspec)) : [worktree];
  let index: Buffer | undefined;
  for (const directory of directories.filter((path) => isWithin(path, worktree))) {
    for (const [path, entry] of files.walkTree(directory, { skipsEntry })) {
      if (!entry.isFile()) continue;
      index ??= readGitFile(join(locator.resolveGitDirectory(worktree), 'index'), MAX_INDEX_BYTES);
      const name = toRelativePath(path);
      if (hasIndexEntry(index, name)) continue;
      return part.addRisk(
        'secret_file',
        `store ${formatPath(name)} in git. That file holds secrets, and git may not ignore it`,
      );
    }
  }
}
