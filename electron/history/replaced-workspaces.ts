/** The `replaced-*` directories in which restores keep the workspace that they replaced. */
import { existsSync, readdirSync, statSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import type { ReplacedWorkspace } from '../../shared/actions/storage.ts';
import { Refusal } from '../../shared/refusal.ts';
import { DATABASE_FILE } from '../custody/open-vault.ts';
import type { Vault } from '../custody/vault.ts';
import { readIdentity } from '../keys/identity.ts';
import { updateReplacedDatabase } from '../store/replaced-database.ts';

const DIRECTORY_NAME = /^replaced-[\w-]+$/;

/** Shared by all instances, since the work of a workspace that has closed may still be running. */
let queue: Promise<unknown> = Promise.resolve();

function enqueueTask<T>(task: () => T | Promise<T>): Promise<T> {
  const result = queue.then(task);
  queue = result.catch(() => {});
  return result;
}

function measureDirectory(directory: string): number {
  return readdirSync(directory).reduce(
    (sum, name) => sum + (statSync(join(directory, name), { throwIfNoEntry: false })?.size ?? 0),
    0,
  );
}

export class ReplacedWorkspaces {
  readonly #vault: Pick<Vault, 'db' | 'home' | 'signer'>;
  /** The directories whose last update succeeded. */
  readonly #maintainedNames = new Set<string>();

  constructor(vault: Pick<Vault, 'db' | 'home' | 'signer'>) {
    this.#vault = vault;
  }

  /** Encrypts each copy of this workspace, and repeats its erasures there. */
  async updateAll(): Promise<void> {
    for (const name of this.#listNames()) await enqueueTask(() => this.#updateDirectory(name));
  }

  listWorkspaces(): Promise<ReplacedWorkspace[]> {
    return enqueueTask(() =>
      this.#listNames().map((name) => ({
        name,
        bytes: measureDirectory(join(this.#vault.home, name)),
        is_maintained: this.#maintainedNames.has(name),
      })),
    );
  }

  async deleteWorkspace(name: string): Promise<void> {
    if (!this.#listNames().includes(name))
      throw new Refusal('not_found', `The workspace has no replaced directory ${JSON.stringify(name)}.`);
    await enqueueTask(() => rm(join(this.#vault.home, name), { recursive: true, force: true }));
  }

  #listNames(): string[] {
    return readdirSync(this.#vault.home, { withFileTypes: true })
      .filter((entry) => entry.isDirectory() && DIRECTORY_NAME.test(entry.name))
      .map(({ name }) => name)
      .toSorted();
  }

  async #updateDirectory(name: string): Promise<void> {
    const { db, home, signer } = this.#vault;
    const path = join(home, name, DATABASE_FILE);
    try {
      // Another workspace has another data key, and encrypting it under this one would lock it.
      if (!existsSync(path) || readIdentity(join(home, name))?.workspace_id !== signer.workspace_id) return;
      await updateReplacedDatabase(db, path);
      this.#maintainedNames.add(name);
    } catch {
      // Damage is the usual reason for a restore. `listWorkspaces` reports that the copy is not maintained.
      this.#maintainedNames.delete(name);
    }
  }
}
