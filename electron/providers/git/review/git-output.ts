/** Streams the output of git processes. */
import type { ChildProcessWithoutNullStreams } from 'node:child_process';
import { setImmediate as yieldToEventLoop } from 'node:timers/promises';

/** Starts git in a bare repository of the app's, with no replace refs and no system, global or agent configuration. */
export type SpawnGit = (args: readonly string[]) => ChildProcessWithoutNullStreams;

const MAX_STDERR_CHARACTERS = 2000;
/** A tree entry's name has no length limit of its own. */
const MAX_TOKEN_BYTES = 64 * 1024;
const TIME_SLICE_MS = 8;
const USAGE_EXIT_CODE = 129;

/** One git process, whose output is read on demand. */
export class GitOutput {
  readonly #child: ChildProcessWithoutNullStreams;
  readonly #chunks: AsyncIterator<Buffer>;
  /** Resolves with null after success, and otherwise with the error. */
  readonly #exit: Promise<Error | null>;
  #buffer: Buffer = Buffer.alloc(0);
  /** The start of the unread part of `#buffer`. */
  #offset = 0;
  #sliceStartMs = performance.now();

  constructor(spawnGit: SpawnGit, args: readonly string[], successCodes: readonly number[] = [0]) {
    const child = (this.#child = spawnGit(args));
    let stderr = '';
    child.stderr.on('data', (chunk: Buffer) => {
      stderr = (stderr + chunk.toString()).slice(0, MAX_STDERR_CHARACTERS);
    });
    // The exit status reports the cause of a broken pipe.
    child.stdin.on('error', () => {});
    // Node discards the output of an exited child unless the stream has a `readable` listener.
    child.stdout.on('readable', () => {});
    this.#chunks = child.stdout[Symbol.asyncIterator]();
    this.#exit = new Promise((resolve) => {
      child.on('error', resolve);
      child.on('close', (code) => {
        const isSuccess = code !== null && successCodes.includes(code);
        const cause = code === USAGE_EXIT_CODE ? 'Countersign needs git 2.38 or later' : stderr.trim();
        resolve(isSuccess ? null : new Error(`git ${args[0]} exited with status ${code}: ${cause}`));
      });
    });
  }

  writeLines(lines: readonly string[]): this {
    if (lines.length > 0) this.#child.stdin.write(`${lines.join('\n')}\n`);
    return this;
  }

  endInput(): this {
    this.#child.stdin.end();
    return this;
  }

  /** The text before the next `delimiter`, or null at the end of the output. Throws if git failed. */
  async readToken(delimiter: '\0' | '\n'): Promise<string | null> {
    for (;;) {
      const start = this.#offset;
      const end = this.#buffer.indexOf(delimiter.charCodeAt(0), start);
      if ((end < 0 ? this.#buffer.length : end) - start > MAX_TOKEN_BYTES)
        throw new Error(`git printed a name of more than ${MAX_TOKEN_BYTES} bytes`);
      if (end >= 0) {
        this.#offset = end + 1;
        return this.#buffer.toString('utf8', start, end);
      }
      const chunk = await this.#readChunk();
      if (!chunk) return null;
      [this.#buffer, this.#offset] = [Buffer.concat([this.#buffer.subarray(start), chunk]), 0];
    }
  }

  /** The result may be a view of a larger buffer. */
  async readBytes(length: number): Promise<Buffer> {
    if (this.#offset + length <= this.#buffer.length)
      return this.#buffer.subarray(this.#offset, (this.#offset += length));
    const bytes = Buffer.allocUnsafe(length);
    for (let filledLength = 0; ;) {
      const copiedLength = this.#buffer.copy(bytes, filledLength, this.#offset);
      this.#offset += copiedLength;
      filledLength += copiedLength;
      if (filledLength === length) return bytes;
      const chunk = await this.#readChunk();
      if (!chunk) throw new Error(`git printed ${filledLength} of ${length} expected bytes`);
      [this.#buffer, this.#offset] = [chunk, 0];
    }
  }

  async readLines(): Promise<string[]> {
    const lines: string[] = [];
    for (let line; (line = await this.readToken('\n')) !== null;) lines.push(line);
    return lines;
  }

  /** Ends the process if it still runs. */
  close(): void {
    this.#child.stdin.destroy();
    this.#child.stdout.destroy();
    this.#child.kill();
  }

  async #readChunk(): Promise<Buffer | null> {
    // A busy pipe delivers many chunks in one turn of the event loop.
    if (performance.now() - this.#sliceStartMs > TIME_SLICE_MS) {
      await yieldToEventLoop();
      this.#sliceStartMs = performance.now();
    }
    const next = await this.#chunks.next();
    if (!next.done) return next.value;
    const error = await this.#exit;
    if (error) throw error;
    return null;
  }
}
