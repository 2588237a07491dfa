/** Requests for input and tasks, as a server of revision 2026-07-28 makes them. */
import { createMcpHandler, inputRequired, McpServer } from '@modelcontextprotocol/server';
import { TasksExtension } from '@modelcontextprotocol/server/ext/tasks';
import { expect, onTestFinished, test, vi } from 'vitest';
import { startHarness } from '../../workspace/testing/harness.ts';
import { serveFetch, setAllTools } from './testing/servers.ts';

const QUESTION = inputRequired.elicit({
  message: 'Which room?',
  requestedSchema: { type: 'object', properties: { room: { type: 'string' } }, required: ['room'] },
});
const TASK = {
  taskId: 'one',
  createdAt: '2027-01-01T00:00:00Z',
  lastUpdatedAt: '2027-01-01T00:00:00Z',
  ttlMs: null,
  pollIntervalMs: 1,
};

const createTextResult = (value) => ({ content: [{ type: 'text', text: JSON.stringify(value) }] });

async function startServer() {
  const state = { responses: undefined, isCancelled: false, isRefusing: false };
  const store = {
    create: async () => ({ ...TASK, status: 'working' }),
    get: async () =>
      state.responses
        ? { ...TASK, status: 'completed', result: createTextResult(state.responses) }
        : {
            ...TASK,
            status: 'input_required',
            statusMessage: 'Waiting for a room',
            inputRequests: { question: QUESTION },
          },
    update: async (_id, responses) => Boolean((state.responses = responses)),
    cancel: async () => (state.isCancelled = true),
  };
  const handler = createMcpHandler(() => {
    const tasks = new TasksExtension(store);
    const { server } = new McpServer(
      { name: 'rooms', version: '1' },
      { capabilities: { tools: {} }, extensions: [tasks] },
    );
    server.setRequestHandler('tools/list', () => ({
      tools: ['book', 'task', 'loop'].map((name) => ({ name, inputSchema: { type: 'object' } })),
    }));
    server.setRequestHandler('tools/call', ({ params }, context) => {
      const { inputResponses, requestState } = context.mcpReq;
      if (params.name === 'task') return tasks.create(context, {});
      if (params.name === 'loop') return inputRequired({ requestState: 'again' });
      return inputResponses
        ? createTextResult([requestState(), inputResponses])
        : inputRequired({ inputRequests: { question: QUESTION }, requestState: 'kept' });
    });
    return server;
  });
  const http = await serveFetch(async (request) =>
    state.isRefusing ? new Response(null, { status: 403 }) : handler.fetch(request),
  );
  onTestFinished(http.close);
  const app = await startHarness();
  const { mcp } = app.workspace.providers;
  await mcp.add('rooms', { kind: 'http', url: http.url, settings: [] });
  setAllTools(mcp, 'rooms');
  return {
    app,
    mcp,
    state,
    /** Resolves once the call has asked its question. */
    async startCall(tool: string, toolArguments = {}) {
      const ended = app.proposeAction(`mcp.rooms.${tool}`, toolArguments);
      const request = await vi.waitUntil(() => mcp.inputBroker.listRequests()[0], {
        timeout: 10_000,
        interval: 10,
      });
      return { request, ended };
    },
  };
}

const RESPONSE = { action: 'accept', content: { room: 'Blue' } };

test.each([
  ['book', ['kept', { question: RESPONSE }]],
  ['task', { question: RESPONSE }],
])('the tool %s is continued with the response, as one action', async (tool, expected) => {
  const { app, mcp, startCall } = await startServer();
  const attention = [];
  app.workspace.events.on('attention', ({ id }) => attention.push(id));
  const { request, ended } = await startCall(tool);
  await mcp.inputBroker.answerRequest(request.id, RESPONSE, 'principal');
  const { execution } = await ended;
  expect(JSON.parse(execution.result_preview.content[0].text)).toEqual(expected);
  expect([request.execution_ids, attention]).toEqual([[execution.execution_id], [execution.execution_id]]);
});

test('only the agent that made the call can answer a relayed request', async () => {
  const { app, mcp, startCall } = await startServer();
  mcp.setFeatures('rooms', { input: 'relay' });
  const { request, ended } = await startCall('book');
  const path = `/v1/mcp/input-requests/${request.id}`;
  expect((await app.pairAgent('Other').sendRequest('POST', path, RESPONSE)).status).toBe(404);
  await app.requestOk('POST', path, RESPONSE);
  expect((await ended).receipt.result.input_responses).toEqual([{ action: 'accept', by: 'agent' }]);
});

test('a call that the server has started is never reported as having had no effect', async () => {
  const { app, mcp, state, startCall } = await startServer();
  expect(await app.proposeAction('mcp.rooms.loop', {})).toMatchObject({
    execution: { status: 'failed' },
    ending: { code: 'input_required' },
  });

  const task = await startCall('task');
  mcp.stopWaiting(task.request.execution_ids[0]);
  expect((await task.ended).execution.status).toBe('outcome_unknown');
  await vi.waitUntil(() => state.isCancelled);
  expect(mcp.inputBroker.listRequests()).toEqual([]);

  const { request, ended } = await startCall('book');
  state.isRefusing = true;
  await mcp.inputBroker.answerRequest(request.id, RESPONSE, 'principal');
  expect((await ended).execution.status).toBe('failed');
});
