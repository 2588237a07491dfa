/**
 * A signed tree head in the C2SP `tlog-checkpoint` and `signed-note` formats:
 *
 *     ORIGIN
 *     SIZE
 *     BASE64(ROOT)
 *     [EXTENSION LINES]
 *
 *     — KEY_NAME BASE64(KEY_ID || SIGNATURE)
 *
 * Every line ends with a newline. The signature covers the text above the blank line. Our key name is the origin.
 */
import { computeSha256, createVerifier } from '#crypto';
import { base64, utf8 } from '@scure/base';
import type { Sign } from '../crypto/ed25519.ts';
import { decodePublicKey, decodeBase64 } from '../protocol/keys.ts';
import type { KeyManifest, ManifestKey } from '../protocol/objects.ts';
import { Refusal } from '../refusal.ts';
import { HASH_BYTES, isSameHash, type TreeHead } from './merkle.ts';

const KEY_ID_BYTES = 4;
const MAX_SIGNATURES = 100;
const SIZE = /^(0|[1-9]\d{0,14})$/;
const SIGNATURE_LINE = /^— ([^\s+]+) (\S+)$/;

interface NoteSignature {
  readonly name: string;
  readonly bytes: Uint8Array;
}

export interface Checkpoint extends TreeHead {
  readonly origin: string;
  /** The text that is signed. */
  readonly body: string;
  readonly signatures: readonly NoteSignature[];
}

export function getLogOrigin(workspaceId: string): string {
  return `countersign/${workspaceId}`;
}

function computeNoteKeyId(name: string, publicKey: Uint8Array): Uint8Array {
  return computeSha256(Uint8Array.of(...utf8.decode(`${name}\n\x01`), ...publicKey)).subarray(
    0,
    KEY_ID_BYTES,
  );
}

/** The text of a checkpoint. `publicKey` is the raw 32-byte key of `sign`. */
export function signCheckpoint(
  workspaceId: string,
  head: TreeHead,
  key: { readonly publicKey: Uint8Array; readonly sign: Sign },
  extensions: readonly string[] = [],
): string {
  const origin = getLogOrigin(workspaceId);
  const body = `${[origin, head.size, base64.encode(head.root), ...extensions].join('\n')}\n`;
  const signature = Uint8Array.of(...computeNoteKeyId(origin, key.publicKey), ...key.sign(body));
  return `${body}\n— ${origin} ${base64.encode(signature)}\n`;
}

function createMalformedError(reason: string): Refusal {
  return new Refusal('invalid_checkpoint', `This is not a checkpoint: ${reason}.`);
}

function parseSignature(line: string): NoteSignature {
  const [, name, encoded] = SIGNATURE_LINE.exec(line) ?? [];
  const bytes = decodeBase64(encoded ?? '');
  if (!name || !bytes || bytes.length <= KEY_ID_BYTES)
    throw createMalformedError('a signature line is damaged');
  return { name, bytes };
}

/** Parses the syntax only. `findCheckpointSigner` verifies the signatures. */
export function parseCheckpoint(text: string): Checkpoint {
  const blankLineIndex = text.indexOf('\n\n');
  if (blankLineIndex < 0 || !text.endsWith('\n'))
    throw createMalformedError('it needs a head, a blank line and signature lines');
  const body = text.slice(0, blankLineIndex + 1);
  const [origin, size = '', encodedRoot = ''] = body.split('\n', 3);
  const root = decodeBase64(encodedRoot);
  if (!origin) throw createMalformedError('the first line must name the log');
  if (!SIZE.test(size)) throw createMalformedError('the second line must be the size of the log');
  if (root?.length !== HASH_BYTES)
    throw createMalformedError('the third line must be a SHA-256 hash in base64');
  const lines = text.slice(blankLineIndex + 2, -1).split('\n', MAX_SIGNATURES + 1);
  if (lines.length > MAX_SIGNATURES)
    throw createMalformedError(`it has more than ${MAX_SIGNATURES} signatures`);
  return { origin, size: Number(size), root, body, signatures: lines.map(parseSignature) };
}

/** The manifest's key that signed this checkpoint of its workspace's log, whatever its status, or null. */
export function findCheckpointSigner(checkpoint: Checkpoint, manifest: KeyManifest): ManifestKey | null {
  if (checkpoint.origin !== getLogOrigin(manifest.workspace_id)) return null;
  const isSignedWith = (publicKey: Uint8Array | null): boolean =>
    publicKey !== null &&
    checkpoint.signatures.some(
      ({ name, bytes }) =>
        name === checkpoint.origin &&
        isSameHash(bytes.subarray(0, KEY_ID_BYTES), computeNoteKeyId(name, publicKey)) &&
        createVerifier(publicKey)(checkpoint.body, bytes.subarray(KEY_ID_BYTES)),
    );
  return manifest.keys.find((key) => isSignedWith(decodePublicKey(key.public_key_base64))) ?? null;
}
