/** Helpers that tamper with a test workspace's files while it is closed. */
import { copyFileSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { editPlaintext } from '../../store/testing/edit-plaintext.ts';
import { openTestVault, createTemporaryHome, type TestVault } from './vault.ts';

export async function reopenVault(vault: TestVault, whileClosed: () => void = () => {}): Promise<TestVault> {
  await vault.close();
  whileClosed();
  return openTestVault(vault);
}

export function editClosedVault(vault: TestVault, sql: string): Promise<TestVault> {
  return reopenVault(vault, () => editPlaintext(vault.db, sql));
}

function listFiles(directory: string): string[] {
  return readdirSync(directory, { withFileTypes: true }).flatMap((entry) =>
    entry.isFile() ? entry.name : [],
  );
}

/** Copies the files in `home`, and returns a function that restores the copies. */
export function snapshotWorkspace(home: string): () => void {
  const copy = createTemporaryHome();
  for (const name of listFiles(home)) copyFileSync(join(home, name), join(copy, name));
  return () => {
    for (const name of listFiles(home)) rmSync(join(home, name));
    for (const name of listFiles(copy)) copyFileSync(join(copy, name), join(home, name));
  };
}
