import { mkdtempSync, rmSync } from 'node:fs';
import { request as httpRequest, type IncomingMessage } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { startApi } from '../../api/server.ts';
import { openTestVault } from '../../custody/testing/vault.ts';
import { MemoryKeychain } from '../../keys/testing/memory-keychain.ts';
import type { Provider } from '../../providers/provider.ts';
import { openWorkspace } from '../workspace.ts';

export const EVERY_GRANT = {
  capabilities: ['*'],
  repositories: ['*'],
  accounts: { mail: ['*'], github: ['*'], git: ['*'] },
  read_mail: [{ account: '*' }],
  audit: true,
};

/** The agent API as one token sees it. */
export function createApiClient(socket: string, token: string) {
  const sendRequest = async (method: string, path: string, body?, headers = {}) => {
    const options = {
      socketPath: socket,
      method,
      path,
      agent: false,
      headers: { authorization: `Bearer ${token}`, ...headers },
    };
    const reply = await new Promise<IncomingMessage>((resolve, reject) => {
      httpRequest(options, resolve)
        .on('error', reject)
        .end(typeof body === 'object' && !Buffer.isBuffer(body) ? JSON.stringify(body) : body);
    });
    const text = Buffer.concat(await reply.toArray()).toString();
    const json = reply.headers['content-type'] === 'application/json';
    return { status: reply.statusCode!, body: json ? JSON.parse(text) : text };
  };
  const requestOk = async (method: string, path: string, body?) => {
    const reply = await sendRequest(method, path, body);
    if (reply.status < 300) return reply.body;
    throw Object.assign(new Error(reply.body.error.message), {
      code: reply.body.error.code,
      status: reply.status,
    });
  };
  return {
    token,
    /** `{status, body}`, whatever the status. A string or Buffer is sent as it is. */
    sendRequest,
    /** The body, or a rejection that has the refusal's `code`, `status` and `message`. */
    requestOk,
    proposeAction: (capability: string, input, extra = {}) =>
      requestOk('POST', '/v1/actions', { capability, input, ...extra }),
    waitForAction: (id: string, seconds = 20) => requestOk('GET', `/v1/actions/${id}?wait=${seconds}`),
    getChain: (id: string) => requestOk('GET', `/v1/actions/${id}/chain`),
  };
}

/**
 * Starts a workspace and its API under plain Node, and closes them when the test ends. No timer runs: use
 * `advanceClockAndRunTasks`. The harness is also the API client of an agent that has every grant.
 */
export async function startHarness(options: { providers?: Provider[] } = {}) {
  const home = mkdtempSync(join(tmpdir(), 'countersign-'));
  const keychain = new MemoryKeychain();
  const logged: object[] = [];
  const log = (event, fields?) => void logged.push({ event, ...fields });
  const extensions = { listProviders: () => options.providers ?? [] };
  let offset = 0;
  const now = () => Date.now() + offset;
  const openTestWorkspace = async () =>
    openWorkspace(await openTestVault({ home, keychain, now }), { log, extensions, timers: false });

  let workspace = await openTestWorkspace();
  const api = await startApi({ home, getWorkspace: () => workspace, log });
  onTestFinished(async () => {
    await api.close();
    await workspace.close();
    rmSync(home, { recursive: true, force: true });
  });

  const pairAgent = (name: string, grants = {}) => {
    // An agent whose capabilities are listed reads no mail, unless `grants` say so.
    const defaults = 'capabilities' in grants ? { ...EVERY_GRANT, read_mail: [] } : EVERY_GRANT;
    const { agent, token } = workspace.agents.createAgent(name, { ...defaults, ...grants });
    return { agent, ...createApiClient(api.socket, token) };
  };
  const clickApprove = (...ids: string[]) =>
    workspace.gate.approveActions(
      ids.map((id) => ({ id, input_hash: workspace.gate.getDetail(id).input_hash })),
    );

  return {
    ...pairAgent('Test agent'),
    home,
    keychain,
    logged,
    now,
    pairAgent,
    socket: api.socket,
    get workspace() {
      return workspace;
    },
    /** Approves as the window does, without waiting for the effect. */
    clickApprove,
    /** Approves, waits for the effects, and gives the last action's answer. */
    async approveAndWait(...ids: string[]) {
      clickApprove(...ids);
      await workspace.gate.waitUntilIdle();
      return workspace.gate.waitForAnswer(ids.at(-1)!);
    },
    /** Advances the clock without running due tasks, like system sleep. */
    advanceClock(ms: number) {
      offset += ms;
    },
    async advanceClockAndRunTasks(ms: number) {
      offset += ms;
      await workspace.runDueTasks();
      await workspace.gate.waitUntilIdle();
    },
    /** With `kill`, calls under way are abandoned. `between` runs while the workspace is closed. */
    async restartWorkspace({
      kill = false,
      between = () => {},
    }: { kill?: boolean; between?: () => unknown } = {}) {
      await workspace.close(kill ? 0 : undefined);
      await between();
      workspace = await openTestWorkspace();
    },
  };
}
