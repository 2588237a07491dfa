import { mkdirSync, realpathSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createTemporaryHome } from '../electron/custody/testing/vault.ts';
import { inspectScreen } from './support/inspect.ts';
import { expect, test } from './support/test.ts';
import { openScreen } from './window.ts';

function createSession(id, name, branch) {
  const cwd = join(realpathSync(createTemporaryHome()), name);
  mkdirSync(join(cwd, '.git'), { recursive: true });
  writeFileSync(join(cwd, '.git/HEAD'), `ref: refs/heads/${branch}\n`);
  return { session_id: `0198c3f2-7a10-7c44-9e55-3b1f20${id}`, cwd };
}

test('sessions are told apart, paused, folded, totalled, bound to a mission and ended', async ({
  launch,
}) => {
  const app = await launch();
  const { page } = app;
  const dialog = page.getByRole('dialog');
  const getButton = (name) => page.getByRole('button', { name, exact: true });
  const getRow = (text) => page.getByRole('listbox').getByRole('option').filter({ hasText: text });
  const checkout = createSession('a41c07', 'storefront', 'fix/checkout-total');
  const invoices = createSession('5be9d2', 'billing', 'main');
  const runHook = (session, command, ...flags) => {
    const event = { hook_event_name: 'PreToolUse', tool_name: 'Bash', tool_input: { command }, ...session };
    return app.runCli(['hook', ...flags], {
      input: JSON.stringify({ ...event, tool_use_id: crypto.randomUUID() }),
    });
  };
  for (const command of ['ls', 'git status', 'grep -rn total src', 'git log --oneline']) {
    const hook = { wait_seconds: 60, session_id: checkout.session_id };
    const { execution } = await app.api.proposeAction(
      'host.command.run',
      { command, cwd: checkout.cwd },
      { hook },
    );
    await app.api.claim(execution.execution_id);
    await app.api.report(execution.execution_id, { status: 'completed' });
  }

  await test.step('equal commands differ by project, branch and session, and a pause denies one', async () => {
    const [paused, approved] = [runHook(invoices, 'make test'), runHook(checkout, 'make test')];
    await expect(getRow('storefront')).toContainText(/a41c07.*fix\/checkout-total/);
    await getRow('billing').click();
    await inspectScreen(app, 'sessions-inbox');
    await getButton('Pause session').click();
    expect(await paused).toMatchObject({ code: 2, stderr: expect.stringContaining('paused this session') });
    await getRow('storefront').click();
    await getButton('Approve').click();
    expect((await approved).code).toBe(0);
  });

  await test.step('History has totals, and one row for the routine calls', async () => {
    await openScreen(page, 'History');
    await expect(getRow('4 calls without a click')).toContainText('storefront');
    await expect(getRow('')).toHaveCount(3);
    const totalsRow = page.getByRole('row', { name: /^storefront 5 1 / });
    await totalsRow.scrollIntoViewIfNeeded();
    await inspectScreen(app, 'sessions-totals');
    await totalsRow.getByRole('button').click();
    await expect(getRow('')).toHaveCount(5);
    await getButton('Clear filters').click();
    await getRow('4 calls without a click').click();
    await expect(page.getByRole('region', { name: 'Session' }).getByRole('listitem')).toHaveCount(5);
    await inspectScreen(app, 'sessions-timeline');
  });

  await test.step('a bound session works under Enforce', async () => {
    await app.callChannel('missions.set-mode', { mode: 'enforce' });
    expect((await runHook(checkout, 'ls')).code).toBe(2);
    await getButton('New mission for this project…').click();
    await expect(dialog).toContainText('Run commands');
    await dialog.getByRole('button', { name: /^Edit/ }).click();
    await dialog.getByRole('button', { name: 'Review' }).click();
    await dialog.getByRole('button', { name: 'Authorise' }).click();
    await expect(page.getByLabel('Bound to the mission').locator('option:checked')).toHaveText(
      'Work in storefront',
    );
    expect((await runHook(checkout, 'ls')).code).toBe(0);
    const [{ mission_id }] = await app.callChannel('missions.list', undefined);
    expect(
      (await runHook({ ...checkout, session_id: 'review' }, 'npm test', '--mission', mission_id)).code,
    ).toBe(0);
  });

  await test.step('the Agents screen resumes one session and ends another', async () => {
    await openScreen(page, 'Agents');
    const getItem = (text) => page.getByRole('listitem').filter({ hasText: text });
    await getItem('5be9d2').scrollIntoViewIfNeeded();
    await inspectScreen(app, 'sessions-agents');
    await getItem('5be9d2').getByRole('button', { name: 'Resume session' }).click();
    await expect(getItem('5be9d2').getByRole('button', { name: 'Pause session' })).toBeVisible();
    await getItem('a41c07').getByRole('button', { name: 'End session…' }).click();
    await dialog.getByRole('button', { name: 'End session' }).click();
    await expect(getItem('a41c07')).toContainText('Session ended');
    expect(await runHook(checkout, 'ls')).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('ended this session'),
    });
  });
});
