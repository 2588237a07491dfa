import { onTestFinished } from 'vitest';
import { createTemporaryHome } from '../../custody/testing/vault.ts';
import type { Keychain } from '../../keys/keychain.ts';
import { MemoryKeychain } from '../../keys/testing/memory-keychain.ts';
import { Lifecycle } from '../lifecycle.ts';
import { EVERY_GRANT } from './harness.ts';

export interface Machine<Keys extends Keychain = Keychain> {
  /** Its clock, by default the real one. */
  readonly now?: () => number;
  readonly home: string;
  readonly keychain: Keys;
}

export function createMachine(): Machine<MemoryKeychain> {
  return { home: createTemporaryHome(), keychain: new MemoryKeychain() };
}

/** A lifecycle that has not started, and is closed when the test ends. */
export function createLifecycle(machine: Machine, practice = false): Lifecycle {
  const lifecycle = new Lifecycle({ ...machine, practice, log: () => {} });
  onTestFinished(() => lifecycle.close());
  return lifecycle;
}

export async function launchLifecycle(machine: Machine, practice = false): Promise<Lifecycle> {
  const lifecycle = createLifecycle(machine, practice);
  await lifecycle.start();
  return lifecycle;
}

export async function launchNewWorkspace(machine: Machine): Promise<Lifecycle> {
  const lifecycle = await launchLifecycle(machine);
  await lifecycle.createWorkspace();
  return lifecycle;
}

/** Proposes as an agent that has every grant, and gives the answer once the gate is idle. */
export async function proposeAndWait(lifecycle: Lifecycle, capability: string, input) {
  const workspace = lifecycle.getWorkspace();
  const { token } = workspace.agents.createAgent(`Agent ${crypto.randomUUID()}`, EVERY_GRANT);
  const { id } = await workspace.gate.proposeAction(workspace.authenticateToken(token), {
    capability,
    input,
  });
  await workspace.gate.waitUntilIdle();
  return workspace.gate.waitForAnswer(id);
}

/** A plan runs by policy, so it gets its receipt at once. */
export async function createReceipt(lifecycle: Lifecycle) {
  const { receipt } = await proposeAndWait(lifecycle, 'agent.plan.prepare', {
    title: crypto.randomUUID(),
    steps: ['Go'],
  });
  return receipt!;
}
