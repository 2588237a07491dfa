import { getBOMEncoding, legacyHookDecode } from '@exodus/bytes/encoding-lite.js';
import { decodeUtf8OrNull } from '../../../shared/diff/compare.ts';

export const MAX_TEXT_BYTES = 1024 * 1024;

export interface AttachmentText {
  readonly text: string;
  /** True for bytes that have no byte-order mark and are not UTF-8, which are read as Windows-1252. */
  readonly isEncodingAssumed: boolean;
}

/** Decodes up to `MAX_TEXT_BYTES` of a file. Returns null for binary data. */
export function decodeAttachment(bytes: Uint8Array): AttachmentText | null {
  const isEncodingAssumed = getBOMEncoding(bytes) === null && decodeUtf8OrNull(bytes) === null;
  const text = legacyHookDecode(
    bytes.subarray(0, MAX_TEXT_BYTES),
    isEncodingAssumed ? 'windows-1252' : 'utf-8',
  );
  return text.includes('\0') ? null : { text, isEncodingAssumed };
}
