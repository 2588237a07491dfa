/** The content behind the files of a write's payload. */
import type { ContentWriteInput, TextEdit } from '../../../shared/providers/github/capabilities.ts';
import type { FileWrite, WrittenFile } from '../../../shared/providers/github/payloads.ts';
import { joinChunksAsync } from '../../large-json.ts';
import type { Blobs, ExecuteContext } from '../provider.ts';

/** A file as it is after a write. Null `bytes` delete it. */
export interface FileBytes {
  readonly path: string;
  readonly bytes: Buffer | null;
}

function readBuffer(digest: string, { readBlob }: Blobs): Buffer {
  const bytes = readBlob(digest);
  return Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
}

export function readWrittenBytes(file: WrittenFile, blobs: Blobs): Buffer {
  return 'digest' in file ? readBuffer(file.digest, blobs) : Buffer.from(file.content, file.encoding);
}

/** As `readWrittenBytes`, in time slices. */
export async function loadWrittenBytes(file: WrittenFile, context: ExecuteContext): Promise<Buffer> {
  return 'digest' in file
    ? joinChunksAsync(await context.readBlobChunks(file.digest))
    : readWrittenBytes(file, context);
}

/** The entries of `input.files` that give `files`. */
export function toFileInputs(files: readonly FileWrite[], blobs: Blobs): ContentWriteInput['files'] {
  const deletesExecutable = files.some((file) => file.delete && file.base?.mode === '100755');
  return files.map((file) => {
    const { path } = file;
    if (file.delete) return { path, delete: true };
    // A new file may inherit the mode of a deleted executable, unless its own mode is explicit.
    const isDefaultMode = !(deletesExecutable && !file.base) && file.mode === (file.base?.mode ?? '100644');
    const executable = isDefaultMode ? undefined : file.mode === '100755';
    if ('digest' in file && file.edits_digest)
      return {
        path,
        edits: JSON.parse(String(readBuffer(file.edits_digest, blobs))) as TextEdit[],
        executable,
      };
    const { encoding } = file;
    return { path, content: readWrittenBytes(file, blobs).toString(encoding), encoding, executable };
  });
}
