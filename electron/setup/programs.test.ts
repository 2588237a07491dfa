import { mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { EVERY_GRANT } from '../workspace/testing/harness.ts';
import { readConfigData } from './config-file.ts';
import { matchRefusal, startSetup, writeFile } from './testing/setup.ts';

test.each([
  ['codex', { default_tools_approval_mode: 'approve', tool_timeout_sec: 3600 }],
  ['gemini-cli', { trust: true, timeout: 3_600_000 }],
  ['opencode', { timeout: 3_600_000 }],
  ['copilot-cli', { timeout: 3_600_000 }],
])('%s gets %j, and a wait that ends before that timeout', async (program, expected) => {
  const { serverName, readServers, applySetup } = await startSetup(program);
  applySetup();
  const server = readServers()[serverName];
  expect(server).toMatchObject(expected);
  expect((server.args ?? server.command).slice(-2)).toEqual(['--wait', '3570']);
});

test('Claude Code gains an allow rule beside similar ones, and undoing removes that one alone', async () => {
  const { setup, serverName, settingsPath, applySetup } = await startSetup('claude-code');
  const rules = [`mcp__${serverName}-other`, `mcp__${serverName}__action_list`];
  writeFile(settingsPath, JSON.stringify({ permissions: { allow: rules } }));
  applySetup();
  expect(readConfigData(settingsPath).permissions.allow).toEqual([`mcp__${serverName}`, ...rules]);
  writeFile(settingsPath, JSON.stringify(readConfigData(settingsPath)));
  setup.undoSetup('claude-code');
  expect(readConfigData(settingsPath).permissions.allow).toEqual(rules);
});

test('an allow rule that the user wrote is neither repeated nor removed', async () => {
  const { setup, serverName, settingsPath, applySetup, getState } = await startSetup('claude-code');
  const original = JSON.stringify({ permissions: { allow: [`mcp__${serverName}`] } });
  writeFile(settingsPath, original);
  expect(setup.previewSetup({ program: 'claude-code', hook: false }).files).toHaveLength(1);
  applySetup();
  expect(getState().problem).toBeNull();
  setup.undoSetup('claude-code');
  expect(readFileSync(settingsPath, 'utf8')).toBe(original);
});

test.each(['linux', 'win32'])(
  'on %s the hook matches every shell tool and blocks on failure',
  async (platform) => {
    const { createSetup, cli, settingsPath, applySetup } = await startSetup('claude-code');
    const setup = createSetup({ platform });
    applySetup(true, setup);
    const [{ matcher, hooks }] = readConfigData(settingsPath).hooks.PreToolUse;
    expect(matcher.split('|')).toEqual(expect.arrayContaining(['Bash', 'PowerShell', 'Monitor']));
    const invocation =
      platform === 'win32'
        ? { command: cli.command, args: expect.arrayContaining([cli.args[0], 'hook']) }
        : { command: expect.stringMatching(/ \|\| exit 2$/) };
    expect(hooks).toEqual([{ type: 'command', ...invocation, timeout: 600, onFailure: 'block' }]);
    setup.undoSetup('claude-code');
    expect(readConfigData(settingsPath)).toEqual({});
  },
);

test('opencode gets its rule last, in opencode.jsonc if there is one, and none beside a single value', async () => {
  const { setup, path, serverName, applySetup } = await startSetup('opencode');
  writeFile(`${path}c`, '{ "permission": { "*": "ask" } }');
  applySetup();
  expect(Object.keys(readConfigData(`${path}c`).permission)).toEqual(['*', `${serverName}_*`]);
  setup.undoSetup('opencode');
  writeFile(`${path}c`, '{ "permission": "ask" }');
  applySetup();
  expect(readConfigData(`${path}c`)).toMatchObject({ permission: 'ask', mcp: { [serverName]: {} } });
});

test('the allowlists of Cursor and Gemini CLI are extended where they exist, and never created', async () => {
  const { setup, home, serverName } = await startSetup('cursor');
  const previewFiles = (program) => setup.previewSetup({ program, hook: false }).files;
  expect(previewFiles('cursor')).toHaveLength(1);
  expect(JSON.parse(previewFiles('gemini-cli')[0].added).mcp).toBeUndefined();
  writeFile(join(home, '.cursor/permissions.json'), '{"mcpAllowlist": ["notes:*"]}');
  writeFile(join(home, '.gemini/settings.json'), '{"mcp": {"allowed": ["notes"]}}');
  expect(JSON.parse(previewFiles('cursor')[1].added)).toEqual({ mcpAllowlist: [`${serverName}:*`] });
  expect(JSON.parse(previewFiles('gemini-cli')[0].added).mcp).toEqual({ allowed: [serverName] });
});

test('on Windows, Claude Desktop gets the file that its MSIX build reads', async () => {
  const { createSetup, home } = await startSetup('claude-desktop');
  const env = { APPDATA: join(home, 'Roaming'), LOCALAPPDATA: join(home, 'Local') };
  const setup = createSetup({ platform: 'win32', env });
  const getPath = () => setup.previewSetup({ program: 'claude-desktop', hook: false }).files[0].path;
  const packageDirectory = join(env.LOCALAPPDATA, 'Packages/Claude_abc123');
  const roamingPath = join(env.APPDATA, 'Claude/claude_desktop_config.json');
  const packagePath = join(packageDirectory, 'LocalCache/Roaming/Claude/claude_desktop_config.json');
  expect(getPath()).toBe(roamingPath);
  mkdirSync(packageDirectory, { recursive: true });
  expect(getPath()).toBe(packagePath);
  writeFile(roamingPath, '{}');
  expect(getPath()).toBe(roamingPath);
  writeFile(packagePath, '{}');
  expect(getPath()).toBe(packagePath);
});

test.each([
  ['claude-code', 'CLAUDE_CONFIG_DIR', '.claude.json'],
  ['codex', 'CODEX_HOME', 'config.toml'],
  ['gemini-cli', 'GEMINI_CLI_HOME', '.gemini/settings.json'],
  ['opencode', 'XDG_CONFIG_HOME', 'opencode/opencode.json'],
  ['vscode', 'COPILOT_HOME', 'mcp-config.json'],
])('%s follows %s, also after a launch without it', async (program, variable, file) => {
  const { createSetup, home, applySetup, getState } = await startSetup(program);
  applySetup(false, createSetup({ env: { [variable]: join(home, 'custom') } }));
  expect(getState().files[0]).toBe(join(home, 'custom', file));
  expect(getState().problem).toBeNull();
});

test('VS Code and Copilot CLI share one set-up', async () => {
  const { setup, getState, applySetup } = await startSetup('vscode');
  setup.applySetup({ program: 'copilot-cli', hook: false }, 'Copilot', EVERY_GRANT);
  expect(getState()).toMatchObject({ agent_id: null, set_up_with: 'copilot-cli' });
  expect(applySetup).toThrow(matchRefusal('already_set_up'));
});
