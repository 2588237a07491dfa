import { MINUTE_MS, SECOND_MS } from '../../shared/time.ts';
import { Refusal } from '../../shared/refusal.ts';

const INITIAL_BACKOFF_MS = SECOND_MS;
const MAX_BACKOFF_MS = 5 * MINUTE_MS;

/** Exponential backoff for a locked keychain, because each attempt may display an unlock prompt. */
export class RetryBackoff {
  #timer: NodeJS.Timeout | undefined;
  #backoffMs = INITIAL_BACKOFF_MS;

  scheduleRetry(failure: unknown, attempt: () => void): void {
    clearTimeout(this.#timer);
    // A prompt is already displayed, and the next attempt only queues behind it.
    if (failure instanceof Refusal && failure.code === 'keychain_timeout')
      this.#backoffMs = INITIAL_BACKOFF_MS;
    this.#timer = setTimeout(attempt, this.#backoffMs).unref();
    this.#backoffMs = Math.min(this.#backoffMs * 2, MAX_BACKOFF_MS);
  }

  cancelRetry(): void {
    clearTimeout(this.#timer);
    this.#backoffMs = INITIAL_BACKOFF_MS;
  }
}
