import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { answerMessage } from '../providers/mcp/testing/raw-server.js';
import { startHttpService } from '../providers/testing/http-service.ts';
import { convertEntry } from './server-entries.ts';
import { ServerImport } from './server-import.ts';
import { startSetup, writeFile } from './testing/setup.ts';

const SECRET = 'key-0123456789abcdef';

const createJson = (listKey: string, url: string) => `{
\t// Servers
\t"${listKey}": {
\t\t"Notes App": {
\t\t\t"url": "${url}", // hosted
\t\t\t"headers": { "X-Api-Key": "${SECRET}" },
\t\t\t"excludeTools": ["erase"]
\t\t},
\t\t"broken": { "command": "countersign-no-such-command", "env": { "API_KEY": "kept-0123456789" } },
\t\t"wiki": { "url": "${url}wiki" }
\t},
\t"theme": "café"
}
`;
const createToml = (url: string) => `model = "café" # Servers

[mcp_servers."Notes App"]
url = "${url}" # hosted
disabled_tools = ["erase"]

[tui]
theme = "dark"

[mcp_servers.broken]
command = "countersign-no-such-command"

[mcp_servers."Notes App".http_headers]
X-Api-Key = "${SECRET}"

[mcp_servers.wiki]
url = "${url}wiki"
`;

async function startImport(program: string, createText: (url: string) => string) {
  const service = { onRequest: () => {} };
  const { url } = await startHttpService((body) => {
    service.onRequest();
    return body
      ? answerMessage(JSON.parse(body), { tools: [{ name: 'add' }, { name: 'erase' }] })
      : undefined;
  });
  const context = await startSetup(program, createText(url));
  context.applySetup();
  const { vault, providers } = context.harness.workspace;
  const importer = new ServerImport(vault, providers.mcp);
  const listReferences = () =>
    importer.listSources()[0].candidates.map(({ key, fingerprint }) => ({ program, key, fingerprint }));
  return { ...context, service, mcp: providers.mcp, importer, listReferences };
}

describe.each([
  ['gemini-cli', (url) => createJson('mcpServers', url)],
  ['opencode', (url) => `\ufeff${createJson('mcp', url).replaceAll('\n', '\r\n')}`],
  ['codex', (url) => createToml(url).replaceAll('\n', '\r\n')],
])('the configuration of %s', (program, createText) => {
  test('loses the servers that answer and their secrets, and comes back byte for byte', async () => {
    const { harness, mcp, importer, listReferences, readText, readServers, serverName } = await startImport(
      program,
      createText,
    );
    const originalText = readText();
    expect(JSON.stringify(importer.listSources())).not.toContain(SECRET);
    const results = await importer.importServers(listReferences(), 'ask');
    expect(results.filter(({ error }) => error).map(({ key }) => key)).toEqual(['broken']);
    expect(Object.keys(readServers()).toSorted()).toEqual(['broken', serverName]);
    expect(mcp.listServers()[0]).toMatchObject({
      name: 'notes-app',
      imported_from: [program],
      tools: [{ approval: 'ask' }, { approval: 'off' }],
    });
    expect(mcp.getStoredLaunch('notes-app').secret.settings).toEqual([
      { name: 'X-Api-Key', value: SECRET, secret: true },
    ]);
    const paths = readdirSync(harness.home, { recursive: true }).map((path) => join(harness.home, path));
    expect(paths.filter((path) => statSync(path).isFile() && readFileSync(path).includes(SECRET))).toEqual(
      [],
    );

    await importer.undoImport(['notes-app', 'wiki']);
    expect([readText(), mcp.listServers()]).toEqual([originalText, []]);
  });
});

test('an undo keeps later edits, and refuses to overwrite an entry of the same name', async () => {
  const { mcp, importer, listReferences, path, readText, readServers } = await startImport('cursor', (url) =>
    createJson('mcpServers', url),
  );
  const original = readServers();
  await importer.importServers(listReferences(), 'off');
  writeFile(
    path,
    JSON.stringify({ mcpServers: { ...readServers(), wiki: { command: 'other' } }, theme: 'new' }),
  );
  await importer.undoImport(['notes-app']);
  await expect(importer.undoImport(['wiki'])).rejects.toMatchObject({ code: 'config_unusable' });
  expect(JSON.parse(readText())).toEqual({
    mcpServers: { ...original, wiki: { command: 'other' } },
    theme: 'new',
  });
  expect(mcp.listServers().map(({ name }) => name)).toEqual(['wiki']);
});

test('an entry that changes while its server starts stays in the file, and nothing is stored', async () => {
  const { mcp, importer, listReferences, path, readText, service } = await startImport('cursor', (url) =>
    createJson('mcpServers', url),
  );
  const editedText = readText().replace(SECRET, 'rotated-0123456789');
  service.onRequest = () => writeFile(path, editedText);
  const [{ error }] = await importer.importServers(listReferences().slice(0, 1), 'ask');
  expect([error !== null, readText(), mcp.listServers(), mcp.listOrigins('notes-app')]).toEqual([
    true,
    editedText,
    [],
    [],
  ]);
});

test('a server that the app already has is shared, and an undo keeps it', async () => {
  const { mcp, importer, listReferences, readServers } = await startImport('cursor', (url) =>
    createJson('mcpServers', url),
  );
  const launch = { kind: 'http', url: readServers().wiki.url, settings: [] };
  for (const name of ['wiki', 'notes-app']) await mcp.add(name, launch);
  await importer.importServers(listReferences(), 'ask');
  expect(mcp.listServers().map(({ name }) => name)).toEqual(['wiki', 'notes-app', 'notes-app-2']);
  await importer.undoImport(['wiki', 'notes-app-2']);
  expect(mcp.listServers().map(({ name }) => name)).toEqual(['wiki', 'notes-app']);
});

test.each([
  { command: 'npx', args: ['files', '.'] },
  { command: 'npx', cwd: 'tools' },
  { command: 'npx', args: ['two\nlines'] },
  { command: 'npx', env: { KEY: `\${KEY:-${SECRET}}` } },
  { command: 'npx', env: { KEY: '$KEY' } },
  { command: 'npx', envFile: '.env' },
  { command: 'npx', disabled: true },
])('the entry %j would behave differently in the app, and is refused', (entry) => {
  expect(() => convertEntry('files', entry)).toThrow(
    expect.objectContaining({ code: 'config_unusable', message: expect.not.stringContaining(SECRET) }),
  );
});
