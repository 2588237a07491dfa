import type * as z from 'zod';
import { Refusal } from '../../shared/refusal.ts';

/** Somewhere outside the database to keep a few small secrets. Each call rejects with a `Refusal` if it cannot. */
export interface Keychain {
  /** Null for an entry that is absent, and on some systems for one that is merely locked. */
  get(name: string): Promise<string | null>;
  set(name: string, value: string): Promise<void>;
}

export function createKeychainError(message: string): Refusal {
  return new Refusal('keychain_unavailable', message);
}

export function createKeychainTimeoutError(): Refusal {
  return new Refusal(
    'keychain_timeout',
    'The keychain did not answer. It may be waiting for you to unlock it.',
  );
}

export function isKeychainRefusal(error: unknown): error is Refusal {
  return error instanceof Refusal && error.code.startsWith('keychain_');
}

/** Returns null if the entry is missing, is not JSON or does not match `schema`. */
export async function readEntry<T>(
  keychain: Keychain,
  name: string,
  schema: z.ZodType<T>,
): Promise<T | null> {
  const text = await keychain.get(name);
  try {
    return schema.parse(JSON.parse(text ?? ''));
  } catch {
    return null;
  }
}

/**
 * Writes `value` and reads it back, since some keychains silently drop or truncate a value. For irreplaceable secrets.
 */
export async function writeVerifiedEntry(keychain: Keychain, name: string, value: string): Promise<void> {
  await keychain.set(name, value);
  if ((await keychain.get(name)) !== value) {
    throw createKeychainError(
      'The keychain accepted the key but did not give it back. Unlock it and try again.',
    );
  }
}
