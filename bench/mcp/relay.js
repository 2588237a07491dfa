/**
 * Our path with no gate in it: the official SDK on both sides, HTTP on a socket between them, and a signature and a
 * one-row synced commit before the call and after it. `relay.js SOCKET` is the bridge, and `relay.js SOCKET SERVER` the app.
 */
import { generateKeyPairSync, hash, sign } from 'node:crypto';
import { createServer, request } from 'node:http';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { Server } from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';
import { DatabaseSync } from '@photostructure/sqlite';

const [socketPath, serverFile] = process.argv.slice(2);

function readBody(message) {
  const chunks = [];
  return new Promise((resolve) =>
    message
      .on('data', (chunk) => chunks.push(chunk))
      .on('end', () => resolve(Buffer.concat(chunks).toString())),
  );
}

function createBridge() {
  const server = new Server({ name: 'relay', version: '1' }, { capabilities: { tools: {} } });
  server.setRequestHandler('tools/list', () => ({ tools: [] }));
  server.setRequestHandler('tools/call', async ({ params }) => {
    const reply = await new Promise((resolve) =>
      request({ socketPath, method: 'POST' }, resolve).end(JSON.stringify(params)),
    );
    return JSON.parse(await readBody(reply));
  });
  return server;
}

async function startApp() {
  const client = new Client({ name: 'relay', version: '1' });
  await client.connect(new StdioClientTransport({ command: process.execPath, args: [serverFile] }));
  const db = new DatabaseSync(`${socketPath}.db`);
  db.exec('PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA fullfsync = ON');
  db.exec('CREATE TABLE steps (id INTEGER PRIMARY KEY, body TEXT)');
  const insert = db.prepare('INSERT INTO steps (body) VALUES (?)');
  const { privateKey } = generateKeyPairSync('ed25519');
  const signAndStore = (text) => {
    sign(null, hash('sha256', text, 'buffer'), privateKey);
    insert.run(text);
    return text;
  };

  const relayCall = async (call, reply) => {
    const result = await client.callTool(JSON.parse(signAndStore(await readBody(call))));
    reply.end(signAndStore(JSON.stringify(result)));
  };
  const http = createServer({ keepAliveTimeout: 0 }, (call, reply) => void relayCall(call, reply));
  http.listen(socketPath, () => process.send('listening'));
  process.once('disconnect', () => {
    http.close().closeAllConnections();
    db.close();
    void client.close();
  });
}

if (serverFile) await startApp();
else serveStdio(createBridge);
