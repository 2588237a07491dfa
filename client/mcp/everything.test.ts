/** Walks what the reference server offers, through the built bridge and the gate. */
import { expect, test, vi } from 'vitest';
import { EVERYTHING_LAUNCH, setAllTools } from '../../electron/providers/mcp/testing/servers.ts';
import { startHarness } from '../../electron/workspace/testing/harness.ts';
import { connectMcpClient, waitForPendingAction } from '../testing/agent.ts';

const PLAIN_CALLS = {
  echo: { message: 'Hello' },
  'get-annotated-message': { messageType: 'success', includeImage: true },
  'get-env': {},
  'get-resource-links': { count: 2 },
  'get-resource-reference': {},
  'get-structured-content': { location: 'Chicago' },
  'get-sum': { a: 1, b: 2 },
  'get-tiny-image': {},
  'gzip-file-as-resource': { name: 'a.gz', data: 'data:text/plain,Hello' },
  'toggle-simulated-logging': {},
  'toggle-subscriber-updates': {},
};
const INTERACTIVE_TOOLS = [
  'trigger-long-running-operation',
  'trigger-elicitation-request',
  'trigger-url-elicitation',
  'simulate-research-query',
];
const TEMPLATE = 'demo://resource/dynamic/text/{resourceId}';

const getToolName = (name: string) => `mcp_all_${name.replaceAll('-', '_')}`;

async function walkReads({ client, call }, actions) {
  for (const [name, toolArguments] of Object.entries(PLAIN_CALLS))
    expect(await call(getToolName(name), toolArguments), name).toMatchObject({
      status: 'completed',
      isError: false,
    });
  const weather = await client.callTool({
    name: 'mcp_all_get_structured_content',
    arguments: { location: 'Chicago' },
  });
  expect(Object.keys(weather.structuredContent).toSorted()).toEqual([
    'conditions',
    'humidity',
    'temperature',
  ]);

  const { resources } = await client.listResources();
  const { resourceTemplates } = await client.listResourceTemplates();
  expect(resources.map(({ uri }) => uri)).toContain('demo://resource/session/a.gz');
  expect(resourceTemplates).toHaveLength(2);
  const uris = [
    ...resources.map(({ uri }) => uri),
    ...resourceTemplates.map(({ uriTemplate }) => uriTemplate.replace(/{.*}/, '7')),
  ];
  for (const uri of uris) {
    const { contents, _meta } = await client.readResource({ uri });
    expect(contents[0].uri).toBe(uri);
    expect(actions.get(_meta.countersign.execution_id).authority.receipt.receipt_id).toBe(
      _meta.countersign.receipt_id,
    );
  }
  await expect(client.readResource({ uri: 'demo://missing' })).rejects.toMatchObject({
    data: { status: 'failed' },
  });
  expect((await call('mcp_all_resources_read', { uri: uris.at(-1) })).content[0].type).toBe('resource');

  const promptArguments = {
    city: 'Oslo',
    department: 'Sales',
    name: 'Eve',
    resourceType: 'Text',
    resourceId: '1',
  };
  const { prompts } = await client.listPrompts();
  expect(prompts).toHaveLength(4);
  for (const { name } of prompts)
    expect((await client.getPrompt({ name, arguments: promptArguments })).messages, name).not.toEqual([]);
  const completeArgument = async (ref, name, value) =>
    (await client.complete({ ref, argument: { name, value } })).completion.values;
  expect(
    await completeArgument({ type: 'ref/prompt', name: 'all_completable-prompt' }, 'department', 'S'),
  ).toEqual(['Sales', 'Support']);
  expect(await completeArgument({ type: 'ref/resource', uri: TEMPLATE }, 'resourceId', '3')).toEqual(['3']);

  // The SDK client drops a notification that arrives in the same chunk as the result.
  const progress = [];
  await call(
    'mcp_all_trigger_long_running_operation',
    { duration: 0.3, steps: 3 },
    { onprogress: (update) => progress.push(update) },
  );
  expect(progress.slice(0, 2)).toEqual([1, 2].map((step) => ({ progress: step, total: 3 })));
}

test('all that the reference server offers works for clients of both revisions', async () => {
  const app = await startHarness();
  const { actions, providers } = app.workspace;
  const { mcp } = providers;
  await mcp.add('all', EVERYTHING_LAUNCH);
  await mcp.refreshServer('all');
  expect(
    mcp
      .listServers()[0]
      .tools.map(({ name }) => name)
      .toSorted(),
  ).toEqual([...Object.keys(PLAIN_CALLS), ...INTERACTIVE_TOOLS].toSorted());
  setAllTools(mcp, 'all');
  const capabilities = { elicitation: { form: {}, url: {} } };
  const agents = await Promise.all(
    [false, true].map((modern) => connectMcpClient(app, { modern, capabilities })),
  );
  const [{ client, call }] = agents;
  const waitForInputRequest = () =>
    vi.waitUntil(() => mcp.inputBroker.listRequests()[0], { timeout: 20_000, interval: 20 });

  // Off until the person switches them on.
  expect([(await client.listResources()).resources, (await client.listPrompts()).prompts]).toEqual([[], []]);
  await expect(client.getPrompt({ name: 'all_simple-prompt' })).rejects.toMatchObject({
    data: { code: 'unknown_capability' },
  });
  expect((await app.sendRequest('GET', '/v1/mcp/servers/all?list=resources')).status).toBe(403);
  mcp.setFeatures('all', { resources: 'ask' });
  const read = client.readResource({ uri: 'demo://resource/dynamic/text/1' });
  await app.approveAndWait((await waitForPendingAction(app)).id);
  expect((await read).contents).toHaveLength(1);
  const ungranted = app.pairAgent('Other', { capabilities: ['mcp.all.echo'] });
  expect((await ungranted.sendRequest('GET', '/v1/mcp/servers/all?list=resources')).status).toBe(403);

  // A task of the previous revision, which asks a question in its third stage.
  const statusMessages = [];
  const research = call(
    'mcp_all_simulate_research_query',
    { topic: 'python', ambiguous: true },
    { onprogress: ({ message }) => statusMessages.push(message) },
  );
  mcp.setFeatures('all', { resources: 'allow', prompts: 'allow', completions: 'allow' });
  for (const agent of agents) {
    const { tools } = await agent.client.listTools();
    expect(
      tools.find(({ name }) => name === 'mcp_all_get_structured_content').outputSchema.properties,
    ).toHaveProperty('humidity');
    await walkReads(agent, actions);
  }
  const { id } = await waitForInputRequest();
  expect((await app.sendRequest('POST', `/v1/mcp/input-requests/${id}`, { action: 'decline' })).status).toBe(
    404,
  );
  const answerRequest = (content) =>
    mcp.inputBroker.answerRequest(id, { action: 'accept', content }, 'principal');
  await expect(answerRequest({ interpretation: 'unlisted' })).rejects.toMatchObject({
    code: 'invalid_input',
  });
  await answerRequest({ interpretation: 'snake' });
  const report = await research;
  expect(report.content[0].text).toContain('python (snake)');
  expect(statusMessages.join()).toContain('...');
  expect(actions.get(report.execution_id).authority.receipt.result.input_responses).toEqual([
    { action: 'accept', by: 'principal' },
  ]);

  mcp.setFeatures('all', { input: 'relay' });
  for (const agent of agents) {
    agent.client.setRequestHandler('elicitation/create', ({ params }) => ({
      action: 'accept',
      ...(params.mode !== 'url' && { content: { name: 'Relayed name' } }),
    }));
    const form = await agent.call('mcp_all_trigger_elicitation_request');
    expect(JSON.stringify(form.content)).toContain('Relayed name');
    const link = await agent.call('mcp_all_trigger_url_elicitation', { url: 'https://login.example' });
    expect(actions.get(link.execution_id).authority.receipt.result.input_responses).toEqual([
      { action: 'accept', by: 'agent' },
    ]);
  }
  const required = await call('mcp_all_trigger_url_elicitation', {
    url: 'https://login.example',
    errorPath: true,
  });
  expect(actions.get(required.execution_id).ending.code).toBe('input_required');
  mcp.setFeatures('all', { input: 'off' });
  expect(JSON.stringify((await call('mcp_all_trigger_elicitation_request')).content)).toContain('declined');

  // A result that only says "pending" still matches the listed output schema.
  setAllTools(mcp, 'all', 'ask');
  const zeroWaitAgent = await connectMcpClient(app, { wait: 0 });
  await zeroWaitAgent.client.listTools();
  expect(await zeroWaitAgent.call('mcp_all_get_structured_content', { location: 'Chicago' })).toMatchObject({
    status: 'awaiting_approval',
    isError: false,
  });
}, 90_000);
