/** Turns each file of a content write's input into its entry in the payload. */
import pMap from 'p-map';
import { fitsInPayload, listHunks, type Hunk } from '../../../shared/diff/changed-lines.ts';
import type { Comparison } from '../../../shared/diff/compare.ts';
import { getDiffFlags } from '../../../shared/diff/notes.ts';
import type { JsonObject } from '../../../shared/json.ts';
import type { ContentWriteInput, TextEdit } from '../../../shared/providers/github/capabilities.ts';
import { GitHubRefusal } from '../../../shared/providers/github/errors.ts';
import { normalisePath } from '../../../shared/providers/github/names.ts';
import type { FileWrite } from '../../../shared/providers/github/payloads.ts';
import { Refusal } from '../../../shared/refusal.ts';
import { findSecrets } from '../../secrets/mask.ts';
import { compareAsync } from '../compare-async.ts';
import type { Blobs, PrepareContext } from '../provider.ts';
import { MAX_FETCHED_BYTES } from './changes.ts';
import { checkSize, CONCURRENCY, findRegularFile } from './files.ts';
import type { NotedFile } from './flags.ts';
import { createLfsNotes } from './lfs.ts';
import type { PendingWrite } from './pending-writes.ts';
import { computeBlobSha, type Remote } from './remote.ts';
import { applyEdits } from './text-edits.ts';
import { decodeTextFile } from './text-file.ts';
import { readWrittenBytes } from './written-files.ts';

interface RequestedFile {
  readonly path: string;
  /** Null deletes the file, unless it has `edits` that `resolveEdits` has yet to apply. */
  readonly bytes: Buffer | null;
  readonly edits?: readonly TextEdit[];
  readonly encoding: 'utf8' | 'base64';
  readonly executable?: boolean;
}

interface BaseFile {
  readonly sha: string;
  readonly mode: string;
  readonly size: number;
  /** Set when an earlier write supplies them, rather than GitHub. */
  readonly bytes?: Buffer;
}

export function parseRequestedFile(file: ContentWriteInput['files'][number]): RequestedFile {
  const path = normalisePath(file.path);
  if ('delete' in file) return { path, bytes: null, encoding: 'utf8' };
  if ('edits' in file) return { ...file, path, bytes: null, encoding: 'utf8' };
  const { content, encoding = 'utf8', executable } = file;
  const bytes = Buffer.from(content, encoding);
  // Node skips whatever is not base64, which would write other bytes than the agent meant.
  if (
    encoding === 'base64' &&
    bytes.toString('base64').replaceAll('=', '') !== content.replace(/\s/g, '').replace(/={1,2}$/, '')
  ) {
    throw new Refusal(
      'invalid_input',
      `The content of ${path} is not valid base64. Encode it again, or send it as utf8.`,
    );
  }
  checkSize(path, bytes.length);
  return { path, bytes, encoding, executable };
}

export function checkDistinctPaths(files: readonly RequestedFile[]): void {
  // With a slash appended, a path sorts directly before any that it equals or contains.
  const sorted = files.map(({ path }) => `${path}/`).toSorted();
  const conflictingPath = sorted.find((path, index) => sorted[index + 1]?.startsWith(path));
  if (conflictingPath === undefined) return;
  throw new Refusal(
    'invalid_input',
    `${conflictingPath.slice(0, -1)} is named twice, or as both a file and a directory. Name each file once.`,
  );
}

export async function loadBases(
  remote: Remote,
  commit: string,
  requested: readonly RequestedFile[],
  stackedOn: readonly PendingWrite[],
  blobs: Blobs,
): Promise<(BaseFile | null)[]> {
  const root = await remote.getTreeSha(commit);
  const lastWriterByPath = new Map(
    stackedOn.flatMap((open) => open.paths.map((path) => [path, open] as const)),
  );
  const needed = new Set(requested.map(({ path }) => lastWriterByPath.get(path)));
  const earlier = new Map(
    stackedOn
      .filter((open) => needed.has(open))
      .flatMap((open) => open.loadFiles().map((file) => [file.path, file] as const)),
  );
  const loadBase = async ({ path }: RequestedFile): Promise<BaseFile | null> => {
    const file = earlier.get(path);
    if (!file) return findRegularFile(remote, root, path);
    if (file.delete) return null;
    const bytes = readWrittenBytes(file, blobs);
    return { sha: file.blob_sha, mode: file.mode, size: bytes.length, bytes };
  };
  const bases = await pMap(requested, loadBase, CONCURRENCY);
  if (bases.reduce((sum, base) => sum + (base?.size ?? 0), 0) > MAX_FETCHED_BYTES) {
    throw new GitHubRefusal(
      'write_too_large',
      `The files to be replaced come to over ${MAX_FETCHED_BYTES / 2 ** 20} MiB. Split the write.`,
    );
  }
  return bases;
}

function readBase(remote: Remote, path: string, base: BaseFile): Promise<Buffer> {
  checkSize(path, base.size);
  return base.bytes ? Promise.resolve(base.bytes) : remote.getBlob(base.sha);
}

/** Gives each file that has `edits` the bytes that result from them. `bases` is indexed like `files`. */
export function resolveEdits(
  remote: Remote,
  files: readonly RequestedFile[],
  bases: readonly (BaseFile | null)[],
): Promise<RequestedFile[]> {
  let byteCount = 0;
  const resolveFile = async (file: RequestedFile, index: number): Promise<RequestedFile> => {
    const { path, edits } = file;
    const base = bases[index];
    if (!edits) return file;
    if (!base)
      throw new GitHubRefusal(
        'file_not_found',
        `There is no file ${path} to edit. Check the path, or give its content.`,
      );
    const bytes = await applyEdits(path, await readBase(remote, path, base), edits);
    byteCount += bytes.length;
    if (byteCount <= MAX_FETCHED_BYTES) return { ...file, bytes };
    throw new GitHubRefusal(
      'write_too_large',
      `The edited files come to over ${MAX_FETCHED_BYTES / 2 ** 20} MiB. Split the write.`,
    );
  };
  return pMap(files, resolveFile, CONCURRENCY);
}

/** What the gate scans for secrets: the whole new file, since a changed line may be only a part of one. */
export function toScannedContent({ path, bytes }: RequestedFile): JsonObject {
  return { path, content: bytes && (decodeTextFile(bytes)?.text ?? '') };
}

/** A removed secret is not sent anywhere, so it must not reach the payload, where the gate would flag it. */
function selectStoredHunks(path: string, comparison: Comparison): Hunk[] | null {
  const hunks = comparison.counts && listHunks(comparison);
  return hunks && fitsInPayload(hunks) && findSecrets({ path, hunks }).isEmpty ? hunks : null;
}

export async function previewFile(
  remote: Remote,
  requested: RequestedFile,
  found: BaseFile | null,
  { storeBlob }: PrepareContext,
): Promise<NotedFile & { file: FileWrite }> {
  const { path, bytes, edits, encoding, executable = found?.mode === '100755' } = requested;
  if (!bytes && !found)
    throw new GitHubRefusal('file_not_found', `There is no file ${path} to delete. Check the path.`);
  const baseBytes = found && (await readBase(remote, path, found));
  const base = found &&
    baseBytes && { blob_sha: found.sha, mode: found.mode, size: found.size, digest: storeBlob(baseBytes) };
  const mode = executable ? '100755' : '100644';
  const comparison = await compareAsync(baseBytes, bytes);
  const commonFields = { path, base, lines: comparison.counts };
  return {
    path,
    file: bytes
      ? {
          ...commonFields,
          digest: storeBlob(bytes),
          size: bytes.length,
          hunks: selectStoredHunks(path, comparison),
          edits_digest: edits && storeBlob(Buffer.from(JSON.stringify(edits))),
          encoding,
          mode,
          blob_sha: computeBlobSha(bytes),
        }
      : { ...commonFields, delete: true },
    notes: [
      ...getDiffFlags({ path, modeBefore: base?.mode ?? null, modeAfter: bytes && mode }, comparison),
      ...createLfsNotes(bytes),
    ],
  };
}
