/** Sandboxed runs: their launchers start, resume and exit, the principal stops them, and their tokens propose. */
import { networkConnect } from '../../../../shared/providers/network/capabilities.ts';
import { HOST_RUN, REPOSITORY, WRITE } from './fake-remote-service.ts';

const VIEW = { writable_paths: [], hidden_paths: [], readable_paths: [] };

const listOpenRuns = (world) => [...world.oracle.runs.values()].filter((run) => !run.ended);

/** After a restart, a launcher resumes its run. */
function connectLauncher(world) {
  const { oracle, workspace, machine } = world;
  const earlier = listOpenRuns(world).find((run) => run.instance !== machine.instance);
  const agent = earlier?.agent ?? world.pickRandom([...oracle.agents.keys()]);
  const controller = new AbortController();
  const resume = earlier && { id: earlier.id, token: earlier.token };
  if (earlier) earlier.ended = 'refused';
  const { id, token } = workspace.runs.startRun(
    () => workspace.authenticateToken(oracle.agents.get(agent).token),
    { directory: '/srv/project', program: 'agent', view: VIEW, resume },
    controller.signal,
  );
  const run = { id, token, agent, controller, instance: machine.instance };
  oracle.runs.set(id, run);
  return run;
}

function endRun(world) {
  const { instance } = world.machine;
  const run = world.pickRandom(listOpenRuns(world).filter((candidate) => candidate.instance === instance));
  if (!run) return;
  run.ended = 'exited';
  if (world.drawBoolean(0.5)) return run.controller.abort();
  world.workspace.runs.stopRun(run.id);
  if (instance.alive) run.ended = 'stopped';
}

async function proposeInRun(world) {
  const { oracle, workspace, machine } = world;
  const run =
    (world.drawBoolean(0.6) && world.pickRandom([...oracle.runs.values()])) || connectLauncher(world);
  const caller = workspace.authenticateToken(run.token);
  const isLive = !run.ended && run.instance === machine.instance;
  oracle.checkInvariant(isLive, 'authority', `the token of ${run.id} outlived it`);
  const capability = world.pickRandom([WRITE, HOST_RUN, networkConnect.id]);
  const files = [{ path: 'docs/page.md', content: `version ${world.randomInt(1e6)}` }];
  const input =
    capability === networkConnect.id
      ? { host: world.pickRandom(['a.example', 'b.example']) }
      : { repository: REPOSITORY, branch: 'work/a', message: 'Write', files };
  const { id } = await workspace.gate.proposeAction(caller, { capability, input });
  oracle.runsByAction.set(id, run.id);
  world.recordAnswer(await workspace.gate.waitForAnswer(id));
}

/** No rule allows a host here, so each needs a click on that run's own request. */
export function checkAllowedHosts({ oracle, workspace }) {
  for (const { id, hosts } of workspace.runs.listRuns()) {
    const clickedHosts = [...oracle.clicks.keys()]
      .filter((actionId) => oracle.runsByAction.get(actionId) === id)
      .map((actionId) => workspace.actions.get(actionId).target);
    for (const host of hosts)
      oracle.checkInvariant(clickedHosts.includes(host), 'authority', `${id} may connect to ${host}`);
  }
}

export const RUN_OPERATIONS = [
  [7, proposeInRun],
  [3, endRun],
];
