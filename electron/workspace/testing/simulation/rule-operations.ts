/** The principal's changes to rules. The oracle counts an allow rule at its widest, and a restriction at its narrowest. */
import { formatIsoTimestamp, HOUR_MS, MINUTE_MS } from '../../../../shared/time.ts';
import { HOST_RUN, REPOSITORY, WRITE } from './fake-remote-service.ts';

function saveRule(world) {
  const effect = world.pickRandom(['allow', 'allow', 'allow', 'ask', 'deny']);
  const rule = {
    effect,
    capability: effect === 'allow' ? HOST_RUN : world.pickRandom([HOST_RUN, WRITE]),
    agent: world.pickRandom([null, null, ...world.oracle.agents.keys()]),
    branches: world.pickRandom([['work/a'], ['work/b', 'work/c']]),
    expires: world.now + world.pickRandom([10 * MINUTE_MS, 100 * HOUR_MS]),
    isActive: effect === 'allow',
  };
  // The note keeps two rules from being merged as duplicates.
  const note = `rule ${world.oracle.rules.push(rule)}`;
  const { capability, agent, branches, expires } = rule;
  const bounds = capability === WRITE ? { branches } : { arguments: [{ name: 'branch', equals: branches }] };
  const draft = {
    effect,
    capability,
    bounds,
    agent_id: agent,
    expires_at: formatIsoTimestamp(expires),
    note,
  };
  const [id] = world.workspace.rules.editor.saveRules({ rules: [draft] }, 'editor');
  if (world.machine.instance.alive) Object.assign(rule, { id, isActive: true });
}

function removeRule(world) {
  const rule = world.pickRandom(world.oracle.rules.filter(({ id, isActive }) => id && isActive));
  if (!rule) return;
  const { editor } = world.workspace.rules;
  rule.isActive = rule.effect === 'allow';
  if (world.drawBoolean(0.5)) editor.deleteRule(rule.id);
  else editor.setEnabled(rule.id, false);
  if (world.machine.instance.alive) rule.isActive = false;
}

/** Proposes and claims an action that some rule, present or removed, was written for. */
async function exerciseRule(world) {
  const { oracle, workspace, remoteService, machine } = world;
  const { instance } = machine;
  const rule = world.pickRandom(oracle.rules.filter(({ capability }) => capability === HOST_RUN));
  if (!rule) return;
  const { token } = oracle.agents.get(rule.agent ?? world.pickRandom([...oracle.agents.keys()]));
  const files = [{ path: 'docs/page.md', content: `version ${world.randomInt(1e6)}` }];
  const input = { repository: REPOSITORY, branch: world.pickRandom(rule.branches), message: 'Write', files };
  const { gate, actions } = workspace;
  const { id } = await gate.proposeAction(workspace.authenticateToken(token), {
    capability: HOST_RUN,
    input,
  });
  if (!instance.alive) return;
  gate.claimAction(id);
  remoteService.applyScenario(remoteService.receiveCall(id, actions.readPayload(actions.get(id))), 'confirm');
  gate.reportResult(id, { status: 'completed' });
}

export const RULE_OPERATIONS = [
  [4, saveRule],
  [3, removeRule],
  [5, exerciseRule],
];
