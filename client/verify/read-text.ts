import { open } from 'node:fs/promises';
import { splitIntoChunks } from '../../shared/chunks.ts';
import { EVIDENCE_TAG } from '../../shared/export/evidence-tag.ts';
import { getErrorMessage, Refusal, UncheckedRefusal } from '../../shared/refusal.ts';

const READ_BYTES = 960 * 1024;
/** Decoded, a larger chunk would be allocated in V8's large-object space, which costs time and memory. */
const CHUNK_BYTES = 48 * 1024;
const MAX_SMALL_FILE_CHARACTERS = 64 * 1024 * 1024;
/** A report's script comes before its evidence. */
const REPORT_HEAD_CHARACTERS = 8 * 1024 * 1024;
const UTF_16_MARKS: Record<string, string> = { fffe: 'utf-16le', feff: 'utf-16be' };

export interface ReadOptions {
  readonly signal?: AbortSignal | undefined;
  /** In bytes. `total` is 0 for a pipe. */
  readonly onProgress?: (done: number, total: number) => void;
}

/** The file could not be opened or read, which says nothing about what is in it. */
export class UnreadableFile extends Error {}

/** Each chunk is valid only until the next is asked for. */
async function* readBytes(path: string, { signal, onProgress }: ReadOptions): AsyncGenerator<Buffer> {
  if (path === '-') {
    yield* process.stdin as AsyncIterable<Buffer>;
    return;
  }
  const file = await open(path);
  try {
    const { size } = await file.stat();
    const buffer = Buffer.allocUnsafe(READ_BYTES);
    for (let done = 0, read; (read = (await file.read(buffer, 0, READ_BYTES)).bytesRead) > 0;) {
      signal?.throwIfAborted();
      onProgress?.((done += read), size);
      yield* splitIntoChunks(buffer.subarray(0, read), CHUNK_BYTES);
    }
  } finally {
    await file.close();
  }
}

/** A file's text, or standard input's for `-`: UTF-8, or UTF-16 with its byte-order mark, as PowerShell saves it. */
async function* readText(path: string, options: ReadOptions = {}): AsyncGenerator<string> {
  let decoder: TextDecoder | undefined;
  try {
    for await (const chunk of readBytes(path, options)) {
      decoder ??= new TextDecoder(UTF_16_MARKS[chunk.toString('hex', 0, 2)], { fatal: true });
      yield decoder.decode(chunk, { stream: true });
    }
    yield decoder?.decode() ?? '';
  } catch (error) {
    if (options.signal?.aborted) throw error;
    if (!(error instanceof TypeError))
      throw new UnreadableFile(`${path} cannot be read: ${getErrorMessage(error)}`);
    throw new Refusal(
      'invalid_encoding',
      'The file is not UTF-8 text. It is compressed, damaged, or was saved in another encoding.',
    );
  }
}

export async function readWholeText(path: string): Promise<string> {
  let text = '';
  for await (const chunk of readText(path)) {
    if ((text += chunk).length > MAX_SMALL_FILE_CHARACTERS)
      throw new Refusal('too_large', 'The file is over 64 MB.');
  }
  return text;
}

/** Passes JSON through, and takes the export out of an HTML report. */
export async function* readEvidence(path: string, options: ReadOptions = {}): AsyncGenerator<string> {
  let head: string | null = '';
  let isReport: boolean | undefined;
  for await (let chunk of readText(path, options)) {
    isReport ??= /^\s*</.test(chunk);
    if (isReport && head !== null) {
      const tag: number = (head += chunk).indexOf(EVIDENCE_TAG);
      if (tag < 0 && head.length > REPORT_HEAD_CHARACTERS) break;
      if (tag < 0) continue;
      // The blank lines keep each record on the line that it has in the page.
      chunk = head.slice(0, tag).replace(/[^\n]+/g, '') + head.slice(tag + EVIDENCE_TAG.length);
      head = null;
    }
    const end = isReport ? chunk.indexOf('<') : -1;
    yield end < 0 ? chunk : chunk.slice(0, end);
    if (end >= 0) return;
  }
  if (isReport && head !== null) throw new Refusal('not_evidence', 'This page is not a Countersign report.');
}

/** Runs `read`, and prefixes the message of any `Refusal` with `path` and `expectedContent`. */
export async function readWithErrorContext<T>(
  path: string,
  expectedContent: string,
  read: () => Promise<T>,
): Promise<T> {
  try {
    return await read();
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    throw new UncheckedRefusal(error.code, `${path} cannot be used as ${expectedContent}. ${error.message}`);
  }
}
