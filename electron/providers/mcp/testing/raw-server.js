/**
 * An MCP server without an SDK, which can answer with anything. A call's arguments are `{reply, paddingBytes, delayMs}`;
 * without `reply` it is never answered. Over stdio, its arguments are a JSON file of options and a log file.
 */
import { appendFileSync, readFileSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';

/** Resolves with the serialised response, or with undefined for a notification. */
export async function answerMessage({ id, method, params }, { tools }) {
  const serialiseReply = (reply) => JSON.stringify({ ...reply, jsonrpc: '2.0', id });
  if (id === undefined) return undefined;
  if (method === 'tools/list') return serialiseReply({ result: { tools, nextCursor: null } });
  if (method === 'initialize') {
    const capabilities = { tools: { listChanged: null }, resources: {}, prompts: null };
    const serverInfo = { name: 'raw', version: '1', title: null };
    return serialiseReply({
      result: { protocolVersion: '2024-11-05', capabilities, serverInfo, instructions: null },
    });
  }
  if (method === 'resources/read')
    return serialiseReply({ result: { contents: [{ uri: params.uri, text: 'Text', mimeType: null }] } });
  if (method !== 'tools/call')
    return serialiseReply({ error: { code: -32601, message: 'Method not found' } });
  const { reply, paddingBytes, delayMs = 0 } = params.arguments;
  await sleep(delayMs);
  if (paddingBytes)
    return serialiseReply({ result: { content: [{ type: 'text', text: 'x'.repeat(paddingBytes) }] } });
  return reply ? serialiseReply(reply) : new Promise(() => {});
}

if (process.argv[1] === import.meta.filename) {
  const [optionsPath, logPath] = process.argv.slice(2);
  const options = JSON.parse(readFileSync(optionsPath, 'utf8'));
  appendFileSync(logPath, `started in ${process.cwd()}\n`);
  console.log('Listening on standard input');
  for await (const line of createInterface({ input: process.stdin })) {
    const message = JSON.parse(line);
    appendFileSync(logPath, `${message.method}\n`);
    // As some older SDKs do at a method that they do not know.
    if (message.method === 'server/discover') process.exit(1);
    void answerMessage(message, options).then((response) => response && console.log(response));
  }
}
