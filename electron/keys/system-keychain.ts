import { getErrorMessage } from '../../shared/refusal.ts';
import { type Keychain, createKeychainError, createKeychainTimeoutError } from './keychain.ts';

const SERVICE = 'Countersign';
const TIMEOUT_MS = 10_000;

type Keytar = Pick<typeof import('keytar'), 'getPassword' | 'setPassword'>;

let pendingCallCount = 0;

/** While a call is pending, a normal exit would wait for the worker thread that it blocks. */
export function isKeychainCallPending(): boolean {
  return pendingCallCount > 0;
}

/** Loaded lazily: importing keytar fails without libsecret, and the window must still open. */
async function loadKeytar(): Promise<Keytar> {
  return (await import('keytar')).default;
}

/**
 * The operating system's keychain. A call blocks one of Node's four worker threads for as long as an unlock
 * prompt goes unanswered and cannot be cancelled, so calls go one at a time, and one that times out while it
 * waits for its turn is never made.
 */
export function createSystemKeychain(load = loadKeytar, timeoutMs = TIMEOUT_MS): Keychain {
  let queue: Promise<unknown> = Promise.resolve();

  function enqueueCall<T>(work: (keytar: Keytar) => Promise<T>): Promise<T> {
    return new Promise((resolve, reject) => {
      let hasTimedOut = false;
      const timer = setTimeout(() => {
        hasTimedOut = true;
        reject(createKeychainTimeoutError());
      }, timeoutMs);
      pendingCallCount += 1;
      queue = queue
        .then(async () => hasTimedOut || resolve(await work(await load())))
        .catch((error) =>
          reject(createKeychainError(`The keychain could not be used (${getErrorMessage(error)}).`)),
        )
        .finally(() => {
          pendingCallCount -= 1;
          clearTimeout(timer);
        });
    });
  }

  return {
    get: (name) => enqueueCall((keytar) => keytar.getPassword(SERVICE, name)),
    set: (name, value) => enqueueCall((keytar) => keytar.setPassword(SERVICE, name, value)),
  };
}
