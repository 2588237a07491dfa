import { type Keychain, createKeychainError } from '../keychain.ts';

/** What Windows allows in one entry. */
const ENTRY_BYTES = 2560;

/** A keychain for tests and benchmarks, with the smallest size limit of the real ones. */
export class MemoryKeychain implements Keychain {
  readonly entries = new Map<string, string>();
  /** `locked` refuses every call. `empty` refuses writes and reads as if nothing were stored. */
  mode: 'working' | 'locked' | 'empty' = 'working';

  async get(name: string): Promise<string | null> {
    if (this.mode === 'locked') throw createKeychainError('The keychain is locked.');
    return this.mode === 'empty' ? null : (this.entries.get(name) ?? null);
  }

  async set(name: string, value: string): Promise<void> {
    if (this.mode !== 'working') throw createKeychainError('The keychain is locked.');
    if (Buffer.byteLength(value) > ENTRY_BYTES) throw createKeychainError('The entry is too large.');
    this.entries.set(name, value);
  }
}
