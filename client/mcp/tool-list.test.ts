import { Ajv2020 } from 'ajv/dist/2020.js';
import { expect, test } from 'vitest';
import { z } from 'zod';
import { startHarness } from '../../electron/workspace/testing/harness.ts';
import { connectMinimal } from '../client.ts';
import { connectMcpClient } from '../testing/agent.ts';
import { Catalogue } from './catalogue.ts';
import { compactSchema } from './compact-schema.ts';
import { createToolNames } from './tool-names.ts';

/** Each property's name, at any depth and in any variant. */
function listPropertyNames(schema): string[] {
  const children = [
    ...Object.values(schema.properties ?? {}),
    ...(schema.anyOf ?? schema.oneOf ?? []),
    schema.items,
  ];
  return [...Object.keys(schema.properties ?? {}), ...children.filter(Boolean).flatMap(listPropertyNames)];
}

test('the tool list is under 20 KB, and omits no argument of the full definitions', async () => {
  const { client, call } = await connectMcpClient(await startHarness());
  const list = await client.listTools();
  expect(Buffer.byteLength(JSON.stringify(list))).toBeLessThan(20_000);
  for (const { name, inputSchema } of list.tools) {
    const full = (await call('tool_describe', { name })).inputSchema;
    expect(Object.keys(inputSchema.properties), name).toEqual(Object.keys(full.properties));
    expect(new Set(listPropertyNames(inputSchema)), name).toEqual(new Set(listPropertyNames(full)));
  }
  expect(list.tools.map(({ name }) => name)).toEqual(
    expect.arrayContaining([
      ...['email_send_external', 'gmail_draft_create', 'browser_research_read', 'agent_plan_prepare'],
      ...['mission_task_update_local', 'github_content_read', 'github_content_write', 'github_branch_create'],
      ...['github_pull_request_read', 'github_pull_request_create', 'github_pull_request_merge'],
      ...['action_wait', 'action_withdraw', 'action_list'],
      ...['mission_propose', 'mission_wait', 'mission_cancel', 'mission_list'],
    ]),
  );
  expect((await call('tool_describe', { name: 'absent' })).error.code).toBe('unknown_tool');
  expect((await call('agent_plan_prepare', { title: '', steps: [] })).error.code).toBe('invalid_input');
});

test('a compact schema accepts every variant of the full one, and still gives the types', () => {
  const mailbox = z.union([z.string().max(9), z.strictObject({ address: z.string() })]);
  const full = z.strictObject({
    to: z.union([mailbox, z.array(mailbox)]),
    items: z.array(
      z.discriminatedUnion('type', [
        z.strictObject({ type: z.literal('text'), pattern: z.string().nullable() }),
        z.strictObject({ type: z.enum(['count', 'size']), pattern: z.int(), exact: z.literal(true) }),
      ]),
    ),
    extra: z.unknown().optional(),
  });
  const validate = new Ajv2020().compile(compactSchema(z.toJSONSchema(full)));
  const items = [
    { type: 'text', pattern: null },
    { type: 'size', pattern: 1, exact: true },
  ];
  for (const to of ['a', { address: 'a' }, ['a', { address: 'b' }]]) {
    expect(validate(full.parse({ to, items, extra: [1] }))).toBe(true);
  }
  for (const invalid of [{ items }, { to: 1, items }, { to: 'a', items: [{ type: 'other', pattern: 1 }] }]) {
    expect(validate(invalid)).toBe(false);
  }
});

const TOOL_IDS = [
  ...['mcp.crm.getLead', 'mcp.crm.get-lead', 'mcp.crm.countLeads', `mcp.crm.${'a'.repeat(36)}`],
  ...[
    `mcp.crm.${'a'.repeat(99)}`,
    `mcp.crm.${'a'.repeat(98)}`,
    'mcp.rooms.予約',
    'mcp.rooms.取消',
    'mcp.rooms.🎉',
  ],
];

test.each([
  ['countersign', false],
  ['countersign-practice', true],
])('tool names of the server %s fit in 64 characters, and are distinct', async (serverName, practice) => {
  const app = await startHarness();
  const client = connectMinimal(app);
  expect((await client.whoami()).practice).toBe(false);
  const catalogue = new Catalogue({
    capabilities: async () => TOOL_IDS.map((id) => ({ id, description: '', input_schema: {} })),
    whoami: async () => ({ practice }),
  });
  await catalogue.refreshTools();
  const names = catalogue.listTools().flatMap(({ name }) => (name.startsWith('mcp_') ? name : []));
  expect(new Set(names).size).toBe(TOOL_IDS.length);
  expect(names).toContain('mcp_crm_count_leads');
  expect(names.includes(`mcp_crm_${'a'.repeat(36)}`)).toBe(!practice);
  for (const name of names) expect(`mcp__${serverName}__${name}`).toMatch(/^[\w-]{1,64}$/);
});

test("a name outside ASCII does not depend on the other tools, and never takes another tool's name", () => {
  const id = 'mcp.rooms.予約';
  const name = createToolNames([id], 46).get(id);
  expect(name).toMatch(/^mcp_rooms_[\da-f]{6}$/);
  expect(createToolNames(TOOL_IDS, 46).get(id)).toBe(name);
  const namesakeId = `mcp.rooms.${name.slice(-6)}`;
  expect(new Set(createToolNames([id, namesakeId], 46).values()).size).toBe(2);
});
