/** The tools, resources and prompts that the conformance suite's server scenarios call for. It runs behind the gate. */
import { setTimeout as sleep } from 'node:timers/promises';
import { Server } from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';

const data = Buffer.from('sample').toString('base64');
const image = { type: 'image', mimeType: 'image/png', data };
const createText = (text) => ({ type: 'text', text });
const createResource = (uri) => ({
  type: 'resource',
  resource: { uri, mimeType: 'text/plain', text: 'Embedded' },
});
const createOptions = (...values) => values.map((value) => ({ const: value, title: value.toUpperCase() }));

function createElicitingTool(properties) {
  return async ({ send }, { message = 'Fill in the form' }) => {
    const params = { message, requestedSchema: { type: 'object', properties } };
    return [createText(JSON.stringify(await send({ method: 'elicitation/create', params })))];
  };
}

const TOOLS = {
  test_simple_text: () => [createText('Text')],
  test_image_content: () => [image],
  test_audio_content: () => [{ type: 'audio', mimeType: 'audio/wav', data }],
  test_embedded_resource: () => [createResource('test://embedded-resource')],
  test_multiple_content_types: () => [
    createText('Text'),
    image,
    createResource('test://mixed-content-resource'),
  ],
  test_error_handling: () => [createText('Failed on purpose')],
  async test_tool_with_logging({ notify }) {
    for (const step of [1, 2, 3]) {
      await notify({ method: 'notifications/message', params: { level: 'info', data: `Step ${step}` } });
      await sleep(50);
    }
    return [createText('Logged')];
  },
  async test_tool_with_progress({ notify, _meta: { progressToken } }) {
    for (const progress of [0, 50, 100]) {
      await notify({ method: 'notifications/progress', params: { progressToken, progress, total: 100 } });
      await sleep(50);
    }
    return [createText('Done')];
  },
  async test_sampling({ send }, { prompt }) {
    const params = { messages: [{ role: 'user', content: createText(prompt) }], maxTokens: 100 };
    return [(await send({ method: 'sampling/createMessage', params })).content];
  },
  test_elicitation: createElicitingTool({ username: { type: 'string' }, email: { type: 'string' } }),
  test_elicitation_sep1034_defaults: createElicitingTool({
    name: { type: 'string', default: 'John Doe' },
    age: { type: 'integer', default: 30 },
    score: { type: 'number', default: 95.5 },
    status: { type: 'string', enum: ['active', 'inactive', 'pending'], default: 'active' },
    verified: { type: 'boolean', default: true },
  }),
  test_elicitation_sep1330_enums: createElicitingTool({
    untitledSingle: { type: 'string', enum: ['option1', 'option2', 'option3'] },
    titledSingle: { type: 'string', oneOf: createOptions('value1', 'value2') },
    legacyEnum: { type: 'string', enum: ['opt1', 'opt2'], enumNames: ['One', 'Two'] },
    untitledMulti: { type: 'array', items: { type: 'string', enum: ['option1', 'option2', 'option3'] } },
    titledMulti: { type: 'array', items: { anyOf: createOptions('value1', 'value2') } },
  }),
  json_schema_2020_12_tool: () => [],
};

const SCHEMA_2020_12 = {
  $schema: 'https://json-schema.org/draft/2020-12/schema',
  type: 'object',
  $defs: { address: { type: 'object', properties: { city: { type: 'string' } } } },
  properties: { name: { type: 'string' }, address: { $ref: '#/$defs/address' } },
  additionalProperties: false,
};

const PROMPTS = {
  test_simple_prompt: () => createText('Prompt'),
  test_prompt_with_arguments: ({ arg1, arg2 }) => createText(`${arg1} ${arg2}`),
  test_prompt_with_embedded_resource: ({ resourceUri }) => createResource(resourceUri),
  test_prompt_with_image: () => image,
};

const HANDLERS = {
  'tools/list': () => ({
    tools: Object.keys(TOOLS).map((name) => ({
      name,
      description: name,
      inputSchema: name.startsWith('json') ? SCHEMA_2020_12 : { type: 'object' },
    })),
  }),
  'tools/call': async ({ params }, { mcpReq }) => ({
    content: await TOOLS[params.name](mcpReq, params.arguments),
    isError: params.name === 'test_error_handling',
  }),
  'resources/list': () => ({
    resources: ['static-text', 'static-binary', 'watched-resource'].map((name) => ({
      name,
      description: name,
      uri: `test://${name}`,
    })),
  }),
  'resources/templates/list': () => ({
    resourceTemplates: [{ name: 'data', uriTemplate: 'test://template/{id}/data' }],
  }),
  'resources/read': ({ params: { uri } }) => ({
    contents: [
      uri.endsWith('binary')
        ? { uri, mimeType: 'image/png', blob: data }
        : { uri, mimeType: 'text/plain', text: uri },
    ],
  }),
  'resources/subscribe': () => ({}),
  'resources/unsubscribe': () => ({}),
  'prompts/list': () => ({ prompts: Object.keys(PROMPTS).map((name) => ({ name, description: name })) }),
  'prompts/get': ({ params }) => ({
    messages: [{ role: 'user', content: PROMPTS[params.name](params.arguments) }],
  }),
  'completion/complete': () => ({ completion: { values: [] } }),
};

serveStdio(() => {
  const capabilities = {
    tools: {},
    resources: { subscribe: true },
    prompts: {},
    completions: {},
    logging: {},
  };
  const server = new Server({ name: 'suite', version: '1' }, { capabilities });
  for (const [method, handler] of Object.entries(HANDLERS)) server.setRequestHandler(method, handler);
  return server;
});
