import { createAgentApi } from './support/api.ts';
import { inspectScreen } from './support/inspect.ts';
import { expect, test } from './support/test.ts';
import { getDecisionButtons, openScreen } from './window.ts';

const FAMILY = '👨\u200d👩\u200d👧\u200d👦';
const PERSIAN = 'می\u200cخواهم کتاب\u200cها را ببینم';

test('an agent is paired, has hidden characters marked, requires step-up, and is narrowed and revoked', async ({
  launch,
}) => {
  const app = await launch();
  const { page } = app;
  const { approve } = getDecisionButtons(page);
  const dialog = page.getByRole('dialog');
  const email = { to: 'dana@client.example', subject: 'Hello', body: `${PERSIAN} ${FAMILY}` };

  const agent = await test.step('pairing issues a token', async () => {
    const { pairing, secret } = (await app.api.sendRequest('POST', '/v1/pairings', { name: 'bot\u202e7' }))
      .body;
    await expect(page.getByText(pairing.code)).toBeVisible();
    await expect(page.getByRole('heading', { level: 2 })).toContainText('botU+202E7');
    await page.getByLabel('GitHub repositories').fill(app.practice.github.repository);
    await inspectScreen(app, 'inbox-pairing');
    await page.getByRole('button', { name: 'Pair', exact: true }).click();
    const response = await createAgentApi({ ...app.practice, token: secret }).sendRequest(
      'GET',
      `/v1/pairings/${pairing.id}?wait=10`,
    );
    expect(response.body.agent.grants.repositories).toEqual([app.practice.github.repository]);
    return createAgentApi({ ...app.practice, token: response.body.token });
  });

  await test.step('hidden characters are marked in the list, the title, the detail and the history', async () => {
    const { repository } = app.practice.github;
    const { execution } = await agent.proposeAction(
      'github.branch.create',
      { repository, branch: 'rel\u200bease', base: 'main' },
      { reason: 'for\u2066 <b>you</b>' },
    );
    expect(execution.input.branch).toBe('rel\u200bease');
    const request = page.getByRole('region', { name: 'Request' });
    await expect(page.getByRole('option')).toContainText(/relU\+200Bease.*botU\+202E7/);
    await expect(request.getByRole('heading', { level: 2 })).toContainText('relU+200Bease');
    await expect(request).toContainText('forU+2066 <b>you</b>');
    await inspectScreen(app, 'inbox-hidden');
    expect(await page.locator('body').textContent()).not.toMatch(/[\u200b\u202e\u2066]/);

    await openScreen(page, 'History');
    await page
      .getByRole('option')
      .filter({ hasText: /relU\+200Bease.*botU\+202E7/ })
      .click();
    await expect(page.getByRole('heading', { level: 2 })).toContainText('relU+200Bease');
    expect(await page.locator('body').textContent()).not.toMatch(/[\u200b\u202e\u2066]/);
    await agent.sendRequest('DELETE', `/v1/actions/${execution.execution_id}`);
  });

  await test.step('step-up is turned on', async () => {
    await openScreen(page, 'Settings');
    await page.getByRole('tab', { name: 'Policies' }).click();
    await page.getByRole('button', { name: 'Set a passphrase' }).click();
    await dialog.getByLabel('New passphrase').fill('correct horse');
    await dialog.getByLabel('Type it again').fill('correct horse');
    await page.keyboard.press('Enter');
    const stepUp = page.getByRole('switch', { name: 'Send email: step-up' });
    await stepUp.click();
    await expect(stepUp).toBeChecked();
    await inspectScreen(app, 'settings-policies');
    await openScreen(page, 'Inbox');
  });

  const { execution } = await app.api.proposeAction('email.send.external', email);

  await test.step('Persian and an emoji raise no flag', async () => {
    await expect(page.getByText(email.body)).toBeVisible();
    await expect(page.getByRole('main').locator('mark')).toHaveCount(0);
  });

  await test.step('approving takes the passphrase, and the decision says so', async () => {
    await approve.click();
    await dialog.getByLabel('Approval passphrase').fill('wrong horse');
    await page.keyboard.press('Enter');
    await expect(dialog.getByRole('alert')).toContainText('not the approval passphrase');
    expect(app.mail.accepted).toHaveLength(0);
    await dialog.getByLabel('Approval passphrase').fill('correct horse');
    await page.keyboard.press('Enter');
    await app.api.waitForAction(execution.execution_id);
    expect((await app.api.chain(execution.execution_id)).decision.authentication.method).toBe('passphrase');
  });

  await test.step('grants are narrowed, and then the agent is revoked', async () => {
    const getRefusal = async () =>
      (await agent.sendRequest('POST', '/v1/actions', { capability: 'email.send.external', input: email }))
        .body.error?.code;
    await openScreen(page, 'Agents');
    const card = page.locator('section.card').filter({ hasText: 'botU+202E7' });
    await card.getByRole('button', { name: 'Edit grants' }).click();
    await dialog.getByRole('radio', { name: 'Only these' }).check();
    await dialog.getByRole('checkbox', { name: 'Send email' }).uncheck();
    await inspectScreen(app, 'agents-grants');
    await dialog.getByRole('button', { name: 'Save grants' }).click();
    await expect(dialog).toBeHidden();
    expect(await getRefusal()).toBe('not_granted');

    await card.getByRole('button', { name: 'Revoke' }).click();
    await dialog.getByRole('button', { name: 'Revoke for good' }).click();
    await expect(page.getByText('1 revoked agent')).toBeVisible();
    expect((await agent.sendRequest('GET', '/v1/keys')).status).toBe(401);
  });
});
