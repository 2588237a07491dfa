/** One token bucket for each agent: it starts with `capacity` tokens and regains `refillPerMs` each millisecond. */
export class TokenBucket {
  readonly #capacity: number;
  readonly #refillPerMs: number;
  readonly #clock: () => number;
  readonly #buckets = new Map<string, { readonly left: number; readonly at: number }>();

  constructor(capacity: number, refillPerMs: number, clock: () => number) {
    this.#capacity = capacity;
    this.#refillPerMs = refillPerMs;
    this.#clock = clock;
  }

  /** Negative if more tokens were consumed than were available. */
  getBalance(agentId: string): number {
    const bucket = this.#buckets.get(agentId);
    if (!bucket) return this.#capacity;
    return Math.min(this.#capacity, bucket.left + Math.max(0, this.#clock() - bucket.at) * this.#refillPerMs);
  }

  consumeTokens(agentId: string, amount: number): void {
    this.#buckets.set(agentId, { left: this.getBalance(agentId) - amount, at: this.#clock() });
  }
}
