import { expect, test } from 'vitest';
import { createOutputContract } from './output-schema.ts';
import { ProgressReporter } from './progress.ts';
import { UpstreamItems } from './upstream-items.ts';

const LISTS = {
  files: { resources: [{ uri: 'file:///a' }, { uri: 'file:///both' }], resourceTemplates: [] },
  wiki: {
    resources: [{ uri: 'file:///both' }, { uri: 'wiki://home' }],
    resourceTemplates: [{ uriTemplate: 'file:///pages/{id}' }],
  },
};

function createItems(names: string[]) {
  const servers = names.map((name) => ({ name, features: ['resources'], revision: 0 }));
  const items = new UpstreamItems({
    mcpServers: async () => servers,
    mcpItems: async (name, list) => LISTS[name][list],
  });
  return {
    servers,
    items,
    findServer: (uri: string) => items.findResourceServer(uri).catch(({ code }) => code),
  };
}

test('a URI goes to its one server, and is refused if it has none or several', async () => {
  const { findServer } = createItems(['files', 'wiki']);
  const uris = [
    'file:///a',
    'file:///pages/7',
    'wiki://unlisted',
    'file:///both',
    'file:///unlisted',
    'other://a',
  ];
  expect(await Promise.all(uris.map(findServer))).toEqual([
    'files',
    'wiki',
    'wiki',
    'not_found',
    'not_found',
    'not_found',
  ]);
});

test('while a server is unreachable, the others are listed and only a listed URI is routed', async () => {
  const { items, findServer } = createItems(['files', 'unreachable']);
  expect(await items.listItems('resources')).toHaveLength(2);
  expect([await findServer('file:///a'), await findServer('file:///unlisted')]).toEqual([
    'files',
    'not_found',
  ]);
});

test('a change is reported once, and only after a list was fetched', async () => {
  const { servers, items } = createItems(['files']);
  expect(await items.checkForChanges()).toBe(false);
  await items.listItems('resources');
  servers[0].revision += 1;
  expect([await items.checkForChanges(), await items.checkForChanges()]).toEqual([true, false]);
});

test('progress keeps increasing from the wait for a click into the tool’s own reports', async () => {
  const values = [];
  const reporter = new ProgressReporter({
    _meta: { progressToken: 1 },
    notify: ({ params }) => values.push(params.progress),
  });
  await reporter.sendHeartbeat({ progress: 5, total: 45 });
  for (const progress of [0, 2, 1]) await reporter.relayProgress({ progress, total: 2 });
  await reporter.sendHeartbeat({ progress: 10, total: 45 });
  expect(values.map(Math.round)).toEqual([5, 5, 7, 7, 7]);
  expect([...new Set(values)].toSorted((a, b) => a - b)).toEqual(values);
});

test('an output schema accepts a status in place of its members, and is not listed if it cannot', () => {
  const schema = {
    type: 'object',
    properties: { id: { type: 'number' } },
    required: ['id'],
    additionalProperties: false,
  };
  const { isValid } = createOutputContract(schema);
  expect([{ id: 1 }, { countersign: {} }, {}, { id: 'one' }].map(isValid)).toEqual([
    true,
    true,
    false,
    false,
  ]);
  for (const change of [
    { type: 'array' },
    { maxProperties: 1 },
    { properties: { id: { $ref: '#/missing' } } },
  ])
    expect(createOutputContract({ ...schema, ...change })).toBeUndefined();
});
