/** Canonical forms of paths and refs. Bounds are matched, and effects compared, on these forms only. */
import { GitHubRefusal } from './errors.ts';

const CONTROL = /\p{Cc}/u;
/** What git-check-ref-format forbids, beyond control characters. */
const BAD_REF = /[ ~^:?*[\\]|\.\.|@\{|\/\/|(?:^|\/)\.|\.lock(?:\/|$)|^[-/]|[./]$|^@?$/;
/** `.git` as macOS and Windows would also read it. */
const GIT_DIRECTORY = /^(?:\.git|git~1)[. ]*(?::.*)?$/i;

export function isCommitSha(ref: string): boolean {
  return /^[0-9a-f]{40}$/i.test(ref);
}

/** Drops `.` and empty segments. Git compares bytes, so case and Unicode form are left as they are. */
export function normalisePath(path: string): string {
  const segments = path.split('/').filter((segment) => segment !== '' && segment !== '.');
  const pathError = findPathError(path, segments);
  if (pathError === null) return segments.join('/');
  throw new GitHubRefusal(
    'invalid_path',
    `The path ${JSON.stringify(path)} ${pathError}. Name a file from the root of the repository, like docs/guide.md.`,
  );
}

/** A read may also name a directory. The root is the empty string. */
export function normaliseReadPath(path: string): string {
  return /^[./]*$/.test(path) && !path.includes('..') ? '' : normalisePath(path.replace(/\/$/, ''));
}

function findPathError(path: string, segments: readonly string[]): string | null {
  if (CONTROL.test(path)) return 'contains a control character';
  if (path.includes('\\')) return 'contains a backslash';
  if (path.startsWith('/')) return 'is absolute';
  if (path.endsWith('/') || segments.length === 0) return 'names a directory';
  if (segments.includes('..')) return 'contains ".."';
  if (segments.some((segment) => GIT_DIRECTORY.test(segment.replace(/\p{Cf}/gu, ''))))
    return 'is inside .git';
  return null;
}

/** A branch (without `refs/heads/`), a tag (bare or as `refs/tags/NAME`) or a commit SHA in lower case. */
export function normaliseRef(ref: string): string {
  if (isCommitSha(ref)) return ref.toLowerCase();
  const name = ref.replace(/^refs\/heads\//, '');
  const isOtherNamespace = name.startsWith('refs/') && !ref.startsWith('refs/tags/');
  if (isOtherNamespace || name === 'HEAD' || CONTROL.test(name) || BAD_REF.test(name)) {
    throw new GitHubRefusal(
      'invalid_ref',
      `${JSON.stringify(ref)} is not a name that git allows for a branch or tag. Use one like feature/login.`,
    );
  }
  return name;
}

/** Undefined for the default branch, which may be left out or called `HEAD`. */
export function normaliseReadRef(ref: string | undefined): string | undefined {
  return ref === undefined || ref === 'HEAD' ? undefined : normaliseRef(ref);
}

/** A branch name without `refs/heads/`. */
export function normaliseBranch(branch: string): string {
  const name = normaliseRef(branch);
  if (isCommitSha(name) || name.startsWith('refs/')) {
    throw new GitHubRefusal(
      'invalid_ref',
      `${JSON.stringify(branch)} names a commit or a tag. Give a branch name, like feature/login.`,
    );
  }
  return name;
}

export function abbreviateSha(sha: string): string {
  return sha.slice(0, 7);
}
