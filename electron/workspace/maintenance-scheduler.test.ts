import { readdirSync } from 'node:fs';
import { setImmediate } from 'node:timers/promises';
import { expect, onTestFinished, test, vi } from 'vitest';
import { MINUTE_MS } from '../../shared/time.ts';
import { editClosedVault } from '../custody/testing/tamper.ts';
import { openTestVault, createTemporaryHome, type TestVault } from '../custody/testing/vault.ts';
import { startMaintenance } from './maintenance-scheduler.ts';

function startTestMaintenance(vault: TestVault) {
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
  const maintenance = startMaintenance(vault, () => {});
  onTestFinished(() => {
    maintenance.stop();
    vi.useRealTimers();
  });
  return maintenance;
}

async function openEditedVault() {
  const first = await openTestVault();
  first.db.transaction(() => {
    for (let count = 0; count < 200; count += 1) first.custody.appendEvent('test.event', 'x', {});
  });
  return editClosedVault(first, 'DELETE FROM custody_events WHERE seq = 2');
}

test('an edit too old for start-up to see is found a minute later', async () => {
  const vault = await openEditedVault();
  startTestMaintenance(vault);
  expect(vault.custody.getHoldReason()).toBeNull();
  await vi.advanceTimersByTimeAsync(MINUTE_MS);
  await vi.waitFor(() => expect(vault.custody.getHoldReason()).toMatch(/first at event 2\./), 20_000);
});

test('the scheduled audit backs off while the event loop is busy, and still finishes', async () => {
  const vault = await openEditedVault();
  startTestMaintenance(vault);
  let nowMs = performance.now();
  const busyClock = vi.spyOn(performance, 'now').mockImplementation(() => (nowMs += 10));
  onTestFinished(() => busyClock.mockRestore());
  await vi.advanceTimersByTimeAsync(MINUTE_MS);
  for (let turn = 0; turn < 20; turn += 1) await setImmediate();
  expect(vault.custody.getHoldReason()).toBeNull();
  await vi.waitFor(() => expect(vault.custody.getHoldReason()).toMatch(/first at event 2\./), 20_000);
});

test('the log goes on being anchored without being asked', async () => {
  const [vault, directory] = [await openTestVault(), createTemporaryHome()];
  const { anchors } = startTestMaintenance(vault);
  await anchors.enableTarget('folder', directory);
  for (const [minutes, size] of [
    [1, 3],
    [15, 4],
  ]) {
    vault.custody.appendEvent('test.event', 'x', {});
    await vi.advanceTimersByTimeAsync(minutes * MINUTE_MS);
    await vi.waitFor(() => expect(anchors.getView().folder?.last?.size).toBe(size), 20_000);
  }
  expect(readdirSync(directory)).toHaveLength(3);
});
