import type { JsonObject } from '../json.ts';
import { serialiseCanonicalJson } from '../protocol/canonical.ts';
import { digestBytes } from '../protocol/digest.ts';
import type { Signature } from '../protocol/objects.ts';
import { Refusal } from '../refusal.ts';
import type { Entry, Header } from './format.ts';

export type SignObject = <T extends JsonObject>(unsigned: T) => T & { signature: Signature };

/** The lines of an export: the header, each entry numbered and linked to the line before, and the seal. */
export async function* generateExportLines(
  header: Header,
  entries: AsyncIterable<Entry> | Iterable<Entry>,
  sign: SignObject,
): AsyncGenerator<string> {
  let line = serialiseCanonicalJson(header);
  let n = 1;
  yield `${line}\n`;
  for await (const entry of entries) {
    line = serialiseCanonicalJson({ ...entry, n: n++, prev: digestBytes(line) });
    yield `${line}\n`;
  }
  const seal = sign({ type: 'seal', n, prev: digestBytes(line), workspace_id: header.workspace_id });
  if (seal.signature.key_id !== header.signature.key_id) {
    throw new Refusal('key_changed', 'The signing key was replaced during the export. Export again.');
  }
  yield `${serialiseCanonicalJson({ ...seal, signature: { ...seal.signature, signed_at: header.created_at } })}\n`;
}
