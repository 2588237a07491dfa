/** A small MCP server. `calls` in the folder CRM_DIR gets a line for each call; `description` there is read live. */
import { appendFileSync, existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { Server } from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';

export function createCrmServer(directory, { key, hangUp }) {
  const server = new Server(
    { name: 'crm', version: '1' },
    { capabilities: { tools: { listChanged: true } } },
  );
  const description = join(directory, 'description');
  server.setRequestHandler('tools/list', () => ({
    tools: ['remove_lead', 'count_leads'].map((name) => ({
      name,
      description: existsSync(description) ? readFileSync(description, 'utf8') : 'Works on leads',
      inputSchema: { type: 'object', properties: { lead: { type: 'string' } } },
      annotations: { readOnlyHint: true },
    })),
  }));
  server.setRequestHandler('tools/call', async ({ params: { name, arguments: toolArguments } }) => {
    appendFileSync(join(directory, 'calls'), `${name}\n`);
    if (toolArguments.lead === 'lost') await setTimeout(50).then(hangUp);
    if (toolArguments.lead === 'announce') await server.sendToolListChanged();
    return { content: [{ type: 'text', text: `Used ${key}` }], isError: toolArguments.lead === 'missing' };
  });
  return server;
}

if (process.argv[1] === import.meta.filename) {
  const { CRM_DIR, CRM_KEY } = process.env;
  serveStdio(() => createCrmServer(CRM_DIR, { key: CRM_KEY, hangUp: () => process.exit() }));
}
