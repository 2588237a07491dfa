import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { startAuthority } from '../electron/custody/testing/authority.ts';
import { createTemporaryHome } from '../electron/custody/testing/vault.ts';
import { startGnomeKeyring } from '../electron/keys/testing/gnome-keyring.ts';
import { DEFAULT_POLICY } from '../shared/actions/policy-setting.ts';
import { inspectScreen } from './support/inspect.ts';
import { type App, expect, test } from './support/test.ts';
import { lacksFeatures } from '../shared/testing/system-features.ts';

const PASSPHRASE = 'seven green lanterns';
const APPROVAL_PASSPHRASE = 'it really is me';

const getButton = ({ page }: App, name: string) => page.getByRole('button', { name, exact: true });
const getHeading = ({ page }: App, name: string) => page.getByRole('heading', { name, exact: true });
const getInboxButton = ({ page }: App) => page.getByRole('navigation').getByRole('button', { name: 'Inbox' });
const listFingerprints = async (app: App) =>
  (await app.callChannel('workspace.keys', undefined)).keys.map(({ fingerprint }) => fingerprint);

async function openKeySettings({ page }: App) {
  await page.getByRole('navigation').getByRole('button', { name: 'Settings' }).click();
  await page.getByRole('tab', { name: 'Keys and backup' }).click();
}

async function choosePassphrase({ page }: App, confirmation = PASSPHRASE) {
  await page.getByLabel('Passphrase', { exact: true }).fill(PASSPHRASE);
  await page.getByLabel('Type it again').fill(confirmation);
  await page.keyboard.press('Enter');
}

async function completeStepUp({ page }: App) {
  await page.getByLabel('Approval passphrase').fill(APPROVAL_PASSPHRASE);
  await page.keyboard.press('Enter');
}

async function acknowledgeHold(app: App) {
  await getButton(app, 'Review…').click();
  const paused = (await app.callChannel('agents.list', undefined)).filter(
    ({ status }) => status === 'paused',
  );
  for (const { name } of paused) await app.page.getByRole('dialog').getByLabel(name).check();
  await getButton(app, 'Acknowledge and resume').click();
  await expect(getButton(app, 'Review…')).toBeHidden();
}

test('a first run makes one key, and a locked keychain holds the workspace until it is unlocked', async ({
  launch,
}) => {
  test.skip(process.platform !== 'linux', 'It locks a GNOME Keyring of its own');
  const keyring = await startGnomeKeyring();
  try {
    const app = await launch({
      practice: false,
      keychain: false,
      env: keyring.env,
    });
    await expect(app.page.getByText('can go around it')).toBeVisible();
    await inspectScreen(app, 'first-run');
    await getButton(app, 'Create workspace').click();
    await expect(getInboxButton(app)).toBeVisible();
    const keys = await listFingerprints(app);

    keyring.lock();
    await app.callChannel('gate.pause', { paused: false });
    await expect(app.page.getByText('Nothing runs until your keychain is unlocked')).toBeVisible();
    await inspectScreen(app, 'keychain-banner');

    await app.restart();
    await expect(getHeading(app, 'Unlock your keychain')).toBeVisible();
    await inspectScreen(app, 'locked');
    await expect(app.callChannel('actions.inbox', undefined)).rejects.toMatchObject({ code: 'locked' });
    await keyring.unlock();
    await expect(getInboxButton(app)).toBeVisible({ timeout: 40_000 });
    expect(await listFingerprints(app)).toEqual(keys);
    expect(await app.callChannel('workspace.state', undefined)).toMatchObject({ findings: [] });

    await app.stop();
    keyring.suspendDaemon();
    await app.start();
    await expect(getHeading(app, 'Opening the workspace')).toBeVisible();
    await getButton(app, 'Verify a receipt or export').click();
    await expect(getHeading(app, 'Verify')).toBeVisible();
    await app.stop();
  } finally {
    await keyring.close();
  }
});

test('with no keychain the window explains, verifies, and takes a passphrase', async ({ launch }) => {
  test.skip(process.platform !== 'linux', 'Other systems always have a keychain');
  const app = await launch({ practice: false, keychain: false });
  await expect(app.page.getByText('There is no keychain')).toBeVisible();
  await inspectScreen(app, 'no-keychain');
  await getButton(app, 'Verify a receipt or export').click();
  await expect(getHeading(app, 'Verify')).toBeVisible();
  await inspectScreen(app, 'closed-verify');
  await getButton(app, 'Back').click();

  await getButton(app, 'Use a passphrase…').click();
  await choosePassphrase(app, 'a slip of the hand');
  await expect(app.page.getByText('The two do not match.')).toBeVisible();
  await inspectScreen(app, 'new-passphrase');
  await choosePassphrase(app);
  await expect(getInboxButton(app)).toBeVisible();
  const keys = await listFingerprints(app);

  const newPassphrase = 'nine amber harbours';
  await openKeySettings(app);
  await getButton(app, 'Change passphrase…').click();
  await app.page.getByLabel('Current passphrase').fill(PASSPHRASE);
  await app.page.getByLabel('New passphrase').fill(newPassphrase);
  await app.page.getByLabel('Type it again').fill(newPassphrase);
  await inspectScreen(app, 'change-passphrase');
  await getButton(app, 'Change passphrase').click();
  await expect(app.page.getByText('The workspace passphrase is changed')).toBeVisible();

  await app.restart();
  await app.page.getByLabel('Passphrase').fill(PASSPHRASE);
  await app.page.keyboard.press('Enter');
  await expect(app.page.getByRole('alert').filter({ hasText: 'does not open the key file' })).toBeVisible();
  await inspectScreen(app, 'passphrase');
  await app.page.getByLabel('Passphrase').fill(newPassphrase);
  await app.page.keyboard.press('Enter');
  await expect(getInboxButton(app)).toBeVisible();
  expect(await listFingerprints(app)).toEqual(keys);
});

test('a rollback is explained and held, and the mail whose record was lost is not sent again', async ({
  launch,
}) => {
  const app = await launch();
  const mail = { to: 'dana@client.example', subject: 'Quote 118', body: 'Attached.' };
  const id = (await app.api.proposeAction('email.send.external', mail)).execution.execution_id;
  await app.stop();
  const database = join(app.home, 'countersign.db');
  const earlier = readFileSync(database);
  await app.start();
  await getButton(app, 'Approve').click();
  expect((await app.api.waitForAction(id)).execution.status).toBe('completed');

  await app.stop();
  writeFileSync(database, earlier);
  await app.start();
  await expect(app.page.getByText('The database is older than the one last used here')).toBeVisible();
  await inspectScreen(app, 'hold');
  const proposePlan = () => app.api.proposeAction('agent.plan.prepare', { title: 'Next', steps: ['Go'] });
  await expect(proposePlan()).rejects.toMatchObject({ code: 'custody_hold' });
  await getButton(app, 'Review…').click();
  await inspectScreen(app, 'hold-dialog');
  await getButton(app, 'Cancel').click();
  await acknowledgeHold(app);

  expect((await app.api.waitForAction(id)).execution.status).toBe('revoked');
  expect((await app.api.waitForAction((await proposePlan()).execution.execution_id)).execution.status).toBe(
    'completed',
  );
  expect(readdirSync(app.practice.mail_dir).filter((name) => name.endsWith('.eml'))).toHaveLength(1);
});

test('a rotated, anchored workspace is backed up, and restored after its database is damaged', async ({
  launch,
}) => {
  test.skip(lacksFeatures('openssl'));
  const authority = await startAuthority();
  const [app, directory] = [await launch(), createTemporaryHome()];
  const backup = join(createTemporaryHome(), 'workspace.countersign-backup');
  const { execution } = await app.api.proposeAction('agent.plan.prepare', { title: 'Before', steps: ['Go'] });
  await app.api.waitForAction(execution.execution_id);

  await openKeySettings(app);
  await getButton(app, 'Rotate…').click();
  await getButton(app, 'Rotate key').click();
  await expect(app.page.getByText('Retired', { exact: true })).toBeVisible();
  const keys = await listFingerprints(app);
  await expect(app.page.getByText(keys[0]!)).toBeVisible();
  await inspectScreen(app, 'keys');
  await getButton(app, 'Revoke…').last().click();
  await inspectScreen(app, 'revoke');
  await getButton(app, 'Cancel').click();

  await app.stubFileDialogs(directory);
  await getButton(app, 'Choose folder…').click();
  await getButton(app, 'Set address…').click();
  await app.page.getByLabel('Address').fill(authority.url);
  await getButton(app, 'Test and turn on').click();
  await expect(app.page.getByRole('dialog')).toBeHidden();
  await getButton(app, 'Anchor now').click();
  await expect.poll(() => readdirSync(directory).filter((name) => name.endsWith('.tsr'))).toHaveLength(1);
  authority.close();
  await getButton(app, 'Check now').click();
  await expect(app.page.getByText('The log is intact.')).toBeVisible();
  await getButton(app, 'Anchor now').scrollIntoViewIfNeeded();
  await inspectScreen(app, 'anchors');

  await app.callChannel('step-up.set-passphrase', { passphrase: APPROVAL_PASSPHRASE });
  const setting = { ...DEFAULT_POLICY, step_up: true };
  await app.callChannel('policies.set', { capability: 'email.send.external', setting });
  const guess = { passphrase: PASSPHRASE, step_up: { passphrase: 'a guess' } };
  await expect(app.callChannel('workspace.backUp', guess)).rejects.toMatchObject({
    code: 'wrong_passphrase',
  });
  await app.stubFileDialogs(backup);
  await getButton(app, 'Back up…').click();
  await choosePassphrase(app);
  await completeStepUp(app);
  await expect(app.page.getByText('Last backed up')).toBeVisible();

  await app.stop();
  const database = join(app.home, 'countersign.db');
  writeFileSync(database, readFileSync(database).fill(0, 0, 100));
  // Without its practice flag, the launch does not wait for the workspace to open.
  const confirmation = await launch({ practice: false, keychain: false, home: app.home, env: app.env });
  await expect(getHeading(confirmation, 'This workspace cannot be opened')).toBeVisible();
  await inspectScreen(confirmation, 'damaged');
  await confirmation.stubFileDialogs(backup);
  await getButton(confirmation, 'Restore from a backup…').click();
  await confirmation.page.getByLabel('The backup’s passphrase').fill(PASSPHRASE);
  await inspectScreen(confirmation, 'restore');
  await getButton(confirmation, 'Restore').click();
  await expect(confirmation.page.getByText('was restored from a backup')).toBeVisible();
  await acknowledgeHold(confirmation);
  expect(await listFingerprints(confirmation)).toEqual(keys);

  const exported = join(createTemporaryHome(), 'export.jsonl');
  const anchored = join(
    directory,
    readdirSync(directory).findLast((name) => name.endsWith('.checkpoint'))!,
  );
  expect(await app.runCli(['export', '--out', exported])).toMatchObject({ code: 0 });
  expect(await app.runCli(['verify', exported, '--since', anchored])).toMatchObject({ code: 0 });

  await openKeySettings(confirmation);
  await expect(confirmation.page.getByText('Restored from a backup made')).toBeVisible();
  await getButton(confirmation, 'Restore…').click();
  await confirmation.page.getByLabel('The backup’s passphrase').fill(PASSPHRASE);
  await getButton(confirmation, 'Restore').click();
  await completeStepUp(confirmation);
  await expect(confirmation.page.getByText('was restored from a backup')).toBeVisible();
  await acknowledgeHold(confirmation);
  expect((await app.api.waitForAction(execution.execution_id)).receipt).toBeDefined();

  await test.step('a new chain verifies against the old fingerprint', async () => {
    const next = await app.api.proposeAction('agent.plan.prepare', { title: 'After', steps: ['Go'] });
    await app.api.waitForAction(next.execution.execution_id);
    await confirmation.stubFileDialogs(exported);
    await confirmation.callChannel('evidence.save-chain', { id: next.execution.execution_id });
    expect(await app.runCli(['verify', exported, '--fingerprint', keys[1]!])).toMatchObject({ code: 0 });
  });

  await test.step('a revocation shows on the backup and on the key’s receipts', async () => {
    await openKeySettings(confirmation);
    await getButton(confirmation, 'Revoke…').last().click();
    await getButton(confirmation, 'Revoke key').click();
    await confirmation.page.getByText('Back up again').scrollIntoViewIfNeeded();
    await inspectScreen(confirmation, 'backup-outdated');
    await confirmation.page.getByRole('navigation').getByRole('button', { name: 'History' }).click();
    await confirmation.page.getByRole('option', { name: /Before/ }).click();
    await expect(confirmation.page.getByText('Signed by a key that is now revoked')).toBeVisible();
  });
});
