import { once } from 'node:events';
import { createServer } from 'node:http';
import { expect, onTestFinished, test, vi } from 'vitest';
import { createRow } from '../../client/report/rows.ts';
import { DEFAULT_POLICY } from '../../shared/actions/policy-setting.ts';
import { PROJECT_CODE_WARNING } from '../../shared/policy/rule-descriptor.ts';
import {
  getReportErrorCodes,
  parseExportedActions,
  resealExport,
  verifyText,
} from '../export/testing/evidence.ts';
import { startHttpService } from '../providers/testing/http-service.ts';
import { approveAndAllow, getActionRules } from './action-rules.ts';
import { suggestRules } from './history-analysis.ts';
import { COMMAND, createCommandRule, startRulesHarness } from './testing/harness.ts';

const WEB_READ = 'browser.research.read';
const withCode = (code) => expect.objectContaining({ code });

test('one click approves, saves exactly the choice that was shown, and lists what it covers', async () => {
  const h = await startRulesHarness();
  const edit = await h.proposeEdit('src/app.ts');
  const covered = await h.proposeCommand('npm test');
  const flagged = await h.proposeCommand('npm test && git push');
  await h.proposeCommand('npm test', { client: h.pairAgent('Other') });
  expect(h.getOffer(flagged.execution_id)).toBeNull();
  const { choices, default_choice } = h.getOffer(edit.execution_id);
  const shown = choices.find(({ id }) => id === default_choice);
  expect(shown).toMatchObject({ scope: `for Test agent in ${h.project}`, warnings: [PROJECT_CODE_WARNING] });

  const result = h.acceptOffer(edit);
  expect(result.covered.map(({ id }) => id)).toEqual([covered.execution_id]);
  expect(h.workspace.gate.getDetail(edit.execution_id)).toMatchObject({
    status: 'approved',
    decided_by: 'click',
  });
  expect(h.listRules().slice(1).toReversed()).toMatchObject(shown.rules);
  expect(h.workspace.gate.getDetail(covered.execution_id).status).toBe('awaiting_approval');

  const next = await h.proposeEdit('README.md');
  expect(next.status).toBe('approved');
  expect(getActionRules(h.workspace.rules, next.execution_id).rules).toEqual([shown.rules[0]]);
});

test('nothing is approved or saved unless both digests match and the approval succeeds', async () => {
  const h = await startRulesHarness();
  const { execution_id: id, input_hash } = await h.proposeCommand('mytool list');
  const acceptance = { id, input_hash, choice_digest: h.getOffer(id).choices[0].digest };
  const accept = (change) => () => approveAndAllow(h.workspace.rules, { ...acceptance, ...change });
  expect(accept({ scope: { all_agents: true } })).toThrow(withCode('offer_changed'));
  expect(accept({ input_hash: 'other' })).toThrow(withCode('digest_mismatch'));
  h.workspace.gate.setPaused(true);
  expect(accept({})).toThrow(withCode('paused'));
  h.workspace.gate.setPaused(false);
  expect(h.listRules()).toHaveLength(1);
  expect((await h.checkCommand('mytool list')).effect).toBe('ask');
  accept({})();
  expect(accept({})).toThrow(withCode('not_pending'));
});

test('an offer can add groups, and there is none where no rule would let the action run', async () => {
  const h = await startRulesHarness();
  h.acceptOffer(await h.proposeCommand('mytool list'), 'exact', { groups: ['git'], all_agents: true });
  const client = h.pairAgent('Other');
  const commands = ['mytool list', 'git add .', 'mytool list -a', 'npm test'];
  const checks = await Promise.all(commands.map((command) => h.checkCommand(command, { client })));
  expect(checks.map(({ effect }) => effect)).toEqual(['allow', 'allow', 'ask', 'ask']);

  h.saveRules(createCommandRule('ask', 'make'));
  expect(getActionRules(h.workspace.rules, (await h.proposeCommand('ls; make')).execution_id)).toMatchObject({
    offer: null,
    rules: [{ definition: { effect: 'ask' } }],
    part_effects: ['allow', 'ask'],
  });
  h.workspace.policies.set(COMMAND, { ...DEFAULT_POLICY, always_ask: true });
  expect(h.getOffer((await h.proposeCommand('npm test')).execution_id)).toBeNull();
});

test('the default offer for a declared class keeps its identifiers and amounts, and frees its text', async () => {
  const h = await startRulesHarness();
  h.workspace.providers.host.declareCapability({ id: 'chat.post', label: 'Post', approval: 'ask' });
  const post = (input) => h.propose('chat.post', input);
  h.acceptOffer(await post({ channel: 'builds', text: 'The build passed' }));
  expect(h.listRules()[1].description).toBe(
    'calls of chat.post where channel is "builds" with no arguments other than channel, text',
  );
  const inputs = [
    { channel: 'builds', text: 'It failed' },
    { channel: 'all' },
    { channel: 'builds', pin: true },
    {},
  ];
  const statuses = (await Promise.all(inputs.map(post))).map(({ status }) => status === 'approved');
  expect(statuses).toEqual([true, false, false, false]);
});

test('a rule for a web host stays with its agent, and a redirect cannot reach a denied host', async () => {
  const h = await startRulesHarness();
  const { web } = h.workspace.providers;
  const target = await startHttpService(() => '{}');
  const redirector = await startRedirector(target.url);
  for (const url of [target.url, redirector]) web.allowHost(url, { private: true });
  h.saveRules({ effect: 'deny', capability: WEB_READ, bounds: { hosts: new URL(target.url).host } });
  await expect(h.propose(WEB_READ, { url: target.url })).rejects.toMatchObject({ code: 'denied_by_rule' });
  expect((await h.proposeAction(WEB_READ, { url: redirector })).ending.code).toBe('redirect_not_allowed');

  const provider = h.workspace.registry.requireProvider(WEB_READ);
  vi.spyOn(provider, 'execute').mockResolvedValue({ kind: 'confirmed', signal: 'page_read', result: {} });
  h.acceptOffer(await h.propose(WEB_READ, { url: 'https://docs.invalid/a' }));
  await h.workspace.gate.waitUntilIdle();
  const read = async (url, client?) => (await h.propose(WEB_READ, { url }, client)).status;
  expect(await read('https://docs.invalid/b')).toBe('completed');
  expect(await read('https://api.docs.invalid/b')).toBe('awaiting_approval');
  expect(await read('https://docs.invalid/b', h.pairAgent('Other'))).toBe('awaiting_approval');
});

async function startRedirector(location) {
  const server = createServer((_request, response) => response.writeHead(302, { location }).end());
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  return `http://127.0.0.1:${server.address().port}/`;
}

test('an export carries the rule, and does not verify with another', async () => {
  const h = await startRulesHarness();
  await h.proposeCommand('ls');
  const text = await h.requestOk('POST', '/v1/exports', {});
  const [action] = parseExportedActions(text);
  expect(getReportErrorCodes(await verifyText(text))).toEqual([]);
  expect(action.chain.rules).toEqual([h.listRules()[0].definition]);
  expect(createRow(JSON.stringify(action), 'UTC').details.Rules).toEqual([
    expect.stringMatching(/^Allow read-only commands/),
  ]);
  const forged = await resealExport(text, h.workspace.vault.signer, (entries) => {
    entries.find(({ type }) => type === 'action').chain.rules[0].bounds = {};
  });
  expect(getReportErrorCodes(await verifyText(forged))).toEqual(['rule_mismatch']);
});

test('a review replays history without saving, and suggestions skip what was rejected', async () => {
  const h = await startRulesHarness();
  const { editor } = h.workspace.rules;
  for (const command of [
    'npm test',
    'npm run build',
    'git add .',
    'mytool',
    'mytool',
    'git push',
    'git push',
  ])
    h.clickApprove((await h.proposeCommand(command)).execution_id);
  h.workspace.gate.rejectActions([(await h.proposeCommand('mytool')).execution_id], '');
  await h.proposeCommand('ls');

  const rules = [createCommandRule('allow', 'git'), createCommandRule('deny', 'ls')];
  expect((await editor.reviewRules({ rules })).replay).toMatchObject({
    action_count: 9,
    changes: [
      { title: 'Run ls', before: 'allow', after: 'deny' },
      { title: 'Run git add .', before: 'ask', after: 'allow' },
    ],
  });
  expect(h.listRules()).toHaveLength(1);

  const suggestions = await suggestRules(h.workspace.rules);
  expect(suggestions).toMatchObject([{ prompt_count: 3 }]);
  h.saveRules(...suggestions[0].rules.map(({ definition }) => definition));
  expect(await suggestRules(h.workspace.rules)).toEqual([]);
});
