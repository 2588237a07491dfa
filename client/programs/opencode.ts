import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import {
  addLongWait,
  createOwnedFilePatch,
  describeAllowEntry,
  TOOL_TIMEOUT_MS,
  type Entry,
  type ProgramDefinition,
} from './definition.ts';
import { createPluginSource } from './opencode-plugin.ts';

const hookLimits = [
  'opencode loads no plugin when it is started with --pure. Only its own permission rules then apply.',
];

export const opencode: ProgramDefinition = {
  directoryVariable: 'XDG_CONFIG_HOME',
  createConfig({ home, env, serverName, mcp, hook, readSetting }) {
    // The directory is the same on every platform, and `opencode.jsonc` overrides `opencode.json`.
    const jsonPath = join(env['XDG_CONFIG_HOME'] || join(home, '.config'), 'opencode', 'opencode.json');
    const path = existsSync(`${jsonPath}c`) ? `${jsonPath}c` : jsonPath;
    const { command, args } = addLongWait(mcp);
    const server: Entry = {
      path: ['mcp', serverName],
      value: { type: 'local', command: [command, ...args], timeout: TOOL_TIMEOUT_MS },
    };
    const pluginPath = join(dirname(path), 'plugins', `${serverName}.js`);
    const hookPatches = hook ? [createOwnedFilePatch(pluginPath, createPluginSource(hook))] : [];
    const pattern = `${serverName}_*`;
    if (typeof readSetting(path, 'permission') === 'string') {
      return {
        patches: [{ path, entries: [server] }, ...hookPatches],
        hookLimits,
        note: `Its permission setting is one value for every tool, so no rule is added for ${pattern}. Unless that value is “allow”, opencode asks or refuses before Countersign sees a request.`,
      };
    }
    // The last rule that matches wins.
    const allowRule: Entry = { path: ['permission', pattern], value: 'allow', optional: true, append: true };
    return {
      patches: [{ path, entries: [server, allowRule] }, ...hookPatches],
      hookLimits,
      note: describeAllowEntry(`The permission rule ${pattern}`),
    };
  },
};
