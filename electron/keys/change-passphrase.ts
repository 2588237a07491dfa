import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { KEY_FILE, type KeyFile, unlockKeyFile } from './key-file.ts';

/**
 * Changes the passphrase of `keyFile`, the open key file in `home`, if `current` opens it. Key files that a restore
 * set aside under `current` hold the same keys, so they change too.
 */
export async function changeKeyFilePassphrase(
  home: string,
  keyFile: KeyFile,
  current: string,
  next: string,
): Promise<void> {
  await unlockKeyFile(home, current);
  await keyFile.changePassphrase(next);
  for (const name of readdirSync(home)) {
    if (!name.startsWith('replaced-') || !existsSync(join(home, name, KEY_FILE))) continue;
    const copy = await unlockKeyFile(join(home, name), current).catch(() => null);
    await copy?.changePassphrase(next);
  }
}
