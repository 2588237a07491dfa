import { createRequire } from 'node:module';

/** Relative to this module, which is in `client/` as source and in `dist/NAME/` as a bundle. */
const DIST_DIRECTORY = import.meta.url.endsWith('.ts') ? '../dist' : '..';

/** The absolute path of a file under `dist/`, whether the caller runs from source or from a bundle. */
export function resolveBuiltFile(path: string): string {
  const file = createRequire(import.meta.url).resolve(`${DIST_DIRECTORY}/${path}`);
  // The CLI runs on plain Node, which cannot read `app.asar`, so its files are in `app.asar.unpacked`.
  if (!/^(?:cli|git)\//.test(path)) return file;
  return file.replace(/app\.asar(?=[\\/])/, 'app.asar.unpacked');
}
