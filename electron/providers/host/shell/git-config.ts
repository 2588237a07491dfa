import { readGitConfig, type ConfigEntry } from '../../read-git-config.ts';

const MAX_DIRECTORY_COUNT = 8;

/** The analysis is synchronous, so it names the directories that it needs, and runs again once they are loaded. */
export class GitConfigCache {
  readonly #entriesByDirectory = new Map<string, readonly ConfigEntry[] | null>();

  /** Null if the configuration is unreadable or not loaded yet. */
  getEntries(directory: string): readonly ConfigEntry[] | null {
    const entries = this.#entriesByDirectory.get(directory) ?? null;
    if (this.#entriesByDirectory.size < MAX_DIRECTORY_COUNT) this.#entriesByDirectory.set(directory, entries);
    return entries;
  }

  /** Returns false if `getEntries` was never called. */
  async loadRequested(homeDirectory: string): Promise<boolean> {
    for (const directory of this.#entriesByDirectory.keys())
      this.#entriesByDirectory.set(directory, await readGitConfig(directory, homeDirectory));
    return this.#entriesByDirectory.size > 0;
  }
}
