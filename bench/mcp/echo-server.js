/** A minimal MCP server, so that the measured overhead is the gate's alone. */
import { Server } from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';

serveStdio(() => {
  const server = new Server({ name: 'echo', version: '1' }, { capabilities: { tools: {} } });
  const inputSchema = { type: 'object', properties: { text: { type: 'string' } }, required: ['text'] };
  server.setRequestHandler('tools/list', () => ({ tools: [{ name: 'note', inputSchema }] }));
  server.setRequestHandler('tools/call', ({ params: { arguments: toolArguments } }) => ({
    content: [{ type: 'text', text: toolArguments.back ? toolArguments.text : 'Noted.' }],
  }));
  return server;
});
