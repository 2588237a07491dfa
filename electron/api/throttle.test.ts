import { setImmediate as yieldToEventLoop } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { LIMITS } from '../../shared/limits.ts';
import { Throttle } from './throttle.ts';

const matchRefusal = (code: string) => expect.objectContaining({ code, status: 429 });

test('an agent past its rate is refused until time has passed, and another is not', () => {
  let now = 0;
  const throttle = new Throttle(() => now);
  for (let n = 0; n < LIMITS.requestBurst; n += 1) throttle.acquireLease('loop').release();
  expect(() => throttle.acquireLease('loop')).toThrow(matchRefusal('rate_limited'));
  expect(() => throttle.acquireLease('other')).not.toThrow();
  now += 1000;
  for (let n = 0; n < LIMITS.requestsPerSecond; n += 1) throttle.acquireLease('loop').release();
  expect(() => throttle.acquireLease('loop')).toThrow(matchRefusal('rate_limited'));
});

test('requests at once are limited', () => {
  const throttle = new Throttle();
  const leases = Array.from({ length: LIMITS.concurrentRequestsPerAgent }, () =>
    throttle.acquireLease('loop'),
  );
  expect(() => throttle.acquireLease('loop')).toThrow(matchRefusal('rate_limited'));
  leases[0].release();
  expect(() => throttle.acquireLease('loop')).not.toThrow();
});

test('bodies in memory are capped for one agent and for all, yet a small one always fits', () => {
  const throttle = new Throttle();
  const first = throttle.acquireLease('a');
  first.reserveBytes(LIMITS.bufferedBytesPerAgent);
  expect(() => throttle.acquireLease('a').reserveBytes(2 ** 20)).toThrow(matchRefusal('busy'));
  throttle.acquireLease('b').reserveBytes(LIMITS.bufferedBytes - LIMITS.bufferedBytesPerAgent);
  expect(() => throttle.acquireLease('c').reserveBytes(2 ** 20)).toThrow(matchRefusal('busy'));
  expect(() => throttle.acquireLease('c').reserveBytes(2000)).not.toThrow();
  first.release();
  expect(() => throttle.acquireLease('c').reserveBytes(2 ** 20)).not.toThrow();
});

test("one agent's backlog does not come before another's request", async () => {
  const throttle = new Throttle();
  const order = [];
  const makeRequest = async (agent) => {
    await throttle.acquireLease(agent).waitForTurn();
    order.push(agent);
  };
  await Promise.all([...Array.from({ length: 100 }, () => makeRequest('loop')), makeRequest('other')]);
  expect(order.indexOf('other')).toBe(1);
  expect(order).toHaveLength(101);
});

test('a backlog starts at most one request during the three iterations that another action takes', async () => {
  const throttle = new Throttle();
  let startedCount = 0;
  const backlog = Array.from({ length: 20 }, async () => {
    await throttle.acquireLease('loop').waitForTurn();
    startedCount += 1;
  });
  for (let round = 0; round < 10; round += 1) {
    const previousCount = startedCount;
    for (let iteration = 0; iteration < 3; iteration += 1) await yieldToEventLoop();
    expect(startedCount - previousCount).toBeLessThanOrEqual(1);
  }
  await Promise.all(backlog);
  expect(startedCount).toBe(20);
});
