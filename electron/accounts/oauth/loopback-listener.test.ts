import { expect, test } from 'vitest';
import { startLoopbackListener } from './loopback-listener.ts';

test('the listener ignores other requests, takes one response and then stops listening', async () => {
  const listener = await startLoopbackListener({ state: 's' });
  expect((await fetch(`${listener.redirectUri}favicon.ico`)).status).toBe(404);
  expect((await fetch(`${listener.redirectUri}?code=c&state=s`, { method: 'POST' })).status).toBe(404);
  expect((await fetch(`${listener.redirectUri}?code=c&state=s`)).status).toBe(200);
  expect((await listener.waitForCallback()).searchParams.get('code')).toBe('c');
  await expect(fetch(`${listener.redirectUri}?code=d&state=s`)).rejects.toThrow('fetch failed');
});

test.each([
  ['code=c&state=other', 'sign_in_mismatch'],
  ['code=c', 'sign_in_mismatch'],
  ['error=access_denied&state=s', 'sign_in_denied'],
  ['error=invalid_scope&state=s', 'sign_in_failed'],
])('the response %s is refused with %s', async (query, code) => {
  const listener = await startLoopbackListener({ state: 's' });
  expect((await fetch(`${listener.redirectUri}?${query}`)).status).toBe(400);
  await expect(listener.waitForCallback()).rejects.toMatchObject({ code });
});

test('a timeout and a cancellation abandon the sign-in', async () => {
  const controller = new AbortController();
  const listeners = [
    await startLoopbackListener({ state: 's', timeoutMs: 1 }),
    await startLoopbackListener({ state: 's', signal: controller.signal }),
  ];
  controller.abort();
  for (const listener of listeners) {
    await expect(listener.waitForCallback()).rejects.toMatchObject({ code: 'sign_in_abandoned' });
    await expect(fetch(listener.redirectUri)).rejects.toThrow('fetch failed');
  }
});
