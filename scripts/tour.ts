/** What `npm start` does where there is no display: the real app, on a virtual one, clicked by a script. */
import assert from 'node:assert/strict';
import { mkdirSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { launchApp, type App } from '../e2e/support/app.ts';
import { SAMPLE_PUSH_BRANCH } from '../practice/push-sample.ts';
import type { ActionSummary } from '../shared/actions/action.ts';
import { ROOT } from './root.ts';

const OUTPUT_DIRECTORY = join(ROOT, 'tour');

let stepCount = 0;
function printStep(text: string): void {
  console.log(`${(stepCount += 1)}. ${text}`);
}

async function saveScreenshot({ page }: App, name: string): Promise<void> {
  await page.screenshot({ path: join(OUTPUT_DIRECTORY, `${name}.png`), animations: 'disabled' });
  console.log(`   tour/${name}.png`);
}

function writeJsonFile(name: string, value: object): string {
  const file = join(OUTPUT_DIRECTORY, name);
  writeFileSync(file, `${JSON.stringify(value, null, 2)}\n`);
  return file;
}

/** Selects a waiting request, and returns once its Approve button is armed. */
async function selectAction(app: App, capability: string): Promise<ActionSummary> {
  const action = (await app.callChannel('actions.inbox', undefined)).find(
    (open) => open.capability === capability,
  );
  assert(action, `no ${capability} request is waiting`);
  await app.page.getByRole('option').filter({ hasText: action.title }).click();
  await app.page.getByRole('heading', { name: action.title }).waitFor();
  await getButton(app, 'Approve').click({ trial: true });
  return action;
}

function getButton({ page }: App, name: string): ReturnType<App['page']['getByRole']> {
  return page.getByRole('button', { name, exact: true });
}

async function approveAction(app: App, { id }: ActionSummary, buttonName = 'Approve'): Promise<void> {
  await getButton(app, buttonName).click();
  assert.equal((await app.api.waitForAction(id)).execution.status, 'completed');
}

async function runTourSteps(app: App): Promise<void> {
  const countSentMessages = (): number =>
    readdirSync(app.practice.mail_dir).filter((file) => file.endsWith('.eml')).length;

  const email = await selectAction(app, 'email.send.external');
  assert.equal(countSentMessages(), 0);
  printStep(`An agent has asked: ${email.title}. The mail server has received nothing.`);
  await saveScreenshot(app, '1-email');

  await approveAction(app, email);
  assert.equal(countSentMessages(), 1);
  printStep('One click on Approve. The mail server has received exactly one message.');

  const write = await selectAction(app, 'github.content.write');
  printStep(`The next request is shown as a diff: ${write.title}.`);
  await saveScreenshot(app, '2-diff');
  await approveAction(app, write);
  printStep('One click on Approve. The commit is in the repository.');

  const push = await selectAction(app, 'git.ref.push');
  assert.equal(app.github.git.getHead(SAMPLE_PUSH_BRANCH), null);
  printStep(`The agent has no git credential, so its push waits too: ${push.title}.`);
  await saveScreenshot(app, '3-push');
  await approveAction(app, push, 'Approve and allow similar');
  assert.notEqual(app.github.git.getHead(SAMPLE_PUSH_BRANCH), null);
  printStep('One click on Approve and allow similar. The push ran, and a rule was saved.');

  await app.page.getByRole('navigation').getByText('Rules').click();
  await app.page.getByRole('heading', { level: 1, name: 'Rules' }).waitFor();
  await app.page.getByRole('main').getByText('agent/**').first().waitFor();
  printStep('That rule lets later pushes to agent/** run without a click. A force push still asks.');
  await saveScreenshot(app, '4-rules');

  await app.page.getByRole('navigation').getByText('History').click();
  await app.page.getByRole('option').filter({ hasText: email.title }).click();
  await app.page.getByRole('heading', { name: email.title }).waitFor();
  printStep('History holds all three, each with its signed receipt.');
  await saveScreenshot(app, '5-history');

  const chain = writeJsonFile('chain.json', await app.api.chain(email.id));
  const keys = writeJsonFile('keys.json', await app.api.keys());
  await app.stop();
  printStep("The app has quit. The email's receipt verifies without it:");
  console.log('   npx countersign verify tour/chain.json --keys tour/keys.json');
  const verification = await app.runCli(['verify', chain, '--keys', keys]);
  console.log(verification.stdout.trimEnd().replaceAll(/^/gm, '   '));
  assert.equal(verification.code, 0, verification.stderr);
}

export async function playTour(): Promise<void> {
  console.log('There is no display, so here is a scripted tour of the app in a practice workspace.');
  rmSync(OUTPUT_DIRECTORY, { recursive: true, force: true });
  mkdirSync(OUTPUT_DIRECTORY);
  const app = await launchApp({ samples: true });
  try {
    printStep(`The app is open on Electron ${(await app.callChannel('app.info', undefined)).electron}.`);
    await runTourSteps(app);
  } finally {
    await app.close();
  }
}
