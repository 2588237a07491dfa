/** The workspace and its agent API in a process of their own, as in the app, with the echo server's tool allowed. */
import { startApi } from '../../electron/api/server.ts';
import { openTestVault } from '../../electron/custody/testing/vault.ts';
import { openWorkspace } from '../../electron/workspace/workspace.ts';

const discardLog = (): void => undefined;
const vault = await openTestVault();
const workspace = openWorkspace(vault, { log: discardLog });
const api = await startApi({ home: vault.home, getWorkspace: () => workspace, log: discardLog });

const args = process.argv.slice(2);
await workspace.providers.mcp.add('echo', { kind: 'stdio', command: process.execPath, args, settings: [] });
const offered = workspace.providers.mcp.listServers()[0]?.tools[0]?.offered ?? null;
workspace.providers.mcp.setTool('echo', 'note', { approval: 'allow', read_only: false }, offered);

const { token } = workspace.agents.createAgent('Bench', {
  capabilities: ['*'],
  repositories: [],
  audit: false,
});
process.send?.({ COUNTERSIGN_HOME: vault.home, COUNTERSIGN_TOKEN: token });
process.once('disconnect', () => void api.close().then(() => workspace.close()));
