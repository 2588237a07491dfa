/** Git LFS is not supported: the Git data API reads and writes pointers, and never the objects that they name. */
import type { Flag } from '../../../shared/actions/action.ts';
import type { LfsPointer } from '../../../shared/providers/github/payloads.ts';
import { GitHubRefusal } from '../../../shared/providers/github/errors.ts';
import { checkSize, findTreeEntry } from './files.ts';
import type { Remote } from './remote.ts';
import type { FileBytes } from './written-files.ts';

/** The LFS specification's limit. */
export const MAX_POINTER_BYTES = 1024;
const POINTER =
  /^version https:\/\/(?:git-lfs|hawser)\.github\.com\/spec\/v1\r?\n(?:ext-.*\r?\n)*oid (sha256:[0-9a-f]{64})\r?\nsize (\d+)\s*$/;
const ATTRIBUTES_FILE = '.gitattributes';
const ATTRIBUTES_LINE = /^\s*(?:"((?:[^"\\]|\\.)*)"|([^\s#]\S*))\s+(.*)$/;
const MACRO_PREFIX = '[attr]';
/** git ignores a line of this length or more. */
const MAX_LINE_CHARACTERS = 2048;

interface FilterRule {
  /** Takes a path relative to the directory of the attributes file. */
  readonly matchesPath: (path: string) => boolean;
  readonly isLfs: boolean;
}

export function parseLfsPointer(bytes: Buffer | null): LfsPointer | null {
  const [, oid, size] = (bytes && bytes.length <= MAX_POINTER_BYTES && POINTER.exec(String(bytes))) || [];
  return oid ? { oid, size: Number(size) } : null;
}

export function createLfsNotes(bytes: Buffer | null): Flag[] {
  const pointer = parseLfsPointer(bytes);
  if (!pointer) return [];
  const message = `a Git LFS pointer to an object of ${pointer.size} bytes, which is not read, shown or uploaded`;
  return [{ code: 'lfs_pointer', level: 'warning', message }];
}

/** The lines that set or unset `filter`. Macros that `source` defines are added to `macros`. */
async function parseFilterRules(source: string, macros: Map<string, boolean>): Promise<FilterRule[]> {
  const lines = source.split(/\r?\n/).flatMap((line) => {
    if (line.length >= MAX_LINE_CHARACTERS) return [];
    const [, quoted, bare, attributes = ''] = ATTRIBUTES_LINE.exec(line) ?? [];
    const pattern = quoted ?? bare;
    return pattern ? { pattern, attributes: attributes.split(/\s+/) } : [];
  });
  const resolveFilter = (attributes: readonly string[]): boolean | undefined =>
    attributes
      .map((name) => (/^[-!]?filter(?:=|$)/.test(name) ? name === 'filter=lfs' : macros.get(name)))
      .findLast((isLfs) => isLfs !== undefined);
  for (const { pattern, attributes } of lines.filter((line) => line.pattern.startsWith(MACRO_PREFIX))) {
    const isLfs = resolveFilter(attributes);
    if (isLfs !== undefined) macros.set(pattern.slice(MACRO_PREFIX.length), isLfs);
  }
  const { createPathMatcher } = await import('./attribute-pattern.ts');
  return lines.flatMap(({ pattern, attributes }) => {
    const isLfs = resolveFilter(attributes);
    if (isLfs === undefined || pattern.startsWith(MACRO_PREFIX)) return [];
    return { isLfs, matchesPath: createPathMatcher(pattern) };
  });
}

/** Refuses raw content for a path that has `filter=lfs` once `files` are applied to the tree `rootSha`. */
export async function checkNoLfsContent(
  remote: Remote,
  rootSha: string,
  files: readonly FileBytes[],
): Promise<void> {
  const macros = new Map<string, boolean>();
  const rulesByDirectory = new Map<string, FilterRule[]>();

  async function readAttributes(path: string): Promise<string> {
    const written = files.find((file) => file.path === path);
    if (written) return String(written.bytes ?? '');
    const entry = await findTreeEntry(remote, rootSha, path);
    if (entry?.path !== path || !entry.mode.startsWith('100')) return '';
    checkSize(path, entry.size);
    return String(await remote.getBlob(entry.sha));
  }

  /** The last matching line of the deepest attributes file decides. */
  async function isTrackedByLfs(path: string): Promise<boolean> {
    let [directory, isLfs] = ['', false];
    for (const segment of path.split('/')) {
      const rules =
        rulesByDirectory.get(directory) ??
        (await parseFilterRules(await readAttributes(directory + ATTRIBUTES_FILE), macros));
      rulesByDirectory.set(directory, rules);
      const relativePath = path.slice(directory.length);
      isLfs = rules.findLast(({ matchesPath }) => matchesPath(relativePath))?.isLfs ?? isLfs;
      directory += `${segment}/`;
    }
    return isLfs;
  }

  for (const file of files) {
    // Git LFS stores an empty file as it is.
    if (!file.bytes?.length || !(await isTrackedByLfs(file.path))) continue;
    if (parseLfsPointer(file.bytes)) continue;
    throw new GitHubRefusal(
      'lfs_unsupported',
      `${file.path} has filter=lfs in ${ATTRIBUTES_FILE}, and Git LFS is not supported: raw bytes would be committed where a pointer belongs. Commit this file with git.`,
    );
  }
}
