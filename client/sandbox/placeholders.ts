/**
 * On Linux a path is made read-only by a mount, which needs a file to be mounted on. So a protected path that does not
 * exist gets a placeholder that means nothing to its reader. Removing one lifts the mount in every sandbox, so each run
 * holds a lease on its placeholders, and the last run that needs one removes it, also after a launcher was killed.
 */
import { appendFileSync, existsSync, lstatSync, mkdirSync, rmdirSync, rmSync, writeFileSync } from 'node:fs';
import { basename, dirname, join, relative } from 'node:path';
import { writeFileSync as writeFileAtomically } from 'atomically';
import { isWithin } from '../../shared/paths.ts';
import { getEntryPath, listEntries, readOptionalText, resolveRealPath } from './paths.ts';
import type { ProjectView } from './project.ts';

interface Placeholder {
  /** A final slash marks a directory. */
  readonly path: string;
  /** The lines that keep it out of `git status`. */
  readonly exclusion?: { readonly file: string; readonly text: string };
}

interface Lease {
  readonly pid: number;
  readonly runDirectory: string;
  readonly placeholders: readonly Placeholder[];
}

export interface PlaceholderRequest {
  readonly leaseDirectory: string;
  readonly runDirectory: string;
  readonly paths: readonly string[];
  readonly project: string;
  readonly exclusions: ProjectView['exclusions'];
}

function getPlaceholderText(path: string): string {
  if (basename(path) === 'commondir') return './\n';
  if (/mcp(?:-config)?\.json$/.test(path)) return '{ "mcpServers": {} }\n';
  // opencode rewrites a configuration that names no schema.
  if (/opencode\.jsonc?$/.test(path)) return '{ "$schema": "https://opencode.ai/config.json" }\n';
  return path.endsWith('.json') ? '{}\n' : '';
}

function isRunning(pid: number): boolean {
  return existsSync(`/proc/${pid}`);
}

function readLeases(leaseDirectory: string): Map<string, Lease> {
  const files = listEntries(leaseDirectory)
    .map(getEntryPath)
    .filter((file) => file.endsWith('.json'));
  return new Map(
    files.flatMap((file) => {
      const text = readOptionalText(file);
      return text ? [[file, JSON.parse(text) as Lease]] : [];
    }),
  );
}

function listAncestors(path: string): string[] {
  const parent = dirname(path);
  return parent === '/' ? [] : [...listAncestors(parent), `${parent}/`];
}

/** Whether `path` is what it appears to be. The launcher must not write through a link that an agent has planted. */
function isLinkFree(path: string): boolean {
  return resolveRealPath(path) === path.replace(/\/$/, '');
}

function createPlaceholder({ path, exclusion }: Placeholder): void {
  try {
    if (path.endsWith('/')) mkdirSync(path);
    else writeFileSync(path, getPlaceholderText(path), { flag: 'wx' });
    if (exclusion && isLinkFree(exclusion.file)) appendFileSync(exclusion.file, exclusion.text);
  } catch (error) {
    // The runtime protects what is left: a path that exists, and one that cannot be created.
    const { code = '' } = error as NodeJS.ErrnoException;
    if (!['EEXIST', 'EACCES', 'EROFS', 'ENOTDIR', 'ENOENT'].includes(code)) throw error;
  }
}

/** Leaves a placeholder that the user has since filled. */
function removePlaceholder({ path, exclusion }: Placeholder): void {
  if (exclusion && isLinkFree(exclusion.file) && readOptionalText(exclusion.file).includes(exclusion.text))
    writeFileSync(exclusion.file, readOptionalText(exclusion.file).replace(exclusion.text, ''));
  const stats = existsSync(path) && isLinkFree(path) ? lstatSync(path) : undefined;
  if (stats?.isDirectory() && listEntries(path).length === 0) rmdirSync(path);
  if (stats?.isFile() && readOptionalText(path) === getPlaceholderText(path)) rmSync(path);
}

function releaseLeases(leaseDirectory: string): void {
  const leases = [...readLeases(leaseDirectory)];
  const isLive = ({ pid }: Lease): boolean => pid !== process.pid && isRunning(pid);
  const heldPaths = new Set(
    leases.flatMap(([, lease]) => (isLive(lease) ? lease.placeholders.map(({ path }) => path) : [])),
  );
  for (const [file, lease] of leases.filter(([, lease]) => !isLive(lease))) {
    for (const placeholder of lease.placeholders.toReversed())
      if (!heldPaths.has(placeholder.path)) removePlaceholder(placeholder);
    if (lease.pid !== process.pid) rmSync(lease.runDirectory, { recursive: true, force: true });
    rmSync(file, { force: true });
  }
}

/** Creates those of `paths` that are missing, and returns the function that removes them. */
export function createPlaceholders(request: PlaceholderRequest): () => void {
  const { leaseDirectory, runDirectory, project, exclusions } = request;
  const sharedPlaceholders = new Map(
    [...readLeases(leaseDirectory).values()].flatMap(({ placeholders }) =>
      placeholders.map((placeholder) => [placeholder.path, placeholder]),
    ),
  );
  const paths = new Set(
    request.paths.flatMap((path) => [
      ...listAncestors(path),
      sharedPlaceholders.has(`${path}/`) ? `${path}/` : path,
    ]),
  );
  const placeholders = [...paths].flatMap((path): Placeholder | [] => {
    if (existsSync(path)) return sharedPlaceholders.get(path) ?? [];
    // A parent such as `.github` is not protected itself, so files in it must not be ignored.
    if (!exclusions || !isWithin(path, project) || !request.paths.includes(path)) return { path };
    const pattern = relative(exclusions.root, path).replaceAll(/[\\*?[]/g, '\\$&');
    if (pattern.split('/').includes('.git')) return { path };
    return {
      path,
      exclusion: { file: exclusions.file, text: `\n# Reserved by countersign run\n/${pattern}\n` },
    };
  });
  const lease: Lease = { pid: process.pid, runDirectory, placeholders };
  const leaseFile = join(leaseDirectory, `${basename(runDirectory)}.json`);
  writeFileAtomically(leaseFile, JSON.stringify(lease), { fsync: false });
  placeholders.forEach(createPlaceholder);
  return () => releaseLeases(leaseDirectory);
}
