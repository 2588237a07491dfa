/**
 * Serves the built `countersign mcp` over HTTP, which is all that the conformance suite speaks, and prints its URL. The
 * messages pass unchanged, except that the suite's fixed names get the bridge's prefixes. It ends with its input.
 */
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { join } from 'node:path';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { WebStandardStreamableHTTPServerTransport } from '@modelcontextprotocol/server';
import { ensureCliBuilt } from '../../../../../client/testing/cli.ts';
import { startApi } from '../../../../api/server.ts';
import { openTestVault } from '../../../../custody/testing/vault.ts';
import { openWorkspace } from '../../../../workspace/workspace.ts';
import { serveFetch, setAllTools } from '../servers.ts';

const log = () => {};
const workspace = openWorkspace(await openTestVault(), { log });
const { home } = workspace.vault;
const api = await startApi({ home, getWorkspace: () => workspace, log });
const { token } = workspace.agents.createAgent('Conformance', {
  capabilities: ['*'],
  repositories: [],
  audit: false,
});
const { mcp } = workspace.providers;
await mcp.add('suite', {
  kind: 'stdio',
  command: process.execPath,
  args: [join(import.meta.dirname, 'upstream-server.js')],
  settings: [],
});
setAllTools(mcp, 'suite');
mcp.setFeatures('suite', { resources: 'allow', prompts: 'allow', completions: 'allow', input: 'relay' });
const args = [await ensureCliBuilt(), 'mcp'];

function addPrefixes({ method, params }) {
  if (method === 'tools/call') params.name = `mcp_suite_${params.name}`;
  if (method === 'prompts/get') params.name = `suite_${params.name}`;
  if (params?.ref?.name) params.ref.name = `suite_${params.ref.name}`;
}

let session;

/** The scenarios run one after another, and each gets a new bridge process. */
async function startSession() {
  await session?.bridge.close();
  const transport = new WebStandardStreamableHTTPServerTransport({ sessionIdGenerator: randomUUID });
  const bridge = new StdioClientTransport({
    command: process.execPath,
    args,
    env: { COUNTERSIGN_HOME: home, COUNTERSIGN_TOKEN: token },
  });
  let relatedRequestId;
  transport.onmessage = (message) => {
    if (message.method && message.id !== undefined) relatedRequestId = message.id;
    addPrefixes(message);
    void bridge.send(message);
  };
  bridge.onmessage = (message) => {
    for (const tool of message.result?.tools ?? []) tool.name = tool.name.replace('mcp_suite_', '');
    transport.send(message, message.method ? { relatedRequestId } : {}).catch(console.error);
  };
  await bridge.start();
  session = { transport, bridge };
}

const http = await serveFetch(async (request) => {
  if (request.method === 'POST' && !request.headers.has('mcp-session-id')) await startSession();
  return session.transport.handleRequest(request);
});
console.log(http.url);
await once(process.stdin.resume(), 'end');
http.close();
await Promise.all([session?.bridge.close(), api.close()]);
await workspace.close();
