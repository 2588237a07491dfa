/** The workspace and its agent API in a process of their own, with the echo class allowed. The argument is the agent count. */
import { startApi } from '../../electron/api/server.ts';
import { openTestVault } from '../../electron/custody/testing/vault.ts';
import { openWorkspace } from '../../electron/workspace/workspace.ts';
import { ECHO_CAPABILITY, echoProvider } from '../echo-provider.ts';

const providers = echoProvider
  .listProviders()
  .map((provider) => ({ ...provider, capability: { ...provider.capability, approval: 'allow' as const } }));
const vault = await openTestVault();
const workspace = openWorkspace(vault, {
  log: console.error,
  extensions: { listProviders: () => providers },
});
const api = await startApi({ home: vault.home, getWorkspace: () => workspace, log: console.error });

const grants = { capabilities: [ECHO_CAPABILITY], repositories: [], audit: false };
const tokens = Array.from(
  { length: Number(process.argv[2]) },
  (_, index) => workspace.agents.createAgent(`Agent ${index}`, grants).token,
);
process.send?.({ home: vault.home, tokens });
process.on('message', () => void workspace.history.updateIndex().then(() => process.send?.('indexed')));
process.once('disconnect', () => void api.close().then(() => workspace.close()));
