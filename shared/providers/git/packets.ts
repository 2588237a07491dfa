/** git's pkt-line framing, as gitprotocol-common(5) defines it. */

export const FLUSH_PACKET = '0000';
export const NULL_OID = '0'.repeat(40);
export const SIDEBAND = { data: 1, progress: 2, error: 3 } as const;
const LENGTH_BYTES = 4;
const MAX_SIDEBAND_BYTES = 65_515;
const LINE_FEED = 0x0a;

const encoder = new TextEncoder();
const decoder = new TextDecoder();

export class PacketError extends Error {}

export interface Packet {
  /** With the length prefix. */
  readonly bytes: Uint8Array;
  /** Empty for a flush or delimiter packet. */
  readonly data: Uint8Array;
  readonly isFlush: boolean;
}

function formatLength(dataBytes: number): string {
  return (dataBytes + LENGTH_BYTES).toString(16).padStart(LENGTH_BYTES, '0');
}

export function encodeLine(line: string): string {
  return `${formatLength(encoder.encode(line).length + 1)}${line}\n`;
}

/** One packet for each line, then a flush packet. */
export function encodeSection(lines: readonly string[]): string {
  return lines.map(encodeLine).join('') + FLUSH_PACKET;
}

export function concatBytes(chunks: readonly Uint8Array[]): Uint8Array {
  const bytes = new Uint8Array(chunks.reduce((sum, chunk) => sum + chunk.length, 0));
  let offset = 0;
  for (const chunk of chunks) {
    bytes.set(chunk, offset);
    offset += chunk.length;
  }
  return bytes;
}

/** Empty `text` gives one empty packet, which git takes as a keep-alive. */
export function encodeSideband(band: number, text: string): Uint8Array {
  const bytes = encoder.encode(text);
  const chunks: Uint8Array[] = [];
  for (let offset = 0; offset === 0 || offset < bytes.length; offset += MAX_SIDEBAND_BYTES) {
    const data = bytes.subarray(offset, offset + MAX_SIDEBAND_BYTES);
    chunks.push(encoder.encode(formatLength(data.length + 1)), Uint8Array.of(band), data);
  }
  return concatBytes(chunks);
}

export function decodeLine(data: Uint8Array): string {
  return decoder.decode(data).replace(/\n$/, '');
}

/** Reads packets from a stream, and holds at most one packet and one chunk in memory. */
export class PacketReader {
  readonly #chunks: AsyncIterator<Uint8Array> | Iterator<Uint8Array>;
  #buffered: Uint8Array = new Uint8Array();

  constructor(source: AsyncIterable<Uint8Array> | Iterable<Uint8Array>) {
    this.#chunks =
      Symbol.asyncIterator in source ? source[Symbol.asyncIterator]() : source[Symbol.iterator]();
  }

  /** Null at the end of the stream. */
  async readPacket(): Promise<Packet | null> {
    if (!(await this.#fillBuffer(1))) return null;
    await this.#fillBuffer(LENGTH_BYTES);
    const prefix = decoder.decode(this.#buffered.subarray(0, LENGTH_BYTES));
    if (!/^[0-9a-f]{4}$/i.test(prefix)) throw new PacketError('a packet has no valid length prefix');
    const length = Math.max(Number.parseInt(prefix, 16), LENGTH_BYTES);
    if (!(await this.#fillBuffer(length))) throw new PacketError('the stream ended inside a packet');
    const bytes = this.#takeBytes(length);
    return { bytes, data: bytes.subarray(LENGTH_BYTES), isFlush: prefix === FLUSH_PACKET };
  }

  /** The packets before the next flush packet. */
  async *readSection(): AsyncGenerator<Packet> {
    for (;;) {
      const packet = await this.readPacket();
      if (!packet) throw new PacketError('the stream ended before a flush packet');
      if (packet.isFlush) return;
      yield packet;
    }
  }

  /** The lines before the next flush packet. */
  async readLines(maxBytes = Infinity): Promise<string[]> {
    const lines: string[] = [];
    let byteCount = 0;
    for await (const { bytes, data } of this.readSection()) {
      if ((byteCount += bytes.length) > maxBytes) throw new PacketError(`a list exceeds ${maxBytes} bytes`);
      lines.push(decodeLine(data));
    }
    return lines;
  }

  /** An unframed line, as git sends to a remote helper. Null at the end of the stream. */
  async readTextLine(): Promise<string | null> {
    while (!this.#buffered.includes(LINE_FEED))
      if (!(await this.#fillBuffer(this.#buffered.length + 1))) return null;
    return decodeLine(this.#takeBytes(this.#buffered.indexOf(LINE_FEED) + 1));
  }

  /** Whether the unread part of the stream starts with `text`. It consumes nothing. */
  async startsWith(text: string): Promise<boolean> {
    const expected = encoder.encode(text);
    await this.#fillBuffer(expected.length);
    return expected.every((byte, index) => this.#buffered[index] === byte);
  }

  /** The unframed rest of the stream, such as a pack. */
  async *readRemainder(): AsyncGenerator<Uint8Array> {
    while (await this.#fillBuffer(1)) yield this.#takeBytes(this.#buffered.length);
  }

  async #fillBuffer(byteCount: number): Promise<boolean> {
    while (this.#buffered.length < byteCount) {
      const next = await this.#chunks.next();
      if (next.done) return false;
      this.#buffered = this.#buffered.length === 0 ? next.value : concatBytes([this.#buffered, next.value]);
    }
    return true;
  }

  #takeBytes(byteCount: number): Uint8Array {
    const bytes = this.#buffered.subarray(0, byteCount);
    this.#buffered = this.#buffered.subarray(byteCount);
    return bytes;
  }
}
