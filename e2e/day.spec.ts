/** Workflows that span several screens. */
import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { createSampleMission } from '../practice/mission-samples.ts';
import { ACCOUNT } from '../practice/github/context.ts';
import { inspectScreen } from './support/inspect.ts';
import { expect, test } from './support/test.ts';
import { getDecisionButtons, openScreen, proposeEmail, getActionStatus } from './window.ts';

test('a day with a mission, a new token, a lost reply, a loop and a tampered receipt', async ({ launch }) => {
  const app = await launch();
  const { page, api, github } = app;
  const { repository } = app.practice.github;
  const { approve, reject } = getDecisionButtons(page);
  const getButton = (name: string) => app.page.getByRole('button', { name, exact: true });
  const messages = page.getByRole('log');

  const proposeMission = async () =>
    (await api.sendRequest('POST', '/v1/missions', createSampleMission(repository))).body.mission.mission_id;
  const readMission = async (id: string) => (await api.sendRequest('GET', `/v1/missions/${id}`)).body;

  await test.step('a mission is sent back with a note', async () => {
    const id = await proposeMission();
    await expect(reject).toBeEnabled();
    await page.keyboard.press('n');
    await page.keyboard.type('Leave the merge out');
    await reject.click();
    await expect(messages).toContainText('Mission rejected');
    expect(await readMission(id)).toMatchObject({
      mission: { status: 'rejected' },
      message: expect.stringContaining('Leave the merge out'),
    });
  });

  await test.step('a new token brings back a mission and a request for review', async () => {
    const id = await proposeMission();
    await getButton('Authorise').click();
    await expect(messages).toContainText('Mission authorised');
    const input = { repository, branch: 'rounding', base: 'main' };
    const branch = (await api.proposeAction('github.branch.create', input)).execution.execution_id;

    Object.assign(github.state, { token: 'a-second-token' });
    // A waiting request is prepared again by itself, unless GitHub is down just then.
    github.injectFault('repos/get', 'unavailable');
    await openScreen(page, 'Connections');
    await page.getByRole('button', { name: `Change ${ACCOUNT}` }).click();
    await page.getByLabel('Personal access token').fill(github.state.token);
    await getButton('Test and connect').click();
    await expect(page.getByRole('dialog')).toBeHidden();

    await openScreen(page, 'Inbox');
    await page.getByRole('option', { name: /Suspended/ }).click();
    await expect(page.getByText('A credential changed after you authorised')).toBeVisible();
    await inspectScreen(app, 'day-suspended');
    await getButton('Authorise').click();
    await expect(getButton('Review again')).toBeVisible();
    expect((await readMission(id)).mission.status).toBe('active');
    await expect(approve).toBeDisabled();
    await expect(page.getByText('The GitHub connection is not working')).toBeVisible();
    await inspectScreen(app, 'day-review-again');
    await getButton('Review again').click();
    await approve.click();
    expect((await api.waitForAction(branch)).execution.status).toBe('completed');
  });

  await test.step('a merge whose reply is lost is reconciled automatically, and the warning is dismissed', async () => {
    const expected_head_sha = github.git.commitFiles('rounding', { 'docs/rounding.md': '# Rounding\n' });
    const pull = { repository, head: 'rounding', base: 'main', title: 'Explain rounding' };
    const opened = (await api.proposeAction('github.pull_request.create', pull)).execution.execution_id;
    await approve.click();
    const { number } = (await api.waitForAction(opened)).receipt.result;
    await api.proposeAction('github.pull_request.merge', { repository, number, expected_head_sha });
    github.injectFault('pulls/merge', 'lose_reply');
    await approve.click();
    await expect(messages).toContainText('Outcome unknown');
    await expect(page.getByText('Nothing waits for you')).toBeVisible();
    await expect(messages).not.toContainText('Outcome unknown');
  });

  const quote =
    await test.step('forty similar actions are rejected, and the one that differs is sent', async () => {
      for (let count = 0; count < 40; count++) await proposeEmail(app, 'Reminder', { body: `Try ${count}` });
      const id = await proposeEmail(app, 'Quote 118');
      await expect(page.getByText('This agent has 40 requests waiting')).toBeVisible();
      await getButton('Select them').click();
      await getButton('Pause this agent').click();
      await expect(page.getByText('(40 times)')).toBeVisible();
      await reject.click();
      await expect(messages).toContainText('Rejected 40 requests');
      expect(await getActionStatus(app, id)).toBe('awaiting_approval');

      await getButton('Resume this agent').click();
      await expect(page.getByRole('list', { name: 'To', exact: true })).toContainText('New recipient');
      await approve.click();
      await api.waitForAction(id);
      expect(app.mail.accepted).toHaveLength(1);
      return id;
    });

  await test.step('a receipt that was edited on disk fails verification', async () => {
    await app.stop();
    const sql = `UPDATE actions SET record = replace(record, 'accepted the message', 'delivered it') WHERE id = ?`;
    const script = join(import.meta.dirname, 'support/edit-store.ts');
    await promisify(execFile)(process.execPath, [script, app.home, sql, quote], { env: app.env });
    await app.start();
    await openScreen(app.page, 'History');
    await app.page.getByRole('option', { name: /Quote 118/ }).click();
    await inspectScreen(app, 'day-doctored');
    const verdicts = app.page.getByRole('list', { name: 'Verdicts' });
    await expect(verdicts).toContainText('Claimed by a receipt that does not verify');
    await expect(verdicts).toContainText('Custody: Broken');
  });
});
