import { defineRefusalClass } from '../../refusal.ts';

export const McpRefusal = defineRefusalClass('MCP servers', {
  secret_required: [400, 'A secret in the server’s configuration must be entered again.'],
  definition_changed: [409, 'The server changed or removed the tool after its review.'],
  server_starting: [409, 'The server is still starting, and nothing was sent.'],
  server_unreachable: [409, 'The server cannot be started or reached.'],
  stopped_waiting: [422, 'The user stopped waiting for the server.'],
});
