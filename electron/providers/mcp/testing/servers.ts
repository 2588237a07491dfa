import { once } from 'node:events';
import { createServer } from 'node:http';
import { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import { fileURLToPath } from 'node:url';

export const EVERYTHING_LAUNCH = {
  kind: 'stdio',
  command: process.execPath,
  args: [
    fileURLToPath(import.meta.resolve('@modelcontextprotocol/server-everything/dist/index.js')),
    'stdio',
  ],
  settings: [],
};

/** Sets every tool of the server `name`. */
export function setAllTools(mcp, name: string, approval = 'allow') {
  const { tools } = mcp.listServers().find((server) => server.name === name);
  mcp.setTools(
    name,
    tools.map(({ name: tool, offered }) => ({ tool, offered, choice: { approval, read_only: false } })),
  );
}

/** Serves a handler of web requests on loopback. */
export async function serveFetch(handleRequest: (request: Request) => Promise<Response>) {
  async function serveRequest(incoming, outgoing) {
    const { method, headers } = incoming;
    const body = method === 'POST' ? await buffer(incoming) : undefined;
    const response = await handleRequest(new Request(origin + incoming.url, { method, headers, body }));
    outgoing.writeHead(response.status, Object.fromEntries(response.headers)).flushHeaders();
    await pipeline(response.body ? Readable.fromWeb(response.body) : [], outgoing);
  }
  const server = createServer(
    (incoming, outgoing) => void serveRequest(incoming, outgoing).catch(() => outgoing.destroy()),
  );
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const origin = `http://127.0.0.1:${server.address().port}`;
  return { origin, url: `${origin}/mcp`, close: () => server.close().closeAllConnections() };
}
