import { join } from 'node:path';
import { expect, test } from 'vitest';
import { DEFAULT_POLICY } from '../../shared/actions/policy-setting.ts';
import { createTemporaryHome } from '../custody/testing/vault.ts';
import { startHarness } from '../workspace/testing/harness.ts';
import { createMachine, launchNewWorkspace } from '../workspace/testing/lifecycle.ts';

const SEND = 'email.send.external';
const PASSPHRASE = 'seven green lanterns';
const STEP_UP = { ...DEFAULT_POLICY, step_up: true };
const confirmTouchId = async () => {};
const cancelTouchId = () => Promise.reject(new Error('Cancelled'));
const matchCode = (code: string) => expect.objectContaining({ code });

test('step-up is turned on only with a method for it, and off only with step-up', async () => {
  const { policies, stepUp } = (await startHarness()).workspace;
  expect(() => stepUp.checkAvailable(STEP_UP, null)).toThrow(matchCode('step_up_not_set'));
  policies.set(SEND, STEP_UP);
  expect(() => policies.set(SEND, DEFAULT_POLICY)).toThrow(matchCode('step_up_required'));
  policies.set(SEND, DEFAULT_POLICY, await stepUp.verifyProof({ touch_id: true }, 'test', confirmTouchId));
  expect(policies.getSetting(SEND).step_up).toBe(false);
});

test('a first passphrase needs Touch ID on a computer that has it', async () => {
  const { stepUp } = (await startHarness()).workspace;
  await expect(stepUp.setPassphrase(PASSPHRASE, undefined, cancelTouchId)).rejects.toEqual(
    matchCode('touch_id_failed'),
  );
  expect(stepUp.hasPassphrase()).toBe(false);
  await expect(stepUp.verifyProof({ touch_id: true }, 'test', null)).rejects.toEqual(
    matchCode('touch_id_failed'),
  );
});

test('the lifecycle refuses a backup or a restore without step-up if any class requires it', async () => {
  const lifecycle = await launchNewWorkspace(createMachine());
  const { policies, stepUp } = lifecycle.getWorkspace();
  const path = join(createTemporaryHome(), 'workspace.countersign-backup');
  policies.set(SEND, STEP_UP);
  await expect(lifecycle.backUpWorkspace(path, PASSPHRASE)).rejects.toEqual(matchCode('step_up_required'));
  const authentication = await stepUp.verifyProof({ touch_id: true }, 'test', confirmTouchId);
  await lifecycle.backUpWorkspace(path, PASSPHRASE, authentication);
  await expect(lifecycle.restoreWorkspace(path, PASSPHRASE)).rejects.toEqual(matchCode('step_up_required'));
  await lifecycle.restoreWorkspace(path, PASSPHRASE, authentication);
  expect(lifecycle.getState().status).toBe('ready');
});
