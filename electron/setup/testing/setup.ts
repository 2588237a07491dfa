import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect } from 'vitest';
import { EVERY_GRANT, startHarness } from '../../workspace/testing/harness.ts';
import { readConfigData } from '../config-file.ts';
import { Setup } from '../index.ts';

/** For each program, the file with its MCP servers on macOS, and their key. */
export const SERVER_FILES = {
  'claude-code': ['.claude.json', 'mcpServers'],
  'claude-desktop': ['Library/Application Support/Claude/claude_desktop_config.json', 'mcpServers'],
  codex: ['.codex/config.toml', 'mcp_servers'],
  'copilot-cli': ['.copilot/mcp-config.json', 'mcpServers'],
  cursor: ['.cursor/mcp.json', 'mcpServers'],
  'gemini-cli': ['.gemini/settings.json', 'mcpServers'],
  opencode: ['.config/opencode/opencode.json', 'mcp'],
  vscode: ['.copilot/mcp-config.json', 'mcpServers'],
};

export function writeFile(path: string, content: string | Buffer) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, content);
}

export function matchRefusal(code: string) {
  return expect.objectContaining({ code });
}

/** A real workspace, and a temporary home in which the program's server file holds `content`. */
export async function startSetup(program, content?: string | Buffer) {
  const harness = await startHarness();
  const { vault, agents } = harness.workspace;
  const home = join(harness.home, "Sam's files");
  const cli = { command: process.execPath, args: [join(home, 'install dir/cli/main.js')] };
  writeFile(cli.args[0], '');
  const createSetup = (machine = {}, command = cli) =>
    new Setup({ vault, agents, cli: command, machine: { home, platform: 'darwin', env: {}, ...machine } });
  const setup = createSetup();
  const [file, key] = SERVER_FILES[program];
  const path = join(home, file);
  if (content !== undefined) writeFile(path, content);
  return {
    harness,
    setup,
    createSetup,
    home,
    cli,
    path,
    settingsPath: join(home, '.claude/settings.json'),
    serverName: Object.keys(setup.listPrograms()[0].snippet.mcpServers)[0],
    readText: () => readFileSync(path, 'utf8'),
    readServers: () => readConfigData(path)[key],
    applySetup: (hook = false, target = setup) => target.applySetup({ program, hook }, 'Coder', EVERY_GRANT),
    getState: (target = setup) => target.listPrograms().find((state) => state.program === program),
  };
}
