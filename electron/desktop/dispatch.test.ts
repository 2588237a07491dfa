import { readFile } from 'node:fs/promises';
import { setTimeout } from 'node:timers/promises';
import { expect, test, vi } from 'vitest';
import * as z from 'zod';
import { defineChannel } from '../../shared/ipc-channel.ts';
import { Refusal } from '../../shared/refusal.ts';
import { createDispatch } from './dispatch.ts';

const channels = { double: defineChannel(z.strictObject({ n: z.int() })).withResult<unknown>() };

function setUpDispatch(double: (params: { n: number }, signal: AbortSignal) => unknown) {
  const log = vi.fn();
  return { log, dispatch: createDispatch(channels, { double }, log) };
}

test('only a known channel with parameters that parse reaches its handler', async () => {
  const double = vi.fn(({ n }) => n * 2);
  const { dispatch } = setUpDispatch(double);
  for (const name of ['halve', 'constructor', '__proto__', ['double'], undefined]) {
    expect(await dispatch(name, { n: 1 })).toMatchObject({ ok: false, code: 'unknown_channel' });
  }
  expect(await dispatch('double', { n: '1' })).toMatchObject({
    code: 'invalid_input',
    message: expect.stringMatching(/^N: /),
  });
  expect(double).not.toHaveBeenCalled();
  expect(await dispatch('double', { n: 21 })).toEqual({ ok: true, value: 42 });
});

test('a refusal reaches the window whole', async () => {
  const { dispatch, log } = setUpDispatch(() => Promise.reject(new Refusal('expired', 'It has expired.')));
  expect(await dispatch('double', { n: 1 })).toEqual({
    ok: false,
    code: 'expired',
    message: 'It has expired.',
  });
  expect(log).not.toHaveBeenCalled();
});

test("an internal error's message reaches neither the window nor the log", async () => {
  const { dispatch, log } = setUpDispatch(() => Promise.reject(new TypeError('bad password hunter2')));
  const reply = await dispatch('double', { n: 1 });
  expect(reply).toMatchObject({ ok: false, code: 'internal_error' });
  expect(log).toHaveBeenCalledWith(
    'ipc.fault',
    expect.objectContaining({ channel: 'double', fault: 'TypeError' }),
  );
  expect(JSON.stringify([reply, log.mock.calls])).not.toContain('hunter2');
});

test('a file that cannot be read is named', async () => {
  const { dispatch } = setUpDispatch(() => readFile('no-such-export.jsonl'));
  expect(await dispatch('double', { n: 1 })).toMatchObject({
    message: expect.stringMatching(/ENOENT.*no-such-export/),
  });
});

test('an abort reaches the handler, and is reported as a cancellation and not as an internal error', async () => {
  const { dispatch, log } = setUpDispatch((_params, signal) => setTimeout(60_000, undefined, { signal }));
  const controller = new AbortController();
  const reply = dispatch('double', { n: 1 }, controller.signal);
  controller.abort();
  expect(await reply).toMatchObject({ ok: false, code: 'cancelled' });
  expect(log).not.toHaveBeenCalled();
});

test('a handler that completes despite an abort reports its result', async () => {
  const { dispatch } = setUpDispatch(({ n }) => n * 2);
  expect(await dispatch('double', { n: 1 }, AbortSignal.abort())).toEqual({ ok: true, value: 2 });
});
