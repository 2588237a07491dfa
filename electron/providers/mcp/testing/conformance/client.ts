/** The client that the conformance suite starts: it adds the server at the given URL and calls each tool through the gate. */
import { openTestVault } from '../../../../custody/testing/vault.ts';
import { listInputFields, toInputContent } from '../../../../../shared/providers/mcp/input-form.ts';
import { openWorkspace } from '../../../../workspace/workspace.ts';
import { setAllTools } from '../servers.ts';

// The person enters the address of a client metadata document as the client id. Nothing fetches this one.
const documentUrl =
  process.env['MCP_CONFORMANCE_SCENARIO'] === 'auth/basic-cimd'
    ? 'https://conformance-test.local/client-metadata.json'
    : undefined;
const { client_id = documentUrl, client_secret } = JSON.parse(process.env['MCP_CONFORMANCE_CONTEXT'] ?? '{}');
const workspace = openWorkspace(await openTestVault(), { log: () => {} });
const { mcp } = workspace.providers;
const { agent } = workspace.agents.createAgent('Conformance', {
  capabilities: ['*'],
  repositories: [],
  audit: false,
});

/** The suite's authorisation endpoint is on loopback, and redirects at once. */
const openBrowser = async (url: string) => void (await fetch(url));

// The person sends each form as it is prefilled.
workspace.events.on('attention', () => {
  for (const { id, params } of mcp.inputBroker.listRequests()) {
    const content = toInputContent(listInputFields(params.requestedSchema), new Map());
    void mcp.inputBroker.answerRequest(id, { action: 'accept', content }, 'principal');
  }
});

async function callTool(name: string) {
  const proposal = { capability: `mcp.suite.${name}`, input: name === 'add_numbers' ? { a: 1, b: 2 } : {} };
  const { id } = await workspace.gate.proposeAction({ agent, mission_id: null }, proposal);
  console.log((await workspace.gate.waitForAnswer(id, 20_000)).message);
}

try {
  const launch = {
    kind: 'http',
    url: process.argv.at(-1),
    settings: [],
    ...(client_id && { oauth: { client_id, client_secret } }),
  };
  await mcp.add('suite', launch, undefined, openBrowser);
  setAllTools(mcp, 'suite');
  for (const { name } of mcp.listServers()[0].tools) {
    await callTool(name);
    if (mcp.getSignInStatus('suite') !== 'insufficient_scope') continue;
    // The person chooses "Sign in again", and the agent repeats the call.
    await mcp.signInAgain('suite', undefined, openBrowser);
    await callTool(name);
  }
} catch (error) {
  // Some scenarios expect a refusal. The suite's own checks decide the result.
  console.error(error.message);
} finally {
  await workspace.close();
}
