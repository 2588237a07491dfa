import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setImmediate as settle } from 'node:timers/promises';
import { uniformInt } from 'pure-rand/distribution/uniformInt';
import { xoroshiro128plus } from 'pure-rand/generator/xoroshiro128plus';
import { Refusal } from '../../../../shared/refusal.ts';
import { FakeRemoteService } from './fake-remote-service.ts';
import { DiskFull, Machine } from './machine.ts';
import { OPERATIONS } from './operations.ts';
import { Oracle } from './oracle.ts';
import { checkAllowedHosts } from './run-operations.ts';
import { connectAccount, FakeTokenEndpoint } from './token-refresh.ts';

const STEPS = 70;
const AGENTS = ['Writer', 'Reviewer', 'Scheduler'];
const START = Date.UTC(2027, 0, 4);

function createWorld(seed: number, home: string) {
  const random = xoroshiro128plus(seed);
  random.jump();
  const oracle = new Oracle();
  const world = {
    now: START,
    oracle,
    proposals: [],
    randomInt: (bound: number) => uniformInt(random, 0, bound - 1),
    drawBoolean: (probability: number) => world.randomInt(1000) < probability * 1000,
    pickRandom: (choices) => (choices.length > 0 ? choices[world.randomInt(choices.length)] : undefined),
    /** A crashed process delivers no answer. */
    recordAnswer: (answer) => world.machine.instance.alive && oracle.recordAnswer(answer),
    get workspace() {
      return world.machine.workspace;
    },
    remoteService: new FakeRemoteService((call, payload) => oracle.checkCall(call, payload, world)),
    machine: new Machine({
      home,
      now: () => world.now,
      providersFor: (instance, vault) => world.remoteService.createProviders(instance, vault),
      onFault: (message) => oracle.checkInvariant(false, 'sound', message),
      onStart: (workspace) => oracle.checkStore(workspace),
    }),
  };
  return Object.assign(world, { tokenEndpoint: new FakeTokenEndpoint(world) });
}

async function setUpWorld(world) {
  await world.machine.start();
  // Keys must predate every receipt, whatever the clock does later.
  world.now += 1000 * 3_600_000;
  connectAccount(world, 'first');
  for (const name of AGENTS) {
    const { agent, token } = world.workspace.agents.createAgent(name, {
      capabilities: ['*'],
      repositories: ['*'],
      read_mail: [{ account: '*' }],
      audit: false,
    });
    world.oracle.agents.set(agent.id, { token, status: 'active' });
  }
}

async function runStep(world) {
  const { machine, oracle } = world;
  await machine.start();
  oracle.credential = world.workspace.vault.openConnection('github').get().credential_id;
  const operation = world.pickRandom(OPERATIONS);
  try {
    await operation(world);
  } catch (error) {
    const expected = error instanceof Refusal || error instanceof DiskFull || !machine.instance.alive;
    oracle.checkInvariant(expected, 'sound', `${operation.name} threw ${error.stack}`);
  }
  // Providers answer in the first iteration of the event loop, and their results are committed in the second.
  await settle();
  await settle();
  if (machine.instance.alive) checkAllowedHosts(world);
}

/**
 * Runs one simulation, determined by `seed`. Faults are injected at random, unless `crashAt` is the index of the only
 * boundary to crash at (negative for none).
 */
export async function runSimulation(seed: number, crashAt?: number) {
  const home = mkdtempSync(join(tmpdir(), 'countersign-'));
  const world = createWorld(seed, home);
  const { machine, oracle, remoteService, tokenEndpoint } = world;
  const { fetch } = globalThis;
  globalThis.fetch = (_url, init) => tokenEndpoint.handleRequest(init);
  try {
    await setUpWorld(world);
    machine.boundaries = 0;
    machine.selectFault = (boundary) => {
      if (crashAt !== undefined) return boundary === crashAt ? 'crash' : null;
      return world.drawBoolean(0.03) ? 'crash' : world.drawBoolean(0.03) ? 'disk_full' : null;
    };
    for (let n = 0; n < STEPS; n += 1) await runStep(world);

    const { boundaries, crashes } = machine;
    machine.selectFault = () => null;
    machine.kill();
    await machine.start();
    const actions = oracle.checkHistory(world.workspace, remoteService);
    oracle.checkInvariant(
      (await world.workspace.vault.custody.auditLog()).faults === 0,
      'sound',
      'the custody log is damaged',
    );
    const endings = actions.map(
      ({ status, decided_by, ending }) => `${status}/${ending?.code ?? decided_by}`,
    );
    return {
      broken: oracle.broken,
      boundaries,
      crashes,
      endings,
      erasures: oracle.erased.size,
      refreshes: tokenEndpoint.rotations.size,
      effects: remoteService.calls.filter((call) => call.applied).length,
    };
  } finally {
    globalThis.fetch = fetch;
    machine.kill();
    rmSync(home, { recursive: true, force: true });
  }
}
