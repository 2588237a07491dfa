/** Encryption of what the database holds. docs/storage.md describes the scheme. */
import {
  createCipheriv,
  createDecipheriv,
  createHmac,
  createSecretKey,
  hash,
  type KeyObject,
} from 'node:crypto';
import { takeRandomBytes } from '../../shared/protocol/ids.ts';
import { CIPHER, deriveKey, KEY_BYTES, NONCE_BYTES, TAG_BYTES } from '../keys/cipher.ts';
import { compressBytes, decompressBytes, type Compression } from './compression.ts';

const BLIND_INDEX_BYTES = 10;
/** Of base64url, which the index folds to one case: about 47 bits. */
const SEARCH_TOKEN_CHARACTERS = 9;
const AES_BLOCK_BYTES = 16;

export function generateKey(): Buffer {
  return Buffer.from(takeRandomBytes(KEY_BYTES));
}

/** Encrypts values under one key. `context` names the row and column, so a value cannot be moved to another. */
export class ValueCipher {
  readonly #key: KeyObject | Uint8Array;

  constructor(key: KeyObject | Uint8Array) {
    this.#key = key;
  }

  /** Returns the nonce, the ciphertext and the tag. */
  encrypt(context: string, value: string | Uint8Array, compression: Compression = 'text'): Buffer {
    const [encoding, body] = compressBytes(
      typeof value === 'string' ? Buffer.from(value) : value,
      compression,
    );
    const nonce = takeRandomBytes(NONCE_BYTES);
    const cipher = createCipheriv(CIPHER, this.#key, nonce).setAAD(Buffer.from(context));
    return Buffer.concat([
      nonce,
      cipher.update(encoding),
      cipher.update(body),
      cipher.final(),
      cipher.getAuthTag(),
    ]);
  }

  /** Null if `stored` is missing, was changed, or was encrypted under another key or `context`. */
  decrypt(context: string, stored: unknown): Buffer | null {
    if (!(stored instanceof Uint8Array) || stored.length <= NONCE_BYTES + TAG_BYTES) return null;
    const decipher = createDecipheriv(CIPHER, this.#key, stored.subarray(0, NONCE_BYTES));
    decipher.setAAD(Buffer.from(context)).setAuthTag(stored.subarray(-TAG_BYTES));
    const encoded = decipher.update(stored.subarray(NONCE_BYTES, -TAG_BYTES));
    try {
      decipher.final();
    } catch {
      return null;
    }
    return decompressBytes(encoded);
  }

  decryptText(context: string, stored: unknown): string | null {
    return this.decrypt(context, stored)?.toString() ?? null;
  }
}

/** The keys that a workspace's data key gives for storage. As a `ValueCipher` it encrypts what is never erased. */
export class StorageCipher extends ValueCipher {
  readonly keyWrapper: ValueCipher;
  /** Keys the boundaries of file chunks, whose sizes would otherwise identify a known file. */
  readonly chunkingKey: Buffer;
  readonly #blindIndexKey: KeyObject;
  /** By domain. Consecutive rows mostly repeat a value, as the custody events of one action do their subject. */
  readonly #lastBlindIndexes = new Map<string, { readonly value: string; readonly index: Buffer }>();
  readonly #searchSecret: string;
  readonly #hashCiphers: Record<'encrypt' | 'decrypt', { update(data: Uint8Array): Buffer }>;

  constructor(dataKey: Uint8Array) {
    super(createSecretKey(deriveKey(dataKey, 'stored values')));
    this.keyWrapper = new ValueCipher(createSecretKey(deriveKey(dataKey, 'key wrapping')));
    this.chunkingKey = deriveKey(dataKey, 'chunk boundaries');
    this.#blindIndexKey = createSecretKey(deriveKey(dataKey, 'blind indexes'));
    this.#searchSecret = deriveKey(dataKey, 'search tokens').toString('base64');
    const hashKey = deriveKey(dataKey, 'tree hashes');
    this.#hashCiphers = {
      encrypt: createCipheriv('aes-256-ecb', hashKey, null).setAutoPadding(false),
      decrypt: createDecipheriv('aes-256-ecb', hashKey, null).setAutoPadding(false),
    };
  }

  /** A keyed digest by which rows are found. Equal values give equal indexes only within one `domain`. */
  computeBlindIndex(domain: string, value: string | Uint8Array): Buffer;
  computeBlindIndex(domain: string, value: string | null): Buffer | null;
  computeBlindIndex(domain: string, value: string | Uint8Array | null): Buffer | null {
    if (value === null) return null;
    const last = this.#lastBlindIndexes.get(domain);
    if (last?.value === value) return last.index;
    const mac = createHmac('sha256', this.#blindIndexKey).update(`${domain}\0`).update(value);
    const index = mac.digest().subarray(0, BLIND_INDEX_BYTES);
    if (typeof value === 'string') this.#lastBlindIndexes.set(domain, { value, index });
    return index;
  }

  /** A secret-prefix hash, which is several times faster than an HMAC. Truncation rules out length extension. */
  computeSearchToken(prefix: string): string {
    return hash('sha256', this.#searchSecret + prefix, 'base64url').slice(0, SEARCH_TOKEN_CHARACTERS);
  }

  /**
   * Merkle hashes would confirm a guess at an event. They are uniformly random blocks, so ECB reveals nothing of
   * them, and it lets one hash be read alone. Bytes that are not whole blocks are damaged, and pass unchanged.
   */
  transformHashes(direction: 'encrypt' | 'decrypt', hashes: Uint8Array): Uint8Array {
    return hashes.length % AES_BLOCK_BYTES === 0 ? this.#hashCiphers[direction].update(hashes) : hashes;
  }
}
