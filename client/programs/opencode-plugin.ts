import type { CommandLine } from './definition.ts';

/** The source of the plugin that runs the hook. It is self-contained, so it still denies if Countersign has moved. */
export function createPluginSource({ command, args }: CommandLine): string {
  return `// Written by Countersign, which replaces this file on a repair and removes it on undo.
import { spawn } from 'node:child_process';

const COMMAND = ${JSON.stringify(command)};
const ARGS = ${JSON.stringify(args)};
const TOOLS = ['bash', 'write', 'edit', 'apply_patch', 'webfetch'];
const PERMISSIONS = ['bash', 'edit', 'webfetch', 'external_directory'];

function runHook(event, signal) {
  return new Promise((resolve, reject) => {
    const child = spawn(COMMAND, ARGS, { stdio: ['pipe', 'ignore', 'pipe'], signal });
    let message = '';
    child.stderr.setEncoding('utf8').on('data', (text) => (message += text));
    child.on('error', (error) => reject(new Error('The Countersign hook failed: ' + error.message)));
    child.on('close', (code) => (code === 0 ? resolve() : reject(new Error(message))));
    child.stdin.on('error', () => {}).end(JSON.stringify(event));
  });
}

export const Countersign = async ({ client, directory }) => {
  const calls = new Map();
  async function reportCall(callID, result) {
    const call = calls.get(callID);
    calls.delete(callID);
    call?.controller.abort();
    if (!call?.isAllowed) return;
    // The tool has run, so a lost report must not fail it.
    await runHook({ ...call.fields, ...result, event: 'tool.execute.after' }).catch(() => {});
  }
  return {
    async 'tool.execute.before'({ tool, sessionID, callID }, { args }) {
      if (!TOOLS.includes(tool)) return;
      const call = { fields: { tool, sessionID, args, cwd: directory }, controller: new AbortController() };
      calls.set(callID, call);
      await runHook({ ...call.fields, event: 'tool.execute.before' }, call.controller.signal);
      call.isAllowed = true;
    },
    'tool.execute.after': ({ callID }, output) => reportCall(callID, { exit: output?.metadata?.exit }),
    async event({ event: { type, properties } }) {
      const state = type === 'message.part.updated' ? properties.part.state : undefined;
      if (state?.status === 'error') await reportCall(properties.part.callID, { error: state.error });
      if (type !== 'permission.asked' || !PERMISSIONS.includes(properties.permission)) return;
      if (!calls.get(properties.tool?.callID)?.isAllowed) return;
      const path = { id: properties.sessionID, permissionID: properties.id };
      await client.postSessionIdPermissionsPermissionId({ path, body: { response: 'once' } });
    },
  };
};
`;
}
