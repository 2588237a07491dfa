import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';

/**
 * Starts a loopback HTTP server that answers with the JSON text that `createReply` returns. `isCall` selects the
 * requests that `countCalls` counts and whose replies `loseReply` drops.
 */
export async function startHttpService(
  createReply: (body: string) => string | undefined | Promise<string | undefined>,
  isCall: (body: string) => boolean = () => true,
) {
  let callCount = 0;
  let isLosingReplies = false;
  const server = createServer((request, response) => void handleRequest(request, response));
  async function handleRequest(request, response) {
    const body = await text(request);
    if (isCall(body)) callCount++;
    if (isCall(body) && isLosingReplies) return void response.destroy();
    const reply = await createReply(body);
    response.writeHead(reply === undefined ? 202 : 200, { 'content-type': 'application/json' }).end(reply);
  }
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  return {
    url: `http://127.0.0.1:${server.address().port}/`,
    countCalls: () => callCount,
    loseReply: () => void (isLosingReplies = true),
  };
}
