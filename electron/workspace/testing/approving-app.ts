/** The workspace and its API as a process of their own, with a principal who approves whatever arrives. */
import { join } from 'node:path';
import { startApi } from '../../api/server.ts';
import { openTestVault } from '../../custody/testing/vault.ts';
import { openWorkspace } from '../workspace.ts';
import { createFileKeychain } from './file-keychain.ts';

const [directory, settings] = process.argv.slice(2);
const home = join(directory, 'home');
const vault = await openTestVault({ home, keychain: createFileKeychain(join(directory, 'keychain')) });
const workspace = openWorkspace(vault, { log: console.error });
if (!vault.openConnection('mail').get()) await workspace.providers.mail.connect(JSON.parse(settings));
const first = workspace.agents.list().length === 0;
const paired =
  first && workspace.agents.createAgent('Mailer', { capabilities: ['*'], repositories: [], audit: false });

function approveActions(actions) {
  for (const action of actions) {
    const { status, hold } = workspace.gate.getDetail(action.id);
    if (status === 'awaiting_approval' && !hold) workspace.gate.approveActions([action]);
  }
}
workspace.events.on('actions', approveActions);

const { socket } = await startApi({ home, getWorkspace: () => workspace, log: console.error });
process.on('disconnect', () => process.exit());
process.send({ socket, token: paired?.token, hold: vault.custody.getHoldReason() });
process.once('message', () => approveActions(workspace.actions.listUnsettled()));
