import { expect, test } from 'vitest';
import { parseServerConfig } from './server-config.ts';
import { listFormPlaceholders, toForm, toLaunch } from './server-form.ts';

function listSecretNames(env) {
  const [{ settings }] = parseServerConfig(JSON.stringify({ mcpServers: { db: { command: 'db', env } } }));
  return settings.filter(({ secret }) => secret).map(({ name }) => name);
}

test('a pasted configuration has its keys marked secret', () => {
  const env = {
    PGPASSWORD: 'correct horse',
    DB_PASS: 'battery staple',
    GITHUB_PERSONAL_ACCESS_TOKEN: '<YOUR_TOKEN>',
    WEBHOOK: 'https://hooks.example/T01/x7Kq2mPz9LwB4nRt8YcV',
    STRIPE: 'rk_0123456789abcdefgh',
  };
  expect(listSecretNames(env)).toEqual(Object.keys(env));
});

test('ordinary values are not marked secret, since they would be redacted from every response', () => {
  const env = {
    NODE_ENV: 'production',
    PGUSER: 'postgres',
    MAX_TOKENS: '100000',
    KEYSPACE: 'orders',
    GIT_AUTHOR: 'Release bot',
    REPORTS: '/srv/quarter-2027-first-draft',
    API_URL: 'https://api.example/v1',
  };
  expect(listSecretNames(env)).toEqual([]);
});

const ENTRY = '{"command": "npx", "args": ["-y", "files"], "env": {"PORT": 8080}}';

test.each([
  [
    'comments, a trailing comma and a BOM',
    `\ufeff// Settings\r\n{"mcpServers": {/* one */ "files": ${ENTRY},}}`,
  ],
  ['mcp.servers', `{"editor.fontSize": 12, "mcp": {"inputs": [], "servers": {"files": ${ENTRY}}}}`],
  ['a dotted key', `{"mcp.servers": {"files": ${ENTRY}}}`],
  ['a bare entry', ENTRY],
  ['a named entry', `{"files": ${ENTRY}}`],
  ['a fragment in a code fence', `\`\`\`json\n"files": ${ENTRY},\n\`\`\``],
  ['a server named mcp', `{"mcpServers": {"mcp": ${ENTRY}}}`],
  ['a command line in one string', '{"command": "npx -y files", "env": {"PORT": "8080", "UNSET": null}}'],
  [
    'a command array',
    '{"mcp": {"files": {"type": "local", "command": ["npx", "-y", "files"], "environment": {"PORT": "8080"}}}}',
  ],
  [
    'a command object',
    '{"context_servers": {"files": {"command": {"path": "npx", "args": ["-y", "files"], "env": {"PORT": "8080"}}}}}',
  ],
  ['TOML', '[mcp_servers.files]\ncommand = "npx"\nargs = ["-y", "files"]\nenv = { PORT = 8080 }'],
])('a configuration with %s fills the form', (_, pastedText) => {
  expect(parseServerConfig(pastedText).map(toLaunch)).toEqual([
    {
      kind: 'stdio',
      command: 'npx',
      args: ['-y', 'files'],
      settings: [{ name: 'PORT', value: '8080', secret: false }],
    },
  ]);
});

test('addresses, working directories and long numbers are kept, and unsupported keys are named', () => {
  const forms = parseServerConfig(`{"servers": {
    "My CRM": {"serverUrl": "https://crm.example/mcp"},
    "bot": {"command": "/opt/my bot/run", "cwd": "/srv", "args": [12345678901234567890], "envFile": ".env"}}}`);
  expect(forms).toMatchObject([
    { name: 'my-crm', kind: 'http', url: 'https://crm.example/mcp' },
    { command: '/opt/my bot/run', args: '12345678901234567890', unsupportedKeys: ['envFile'] },
  ]);
  expect(toLaunch(forms[1]).cwd).toBe('/srv');
  expect(() => parseServerConfig('{\n"a": }')).toThrow('line 2');
  expect(() => parseServerConfig('{"a": 1}')).toThrow(expect.objectContaining({ code: 'invalid_input' }));
});

test.each(['${input:key}', '${API_KEY}', '{env:KEY}', '<YOUR_TOKEN>', 'YOUR_API_KEY', 'your-api-key-here'])(
  'the placeholder %s is asked for, and never saved',
  (placeholder) => {
    const entry = { url: 'https://crm.example', headers: { Authorization: `Bearer ${placeholder}` } };
    const [form] = parseServerConfig(JSON.stringify(entry));
    expect(listFormPlaceholders(form)).toEqual([placeholder]);
    expect(() => toLaunch(form)).toThrow(expect.objectContaining({ code: 'placeholder_missing' }));
    const launch = toLaunch({ ...form, placeholderValues: { [placeholder]: '$&<literal>' } });
    expect(launch.settings).toEqual([{ name: 'Authorization', value: 'Bearer $&<literal>', secret: true }]);
    expect(toLaunch(toForm('crm', launch))).toEqual(launch);
  },
);
