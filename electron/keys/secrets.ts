/**
 * What the keychain holds of a workspace's keys. Windows allows 2,560 bytes in an entry, so none of them grows.
 *
 *     WORKSPACE/keys       the data key, the signing key, and how many key changes there have been
 *     WORKSPACE/change-N   each key change, so that an older `workspace.json` cannot undo one
 *     WORKSPACE/home       the folder that last opened with these keys
 */
import * as z from 'zod';
import { type KeyChange, keyChangeSchema } from './identity.ts';
import { type Keychain, readEntry, writeVerifiedEntry } from './keychain.ts';

export const secretsSchema = z.strictObject({
  data_key: z.base64(),
  /** Two during a rotation, so that the active key is there whichever step a crash interrupts. */
  seeds: z.array(z.base64()),
  key_changes: z.int().nonnegative(),
});
export type Secrets = z.infer<typeof secretsSchema>;

export function readSecrets(keychain: Keychain, workspaceId: string): Promise<Secrets | null> {
  return readEntry(keychain, `${workspaceId}/keys`, secretsSchema);
}

export function writeSecrets(keychain: Keychain, workspaceId: string, secrets: Secrets): Promise<void> {
  return writeVerifiedEntry(keychain, `${workspaceId}/keys`, JSON.stringify(secrets));
}

export function readKeyChange(
  keychain: Keychain,
  workspaceId: string,
  index: number,
): Promise<KeyChange | null> {
  return readEntry(keychain, `${workspaceId}/change-${index}`, keyChangeSchema);
}

export function writeKeyChange(
  keychain: Keychain,
  workspaceId: string,
  index: number,
  change: KeyChange,
): Promise<void> {
  return writeVerifiedEntry(keychain, `${workspaceId}/change-${index}`, JSON.stringify(change));
}

export function readHome(keychain: Keychain, workspaceId: string): Promise<string | null> {
  return keychain.get(`${workspaceId}/home`);
}

export async function recordHome(keychain: Keychain, workspaceId: string, home: string): Promise<void> {
  if ((await readHome(keychain, workspaceId)) !== home) await keychain.set(`${workspaceId}/home`, home);
}
