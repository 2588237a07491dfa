/** An MCP server on loopback that accepts only the access tokens which a real OAuth server issued for it. */
import { createMcpHandler, Server } from '@modelcontextprotocol/server';
import { startOAuthServer } from '../../../accounts/testing/oauth-server.ts';
import { serveFetch } from './servers.ts';

export async function startHostedServer() {
  const oauth = await startOAuthServer();
  const state = {
    /** The user of each tool call that ran. */
    calls: [] as string[],
    /** Counts the tool calls that arrived, with a valid token or not. */
    arrivalCount: 0,
    requiredScope: 'mcp',
    /** Overrides members of the protected resource metadata. */
    metadata: {},
  };
  const handler = createMcpHandler(({ authInfo }) => {
    const server = new Server({ name: 'notes', version: '1' }, { capabilities: { tools: {} } });
    const inputSchema = { type: 'object', properties: { text: { type: 'string', description: 'The note' } } };
    server.setRequestHandler('tools/list', () => ({ tools: [{ name: 'add_note', inputSchema }] }));
    server.setRequestHandler('tools/call', () => {
      state.calls.push(authInfo.clientId);
      return { content: [{ type: 'text', text: `Added with ${authInfo.token}` }] };
    });
    return server;
  });
  const http = await serveFetch(async (request) => {
    const metadataUrl = `${http.origin}/.well-known/oauth-protected-resource/mcp`;
    if (request.url === metadataUrl)
      return Response.json({ resource: http.url, authorization_servers: [oauth.issuer], ...state.metadata });
    const isCall = (await request.clone().text()).includes('"tools/call"');
    if (isCall) state.arrivalCount += 1;
    const token = request.headers.get('authorization')?.replace('Bearer ', '');
    const found = await oauth.findAccessToken(token);
    const createChallenge = (status: number, parameters: string) =>
      new Response(null, {
        status,
        headers: { 'www-authenticate': `Bearer resource_metadata="${metadataUrl}", ${parameters}` },
      });
    if (found?.audience !== http.url) return createChallenge(401, 'scope="mcp"');
    if (isCall && !found.scope.split(' ').includes(state.requiredScope))
      return createChallenge(403, `error="insufficient_scope", scope="${state.requiredScope}"`);
    return handler.fetch(request, { authInfo: { token, clientId: found.user, scopes: [] } });
  });
  return {
    oauth,
    state,
    launch: { kind: 'http', url: http.url, settings: [] },
    async close() {
      http.close();
      await oauth.close();
    },
  };
}
