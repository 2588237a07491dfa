import { expect, onTestFinished, test } from 'vitest';
import { startPracticeGitHub } from '../../practice/github/index.ts';
import { startPracticeMail } from '../../practice/mail/index.ts';
import type { ActionDetail } from '../../shared/actions/action.ts';
import type { EmailPayload } from '../../shared/providers/mail/capabilities.ts';
import { DAY_MS } from '../../shared/time.ts';
import { createTemporaryHome } from '../custody/testing/vault.ts';
import {
  clause,
  newBranch,
  refused,
  repository,
  startMissions,
  startWithGitHub,
} from '../missions/testing/missions.ts';
import { parseRule } from '../rules/parse-rule.ts';

const [SEND, DRAFT] = ['email.send.external', 'gmail.draft.create'];
const [HOME, WORK] = ['sam@home.example', 'sam@work.example'];
const DRAFTS = { capability: DRAFT, approval: 'standing', bounds: { recipients: ['*'] } };

async function startWithMail() {
  const missions = await startMissions();
  const { app } = missions;
  const servers = {};
  async function connectAccount(address, overrides = {}) {
    const mail = (servers[address] ??= await startPracticeMail({ dir: createTemporaryHome() }));
    onTestFinished(() => mail.close());
    const aliases = [address.replace('sam', 'sales')];
    await app.workspace.providers.mail.connect({
      ...mail.settings,
      address,
      aliases,
      save_sent: false,
      ...overrides,
    });
    await app.workspace.gate.waitUntilIdle();
  }
  const getDetail = (id) => app.workspace.gate.getDetail(id) as ActionDetail & { payload: EmailPayload };
  async function proposeEmail(input = {}, client = app, capability = SEND, extra = {}) {
    const email = { to: 'dana@client.example', subject: crypto.randomUUID(), body: 'Text', ...input };
    const { execution } = await client.proposeAction(capability, email, extra);
    await app.workspace.gate.waitUntilIdle();
    return getDetail(execution.execution_id);
  }
  await connectAccount(HOME);
  return { ...missions, servers, connectAccount, getDetail, proposeEmail };
}

test('`account` or `from` selects the account, and an ambiguous proposal lists the choices', async () => {
  const { app, servers, connectAccount, proposeEmail } = await startWithMail();
  await connectAccount(WORK);
  await refused(proposeEmail(), 'account_required', `${HOME}, ${WORK}`);
  await refused(proposeEmail({ account: 'other@example.org' }), 'unknown_account');
  await refused(proposeEmail({ account: HOME, from: WORK }), 'wrong_sender');
  expect((await proposeEmail({ from: 'Sales <Sales@Work.example>' })).payload.account).toBe(WORK);

  const { id } = await proposeEmail({ account: WORK.toUpperCase() });
  expect((await app.approveAndWait(id)).receipt.result.account).toBe(WORK);
  expect([servers[HOME].accepted, servers[WORK].accepted]).toMatchObject([[], [{ from: WORK }]]);
});

test('a second account is outside default grants until it is granted, and a withdrawn grant holds its request', async () => {
  const { app, connectAccount, proposeEmail, getDetail } = await startWithMail();
  const { agents } = app.workspace;
  const agent = app.pairAgent('Default', { accounts: undefined });
  await connectAccount(WORK);
  expect((await proposeEmail({}, agent)).payload.account).toBe(HOME);
  await refused(proposeEmail({ from: WORK }, agent), 'not_granted');
  await refused(proposeEmail({ account: WORK }, agent), 'not_granted');
  await expect(proposeEmail({ account: 'x' }, agent)).rejects.toThrow(`You may use: ${HOME}.`);

  const grant = { agent_id: agent.agent.id, list: 'accounts', name: `mail:${WORK}` };
  expect(agents.missingGrants.listGrants()).toMatchObject([grant]);
  agents.missingGrants.addGrant(grant);
  expect(agents.get(agent.agent.id).grants.accounts).toEqual({ mail: [HOME, WORK] });
  const { id } = await proposeEmail({ account: WORK }, agent);
  agents.setGrants(agent.agent.id, agent.agent.grants);
  expect(getDetail(id).hold).toMatchObject({ code: 'not_granted' });

  app.workspace.providers.mail.disconnect(HOME);
  await connectAccount('sam@third.example');
  await refused(proposeEmail({}, agent), 'not_granted');
});

test('a request keeps its account through an edit, and only changes to that account disturb it', async () => {
  const { app, connectAccount, proposeEmail, getDetail } = await startWithMail();
  const { gate, providers } = app.workspace;
  await connectAccount(WORK);
  const { id: original } = await proposeEmail({ account: WORK });
  await gate.editAction(original, { to: 'dana@client.example', subject: 'Edited', body: 'Text' });
  const id = getDetail(original).superseded_by;
  await connectAccount(HOME, { name: 'Renamed' });
  expect(getDetail(id)).toMatchObject({
    status: 'awaiting_approval',
    hold: null,
    payload: { account: WORK },
  });
  await refused(connectAccount(HOME, { replaces: WORK }), 'account_exists');

  providers.mail.disconnect(WORK);
  await gate.waitUntilIdle();
  expect(getDetail(id)).toMatchObject({ superseded_by: null, hold: { code: 'not_connected' } });
  await connectAccount(WORK);
  expect(getDetail(getDetail(id).superseded_by)).toMatchObject({ hold: null, payload: { account: WORK } });
});

test('a mission and its children stay with their account, whatever else is connected or changed', async () => {
  const { app, active, request, view, connectAccount, proposeEmail } = await startWithMail();
  const mission_id = await active([DRAFTS]);
  await connectAccount(WORK);
  expect(await proposeEmail({}, app, DRAFT, { mission_id })).toMatchObject({
    status: 'completed',
    payload: { account: HOME },
  });
  await refused(proposeEmail({ account: WORK }, app, DRAFT, { mission_id }), 'out_of_bounds');
  expect(view(await request([DRAFTS], { parent_id: mission_id })).capabilities[0].bounds.account).toBe(HOME);
  await refused(request([DRAFTS]), 'account_required');

  const second = await active([{ ...DRAFTS, bounds: { recipients: ['*'], account: WORK } }]);
  await connectAccount(WORK, { name: 'Renamed' });
  expect([view(mission_id).status, view(second).status]).toEqual(['active', 'suspended']);
});

test('a rule names an account in any case, and an allow rule is bound to one', async () => {
  const { app } = await startWithGitHub();
  const { rules, vault } = app.workspace;
  const parseAccount = (effect, account?) =>
    parseRule(rules, {
      effect,
      capability: 'git.ref.push',
      bounds: { repository, ...(account && { account }) },
    }).bounds.account;
  expect([parseAccount('deny', 'Practice'), parseAccount('deny'), parseAccount('allow')]).toEqual([
    'practice',
    undefined,
    'practice',
  ]);
  vault.accounts.saveAccount('github', 'ada', vault.openConnection('github').get().secret);
  expect(() => parseAccount('allow')).toThrow(expect.objectContaining({ code: 'invalid_bounds' }));
});

test('each send is watched in its own mailbox, and one failing account does not stop the other', async () => {
  const { app, servers, connectAccount, proposeEmail, getDetail } = await startWithMail();
  await connectAccount(WORK);
  const sent = [await proposeEmail({ account: HOME }), await proposeEmail({ account: WORK })];
  for (const { id } of sent) await app.approveAndWait(id);
  for (const { payload } of sent) {
    const headers = `From: dana@client.example\r\nMessage-ID: <${payload.subject}@client.example>\r\nIn-Reply-To: ${payload.message_id}`;
    servers[WORK].folders.INBOX.add(Buffer.from(`${headers}\r\n\r\nThanks\r\n`));
  }
  servers[HOME].faults.refuseLogin = true;
  await app.advanceClockAndRunTasks(8 * DAY_MS);
  expect(sent.map(({ id }) => getDetail(id).outcomes.map(({ signal }) => signal))).toEqual([
    ['unknown'],
    ['responded'],
  ]);
});

test('the same login on another GitHub server is another account, outside existing missions', async () => {
  const { app, github, active, act } = await startWithGitHub();
  const mission_id = await active([clause('branch.create')]);
  const other = await startPracticeGitHub({ dir: createTemporaryHome() });
  onTestFinished(() => other.close());
  await app.workspace.providers.github.connect(other.settings);
  const account = `practice@${new URL(other.settings.server).host}`;
  const [capability, input] = newBranch('a');
  await refused(act(undefined, [capability, input]), 'account_required', account);
  await refused(act(mission_id, [capability, { ...input, account }]), 'out_of_bounds');

  await app.approveAndWait((await act(undefined, [capability, { ...input, account }])).execution_id);
  expect([github.git.getHead('agent/a'), other.git.getHead('agent/a')]).toEqual([null, expect.any(String)]);
  expect((await act(mission_id, [capability, input])).status).toBe('completed');
  expect(github.git.getHead('agent/a')).not.toBeNull();
});
