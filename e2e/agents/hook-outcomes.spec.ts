/** Hooked calls of the real Claude Code that end without a report, or without a decision. */
import { existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { inspectScreen } from '../support/inspect.ts';
import type { App } from '../support/test.ts';
import { getDecisionButtons, openScreen } from '../window.ts';
import { expect, test } from './support/test.ts';

const ESCAPE = '\x1b';
const INTERACTIVE = { terminal: true, args: ['--permission-mode', 'default', 'Follow the script.'] };
const NOT_REPORTED = { status: 'outcome_unknown', ending: { code: 'not_reported' } };
const WITHDRAWN = { status: 'revoked', ending: { code: 'withdrawn' } };

/** Returns the id of the request for `command`, once the Inbox shows it. */
async function waitForRequest(app: App, command: string): Promise<string> {
  await expect(getDecisionButtons(app.page).approve).toBeVisible();
  await expect(app.page.getByRole('main')).toContainText(command);
  return (await app.callChannel('actions.inbox')).find(({ status }) => status === 'awaiting_approval')!.id;
}

async function expectEmptyInbox({ page }: App): Promise<void> {
  await expect(page.getByText('Nothing waits for you')).toBeVisible();
  await expect(page.getByRole('main').getByRole('option')).toHaveCount(0);
}

async function approveRepeat(app: App, command: string): Promise<string> {
  const id = await waitForRequest(app, command);
  await expect(app.page.getByRole('main')).toContainText('it may have run');
  await getDecisionButtons(app.page).approve.click();
  return id;
}

const getAction = (app: App, id: string) => app.callChannel('actions.detail', { id });

test('a command that is interrupted with Esc leaves nothing in the Inbox, and runs again', async ({
  connectProgram,
}) => {
  const { app, projectDirectory, startRun } = await connectProgram('claude-code', { hook: true });
  const command = 'touch started; test -e fast || sleep 300';
  const interruptedRun = startRun([{ shell: command }], INTERACTIVE);
  const id = await waitForRequest(app, command);
  await getDecisionButtons(app.page).approve.click();
  await expect.poll(() => existsSync(join(projectDirectory, 'started'))).toBe(true);
  interruptedRun.typeText(ESCAPE);
  await expect.poll(() => interruptedRun.output).toContain('Interrupted');
  await expectEmptyInbox(app);

  writeFileSync(join(projectDirectory, 'fast'), '');
  const secondRun = startRun([{ shell: command }]);
  await waitForRequest(app, command);
  await inspectScreen(app, 'hook-repeat');
  const repeatId = await approveRepeat(app, command);
  expect(await secondRun.exitCode).toBe(0);
  expect(await getAction(app, id)).toMatchObject(NOT_REPORTED);
  expect((await getAction(app, repeatId)).status).toBe('completed');
  await expectEmptyInbox(app);

  await openScreen(app.page, 'History');
  await app.page.getByRole('option').filter({ hasText: 'Not reported' }).click();
  await expect(app.page.getByRole('main')).toContainText('It blocks nothing');
  await inspectScreen(app, 'hook-not-reported');
});

test("a command that the program's own deny rule refuses leaves nothing in the Inbox, and blocks nothing", async ({
  connectProgram,
}) => {
  const { app, projectDirectory, startRun } = await connectProgram('claude-code', { hook: true });
  const settingsPath = join(projectDirectory, '.claude/settings.json');
  mkdirSync(join(projectDirectory, '.claude'));
  writeFileSync(settingsPath, JSON.stringify({ permissions: { deny: ['Bash(touch *)'] } }));
  const command = 'touch created';
  const refusedRun = startRun([{ shell: command }]);
  const id = await waitForRequest(app, command);
  await getDecisionButtons(app.page).approve.click();
  expect(await refusedRun.exitCode).toBe(0);
  expect(existsSync(join(projectDirectory, 'created'))).toBe(false);
  await expectEmptyInbox(app);

  rmSync(settingsPath);
  const secondRun = startRun([{ shell: command }]);
  await approveRepeat(app, command);
  expect(await secondRun.exitCode).toBe(0);
  expect(existsSync(join(projectDirectory, 'created'))).toBe(true);
  expect(await getAction(app, id)).toMatchObject(NOT_REPORTED);
  await expectEmptyInbox(app);
});

test('a command that waits while the app closes, or is killed, is denied and leaves nothing in the Inbox', async ({
  connectProgram,
}) => {
  const { app, projectDirectory, startRun } = await connectProgram('claude-code', { hook: true });
  const command = 'touch created';
  for (const kill of [false, true]) {
    const run = startRun([{ shell: command }]);
    const id = await waitForRequest(app, command);
    await expect(app.page.getByRole('main')).toContainText(/Expires in (9|10) min/);
    await app.stop({ kill });
    expect(await run.exitCode).toBe(0);
    expect(run.results[0]).toContain('Countersign did not allow this call');
    await app.start();
    await expectEmptyInbox(app);
    expect(await getAction(app, id)).toMatchObject(WITHDRAWN);
  }
  expect(existsSync(join(projectDirectory, 'created'))).toBe(false);

  const run = startRun([{ shell: command }]);
  await waitForRequest(app, command);
  await getDecisionButtons(app.page).approve.click();
  expect(await run.exitCode).toBe(0);
  expect(existsSync(join(projectDirectory, 'created'))).toBe(true);
});

test('Esc before the decision withdraws the request', async ({ connectProgram }) => {
  const { app, startRun } = await connectProgram('claude-code', { hook: true });
  const run = startRun([{ shell: 'touch created' }], INTERACTIVE);
  const id = await waitForRequest(app, 'touch created');
  run.typeText(ESCAPE);
  await expectEmptyInbox(app);
  expect(await getAction(app, id)).toMatchObject(WITHDRAWN);
});

test('the receipt of a background command says that it only started', async ({ connectProgram }) => {
  const { app, startRun } = await connectProgram('claude-code', { hook: true });
  startRun([{ tool: 'Bash', input: { command: 'sleep 3 && touch finished', run_in_background: true } }]);
  const id = await waitForRequest(app, 'sleep 3');
  await getDecisionButtons(app.page).approve.click();
  await expect(app.page.getByText('started; its end was not seen')).toBeVisible();
  expect((await getAction(app, id)).authority?.receipt?.result).toMatchObject({ background: true });
});
