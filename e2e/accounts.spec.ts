import { OAUTH_CLIENT_ID, startOAuthServer } from '../electron/accounts/testing/oauth-server.ts';
import { startOAuthGitHub, startOAuthSmtp } from '../electron/accounts/testing/oauth-services.ts';
import { DOVECOT_SKIP_REASON, startDovecot } from '../electron/providers/mail/testing/dovecot.ts';
import { HOUR_MS, formatIsoTimestamp } from '../shared/time.ts';
import { inspectScreen } from './support/inspect.ts';
import { expect, test } from './support/test.ts';
import { getDecisionButtons, openScreen, proposeEmail } from './window.ts';

const ADDRESS = 'ada@example.org';

test('mail and GitHub sign in by OAuth, work through token expiry, and are renewed with one click', async ({
  launch,
}) => {
  test.skip(Boolean(DOVECOT_SKIP_REASON), String(DOVECOT_SKIP_REASON));
  const [app, oauth] = await Promise.all([launch(), startOAuthServer()]);
  const [smtp, dovecot, github] = await Promise.all([
    startOAuthSmtp(oauth),
    startDovecot('password', `${oauth.issuer}/me`),
    startOAuthGitHub(oauth, app.github.settings),
  ]);
  const { page, api } = app;
  const dialog = page.getByRole('dialog');
  const getButton = (name) => page.getByRole('button', { name, exact: true });
  const fillField = (label, value) => dialog.getByLabel(label, { exact: true }).fill(String(value));
  const listAccountNames = async () =>
    (await app.callChannel('accounts.list', undefined)).flatMap(({ accounts }) =>
      accounts.map(({ name }) => name),
    );
  const githubAccount = `ada@${new URL(github.server).host}`;

  await app.electron.evaluate(async ({ shell }) => {
    globalThis.openedUrls = [];
    shell.openExternal = async (url) => void globalThis.openedUrls.push(url);
  });
  async function waitForBrowserUrl() {
    await expect.poll(() => app.electron.evaluate(async () => globalThis.openedUrls.length)).toBe(1);
    return app.electron.evaluate(async () => globalThis.openedUrls.pop());
  }
  async function signInAs(user) {
    oauth.state.user = user;
    const url = await waitForBrowserUrl();
    if (url.endsWith('/device')) await oauth.enterUserCode(await page.locator('.user-code').innerText());
    else await oauth.openBrowser(url);
  }

  try {
    const initialNames = await listAccountNames();
    await test.step('a denied, mismatched or abandoned mail sign-in stores nothing', async () => {
      await openScreen(page, 'Connections');
      await getButton('Add a mail account…').click();
      await fillField('Email address', 'ada@firm.internal');
      await getButton('Find settings').click();
      await expect(dialog.getByText('publishes no settings')).toBeVisible();
      await fillField('Email address', ADDRESS);
      await dialog.getByText('Microsoft', { exact: true }).click();
      await dialog.getByText('How to get a client id').click();
      await inspectScreen(app, 'mail-connect-microsoft');
      await dialog.getByText('Another provider').click();
      await dialog.getByText('Browser sign-in').click();
      await fillField('Issuer', oauth.issuer);
      await fillField('Client id', OAUTH_CLIENT_ID);
      for (const [protocol, { host, port }] of Object.entries({ SMTP: smtp.server, IMAP: dovecot.server })) {
        await fillField(`${protocol} server`, host);
        await fillField(`${protocol} port`, port);
        await dialog.getByLabel(`${protocol} security`).selectOption('none');
      }
      for (const [user, message] of [
        [null, 'was declined'],
        ['eve@example.org', 'You signed in as eve@example.org'],
      ]) {
        await getButton('Sign in and connect').click();
        await signInAs(user);
        await expect(dialog.getByRole('alert')).toContainText(message);
      }
      await inspectScreen(app, 'mail-connect-oauth');

      await getButton('Sign in and connect').click();
      const listener = new URL(await waitForBrowserUrl()).searchParams.get('redirect_uri');
      await dialog.getByLabel('Your name').press('Escape');
      await expect
        .poll(() =>
          fetch(listener).then(
            () => 'open',
            () => 'closed',
          ),
        )
        .toBe('closed');
      expect(await listAccountNames()).toEqual(initialNames);
    });

    await test.step('both sign-ins add an account', async () => {
      await getButton('Sign in and connect').click();
      await signInAs(ADDRESS);
      await expect(dialog).toBeHidden();
      await getButton('Add a GitHub account…').click();
      await dialog.getByText('Browser sign-in').click();
      await fillField('Server', github.server);
      await fillField('Client id', OAUTH_CLIENT_ID);
      await getButton('Sign in').click();
      await signInAs(null);
      await expect(dialog.getByRole('alert')).toContainText('was declined');
      await getButton('Sign in').click();
      await expect(dialog.getByText('Enter this code')).toBeVisible();
      await inspectScreen(app, 'github-device-code');
      await signInAs('ada');
      await expect(dialog).toBeHidden();
      expect(await listAccountNames()).toEqual(
        expect.arrayContaining([...initialNames, ADDRESS, githubAccount]),
      );
    });

    await test.step('tokens expire in a mission, and nothing is suspended or repeated', async () => {
      const { repository } = app.github;
      const { body } = await api.sendRequest('POST', '/v1/missions', {
        title: 'Prepare the release',
        expires_at: formatIsoTimestamp(Date.now() + HOUR_MS),
        capabilities: [
          {
            capability: 'gmail.draft.create',
            approval: 'standing',
            bounds: { account: ADDRESS, recipients: ['*@client.example'] },
          },
          {
            capability: 'github.branch.create',
            approval: 'standing',
            bounds: { account: githubAccount, repository, branches: ['agent/*'] },
          },
        ],
      });
      const { mission_id } = body.mission;
      await openScreen(page, 'Inbox');
      await getButton('Authorise').click();
      const getStatus = async () =>
        (await api.sendRequest('GET', `/v1/missions/${mission_id}`)).body.mission.status;
      await expect.poll(getStatus).toBe('active');
      for (const name of ['one', 'two']) {
        for (const [capability, input] of [
          ['gmail.draft.create', { to: 'dana@client.example', subject: name, body: name }],
          ['github.branch.create', { repository, branch: `agent/${name}`, base: 'main' }],
        ] as const) {
          const { execution } = await api.proposeAction(capability, input, { mission_id });
          expect((await api.waitForAction(execution.execution_id)).execution.status).toBe('completed');
        }
        oauth.expireAccessTokens();
      }
      expect(await getStatus()).toBe('active');
      expect(await dovecot.fetchMessages(ADDRESS, 'Entwürfe')).toHaveLength(2);
      expect(github.state.requests.filter((line) => line.startsWith('POST'))).toHaveLength(2);
    });

    await test.step('an expired sign-in shows on the card and the request, which one click renews', async () => {
      const id = await proposeEmail(app, 'Quote 118', { from: ADDRESS });
      oauth.revokeGrants();
      await openScreen(page, 'Connections');
      await getButton(`Test ${ADDRESS}`).click();
      await expect(page.getByText('Sign-in expired')).toBeVisible();
      await inspectScreen(app, 'accounts');
      await openScreen(page, 'Inbox');
      await expect(page.getByText('The sign-in has expired')).toBeVisible();
      await expect(getDecisionButtons(page).approve).toBeDisabled();
      await inspectScreen(app, 'sign-in-expired');
      await getButton('Sign in again').click();
      await signInAs(ADDRESS);
      await getDecisionButtons(page).approve.click();
      expect((await api.waitForAction(id)).execution).toMatchObject({
        execution_id: id,
        status: 'completed',
      });
      expect(smtp.accepted).toMatchObject([{ user: ADDRESS }]);
    });

    await test.step('an agent’s grants list the accounts', async () => {
      await openScreen(page, 'Agents');
      await page
        .getByRole('button', { name: /grants/i })
        .first()
        .click();
      await dialog.getByLabel('Every mail account, including').uncheck();
      await dialog
        .getByRole('group', { name: 'May use these mail accounts' })
        .getByLabel('sam@practice.example')
        .uncheck();
      await inspectScreen(app, 'account-grants');
      await dialog.getByRole('button', { name: 'Save' }).click();
      await expect(dialog).toBeHidden();
      const id = await proposeEmail(app, 'Quote 119');
      expect((await app.callChannel('actions.detail', { id })).payload.account).toBe(ADDRESS);
    });
  } finally {
    await Promise.all([oauth.close(), smtp.close(), dovecot.close(), github.close()]);
  }
});
