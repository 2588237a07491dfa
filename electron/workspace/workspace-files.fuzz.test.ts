import { hash } from 'node:crypto';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import * as fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import { checkProperty, mutateJson, mutateText, tryParse } from '../../shared/testing/fuzz.ts';
import { EMPTY_HEAD } from '../custody/head.ts';
import { createTemporaryHome, MemoryKeychain, openTestVault } from '../custody/testing/vault.ts';
import { IDENTITY_FILE, readIdentity } from '../keys/identity.ts';
import { createKeyFile, KEY_FILE, unlockKeyFile } from '../keys/key-file.ts';
import { unlockKeyring } from '../keys/unlock.ts';
import { openBackupFile, writeBackupFile } from './backup-file.ts';

// scrypt would take most of a second for each input.
vi.mock('../keys/cipher.ts', async (importOriginal) => ({
  ...(await importOriginal()),
  derivePassphraseKey: async (passphrase, salt) =>
    hash('sha256', Buffer.concat([salt, Buffer.from(passphrase)]), 'buffer'),
}));

const PASSPHRASE = 'correct horse';

function mutateJsonFile(path: string) {
  const text = readFileSync(path, 'utf8');
  return fc.oneof(
    mutateText(fc.constant(text), ['A', '1']),
    mutateJson(JSON.parse(text)).map((json) => JSON.stringify(json)),
  );
}

async function createRotatedWorkspace() {
  const environment = { home: createTemporaryHome(), keychain: new MemoryKeychain(), now: Date.now };
  const vault = await openTestVault(environment);
  await vault.rotateKey();
  await vault.close();
  return { environment, identity: readIdentity(environment.home) };
}

test('a mutated key file is refused with a code, or holds the same entry', async () => {
  const home = createTemporaryHome();
  await (await createKeyFile(home, PASSPHRASE)).set('name', 'value');
  await checkProperty(200, mutateJsonFile(join(home, KEY_FILE)), async (text) => {
    writeFileSync(join(home, KEY_FILE), text);
    const keyFile = await tryParse(() => unlockKeyFile(home, PASSPHRASE));
    if (keyFile) expect(await keyFile.get('name')).toBe('value');
  });
});

test('a mutated workspace file is refused with a code, or gives the same keys', async () => {
  const { environment, identity } = await createRotatedWorkspace();
  const path = join(environment.home, IDENTITY_FILE);
  await checkProperty(200, mutateJsonFile(path), async (text) => {
    writeFileSync(path, text);
    const keyring = await tryParse(() => unlockKeyring(environment, readIdentity(environment.home)));
    // The time of a signature is not signed.
    if (keyring) expect({ ...keyring.identity, signature: null }).toEqual({ ...identity, signature: null });
  });
});

test('a mutated or truncated backup is refused with a code, or restores the same contents', async () => {
  const { environment, identity } = await createRotatedWorkspace();
  const [path, source, target] = ['backup', 'source', 'target'].map((name) => join(environment.home, name));
  const database = Array.from({ length: 40 }, (_, index) => hash('sha256', String(index))).join('');
  const secrets = { data_key: 'AAAA', seeds: ['AAAA'], key_changes: 1 };
  const contents = { created_at: identity.created_at, identity, secrets, head: EMPTY_HEAD };
  writeFileSync(source, database);
  await writeBackupFile(path, PASSPHRASE, contents, source);
  async function restoreBackup() {
    const backup = await openBackupFile(path, PASSPHRASE);
    await backup.extractDatabase(target);
    return [backup.contents, readFileSync(target, 'utf8')];
  }
  expect(await restoreBackup()).toEqual([contents, database]);

  const original = readFileSync(path, 'latin1');
  const truncated = fc.noBias(fc.nat(original.length)).map((length) => original.slice(0, length));
  await checkProperty(100, fc.oneof(mutateText(fc.constant(original)), truncated), async (text) => {
    writeFileSync(path, text, 'latin1');
    const restored = await tryParse(restoreBackup);
    if (restored) expect(restored).toEqual([contents, database]);
  });
});
