import { hasWildcard } from '../../policy/constraints/glob.ts';

type WrittenBounds = Readonly<Record<string, unknown>>;

/** A longer list names files, and expanding it could exceed a contract's limit on patterns. */
const MAX_EXPANDED_PATH_COUNT = 20;

/** Whether `path` is literal, and its last segment is in lower case with no file extension, as `docs` and `.github` are. */
export function looksLikeDirectory(path: string): boolean {
  return !hasWildcard(path) && /(?:^|\/)(?:[a-z_][\w-]*|\.(?:github|vscode|circleci|husky))$/.test(path);
}

/** Adds `docs/**` beside `docs` in `bounds.paths`. The paths of pinned content are files. */
export function expandDirectoryPaths(bounds: WrittenBounds): WrittenBounds {
  if (bounds['paths'] === undefined || bounds['content'] !== undefined) return bounds;
  const paths = [bounds['paths']].flat() as string[];
  if (paths.length > MAX_EXPANDED_PATH_COUNT) return bounds;
  return {
    ...bounds,
    paths: [...new Set(paths.flatMap((path) => (looksLikeDirectory(path) ? [path, `${path}/**`] : path)))],
  };
}
