/** An MCP server whose tool `get` returns a string of `characters`, or `rows` objects of 5 JSON values each. */
import { Server } from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';
import { createRows, createSource } from './content.ts';

serveStdio(() => {
  const server = new Server({ name: 'large', version: '1' }, { capabilities: { tools: {} } });
  server.setRequestHandler('tools/list', () => ({
    tools: [{ name: 'get', inputSchema: { type: 'object' } }],
  }));
  server.setRequestHandler(
    'tools/call',
    ({
      params: {
        arguments: { characters = 10, rows },
      },
    }) => ({
      content: [{ type: 'text', text: createSource(characters) }],
      ...(rows && { structuredContent: { rows: createRows(rows) } }),
    }),
  );
  return server;
});
