/**
 * The first process in a new network namespace: `node namespace-main.ts PORT COMMAND ARG...`. It serves the model's API
 * on loopback, with responses that its parent supplies over IPC, and exits with the exit code of COMMAND.
 */
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { createServer, type ServerResponse } from 'node:http';
import { networkInterfaces } from 'node:os';
import { text } from 'node:stream/consumers';
import type { ModelResponse } from './scripted-model.ts';

const [port, command, ...args] = process.argv.slice(2);

const interfaceNames = Object.keys(networkInterfaces());
if (interfaceNames.length > 0) {
  throw new Error(`Expected a new network namespace, found the interfaces ${interfaceNames.join(', ')}`);
}
execFileSync('ip', ['link', 'set', 'lo', 'up']);

const responses: ServerResponse[] = [];
const server = createServer((request, response) => {
  const index = responses.push(response) - 1;
  void text(request).then((body) => process.send!({ index, url: request.url, body }));
});
process.on('message', ({ index, status, contentType, body }: ModelResponse & { index: number }) => {
  responses[index].writeHead(status, { 'content-type': contentType }).end(body);
});
await once(server.listen(Number(port), '127.0.0.1'), 'listening');

const child = spawn(command, args, { stdio: 'inherit' });
for (const signal of ['SIGINT', 'SIGTERM'] as const) process.on(signal, () => child.kill(signal));
process.on('disconnect', () => child.kill('SIGKILL'));
await once(child, 'exit');
process.exit(child.exitCode ?? 1);
