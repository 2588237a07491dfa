import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { onTestFinished, vi } from 'vitest';
import { ensureCliBuilt } from './cli.ts';

/** The environment in which a command reaches a harness. */
export const createAgentEnv = ({ home, token }: { home: string; token: string }) => ({
  COUNTERSIGN_HOME: home,
  COUNTERSIGN_TOKEN: token,
});

/** Waits until an action awaits approval, and returns the newest one. */
export function waitForPendingAction({ workspace }) {
  return vi.waitUntil(
    () => workspace.actions.listUnsettled().findLast((action) => action.status === 'awaiting_approval'),
    { timeout: 40_000, interval: 20 },
  );
}

/** The official client, talking to the built `countersign mcp`. A `wait` of null omits `--wait`. */
export async function connectMcpClient(
  harness,
  { wait = 45, modern = false, name: clientName = 'test', extensions = [], capabilities = {} } = {},
) {
  const client = new Client(
    { name: clientName, version: '1' },
    { capabilities, ...(modern && { versionNegotiation: { mode: { pin: '2026-07-28' } }, extensions }) },
  );
  const args = [await ensureCliBuilt(), 'mcp', ...(wait === null ? [] : ['--wait', String(wait)])];
  await client.connect(
    new StdioClientTransport({ command: process.execPath, args, env: createAgentEnv(harness) }),
  );
  onTestFinished(() => client.close());
  /** Calls a tool, and merges the JSON of the result's last content block into the returned object. */
  const call = async (name: string, toolArguments = {}, options = {}) => {
    const result = await client.callTool({ name, arguments: toolArguments }, options);
    return { ...JSON.parse(result.content.at(-1).text), isError: result.isError, content: result.content };
  };
  return { client, call };
}
