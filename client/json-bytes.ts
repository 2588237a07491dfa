import { isUtf8 } from 'node:buffer';
import type { Json } from '../shared/json.ts';
import { parseStrictJson } from '../shared/protocol/strict-json.ts';
import { Refusal } from '../shared/refusal.ts';

/** Drops a byte order mark, which editors and shells on Windows add. */
const utf8 = new TextDecoder();

export function parseJsonBytes(bytes: Uint8Array): Json {
  if (!isUtf8(bytes)) throw new Refusal('invalid_json', 'The JSON is not in UTF-8. Encode it as UTF-8.');
  return parseStrictJson(utf8.decode(bytes));
}
