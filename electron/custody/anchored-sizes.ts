/** The log sizes of anchored checkpoints. An export's gaps end at each, so that it verifies against any of them. */
import { readdir } from 'node:fs/promises';
import { z } from 'zod';
import type { Notes } from '../providers/ports.ts';
import { openNotes } from '../store/notes.ts';
import type { Vault } from './vault.ts';

/** Each adds about 500 bytes to a partial export. At 40 anchors a working day, this is over a year of them. */
const MAX_ANCHORED_SIZES = 10_000;

function openSizeNotes({ db }: Vault): Notes<number> {
  return openNotes(db, 'anchored-sizes', z.number());
}

export function recordAnchoredSize(vault: Vault, size: number): void {
  openSizeNotes(vault).set(String(size), size);
}

/** The anchor directory also has the checkpoints that were written before sizes were recorded. */
async function listSizesInDirectory(vault: Vault): Promise<number[]> {
  const directory = vault.openRecordSet('anchor', z.string()).get('folder');
  // The directory may be on a drive that is not mounted.
  const names = directory === undefined ? [] : await readdir(directory).catch(() => []);
  const pattern = new RegExp(`^${vault.signer.workspace_id}-(\\d+)-\\w+\\.checkpoint$`);
  return names.flatMap((name) => pattern.exec(name)?.[1] ?? []).map(Number);
}

export async function listAnchoredSizes(vault: Vault): Promise<number[]> {
  const recorded = openSizeNotes(vault)
    .entries(MAX_ANCHORED_SIZES)
    .map(([, size]) => size);
  const sizes = new Set([...recorded, ...(await listSizesInDirectory(vault))]);
  return [...sizes].toSorted((left, right) => right - left).slice(0, MAX_ANCHORED_SIZES);
}
