/** A write renames a file by deleting it and creating another, which would otherwise drop its executable bit. */
import { posix } from 'node:path';
import type { Flag } from '../../../shared/actions/action.ts';
import { aggregateFileFlags } from './flags.ts';
import { computeBlobSha } from './remote.ts';

interface RequestedFile {
  readonly path: string;
  /** Null deletes the file. */
  readonly bytes: Buffer | null;
  readonly executable?: boolean;
}

/**
 * A new file with no explicit mode inherits that of a deleted file with the same content, or else the same base
 * name. If it has no such source and may be meant to be executable, it is flagged. `bases` is indexed like `files`.
 */
export function inheritRenamedModes<File extends RequestedFile>(
  files: readonly File[],
  bases: readonly ({ readonly sha: string; readonly mode: string } | null)[],
): { files: File[]; flags: Flag[] } {
  const deletions = files.flatMap(({ path, bytes }, index) => {
    const base = bases[index];
    return !bytes && base ? { path, sha: base.sha, isExecutable: base.mode === '100755' } : [];
  });
  const creations = files.flatMap((file, index) => {
    if (!file.bytes || bases[index]) return [];
    const sha = deletions.length > 0 ? computeBlobSha(file.bytes) : null;
    const sameContent = deletions.filter((deletion) => deletion.sha === sha);
    const sameName = (sameContent.length > 0 ? sameContent : deletions).filter(
      ({ path }) => posix.basename(path) === posix.basename(file.path),
    );
    const candidates = sameName.length > 0 ? sameName : sameContent;
    const isAmbiguous = new Set(candidates.map(({ isExecutable }) => isExecutable)).size > 1;
    return { file, source: isAmbiguous ? undefined : candidates[0] };
  });
  const sources = new Map(creations.map(({ file, source }) => [file, source]));
  const renamed = new Set(sources.values());
  const unmatched = deletions.find((deletion) => deletion.isExecutable && !renamed.has(deletion));

  const notedFiles = creations.flatMap(({ file, source }) => {
    const hasShebang = file.bytes?.toString('latin1', 0, 3) === '#!/';
    if (source || file.executable !== undefined || !(unmatched || hasShebang)) return [];
    const reason = unmatched ? `this write deletes the executable ${unmatched.path}` : 'it starts with #!';
    const message = `mode 100644, not executable, although ${reason}. Set "executable": true if it should be`;
    const note: Flag = { code: 'mode_not_kept', level: unmatched ? 'warning' : 'info', message };
    return { path: file.path, notes: [note] };
  });
  return {
    files: files.map((file) => ({ ...file, executable: file.executable ?? sources.get(file)?.isExecutable })),
    flags: aggregateFileFlags(notedFiles),
  };
}
