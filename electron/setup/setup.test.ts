import { spawnSync } from 'node:child_process';
import {
  chmodSync,
  cpSync,
  existsSync,
  lstatSync,
  readFileSync,
  rmSync,
  statSync,
  symlinkSync,
} from 'node:fs';
import { join } from 'node:path';
import { diffChars } from 'diff';
import { parse as parseToml } from 'smol-toml';
import { expect, test } from 'vitest';
import { ensureCliBuilt } from '../../client/testing/cli.ts';
import { readConfigData } from './config-file.ts';
import { SERVER_FILES, startSetup, writeFile } from './testing/setup.ts';
import { lacksFeatures } from '../../shared/testing/system-features.ts';

const parsePreview = ({ path, added }) => (path.endsWith('.toml') ? parseToml(added) : JSON.parse(added));

test.skipIf(lacksFeatures('file modes')).each(Object.keys(SERVER_FILES))(
  '%s: shown first, written without the token, and undone',
  async (program) => {
    const { harness, setup, path, readText, readServers, applySetup, getState } = await startSetup(program);
    const { files, token_file } = setup.previewSetup({ program, hook: false });
    expect(files[0]).toMatchObject({ path, exists: false });
    expect(existsSync(path)).toBe(false);

    applySetup();
    const token = readFileSync(token_file, 'utf8').trim();
    for (const file of files) expect(readConfigData(file.path)).toEqual(parsePreview(file));
    const [{ command, args = [] }] = Object.values(readServers());
    expect([command, args].flat()).toEqual(expect.arrayContaining([process.execPath, 'mcp', token_file]));
    expect(getState().problem).toBeNull();
    expect(readText() + JSON.stringify(setup.listPrograms())).not.toContain(token);
    expect(statSync(token_file).mode & 0o077).toBe(0);

    setup.undoSetup(program);
    expect([...files.map((file) => file.path), token_file].filter(existsSync)).toEqual([]);
    expect(harness.workspace.agents.list().at(-1)).toMatchObject({ name: 'Coder', status: 'revoked' });
  },
);

test.each([
  [
    'cursor',
    '// Mine\n{\n\t"mcpServers": {\n\t\t/* keep */ "a": { "env": {"KEY": "hunter2"} }, // why\n\t},\n}\n',
  ],
  ['cursor', '\ufeff{\r\n    "inputs": [],\r\n    "mcpServers": {}\r\n}'],
  ['cursor', '{"mcpServers":{"a":{"command":"hunter2"}}}'],
  ['cursor', '{ // nothing yet\n}'],
  ['cursor', ''],
  ['claude-code', '{\n  "id": 7300000000000000123,\n  "projects": { "/a": { "mcpServers": {} } }\n}\n'],
  ['codex', '# Mine\nmodel = "x"\n\n[mcp_servers.a]\ncommand = "hunter2" # no final newline'],
  ['codex', '\ufeffmodel = "x"\r\n'],
  ['codex', 'mcp_servers = { notes = { command = "hunter2" } }\n[tui]\nanimations = false\n'],
  ['codex', '"mcp_servers" = {} # mcp_servers = { }\r\n'],
  ['codex', 'mcp_servers = {\n  notes.command = "hunter2", # mine\n}\n'],
  ['codex', 'mcp_servers.notes.command = "hunter2"\n'],
  ['codex', '[mcp_servers]\nnotes = { command = "hunter2" }\n[profiles.a]\nmcp_servers = {}\n'],
  ['gemini-cli', '{\n  // mine\n  "ui": { "theme": "hunter2" }\n}\n'],
  ['opencode', '{\n  "permission": { "*": "ask", }, // hunter2\n}\n'],
])('%s: %j only gains our entry, and comes back byte for byte', async (program, original) => {
  const { setup, readText, readServers, applySetup } = await startSetup(program, original);
  expect(JSON.stringify(setup.previewSetup({ program, hook: false }))).not.toContain('hunter2');
  applySetup();
  expect(Object.keys(readServers())).toContainEqual(expect.stringMatching(/^countersign/));
  expect(diffChars(original, readText()).filter(({ removed }) => removed)).toEqual([]);
  if (original.includes('\r\n')) expect(readText()).not.toMatch(/[^\r]\n/);
  setup.undoSetup(program);
  expect(readText()).toBe(original);
});

test('undoing keeps what was added since, even when the program has rewritten the file', async () => {
  const json = await startSetup('claude-code');
  json.applySetup();
  writeFile(
    json.path,
    JSON.stringify({ mcpServers: { ...json.readServers(), later: { command: 'x' } }, runs: 3 }, null, 4),
  );
  json.setup.undoSetup('claude-code');
  expect(JSON.parse(json.readText())).toEqual({ mcpServers: { later: { command: 'x' } }, runs: 3 });

  const toml = await startSetup('codex', 'model = "x"\n');
  toml.applySetup();
  const later = '# Mine\n[mcp_servers.later]\ncommand = "x"\n';
  writeFile(toml.path, `${toml.readText()}enabled = false\n${later}`);
  toml.setup.undoSetup('codex');
  expect(toml.readText()).toBe(`model = "x"\n\n${later}`);
});

test.each([
  ['cursor', '{\n"mcpServers": {', /not valid JSON.*line 2/],
  ['cursor', '{"mcpServers": []}', /mcpServers is not an object/],
  ['cursor', '{"mcpServers": {"countersign": {}, "countersign-practice": {}}}', /already has/],
  ['cursor', Buffer.from('\ufeff{}', 'utf16le'), /UTF-8/],
  ['cursor', '{"mcpServers": {}, "mcpServers": {"a": {}}}', /repeats a key/],
  ['codex', 'model = "x"\nmodel = "y"', /not valid TOML \(line 2/],
  ['codex', 'mcp_servers = "none"', /mcp_servers is not a table/],
])('%s: %s is left alone, and no agent is paired', async (program, original, message) => {
  const { harness, path, applySetup } = await startSetup(program, original);
  expect(applySetup).toThrow(message);
  expect(readFileSync(path)).toEqual(Buffer.from(original));
  expect(harness.workspace.agents.list()).toHaveLength(1);
});

test.each([
  ['before a server', '    // Ask first\n    // "old": {},\n    "mine": {}\n'],
  ['alone', '    // "old": {}\n'],
])('undoing an edited entry keeps the comments that stand %s', async (_name, members) => {
  const original = `{\n  "mcpServers": {\n${members}  }\n}\n`;
  const { setup, path, readText, applySetup } = await startSetup('cursor', original);
  applySetup();
  writeFile(path, readText().replace('"mcp",', '"mcp", "--wait", "30",'));
  setup.undoSetup('cursor');
  expect(readText().replaceAll(/^ +\n/gm, '')).toBe(original);
});

test('undoing an entry that was moved to the end takes only the comma before it', async () => {
  const { setup, path, readText, applySetup, readServers } = await startSetup('cursor');
  applySetup();
  const entryText = JSON.stringify(readServers()).slice(1, -1);
  writeFile(path, `{"mcpServers": {\n  "mine": {}, // Keep\n  ${entryText}\n}}`);
  setup.undoSetup('cursor');
  expect(readText()).toBe('{"mcpServers": {\n  "mine": {} // Keep\n}}');
});

test.each([
  [
    'mcp_servers = { a = { command = "x" }, NAME = { command = "y", env = { A = "1" } } }\n',
    'mcp_servers = { a = { command = "x" } }\n',
  ],
  ['mcp_servers = { NAME.command = "y", a = 1, NAME.args = [] }\n', 'mcp_servers = { a = 1 }\n'],
  ['[mcp_servers]\nNAME = { command = "y" }\na = 1\n', '[mcp_servers]\na = 1\n'],
  ['[mcp_servers."NAME"]\nargs = [\n  ["x"],\n]\n[b]\n[mcp_servers.NAME.env]\nA = "1"\n', '[b]\n'],
])('undoing removes an entry that was rewritten as %j', async (rewritten, expected) => {
  const { setup, path, serverName, readText, applySetup } = await startSetup('codex', 'model = "x"\n');
  applySetup();
  writeFile(path, rewritten.replaceAll('NAME', serverName));
  setup.undoSetup('codex');
  expect(readText()).toBe(expected);
});

test('undoing leaves no trailing comma where a member has been inserted before ours', async () => {
  const { setup, path, readText, applySetup } = await startSetup('cursor');
  applySetup();
  writeFile(path, readText().replace('{', '{"mine": 1,'));
  setup.undoSetup('cursor');
  expect(JSON.parse(readText())).toEqual({ mine: 1, mcpServers: {} });
});

test('a file that no longer parses does not keep the hook in another', async () => {
  const { setup, home, path, applySetup } = await startSetup('claude-code');
  applySetup(true);
  writeFile(path, '{"broken":');
  expect(() => setup.undoSetup('claude-code')).toThrow('.claude.json was not changed');
  expect(existsSync(join(home, '.claude/settings.json'))).toBe(false);
  writeFile(path, '{}');
  setup.undoSetup('claude-code');
  expect(setup.listPrograms()[0].agent_id).toBeNull();
});

test('undoing removes a hook whose matcher was edited', async () => {
  const { setup, home, applySetup } = await startSetup('claude-code');
  applySetup(true);
  const settings = join(home, '.claude/settings.json');
  writeFile(settings, readFileSync(settings, 'utf8').replaceAll('Bash|', 'WebFetch|'));
  setup.undoSetup('claude-code');
  expect(Object.values(JSON.parse(readFileSync(settings, 'utf8')).hooks)).toEqual([[], [], []]);
});

test.skipIf(lacksFeatures('symbolic links', 'file modes'))(
  'a linked file stays a link, and keeps its mode',
  async () => {
    const { home, path, applySetup } = await startSetup('claude-code');
    const real = join(home, 'dotfiles/claude.json');
    writeFile(real, '{}');
    chmodSync(real, 0o640);
    symlinkSync(real, path);
    applySetup();
    expect([lstatSync(path).isSymbolicLink(), statSync(real).mode & 0o777]).toEqual([true, 0o640]);
    expect(readFileSync(real, 'utf8')).toContain('countersign');
  },
);

test.skipIf(lacksFeatures('a POSIX shell'))(
  'the configuration works with no PATH and a space in the install path, and its hook fails closed',
  async () => {
    const { harness, setup, home, cli, applySetup } = await startSetup('claude-code');
    const installed = join(cli.args[0], '../..');
    const builtCli = await ensureCliBuilt();
    for (const bundle of ['cli', 'hook'])
      cpSync(join(builtCli, '../..', bundle), join(installed, bundle), { recursive: true });
    writeFile(join(installed, 'package.json'), '{"type":"module"}');
    const settings = join(home, '.claude/settings.json');
    const original = '{\n  "hooks": {\n    "PreToolUse": [{ "matcher": "Read", "hooks": [] }]\n  }\n}\n';
    writeFile(settings, original);
    applySetup(true);

    const { execution_id } = await setup.sendTestRequest('claude-code');
    await expect
      .poll(() => harness.workspace.actions.get(execution_id))
      .toMatchObject({
        agent_name: 'Coder',
        status: 'completed',
      });

    const { hooks } = JSON.parse(readFileSync(settings, 'utf8'));
    expect([hooks.PreToolUse.length, hooks.PostToolUse.length, hooks.PostToolUseFailure.length]).toEqual([
      2, 1, 1,
    ]);
    const runHook = () =>
      spawnSync('/bin/sh', ['-c', hooks.PreToolUse[0].hooks[0].command], {
        env: {},
        input: '{}',
        encoding: 'utf8',
      });
    expect(runHook()).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('Countersign did not allow'),
    });
    rmSync(installed, { recursive: true });
    expect(runHook().status).toBe(2);
    await expect(setup.sendTestRequest('claude-code')).rejects.toMatchObject({ code: 'test_failed' });

    setup.undoSetup('claude-code');
    expect(readFileSync(settings, 'utf8')).toBe(original);
  },
);
