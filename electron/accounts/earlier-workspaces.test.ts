/** The one connection of a provider in an earlier release becomes that provider's first account. */
import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { startPracticeMail } from '../../practice/mail/index.ts';
import { createTemporaryHome } from '../custody/testing/vault.ts';
import { createMachine, launchLifecycle } from '../workspace/testing/lifecycle.ts';

test.for([
  '../workspace/testing/fixtures/960057a',
  '../workspace/testing/fixtures/34b45ea',
  'testing/fixtures/6e05308',
])(
  '%s keeps its pending mail, mission and grants when second accounts are connected',
  async (path, { skip }) => {
    const fixture = join(import.meta.dirname, path);
    const expected = JSON.parse(readFileSync(join(fixture, 'expected.json'), 'utf8'));
    const machine = createMachine();
    cpSync(join(fixture, 'workspace'), machine.home, { recursive: true });
    const lifecycle = await launchLifecycle({ ...machine, now: () => Date.parse(expected.saved_at) });
    await lifecycle.unlockWorkspace(expected.passphrase);
    const workspace = lifecycle.getWorkspace();
    const { gate, missions, providers, vault } = workspace;
    expect(providers.mail.listAccounts()).toMatchObject([{ address: 'sam@practice.example' }]);
    expect(providers.github.getStatus().accounts).toMatchObject([{ account: 'practice' }]);

    const { secret } = vault.openConnection('mail').get();
    vault.accounts.saveAccount('mail', 'ada@example.org', { ...secret, address: 'ada@example.org' });
    vault.accounts.saveAccount('github', 'ada', vault.openConnection('github').get().secret);
    await gate.waitUntilIdle();
    const pending = gate.getDetail(expected.actions.find(({ status }) => status === 'awaiting_approval').id);
    expect(pending).toMatchObject({ status: 'awaiting_approval', hold: null, superseded_by: null });
    expect(missions.getDetail(expected.mission_id).mission.status).toBe('active');

    const proposeEmail = (account?) =>
      gate.proposeAction(workspace.authenticateToken(expected.token), {
        capability: 'email.send.external',
        input: { to: 'dana@client.example', subject: 'New', body: 'New.', ...(account && { account }) },
      });
    expect(gate.getDetail((await proposeEmail()).id).payload.account).toBe('sam@practice.example');
    await expect(proposeEmail('ada@example.org')).rejects.toMatchObject({ code: 'not_granted' });

    const directory = createTemporaryHome();
    const identity = { smtp: secret.smtp.port, imap: secret.imap.port, password: secret.password };
    writeFileSync(join(directory, 'servers.json'), JSON.stringify(identity));
    const servers = await startPracticeMail({ dir: directory });
    onTestFinished(() => servers.close());
    const { smtp, imap } = servers.settings;
    skip(smtp.port !== identity.smtp || imap.port !== identity.imap, 'A port of the fixture is in use');
    gate.approveActions([pending]);
    await gate.waitUntilIdle();
    expect(gate.getDetail(pending.id).status).toBe('completed');
    expect(servers.accepted).toMatchObject([{ from: 'sam@practice.example' }]);
  },
);
