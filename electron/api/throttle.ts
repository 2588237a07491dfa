import { setImmediate as yieldToEventLoop } from 'node:timers/promises';
import { LIMITS } from '../../shared/limits.ts';
import { Refusal } from '../../shared/refusal.ts';
import { SECOND_MS } from '../../shared/time.ts';
import { TokenBucket } from '../gate/token-bucket.ts';

/** A body up to this size is exempt from the memory cap, so that others' large bodies cannot starve an agent. */
const SMALL_BODY_BYTES = 16 * 1024;
/**
 * An action spans several iterations of the event loop, one for each commit. If a backlog started a request in each of
 * them, another agent's action would wait for several of the backlog's instead of one.
 */
const BACKLOG_INTERVAL_ITERATIONS = 6;

interface AgentUsage {
  requests: number;
  bytes: number;
  /** Queued requests, or null if the agent has no backlog and has started none in this iteration of the event loop. */
  queue: (() => void)[] | null;
}

/** One request's share of the limits. */
export interface Lease {
  /** Reserves `bytes` for a body or a reply. Throws `busy` past the memory cap, unless `isExempt` is set. */
  reserveBytes(bytes: number, isExempt?: boolean): void;
  /** Starts an agent's simultaneous requests `BACKLOG_INTERVAL_ITERATIONS` apart, so that none starves the others. */
  waitForTurn(): Promise<void> | undefined;
  release(): void;
}

/** Limits each agent's request rate, concurrent requests and buffered bytes. */
export class Throttle {
  readonly #usageByAgent = new Map<string, AgentUsage>();
  readonly #rateLimiter: TokenBucket;
  #bytes = 0;

  constructor(clock: () => number = () => performance.now()) {
    this.#rateLimiter = new TokenBucket(LIMITS.requestBurst, LIMITS.requestsPerSecond / SECOND_MS, clock);
  }

  acquireLease(agentId: string): Lease {
    const usage = this.#usageByAgent.get(agentId) ?? { requests: 0, bytes: 0, queue: null };
    this.#usageByAgent.set(agentId, usage);
    if (this.#rateLimiter.getBalance(agentId) < 1 || usage.requests >= LIMITS.concurrentRequestsPerAgent) {
      throw new Refusal(
        'rate_limited',
        `An agent may make ${LIMITS.requestsPerSecond} requests a second, and ${LIMITS.concurrentRequestsPerAgent} at once. Nothing was done; wait a second and try again.`,
      );
    }
    this.#rateLimiter.consumeTokens(agentId, 1);
    usage.requests += 1;
    let reservedBytes = 0;
    const addBytes = (bytes: number): void => {
      reservedBytes += bytes;
      usage.bytes += bytes;
      this.#bytes += bytes;
    };
    return {
      reserveBytes: (bytes, isExempt = false) => {
        const isOverLimit =
          usage.bytes + bytes > LIMITS.bufferedBytesPerAgent || this.#bytes + bytes > LIMITS.bufferedBytes;
        if (isOverLimit && !isExempt && reservedBytes + bytes > SMALL_BODY_BYTES) {
          throw new Refusal(
            'busy',
            'The memory limit for buffered requests and replies is reached. Send this request again when they have been read.',
          );
        }
        addBytes(bytes);
      },
      waitForTurn: () => waitForAgentTurn(usage),
      release: () => {
        addBytes(-reservedBytes);
        usage.requests -= 1;
      },
    };
  }
}

function waitForAgentTurn(usage: AgentUsage): Promise<void> | undefined {
  const { queue } = usage;
  if (queue) return new Promise((resolve) => queue.push(resolve));
  void drainQueue(usage);
  return undefined;
}

async function drainQueue(usage: AgentUsage): Promise<void> {
  usage.queue = [];
  await yieldToEventLoop();
  for (let startRequest; (startRequest = usage.queue.shift());) {
    for (let count = 1; count < BACKLOG_INTERVAL_ITERATIONS; count += 1) await yieldToEventLoop();
    startRequest();
    await yieldToEventLoop();
  }
  usage.queue = null;
}
