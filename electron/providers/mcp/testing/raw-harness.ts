import { once } from 'node:events';
import { appendFileSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';
import { startHarness } from '../../../workspace/testing/harness.ts';
import { answerMessage } from './raw-server.js';

export type TransportName = 'stdio' | 'json' | 'event stream' | 'sse';

async function listenOverHttp(transport: TransportName, options, state, logPath: string): Promise<string> {
  let eventStream;
  const openEventStream = (response) => response.writeHead(200, { 'content-type': 'text/event-stream' });
  const server = createServer((request, response) => void serveRequest(request, response));
  async function serveRequest(request, response) {
    if (request.method === 'GET' && transport === 'sse')
      return void (eventStream = openEventStream(response)).write(
        'event: endpoint\r\ndata: /messages\r\n\r\n',
      );
    if (request.method !== 'POST' || (transport === 'sse' && request.url !== '/messages'))
      return void response.writeHead(405).end('<html>Not allowed</html>');
    const message = await json(request);
    const hasValidSession = request.headers['mcp-session-id'] === state.sessionId;
    if (transport !== 'sse' && message.method !== 'initialize' && !hasValidSession)
      return void response.writeHead(400).end('No valid session ID provided');
    appendFileSync(logPath, `${message.method}\n`);
    response.setHeader('mcp-session-id', state.sessionId);
    const isAccepted = transport === 'sse' || message.id === undefined;
    if (isAccepted) response.writeHead(202).end();
    const body = await answerMessage(message, options);
    if (transport === 'sse' && body) eventStream.write(`event: message\r\ndata: ${body}\r\n\r\n`);
    if (isAccepted) return;
    if (transport === 'json') response.writeHead(200, { 'content-type': 'application/json' }).end(body);
    else openEventStream(response).end(`data: ${body}\n\n`);
  }
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}/mcp`;
}

/** A workspace with the raw server added as `raw`, and each of its usable tools allowed. */
export async function startRawHarness(transport: TransportName, tools: unknown[] = [{ name: 'echo' }]) {
  const app = await startHarness();
  const [optionsPath, logPath] = [join(app.home, 'options.json'), join(app.home, 'server.log')];
  writeFileSync(optionsPath, JSON.stringify({ tools }));
  const state = { sessionId: 'first' };
  const args = [join(import.meta.dirname, 'raw-server.js'), optionsPath, logPath];
  const launch =
    transport === 'stdio'
      ? { kind: 'stdio', command: process.execPath, args, cwd: app.home, settings: [] }
      : { kind: 'http', url: await listenOverHttp(transport, { tools }, state, logPath), settings: [] };
  await app.workspace.providers.mcp.add('raw', launch);
  const allowTools = (read_only: boolean) => {
    for (const { name, offered } of app.workspace.providers.mcp.listServers()[0].tools)
      app.workspace.providers.mcp.setTool('raw', name, { approval: 'allow', read_only }, offered);
  };
  allowTools(false);
  return {
    app,
    launch,
    state,
    allowTools,
    readLog: () => readFileSync(logPath, 'utf8').trimEnd().split('\n'),
    /** Resolves with the action's detail once it has ended, or waits for a click. */
    async callTool(toolArguments, name = 'echo', agent = app) {
      const { execution } = await agent.proposeAction(`mcp.raw.${name}`, toolArguments);
      await app.workspace.gate.waitUntilIdle();
      return app.workspace.gate.getDetail(execution.execution_id);
    },
  };
}
