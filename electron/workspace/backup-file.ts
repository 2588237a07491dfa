/**
 * A backup is one file, written and read as a stream:
 *
 *     countersign-backup/v1\n
 *     BASE64(SALT) ENCRYPTED_HEADER\n
 *     AES-256-GCM(gzip(the database)) TAG
 *
 * scrypt turns the passphrase and the salt into the key of the header, which is JSON. The header holds the
 * workspace's identity, secrets and head, and a random key and nonce for the database.
 */
import { createCipheriv, createDecipheriv, randomBytes } from 'node:crypto';
import { createReadStream, createWriteStream } from 'node:fs';
import { open } from 'node:fs/promises';
import { pipeline } from 'node:stream/promises';
import { constants, createGunzip, createGzip } from 'node:zlib';
import * as z from 'zod';
import { parseOrRefuse } from '../../shared/parse.ts';
import { timeSchema } from '../../shared/protocol/objects.ts';
import { Refusal } from '../../shared/refusal.ts';
import { headSchema } from '../custody/head.ts';
import {
  CIPHER,
  decryptText,
  encryptText,
  KEY_BYTES,
  NONCE_BYTES,
  derivePassphraseKey,
  SALT_BYTES,
  TAG_BYTES,
} from '../keys/cipher.ts';
import { OWNER_ONLY } from '../keys/files.ts';
import { identitySchema } from '../keys/identity.ts';
import { secretsSchema } from '../keys/secrets.ts';

const FORMAT = 'countersign-backup/v1';
/** Room for more than a thousand changes of key. */
const MAX_HEADER_BYTES = 1024 * 1024;
const DURABLE = { ...OWNER_ONLY, flush: true };

const contentsSchema = z.strictObject({
  created_at: timeSchema,
  identity: identitySchema,
  secrets: secretsSchema,
  head: headSchema,
});
export type BackupContents = z.infer<typeof contentsSchema>;

const headerSchema = z.strictObject({ contents: contentsSchema, key: z.base64(), nonce: z.base64() });

export interface OpenedBackup {
  readonly contents: BackupContents;
  /** What it writes can be trusted only once it has returned. */
  extractDatabase(to: string): Promise<void>;
}

export async function writeBackupFile(
  path: string,
  passphrase: string,
  contents: BackupContents,
  databasePath: string,
): Promise<void> {
  const [salt, key, nonce] = [randomBytes(SALT_BYTES), randomBytes(KEY_BYTES), randomBytes(NONCE_BYTES)];
  const header = JSON.stringify({ contents, key: key.toString('base64'), nonce: nonce.toString('base64') });
  const encrypted = encryptText(await derivePassphraseKey(passphrase, salt), FORMAT, header);
  const cipher = createCipheriv(CIPHER, key, nonce);
  await pipeline(
    createReadStream(databasePath),
    createGzip({ level: constants.Z_BEST_SPEED }),
    async function* (compressed: AsyncIterable<Buffer>) {
      yield `${FORMAT}\n${salt.toString('base64')} ${encrypted}\n`;
      for await (const chunk of compressed) yield cipher.update(chunk);
      yield Buffer.concat([cipher.final(), cipher.getAuthTag()]);
    },
    createWriteStream(path, { ...DURABLE, flags: 'wx' }),
  );
}

export async function openBackupFile(path: string, passphrase: string): Promise<OpenedBackup> {
  const { beginning: headerText, tag, size } = await readHeaderAndTag(path);
  const [format = '', line = ''] = headerText.split('\n', 2);
  if (format !== FORMAT) throw createNotABackupError(format);
  const [salt = '', encrypted = ''] = line.split(' ');
  const range = { start: format.length + line.length + 2, end: size - TAG_BYTES - 1 };
  if (range.end < range.start) throw createTruncatedBackupError();
  const text = decryptText(
    await derivePassphraseKey(passphrase, Buffer.from(salt, 'base64')),
    FORMAT,
    encrypted,
  );
  if (text === null)
    throw new Refusal('wrong_passphrase', 'That passphrase does not open this backup. Try again.');
  const { contents, key, nonce } = parseOrRefuse(headerSchema, JSON.parse(text), 'backup');

  async function extractDatabase(to: string): Promise<void> {
    const decipher = createDecipheriv(
      CIPHER,
      Buffer.from(key, 'base64'),
      Buffer.from(nonce, 'base64'),
    ).setAuthTag(tag);
    await pipeline(
      createReadStream(path, range),
      decipher,
      createGunzip(),
      createWriteStream(to, DURABLE),
    ).catch((error: Error) => {
      throw 'syscall' in error ? error : createTruncatedBackupError();
    });
  }
  return { contents, extractDatabase };
}

async function readHeaderAndTag(path: string): Promise<{ beginning: string; tag: Buffer; size: number }> {
  const file = await open(path);
  try {
    const { size } = await file.stat();
    const first = await file.read({ buffer: Buffer.alloc(Math.min(size, MAX_HEADER_BYTES)), position: 0 });
    const last = await file.read({
      buffer: Buffer.alloc(TAG_BYTES),
      position: Math.max(0, size - TAG_BYTES),
    });
    return { beginning: first.buffer.toString('latin1'), tag: last.buffer, size };
  } finally {
    await file.close();
  }
}

function createNotABackupError(firstLine: string): Refusal {
  return new Refusal(
    'invalid_backup',
    /^countersign-backup\/v\d+$/.test(firstLine)
      ? 'This backup was made by a newer Countersign. Update Countersign to restore it.'
      : 'This file is not a Countersign backup. Choose one that was made with “Back up”.',
  );
}

function createTruncatedBackupError(): Refusal {
  return new Refusal(
    'invalid_backup',
    'This backup is damaged or incomplete, so nothing was restored. Try another copy.',
  );
}
