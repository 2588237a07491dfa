import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { DEFAULT_POLICY } from '../../shared/actions/policy-setting.ts';
import { digestJson } from '../../shared/protocol/digest.ts';
import { HOUR_MS } from '../../shared/time.ts';
import { verifyChain } from '../../shared/verify/chain.ts';
import { editPlaintext } from '../store/testing/edit-plaintext.ts';
import {
  COMMAND,
  createCommandRule,
  createProject,
  createTempDirectory,
  EDIT,
  startRulesHarness,
} from './testing/harness.ts';

const TOKEN = `ghp_${'aB3dE6gH9j'.repeat(4).slice(0, 36)}`;
const withCode = (code) => expect.objectContaining({ code });

test('a read-only command runs by default, unless its class always asks or the rule is switched off', async () => {
  const h = await startRulesHarness();
  expect((await h.proposeCommand('git status && ls')).status).toBe('approved');
  expect((await h.proposeCommand('ls && make')).status).toBe('awaiting_approval');

  h.workspace.policies.set(COMMAND, { ...DEFAULT_POLICY, always_ask: true });
  expect((await h.checkCommand('pwd')).effect).toBe('ask');
  h.workspace.policies.set(COMMAND, DEFAULT_POLICY);
  expect(() => h.workspace.rules.editor.deleteRule('read_only_commands')).toThrow(withCode('invalid_rule'));
  h.workspace.rules.editor.setEnabled('read_only_commands', false);
  await h.restartWorkspace();
  expect((await h.checkCommand('pwd')).effect).toBe('ask');
  expect(h.listRules()).toMatchObject([{ enabled: false, use_count: 1 }]);
});

test('the strictest rule wins, and a denial says what to do instead', async () => {
  const h = await startRulesHarness();
  h.saveRules(
    createCommandRule('allow', 'mytool'),
    createCommandRule('ask', 'mytool sync'),
    createCommandRule('deny', 'mytool sync all', { note: 'Use mytool sync one.' }),
  );
  expect((await h.proposeCommand('mytool list')).status).toBe('approved');
  const asked = await h.proposeAction(COMMAND, { command: 'mytool sync one', cwd: h.project });
  expect(asked).toMatchObject({
    execution: { status: 'awaiting_approval' },
    warnings: [{ code: 'rule_asks' }],
  });
  await expect(h.proposeCommand('ls; timeout 5 mytool sync all')).rejects.toMatchObject({
    code: 'denied_by_rule',
    status: 403,
    message: expect.stringContaining('Use mytool sync one.'),
  });
  expect(h.listRules().map((rule) => rule.use_count)).toEqual([0, 1, 1, 1]);
});

test('a rule applies only to its agent, its project with that project’s worktrees, and until it expires', async () => {
  const h = await startRulesHarness();
  const worktree = createTempDirectory();
  const gitDirectory = join(h.project, '.git', 'worktrees', 'topic');
  mkdirSync(gitDirectory, { recursive: true });
  writeFileSync(join(gitDirectory, 'commondir'), '../..\n');
  writeFileSync(join(gitDirectory, 'gitdir'), `${worktree}/.git\n`);
  writeFileSync(join(worktree, '.git'), `gitdir: ${gitDirectory}\n`);
  const expires_at = new Date(h.now() + HOUR_MS).toISOString();
  h.saveRules(createCommandRule('allow', 'mytool', { agent_id: h.agent.id, project: worktree, expires_at }));

  const getEffect = async (options?) => (await h.checkCommand('mytool', options)).effect;
  expect([await getEffect(), await getEffect({ cwd: worktree })]).toEqual(['allow', 'allow']);
  expect(await getEffect({ cwd: createProject() })).toBe('ask');
  expect(await getEffect({ client: h.pairAgent('Other') })).toBe('ask');
  h.advanceClock(HOUR_MS);
  expect(await getEffect()).toBe('ask');
  expect(h.listRules()[1].is_expired).toBe(true);
});

test('no rule runs a flagged command, or one that could send a secret', async () => {
  const h = await startRulesHarness();
  h.saveRules(
    { effect: 'allow', capability: COMMAND },
    { effect: 'allow', capability: 'browser.research.read' },
  );
  for (const command of ['git push', 'rm -rf build', 'python -c "1"', `mytool ${TOKEN}`])
    expect([command, (await h.proposeCommand(command)).status]).toEqual([command, 'awaiting_approval']);
  const read = await h.propose('browser.research.read', { url: `https://rules.invalid/?key=${TOKEN}` });
  expect(read.status).toBe('awaiting_approval');
  expect(h.getOffer(read.execution_id)).toBeNull();
});

test('an invalid rule is refused with its cause, and nothing of its set is saved', async () => {
  const h = await startRulesHarness();
  const invalidRules = [
    ['invalid_bounds', { effect: 'allow', capability: COMMAND, bounds: { comands: [] } }],
    ['invalid_bounds', { effect: 'allow', capability: EDIT, bounds: { paths: '../x' } }],
    ['invalid_input', { effect: 'allow', capability: COMMAND, bounds: { commands: [] } }],
    ['invalid_rule', { effect: 'allow', capability: 'email.send' }],
    ['invalid_rule', { effect: 'deny', capability: 'no.such' }],
    ['invalid_rule', createCommandRule('allow', 'make', { agent_id: 'nobody' })],
    ['invalid_rule', createCommandRule('allow', 'make', { project: 'shop' })],
    ['invalid_rule', createCommandRule('allow', 'make', { expires_at: '2020-01-01T00:00:00Z' })],
    ['invalid_rule', createCommandRule('allow', `mytool ${TOKEN}`)],
    ['invalid_rule', createCommandRule('allow', 'mytool --password Tr0ub4dor3x')],
    ['invalid_rule', createCommandRule('deny', 'make', { note: `Use ${TOKEN}` })],
  ];
  for (const [code, rule] of invalidRules)
    expect(() => h.saveRules(createCommandRule('allow', 'ok'), rule), JSON.stringify(rule)).toThrow(
      withCode(code),
    );
  expect(h.listRules()).toHaveLength(1);
});

test('the signed decision names each rule’s digest, and the verifier checks the rules in a chain', async () => {
  const h = await startRulesHarness();
  const [ruleId] = h.saveRules(createCommandRule('allow', 'mytool'));
  const [builtIn, saved] = h.listRules();
  const getCompletedChain = async (command) => {
    const { execution_id } = await h.proposeCommand(command);
    await h.requestOk('POST', `/v1/actions/${execution_id}/claim`);
    await h.requestOk('POST', `/v1/actions/${execution_id}/report`, { status: 'completed' });
    return h.getChain(execution_id);
  };
  const compound = await getCompletedChain('mytool | wc -l');
  expect(compound.decision.authentication.credential_id).toBe(`${saved.digest} ${builtIn.digest}`);
  const chain = await getCompletedChain('mytool');
  expect(chain.decision.authentication).toMatchObject({ method: 'rule', proof_digest: saved.digest });
  expect(chain.rules.map(digestJson)).toEqual([saved.digest]);

  h.workspace.rules.editor.deleteRule(ruleId);
  const keys = h.workspace.vault.signer.getManifest();
  const getCodes = (value) => verifyChain(value, keys).problems.map(({ code }) => code);
  expect(getCodes(await h.getChain(chain.action.execution_id))).toEqual([]);
  expect(getCodes(compound)).toEqual([]);
  expect(getCodes({ ...chain, rules: undefined })).toEqual(['rule_missing']);
  expect(getCodes({ ...chain, rules: [{ ...chain.rules[0], bounds: {} }] })).toEqual(['rule_mismatch']);
  expect(getCodes({ ...compound, rules: compound.rules.slice(1) })).toEqual(['rule_mismatch']);
});

test('a rule that is removed or added before the claim or the click still takes effect', async () => {
  const h = await startRulesHarness();
  const [id] = h.saveRules(createCommandRule('allow', 'mytool'));
  const allowed = await h.proposeCommand('mytool');
  h.workspace.rules.editor.setEnabled(id, false);
  h.saveRules(createCommandRule('allow', 'mytool', { project: h.project }));
  await expect(h.requestOk('POST', `/v1/actions/${allowed.execution_id}/claim`)).rejects.toMatchObject({
    code: 'policy_changed',
  });

  const pending = await h.proposeCommand('othertool');
  h.saveRules(createCommandRule('deny', 'othertool'));
  expect(() => h.clickApprove(pending.execution_id)).toThrow(withCode('denied_by_rule'));
});

test('widening authority over a class with step-up needs step-up, and narrowing it does not', async () => {
  const h = await startRulesHarness();
  const { editor } = h.workspace.rules;
  h.workspace.policies.set(COMMAND, { ...DEFAULT_POLICY, step_up: true });
  const [denyId] = h.saveRules(createCommandRule('deny', 'mytool'));
  const widenings = [
    (proof?) => editor.saveRules({ rules: [createCommandRule('allow', 'make')] }, 'editor', proof),
    (proof?) =>
      editor.saveRules({ rules: [createCommandRule('deny', 'mytool x')], replaces: denyId }, 'editor', proof),
    (proof?) => editor.setEnabled(denyId, false, proof),
    (proof?) => editor.deleteRule(denyId, proof),
  ];
  for (const widen of widenings) {
    expect(() => widen()).toThrow(withCode('step_up_required'));
    widen({ method: 'passphrase', credential_id: 'test' });
  }
  expect(h.listRules().map((rule) => rule.description)).toEqual([
    'read-only commands or git through Countersign',
    '“make …”',
  ]);
});

test('a dry run stores nothing, needs the grant, and shows no rule that did not decide', async () => {
  const h = await startRulesHarness();
  const other = h.pairAgent('Other');
  h.saveRules(
    createCommandRule('deny', 'mytool', { agent_id: other.agent.id }),
    createCommandRule('allow', 'git'),
  );
  expect(await h.checkCommand('ls; mytool')).toMatchObject({
    effect: 'ask',
    rules: [],
    part_effects: ['allow', 'ask'],
  });
  expect(await h.checkCommand('mytool', { client: other })).toMatchObject({
    effect: 'deny',
    rules: [{ effect: 'deny' }],
  });
  expect(await h.checkCommand('git push')).toMatchObject({
    effect: 'ask',
    rules: [],
    flags: [{ code: 'outward' }],
  });
  expect(h.workspace.actions.listLatest(1)).toEqual([]);

  const client = h.pairAgent('Limited', { capabilities: [EDIT] });
  await expect(h.checkCommand('ls', { client })).rejects.toMatchObject({ code: 'not_granted' });
  const read = { capability: 'browser.research.read', input: { url: 'https://rules.invalid/' } };
  await expect(h.requestOk('POST', '/v1/rules/check', read)).rejects.toMatchObject({ code: 'not_host_run' });
  expect((await h.sendRequest('POST', '/v1/rules', {})).status).toBe(404);
});

test('a secret does not leave the machine unasked in a class that is allowed by default', async () => {
  const h = await startRulesHarness();
  h.workspace.providers.host.declareCapability({ id: 'chat.post', label: 'Post', approval: 'allow' });
  expect((await h.propose('chat.post', { text: 'Hello' })).status).toBe('approved');
  expect((await h.propose('chat.post', { text: TOKEN })).status).toBe('awaiting_approval');
});

test('inside a mission a rule can restrict the contract, but not widen it', async () => {
  const h = await startRulesHarness();
  const { missions } = h.workspace;
  const bounds = { project: h.project, commands: [{ tokens: ['mytool'], prefix: true }] };
  const mission_id = missions.proposeMission(h.workspace.authenticateToken(h.token), {
    title: 'Work',
    expires_at: new Date(h.now() + HOUR_MS).toISOString(),
    capabilities: [{ capability: COMMAND, approval: 'standing', bounds }],
    limits: { writes: 10 },
  });
  missions.authoriseMission(mission_id, missions.getDetail(mission_id).review.review_digest);
  h.saveRules(
    createCommandRule('allow', 'othertool'),
    createCommandRule('ask', 'mytool sync'),
    createCommandRule('deny', 'mytool reset'),
  );
  const propose = (command) =>
    h.proposeAction(COMMAND, { command, cwd: h.project }, { mission_id }).then(
      ({ execution }) => execution.status,
      ({ code }) => code,
    );
  expect(await Promise.all(['mytool list', 'mytool sync', 'mytool reset', 'othertool'].map(propose))).toEqual(
    ['approved', 'awaiting_approval', 'denied_by_rule', 'out_of_bounds'],
  );
});

test('a rule that was edited on disk is not loaded, and nothing runs', async () => {
  const h = await startRulesHarness();
  h.saveRules(createCommandRule('deny', 'mytool'));
  const { db } = h.workspace.vault;
  const sql = `UPDATE records SET value = replace(value, '"deny"', '"allow"') WHERE name LIKE 'rule/%'`;
  await h.restartWorkspace({ between: () => editPlaintext(db, sql) });
  expect(h.listRules()).toHaveLength(1);
  await expect(h.proposeCommand('mytool')).rejects.toMatchObject({ code: 'custody_hold' });
});

test('a rule counts each action once when their commit group is rolled back and retried', async () => {
  const h = await startRulesHarness();
  h.saveRules(createCommandRule('allow', 'mytool'));
  const { db } = h.workspace.vault;
  const commitInGroup = db.commitInGroup.bind(db);
  let evaluationCount = 0;
  db.commitInGroup = (work) => {
    const result = commitInGroup(() => (evaluationCount++, work()));
    commitInGroup(() => {
      throw new Error('This job rolls the group back.');
    }).catch(() => {});
    return result;
  };
  // On a slow machine the time limit of a group would otherwise split it.
  using _clock = vi.spyOn(performance, 'now').mockReturnValue(0);
  expect((await h.proposeCommand('mytool list')).status).toBe('approved');
  expect([evaluationCount, h.listRules().at(-1).use_count]).toEqual([2, 1]);
});
