/** Decodes a file so that encoding the text again gives the same bytes, byte-order mark included. */
import { isUtf8 } from 'node:buffer';

export interface TextFile {
  readonly text: string;
  /** The file is in an unknown 8-bit encoding, so only ASCII can be added to it safely. */
  readonly isLegacy: boolean;
  readonly encodeText: (text: string) => Buffer;
}

/** Null for a binary file. */
export function decodeTextFile(bytes: Buffer): TextFile | null {
  const mark = bytes.length % 2 === 0 ? bytes.toString('hex', 0, 2) : '';
  if (mark === 'fffe' || mark === 'feff') {
    const orderBytes = (buffer: Buffer): Buffer => (mark === 'feff' ? Buffer.from(buffer).swap16() : buffer);
    const text = orderBytes(bytes).toString('utf16le');
    const encodeText = (next: string): Buffer => orderBytes(Buffer.from(next, 'utf16le'));
    return text.includes('\0') || !text.isWellFormed() ? null : { text, isLegacy: false, encodeText };
  }
  if (bytes.includes(0)) return null;
  const encoding = isUtf8(bytes) ? 'utf8' : 'latin1';
  return {
    text: bytes.toString(encoding),
    isLegacy: encoding === 'latin1',
    encodeText: (text) => Buffer.from(text, encoding),
  };
}
