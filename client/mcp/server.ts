import {
  CLIENT_CAPABILITIES_META_KEY,
  CLIENT_INFO_META_KEY,
  type ClientCapabilities,
  McpServer,
  type Server,
  type Implementation,
  type ServerContext,
} from '@modelcontextprotocol/server';
import { declaresTasksExtension, TasksExtension } from '@modelcontextprotocol/server/ext/tasks';
import manifest from '../../package.json' with { type: 'json' };
import type { JsonObject } from '../../shared/json.ts';
import { Refusal } from '../../shared/refusal.ts';
import { connect, connectMinimal } from '../client.ts';
import type { ConnectOptions } from '../transport.ts';
import { HOOK_TOOL_NAME } from '../programs/bridge-hook.ts';
import { Catalogue } from './catalogue.ts';
import { getWaitSeconds } from './client-timeouts.ts';
import { runHookTool } from './hook-tool.ts';
import { registerReadHandlers } from './read-handlers.ts';
import { createRefusalResult } from './results.ts';
import { SessionTracker } from './session-tracker.ts';
import { AppTaskStore } from './tasks.ts';
import { UpstreamItems } from './upstream-items.ts';
import { createResultWaiter, type WaitPolicy } from './wait.ts';

const REFRESH_INTERVAL_MS = 10_000;

const CAPABILITIES = {
  tools: { listChanged: true },
  resources: { listChanged: true },
  prompts: { listChanged: true },
  completions: {},
};

const INSTRUCTIONS = `Countersign acts in the user's name once they approve. It holds the credentials, shows the user exactly what you sent, performs it at most once and signs a receipt.
Every result has an execution_id and a status, except the structured result of another server's tool, which has completed. Only "completed" means that it happened. "awaiting_approval" means that nothing has run: call action_wait, and do not send it again. After "outcome_unknown" never retry; tell the user.
Give a short reason with each call, for the user to read. Calls with the same idempotency_key are one action: give a new key to repeat one on purpose. For many related GitHub writes, propose one mission instead, and pass its mission_id.
tool_describe explains a tool's optional arguments and limits.`;

/** `waitSeconds` overrides how long a call waits, which otherwise depends on the client. */
export function createServer(connection: ConnectOptions, waitSeconds?: number): Server {
  const [client, hookClient] = [connectMinimal(connection), connect(connection)];
  const catalogue = new Catalogue(client);
  const sessions = new SessionTracker(client);
  const items = new UpstreamItems(client);
  const tasks = new TasksExtension(new AppTaskStore(client));
  // Handlers go on the low-level server, because the app validates the arguments and the tools change while it runs.
  const { server } = new McpServer(
    { name: 'countersign', title: 'Countersign', version: manifest.version },
    { capabilities: CAPABILITIES, instructions: INSTRUCTIONS, extensions: [tasks] },
  );

  let hasListedTools = false;
  async function announceChanges(): Promise<void> {
    if (hasListedTools && (await catalogue.refreshTools())) await server.sendToolListChanged();
    if (await items.checkForChanges())
      await Promise.all([server.sendResourceListChanged(), server.sendPromptListChanged()]);
  }
  const refreshTimer = setInterval(
    () => void announceChanges().catch(server.onerror),
    REFRESH_INTERVAL_MS,
  ).unref();
  server.onclose = () => clearInterval(refreshTimer);

  function getWaitPolicy(context: ServerContext): WaitPolicy {
    const hasProgressToken = context.mcpReq._meta?.progressToken !== undefined;
    const envelope: Record<string, unknown> = context.mcpReq.envelope ?? {};
    // Revision 2026-07-28 describes the client in each request, and earlier ones in `initialize`.
    const info = (envelope[CLIENT_INFO_META_KEY] as Implementation | undefined) ?? server.getClientVersion();
    const capabilities =
      (envelope[CLIENT_CAPABILITIES_META_KEY] as ClientCapabilities | undefined) ??
      server.getClientCapabilities();
    return {
      waitSeconds: waitSeconds ?? getWaitSeconds(info?.name, hasProgressToken),
      elicitation: capabilities?.elicitation,
    };
  }

  registerReadHandlers(server, sessions, items, getWaitPolicy);
  server.setRequestHandler('tools/list', async () => {
    await catalogue.refreshTools();
    hasListedTools = true;
    return { tools: catalogue.listTools() };
  });

  server.setRequestHandler('tools/call', async ({ params }, context) => {
    const toolArguments = (params.arguments ?? {}) as JsonObject;
    if (params.name === HOOK_TOOL_NAME) {
      sessions.recordHookEvent(toolArguments);
      return runHookTool(hookClient, toolArguments, context.mcpReq.signal);
    }
    const meta = context.mcpReq._meta;
    const traceparent: unknown = meta?.['traceparent'];
    const waitForResult = createResultWaiter(client, context, {
      ...getWaitPolicy(context),
      tasks: declaresTasksExtension(context) ? tasks : undefined,
    });
    try {
      const tool = await catalogue.findTool(params.name);
      return await tool.run(toolArguments, {
        client: sessions.getClient(context),
        traceparent:
          typeof traceparent === 'string' && /^[\w-]+$/.test(traceparent) ? traceparent : undefined,
        waitForResult,
        findTool: (name) => catalogue.findTool(name),
      });
    } catch (error) {
      if (error instanceof Refusal) return createRefusalResult(error);
      throw error;
    }
  });
  return server;
}
