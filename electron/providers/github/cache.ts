/** What one credential has already read from GitHub, whose rate limit is shared with the user's other tools. */
import type { Octokit } from '@octokit/rest';
import { LRUCache } from 'lru-cache';
import { MINUTE_MS } from '../../../shared/time.ts';
import type { HttpReply } from './errors.ts';

/** The largest diff is 64 MiB of blobs, plus its trees. */
const OBJECT_CACHE_BYTES = 80 * 2 ** 20;
const OBJECT_TTL_MS = 60 * MINUTE_MS;
const RESPONSE_CACHE_BYTES = 16 * 2 ** 20;
const ENTRY_OVERHEAD_BYTES = 256;
const NOT_MODIFIED = 304;
/** These URLs name immutable objects, which `ObjectCache` holds. */
const IMMUTABLE_URL = /^\/repos\/\{owner\}\/\{repo\}\/(?:git\/(?:blobs|trees|commits)|compare)\//;

function estimateBytes(value: unknown): number {
  return (
    ENTRY_OVERHEAD_BYTES + (Buffer.isBuffer(value) ? value.length : JSON.stringify(value ?? null).length)
  );
}

/** Values that an object id determines, so they need no revalidation. Failures are not cached. */
export class ObjectCache {
  readonly #values = new LRUCache<string, object>({
    maxSize: OBJECT_CACHE_BYTES,
    sizeCalculation: estimateBytes,
    ttl: OBJECT_TTL_MS,
    ttlAutopurge: true,
  });
  readonly #pendingLoads = new Map<string, Promise<object>>();

  async getOrLoad<Value extends object>(key: string, loadValue: () => Promise<Value>): Promise<Value> {
    const cached = this.#values.get(key) ?? this.#pendingLoads.get(key);
    if (cached) return cached as Value | Promise<Value>;
    const pendingLoad = loadValue().finally(() => this.#pendingLoads.delete(key));
    this.#pendingLoads.set(key, pendingLoad);
    const value = await pendingLoad;
    this.#values.set(key, value);
    return value;
  }
}

/** Repeats each GET with `If-None-Match`. GitHub still validates it, and a 304 does not count against the rate limit. */
export function enableConditionalRequests(octokit: Octokit): void {
  const responses = new LRUCache<string, Awaited<ReturnType<Octokit['request']>>>({
    maxSize: RESPONSE_CACHE_BYTES,
    sizeCalculation: ({ data }) => estimateBytes(data),
  });
  octokit.hook.wrap('request', async (sendRequest, options) => {
    if (options.method !== 'GET' || IMMUTABLE_URL.test(options.url)) return sendRequest(options);
    const { url } = octokit.request.endpoint.parse(options);
    const cached = responses.get(url);
    if (cached) options.headers['if-none-match'] = cached.headers.etag;
    try {
      const response = await sendRequest(options);
      // Octokit resolves a truncated response with empty `data`, which a 304 must not confirm.
      const isComplete = response.status === 200 && typeof response.data === 'object';
      if (isComplete && response.headers.etag) responses.set(url, response);
      return response;
    } catch (error) {
      if (cached && (error as { response?: HttpReply }).response?.status === NOT_MODIFIED) return cached;
      throw error;
    }
  });
}
