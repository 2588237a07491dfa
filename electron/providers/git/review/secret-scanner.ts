/** Finds the secrets that a push would publish for the first time. */
import { setImmediate as yieldToEventLoop } from 'node:timers/promises';
import { REVIEW_LIMITS, type SecretFinding } from '../../../../shared/providers/git/review.ts';
import { isSecretFile } from '../../../../shared/secrets/files.ts';
import { findSecrets, FoundSecrets } from '../../../secrets/mask.ts';
import type { SecretKind } from '../../../secrets/secret-range.ts';
import type { SharedEnds } from './archive.ts';

/** One scan blocks the event loop for a few milliseconds. */
const WINDOW_BYTES = 96 * 1024;
/** Longer than a secret with its label. Windows overlap by this much. */
const OVERLAP_BYTES = 8 * 1024;
/** The unchanged lines around a change that can label it, and the further distance to a private key's header. */
const CONTEXT_BYTES = 256;
const KEY_HEADER = Buffer.from('-----BEGIN ');
const LINE_FEED = 0x0a;
const MAX_FINDING_COUNT = 100;
/** Each comparison searches the whole earlier version. Further secrets count as new. */
const MAX_COMPARED_SECRET_COUNT = 500;
const MAX_BATCH_SOURCE_BYTES = 4 * 1024 * 1024;
const UTF16_RUN = /(?:[\t-\r -~]\0){8,}/g;
const PRINTABLE_RUN = /[\t-\r -~]{16,}/g;

type Location = Pick<SecretFinding, 'oid' | 'path'>;

interface Window {
  readonly location: Location;
  readonly text: string;
  readonly before: Buffer | null;
}

/** Ignores the secrets that the file had before. */
class NewSecrets extends FoundSecrets {
  readonly #before: Buffer | null;
  #comparedCount = 0;

  constructor(before: Buffer | null) {
    super();
    this.#before = before;
  }

  override add(kind: SecretKind, value = ''): void {
    if (this.kinds.has(kind)) return;
    const isComparable = value !== '' && ++this.#comparedCount <= MAX_COMPARED_SECRET_COUNT;
    if (!isComparable || !this.#before?.includes(value, 0, 'latin1')) super.add(kind, value);
  }
}

/** In binary content only runs of text count, since random bytes would match short patterns. */
function extractText(bytes: Buffer, isBinary: boolean): string {
  const text = bytes.toString('latin1');
  if (!isBinary) return text;
  const narrowed = text.replace(UTF16_RUN, (run) => `\n${run.replaceAll('\0', '')}`);
  return narrowed.match(PRINTABLE_RUN)?.join('\n') ?? '';
}

/** The changed bytes of `after`, extended to whole lines of context. */
function selectChangedRegion(after: Buffer, { prefix, suffix }: SharedEnds): Buffer {
  const minStart = Math.max(prefix - OVERLAP_BYTES, 0);
  const preceding = after.subarray(minStart, prefix);
  const lineStart = preceding.lastIndexOf(LINE_FEED, Math.max(preceding.length - CONTEXT_BYTES, 0)) + 1;
  const headerStart = preceding.lastIndexOf(KEY_HEADER);
  const changeEnd = after.length - suffix;
  const following = after.subarray(changeEnd, changeEnd + OVERLAP_BYTES);
  const lineEnd = following.indexOf(LINE_FEED, CONTEXT_BYTES);
  return after.subarray(
    minStart + (headerStart < 0 ? lineStart : Math.min(headerStart, lineStart)),
    changeEnd + (lineEnd < 0 ? following.length : lineEnd),
  );
}

export class SecretScanner {
  readonly #findings = new Map<string, SecretFinding>();
  #remainingBytes: number = REVIEW_LIMITS.scannedBytes;
  /** A scan has a fixed cost, so small texts are scanned together, and singly only after a match. */
  #batch: Window[] = [];
  #batchCharacters = 0;
  #batchSourceBytes = 0;

  /** False once a text did not fit into the limit. */
  isComplete = true;

  /** With `earlier`, only what differs from that version is scanned. */
  async scanContent(
    location: Location,
    bytes: Buffer,
    earlier?: SharedEnds & { bytes: Buffer },
  ): Promise<void> {
    const { path } = location;
    const isSecretByName = path !== null && isSecretFile(path);
    const region = earlier ? selectChangedRegion(bytes, earlier) : bytes;
    this.#remainingBytes -= region.length;
    this.isComplete &&= this.#remainingBytes >= 0;
    if (!this.isComplete) return;
    const isBinary = bytes.includes(0);
    const before = earlier?.bytes ?? null;
    for (let start = 0; start < region.length; start += WINDOW_BYTES) {
      const text = extractText(region.subarray(start, start + WINDOW_BYTES + OVERLAP_BYTES), isBinary);
      if (isSecretByName) this.#scanWindow({ location, text, before });
      this.#batch.push({ location, text, before });
      this.#batchCharacters += text.length;
      this.#batchSourceBytes += (before?.length ?? 0) + Math.min(region.length, WINDOW_BYTES);
      if (this.#batchCharacters >= WINDOW_BYTES || this.#batchSourceBytes >= MAX_BATCH_SOURCE_BYTES)
        await this.#flushBatch();
    }
  }

  async listFindings(): Promise<SecretFinding[]> {
    await this.#flushBatch();
    return [...this.#findings.values()];
  }

  async #flushBatch(): Promise<void> {
    const windows = this.#batch.splice(0);
    this.#batchCharacters = this.#batchSourceBytes = 0;
    const isClean = findSecrets(windows.map(({ text }) => text).join('\n\0\n')).isEmpty;
    for (const window of isClean ? [] : windows) {
      await yieldToEventLoop();
      this.#scanWindow(window);
    }
    await yieldToEventLoop();
  }

  #scanWindow({ location, text, before }: Window): void {
    if (this.#findings.size >= MAX_FINDING_COUNT) return;
    const { kinds } = findSecrets({ path: location.path, content: text }, new NewSecrets(before));
    if (kinds.size === 0) return;
    const key = `${location.oid} ${location.path}`;
    const earlierKinds = this.#findings.get(key)?.kinds ?? [];
    this.#findings.set(key, { ...location, kinds: [...new Set([...earlierKinds, ...kinds])] });
  }
}
