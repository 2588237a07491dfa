/**
 * The keychain of a machine that has none: one JSON file whose entries are encrypted under a key that scrypt
 * makes from a passphrase.
 */
import { randomBytes } from 'node:crypto';
import { join } from 'node:path';
import { writeFile } from 'atomically';
import * as z from 'zod';
import { parseOrRefuse } from '../../shared/parse.ts';
import { getErrorMessage, Refusal } from '../../shared/refusal.ts';
import { decryptText, encryptText, derivePassphraseKey, SALT_BYTES } from './cipher.ts';
import { OWNER_ONLY, readWorkspaceFile } from './files.ts';
import { type Keychain, createKeychainError } from './keychain.ts';

export const KEY_FILE = 'keys.json';

const SCHEMA = 'countersign-key-file/v1';
const keyFileSchema = z.strictObject({ schema: z.literal(SCHEMA), salt: z.base64(), entries: z.base64() });

export interface KeyFile extends Keychain {
  /** Writes its entries to a key file in the directory `home`, under `passphrase`. */
  copyTo(home: string, passphrase: string): Promise<void>;
  /** Rewrites the file under `passphrase` and a new salt, in one atomic step. */
  changePassphrase(passphrase: string): Promise<void>;
}

interface FileKey {
  readonly salt: string;
  readonly key: Buffer;
}

async function deriveFileKey(passphrase: string): Promise<FileKey> {
  const salt = randomBytes(SALT_BYTES);
  return { salt: salt.toString('base64'), key: await derivePassphraseKey(passphrase, salt) };
}

/** Nothing is written until the first entry is set. */
export async function createKeyFile(home: string, passphrase: string): Promise<KeyFile> {
  return createKeyFileStore(home, await deriveFileKey(passphrase), {});
}

export async function unlockKeyFile(home: string, passphrase: string): Promise<KeyFile> {
  const file = readWorkspaceFile(home, KEY_FILE, keyFileSchema);
  const key = await derivePassphraseKey(passphrase, Buffer.from(file.salt, 'base64'));
  const entries = decryptText(key, SCHEMA, file.entries);
  if (entries === null) {
    throw new Refusal('wrong_passphrase', 'That passphrase does not open the key file. Try again.');
  }
  return createKeyFileStore(
    home,
    { salt: file.salt, key },
    parseOrRefuse(z.record(z.string(), z.string()), JSON.parse(entries), KEY_FILE),
  );
}

function createKeyFileStore(home: string, initialKey: FileKey, initial: Record<string, string>): KeyFile {
  let stored = initial;
  let fileKey = initialKey;
  let queue: Promise<unknown> = Promise.resolve();

  async function writeEntries(entries: Record<string, string>, { salt, key } = fileKey): Promise<void> {
    const file = { schema: SCHEMA, salt, entries: encryptText(key, SCHEMA, JSON.stringify(entries)) };
    await writeFile(join(home, KEY_FILE), JSON.stringify(file), OWNER_ONLY).catch((error) => {
      throw createKeychainError(`The key file could not be written (${getErrorMessage(error)}).`);
    });
    stored = entries;
    fileKey = { salt, key };
  }

  function enqueueWrite(write: () => Promise<void>): Promise<void> {
    const written = queue.then(write);
    queue = written.catch(() => null);
    return written;
  }

  return {
    get: (name) => Promise.resolve(stored[name] ?? null),
    set: (name, value) => enqueueWrite(() => writeEntries({ ...stored, [name]: value })),
    async changePassphrase(passphrase) {
      const nextKey = await deriveFileKey(passphrase);
      await enqueueWrite(() => writeEntries(stored, nextKey));
    },
    async copyTo(targetDirectory, passphrase) {
      const copy = await createKeyFile(targetDirectory, passphrase);
      for (const [name, value] of Object.entries(stored)) await copy.set(name, value);
    },
  };
}
