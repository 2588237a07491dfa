/** The operations of agents, the principal, the provider and the clock. Each entry is `[weight, operation]`. */
import { HOUR_MS, formatIsoTimestamp, MINUTE_MS, SECOND_MS } from '../../../../shared/time.ts';
import { DISCUSSION_WRITES, generateDiscussionProposal } from './discussions.ts';
import { RESPONSE_SCENARIOS, HOST_RUN, REPOSITORY, WRITE } from './fake-remote-service.ts';
import { generateMailReadProposal } from './mail-reads.ts';
import { generatePushInput, PUSH } from './pushes.ts';
import { RULE_OPERATIONS } from './rule-operations.ts';
import { RUN_OPERATIONS } from './run-operations.ts';
import { connectAccount, refreshToken } from './token-refresh.ts';

const DIRECTORIES = ['docs/', 'docs/api/', 'src/'];

const listByStatus = (world, ...statuses) =>
  world.workspace.actions.listUnsettled().filter((action) => statuses.includes(action.status));
const getCaller = (world, agentId) =>
  world.workspace.authenticateToken(world.oracle.agents.get(agentId).token);
const pickAgent = (world) => world.pickRandom([...world.oracle.agents.keys()]);
const pickMission = (world) => world.pickRandom([...world.oracle.missions.values()]);

function generateInput(world, directory = world.pickRandom(DIRECTORIES)) {
  const files = [{ path: `${directory}page.md`, content: `version ${world.randomInt(4)}` }];
  return {
    repository: REPOSITORY,
    branch: world.pickRandom(['work/a', 'work/b', 'work/c']),
    message: 'Write',
    files,
  };
}

/** Applies `change` to `target` before calling `requestAuthority`, and reverts it if that call is refused. */
function recordAuthority(world, target, change, requestAuthority) {
  const before = Object.fromEntries(Object.keys(change).map((key) => [key, target[key]]));
  Object.assign(target, change);
  try {
    requestAuthority();
  } catch (error) {
    if (world.machine.instance.alive) Object.assign(target, before);
    throw error;
  }
}

async function sendProposal(world, agentId, proposal) {
  const { gate } = world.workspace;
  const { id } = await gate.proposeAction(getCaller(world, agentId), proposal);
  world.recordAnswer(await gate.waitForAnswer(id));
}

function proposeAction(world) {
  const mission = world.drawBoolean(0.5) ? pickMission(world) : undefined;
  const agentId = mission?.agent ?? pickAgent(world);
  const proposal = {
    capability: !mission && world.drawBoolean(0.2) ? HOST_RUN : WRITE,
    input: generateInput(world, mission && world.drawBoolean(0.8) ? mission.directory : undefined),
    mission_id: mission?.id,
    idempotency_key: world.drawBoolean(0.6) ? `key-${world.proposals.length}` : undefined,
  };
  if (proposal.capability === HOST_RUN && world.proposals.length % 2 === 0) {
    Object.assign(proposal, { hook: { wait_seconds: 570, session_id: agentId } });
  }
  world.proposals.push([agentId, proposal]);
  return sendProposal(world, agentId, proposal);
}

/** Their writes can share a commit, and so a crash or a write error. */
async function proposeConcurrently(world) {
  const proposals = Array.from({ length: 2 + world.randomInt(3) }, () => proposeAction(world));
  await Promise.allSettled(proposals);
  await Promise.all(proposals);
}

function proposePush(world) {
  const mission = world.drawBoolean(0.8) ? pickMission(world) : undefined;
  const input = generatePushInput(world, mission?.directory);
  const request = [mission?.agent ?? pickAgent(world), { capability: PUSH, input, mission_id: mission?.id }];
  world.proposals.push(request);
  return sendProposal(world, ...request);
}

function proposeDiscussionWrite(world) {
  const mission = world.drawBoolean(0.8) ? pickMission(world) : undefined;
  const proposal = { ...generateDiscussionProposal(world, REPOSITORY), mission_id: mission?.id };
  const agentId = mission?.agent ?? pickAgent(world);
  world.proposals.push([agentId, proposal]);
  return sendProposal(world, agentId, proposal);
}

function proposeMailRead(world) {
  return sendProposal(world, pickAgent(world), generateMailReadProposal(world));
}

function retryProposal(world) {
  const earlier = world.pickRandom(world.proposals);
  return earlier && sendProposal(world, ...earlier);
}

async function pollAction(world) {
  const id = world.pickRandom([...world.oracle.answers.keys()]);
  if (id) world.recordAnswer(await world.workspace.gate.waitForAnswer(id));
}

function approveActions(world) {
  const pending = listByStatus(world, 'awaiting_approval');
  const reviewed = [
    ...new Set(Array.from({ length: world.pickRandom([1, 1, 1, 3]) }, () => world.pickRandom(pending))),
  ].filter(Boolean);
  const { clicks } = world.oracle;
  if (reviewed.length === 0) return;
  for (const { id, input_hash, updated_at } of reviewed)
    clicks.set(id, { input_hash, at: Math.max(world.now, Date.parse(updated_at)) });
  try {
    world.workspace.gate.approveActions(reviewed);
  } catch (error) {
    if (world.machine.instance.alive) for (const { id } of reviewed) clicks.delete(id);
    throw error;
  }
  for (const { id } of reviewed) clicks.get(id).acknowledged = true;
}

async function endAction(world) {
  const { gate } = world.workspace;
  const action = world.pickRandom(listByStatus(world, 'awaiting_approval', 'approved', 'queued'));
  if (!action) return;
  await world.pickRandom([
    () => gate.withdrawAction(action.id),
    () => gate.rejectActions([action.id], 'No'),
    () => gate.editAction(action.id, generateInput(world)),
  ])();
  world.oracle.ended.add(action.id);
}

/** The agent of a host-run action claims it, whatever state it is in, and acts only if the claim is granted. */
function claimAction(world) {
  const { gate, actions } = world.workspace;
  const action = world.pickRandom(actions.listDecided().filter(({ capability }) => capability === HOST_RUN));
  if (!action) return;
  gate.claimAction(action.id);
  world.remoteService.applyScenario(
    world.remoteService.receiveCall(action.id, actions.readPayload(action)),
    'confirm',
  );
  if (world.drawBoolean(0.7)) gate.reportResult(action.id, { status: 'completed' });
}

function resolveProviderCall(world) {
  const call = world.pickRandom(world.remoteService.inFlight);
  if (call) world.remoteService.applyScenario(call, world.pickRandom(RESPONSE_SCENARIOS));
}

/** The principal checks the provider, and says what is true. */
function recordFinding(world) {
  const action = world.pickRandom(listByStatus(world, 'outcome_unknown'));
  if (!action || world.remoteService.inFlight.some((call) => call.id === action.id)) return;
  world.workspace.gate.reconciler.recordFinding(
    action.id,
    world.remoteService.listEffects(action.id).length > 0,
    'Checked',
  );
}

function proposeMission(world) {
  const parent = world.drawBoolean(0.4) ? pickMission(world) : undefined;
  const mission = {
    agent: parent?.agent ?? pickAgent(world),
    parent: parent?.id,
    directory: world.pickRandom(DIRECTORIES),
    limit: 1 + world.randomInt(4),
    expires: world.now + world.pickRandom([10 * MINUTE_MS, 2 * HOUR_MS, 60 * HOUR_MS]),
    standing: world.drawBoolean(0.8),
    authorised: parent !== undefined,
    calls: [],
  };
  const bounds = { repository: REPOSITORY, branches: ['work/*'], paths: [`${mission.directory}**`] };
  const id = world.workspace.missions.proposeMission(getCaller(world, mission.agent), {
    title: 'Work',
    parent_id: mission.parent,
    expires_at: formatIsoTimestamp(mission.expires),
    capabilities: [WRITE, PUSH, ...DISCUSSION_WRITES].map((capability) => ({
      capability,
      approval: mission.standing ? 'standing' : 'each',
      bounds,
    })),
    limits: { writes: mission.limit },
  });
  world.oracle.missions.set(id, Object.assign(mission, { id, credential: world.oracle.credential }));
  if (!parent && world.drawBoolean(0.8)) authoriseMission(world, mission);
}

function authoriseMission(world, mission = pickMission(world)) {
  const { missions } = world.workspace;
  const review = mission && missions.getDetail(mission.id).review;
  if (!review) return;
  // Reviewing a tree again after a change of credential covers all that is in it.
  const tree = [...world.oracle.missions.values()].filter((member) =>
    world.oracle.getLineage(member.id).includes(mission),
  );
  const requestAuthority = tree.reduce(
    (next, member) => () =>
      recordAuthority(world, member, { credential: world.oracle.credential, authorised: true }, next),
    () => missions.authoriseMission(mission.id, review.review_digest),
  );
  requestAuthority();
}

function containOrCancelMission(world) {
  const { missions } = world.workspace;
  const mission = pickMission(world);
  if (!mission) return;
  if (mission.contained)
    return recordAuthority(world, mission, { contained: false }, () =>
      missions.setContained(mission.id, false),
    );
  const cancel = world.drawBoolean(0.5);
  if (cancel) missions.cancelMission(mission.id);
  else missions.setContained(mission.id, true);
  mission[cancel ? 'cancelled' : 'contained'] = true;
}

function pauseAllAgents(world) {
  world.workspace.gate.setPaused(true);
  world.oracle.paused = true;
}

function pauseOrRevokeAgent(world) {
  const [id, status] = [pickAgent(world), world.pickRandom(['paused', 'paused', 'revoked'])];
  world.workspace.agents.setStatus(id, status);
  world.oracle.agents.get(id).status = status;
}

function resumeAgents(world) {
  const { oracle, workspace } = world;
  if (workspace.policies.isPaused()) {
    // The switch is stored before what it releases is admitted, so a later failure does not undo it.
    oracle.paused = false;
    workspace.gate.setPaused(false);
  }
  for (const { id, status } of workspace.agents.list()) {
    if (status === 'paused')
      recordAuthority(world, oracle.agents.get(id), { status: 'active' }, () =>
        workspace.agents.setStatus(id, 'active'),
      );
  }
}

/** Erases a few actions, whatever their state. A crash may fall before or after the erasure is stored. */
async function eraseActions(world) {
  const { oracle, workspace, machine } = world;
  const { instance } = machine;
  const ids = [
    ...new Set(Array.from({ length: 3 }, () => world.pickRandom([...oracle.answers.keys()]))),
  ].filter(Boolean);
  const endedIds = ids.filter((id) => !workspace.actions.listUnsettled().some((action) => action.id === id));
  for (const id of endedIds) oracle.erasable.add(id);
  await workspace.erasure.eraseActions(ids);
  if (instance.alive) for (const id of endedIds) oracle.erased.add(id);
}

function changeCredential(world) {
  connectAccount(world, `token-${world.randomInt(1e9)}`);
}

function moveClock(world) {
  world.now += world.pickRandom([
    SECOND_MS,
    10 * SECOND_MS,
    10 * SECOND_MS,
    6 * MINUTE_MS,
    6 * MINUTE_MS,
    25 * HOUR_MS,
    -HOUR_MS,
  ]);
}

export const OPERATIONS = [
  [16, proposeAction],
  [3, proposeConcurrently],
  [6, proposePush],
  [8, proposeDiscussionWrite],
  [3, proposeMailRead],
  [5, retryProposal],
  [5, pollAction],
  [16, approveActions],
  [3, endAction],
  [5, claimAction],
  [14, resolveProviderCall],
  [3, recordFinding],
  [6, proposeMission],
  [2, authoriseMission],
  [2, containOrCancelMission],
  [1, pauseAllAgents],
  [1, pauseOrRevokeAgent],
  [7, resumeAgents],
  [3, eraseActions],
  ...RULE_OPERATIONS,
  ...RUN_OPERATIONS,
  [1, changeCredential],
  [4, refreshToken],
  [4, moveClock],
  [5, (world) => world.workspace.gate.runDueTasks()],
  [1, (world) => world.machine.kill()],
].flatMap(([weight, operation]) => Array.from({ length: weight }, () => operation));
