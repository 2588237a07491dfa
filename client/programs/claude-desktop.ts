import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import type { Machine, ProgramDefinition } from './definition.ts';

const CONFIG_FILE = join('Claude', 'claude_desktop_config.json');

export const claudeDesktop: ProgramDefinition = {
  createConfig: (context) => ({
    patches: [
      {
        path: findConfigPath(context),
        entries: [{ path: ['mcpServers', context.serverName], value: context.mcp }],
      },
    ],
    note: 'Claude Desktop keeps its tool permissions outside this file. Choose “Always allow” when it asks about a Countersign tool, so that you are asked once, here.',
  }),
};

function findConfigPath(machine: Machine): string {
  const { home, platform, env } = machine;
  if (platform === 'darwin') return join(home, 'Library', 'Application Support', CONFIG_FILE);
  if (platform !== 'win32') return join(env['XDG_CONFIG_HOME'] || join(home, '.config'), CONFIG_FILE);
  const roamingPath = join(env['APPDATA'] || join(home, 'AppData', 'Roaming'), CONFIG_FILE);
  const packagePath = findMsixConfigPath(machine);
  // Windows gives an MSIX app its private copy of a file, or else the real one. A new copy would hide the real one.
  return packagePath && (existsSync(packagePath) || !existsSync(roamingPath)) ? packagePath : roamingPath;
}

function findMsixConfigPath({ home, env }: Machine): string | undefined {
  const directory = join(env['LOCALAPPDATA'] || join(home, 'AppData', 'Local'), 'Packages');
  const name = existsSync(directory) && readdirSync(directory).find((entry) => entry.startsWith('Claude_'));
  return name ? join(directory, name, 'LocalCache', 'Roaming', CONFIG_FILE) : undefined;
}
