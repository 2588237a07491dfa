/** One connection to an MCP server. It holds the SDK, so it is loaded at first use. */
import {
  Client,
  ProtocolError,
  ProtocolErrorCode,
  SseError,
  type CallToolResult,
  type FetchLike,
  type Tool,
  type Transport,
} from '@modelcontextprotocol/client';
import { TasksClientExtension } from '@modelcontextprotocol/client/ext/tasks';
import manifest from '../../../package.json' with { type: 'json' };
import type { JsonObject } from '../../../shared/json.ts';
import { MINUTE_MS, SECOND_MS } from '../../../shared/time.ts';
import type { Launch } from '../../../shared/providers/mcp/servers.ts';
import {
  READ_FEATURES,
  type ListName,
  type ReadFeature,
} from '../../../shared/providers/mcp/capabilities.ts';
import type { InputParams } from '../../../shared/providers/mcp/input-requests.ts';
import { raceWithAbort } from './abort.ts';
import type { ActiveCall, Reply } from './active-call.ts';
import { MessageDecoder } from './decoder.ts';
import { Exchange, type RequestInput } from './exchange.ts';
import { describeError, getHttpStatus } from './failure.ts';
import { createHttpTransport } from './http-transport.ts';
import { ServerProcess } from './stdio-transport.ts';

export type { Tool };

/** Long enough for a package runner to fetch the server first. */
const CONNECT_TIMEOUT_MS = 2 * MINUTE_MS;
const PROBE_TIMEOUT_MS = 10 * SECOND_MS;
const LIST_OPTIONS = { cacheMode: 'bypass', timeout: 30 * SECOND_MS } as const;
const LIST_METHODS = {
  resources: 'listResources',
  resourceTemplates: 'listResourceTemplates',
  prompts: 'listPrompts',
} as const;

/** How a server that has only the HTTP+SSE transport answers a POST to its stream's URL. */
const SSE_FALLBACK_STATUSES = new Set([400, 404, 405]);

export interface ToolListing {
  readonly tools: readonly Tool[];
  /** Names what the server offers and Countersign cannot use. */
  readonly warnings: readonly string[];
  readonly features: readonly ReadFeature[];
}

export interface Session {
  listTools(): Promise<ToolListing>;
  /** Every page of the list. */
  listItems(name: ListName): Promise<JsonObject[]>;
  /** Sends the call once, whatever happens. It is continued only when the server asks for input. */
  callTool(tool: Tool, toolArguments: JsonObject, call: ActiveCall): Promise<Reply<CallToolResult>>;
  sendRead(method: string, params: JsonObject, call: ActiveCall): Promise<Reply<Record<string, unknown>>>;
  /** A call is under way, so closing could stop a tool halfway. */
  isBusy(): boolean;
  close(): Promise<void>;
}

export interface Listeners {
  readonly onToolsChanged: () => void;
  /** Its resources or prompts have changed. */
  readonly onItemsChanged: () => void;
  readonly onClosed: () => void;
  readonly requestInput: RequestInput;
}

/** `signal` aborts the handshake. What it throws may quote the server's own output, secrets included. */
export async function openSession(
  launch: Launch,
  listeners: Listeners,
  signal: AbortSignal,
  fetch: FetchLike,
): Promise<Session> {
  let client: Client;
  let tasks: TasksClientExtension;
  const activeCalls = new Set<ActiveCall>();
  let serverProcess: ServerProcess | undefined;
  const decoder = new MessageDecoder(() => client.getProtocolEra() === 'modern');

  async function connectClient(transport: Transport, mode: 'legacy' | 'auto'): Promise<Client> {
    tasks = new TasksClientExtension();
    const itemsChanged = { autoRefresh: false, debounceMs: 0, onChanged: listeners.onItemsChanged };
    client = new Client(
      { name: 'countersign', version: manifest.version },
      {
        versionNegotiation: { mode, probe: { timeoutMs: PROBE_TIMEOUT_MS } },
        capabilities: { elicitation: { form: {}, url: {} } },
        extensions: [tasks],
        // `Exchange` continues a call itself, so that it knows which call asked.
        inputRequired: { autoFulfill: false },
        listChanged: {
          tools: { ...itemsChanged, onChanged: listeners.onToolsChanged },
          resources: itemsChanged,
          prompts: itemsChanged,
        },
      },
    );
    client.setRequestHandler('elicitation/create', ({ params }, { mcpReq }) =>
      listeners.requestInput(params as InputParams, [...activeCalls], mcpReq.signal),
    );
    try {
      signal.throwIfAborted();
      // The SDK's timeout does not cover the wait for an SSE stream's first event.
      const deadline = AbortSignal.any([signal, AbortSignal.timeout(CONNECT_TIMEOUT_MS)]);
      await raceWithAbort(client.connect(transport, { timeout: CONNECT_TIMEOUT_MS }), deadline);
      return client;
    } catch (error) {
      await transport.close();
      throw error;
    }
  }

  async function connectServer(): Promise<Client> {
    signal.throwIfAborted();
    if (launch.kind === 'stdio') {
      const started = (serverProcess = await ServerProcess.start(launch, decoder));
      // `initialize` goes first: an older server may exit or hang at `server/discover`, while a newer one answers either.
      return connectClient(started.createTransport(), 'legacy').catch((error: unknown) => {
        if (!(error instanceof ProtocolError)) throw error;
        return connectClient(started.createTransport(), 'auto');
      });
    }
    return connectClient(createHttpTransport(launch, 'streamable', decoder, fetch), 'auto').catch(
      (error: unknown) => {
        if (!SSE_FALLBACK_STATUSES.has(getHttpStatus(error) ?? 0)) throw error;
        return connectClient(createHttpTransport(launch, 'sse', decoder, fetch), 'legacy').catch(
          (sseError: unknown) => {
            throw getHttpStatus(sseError) === 401 ? sseError : error;
          },
        );
      },
    );
  }

  try {
    client = await connectServer();
  } catch (error) {
    await serverProcess?.stop();
    throw new Error([describeError(error), serverProcess?.stderrText.trim()].filter(Boolean).join('\n'));
  }
  client.onclose = listeners.onClosed;
  client.onerror = (error) => {
    // A reconnected SSE stream is a new session, in which no pending call would be answered.
    if (error instanceof SseError) void client.close();
  };

  function runExchange<T>(call: ActiveCall, run: (exchange: Exchange) => Promise<T>): Promise<T> {
    activeCalls.add(call);
    return run(new Exchange(client, call, listeners.requestInput)).finally(() => activeCalls.delete(call));
  }

  return {
    async listTools() {
      decoder.warnings.clear();
      const capabilities = client.getServerCapabilities() ?? {};
      const { tools } = await client.listTools(undefined, LIST_OPTIONS).catch(throwDescribedError);
      const features = READ_FEATURES.filter((feature) => capabilities[feature]);
      return { tools, warnings: [...decoder.warnings], features };
    },
    async listItems(name) {
      try {
        return (await client[LIST_METHODS[name]](undefined, LIST_OPTIONS))[name] as JsonObject[];
      } catch (error) {
        // Many servers declare resources and implement only one of the two lists.
        if (error instanceof ProtocolError && error.code === Number(ProtocolErrorCode.MethodNotFound))
          return [];
        return throwDescribedError(error);
      }
    },
    callTool: (tool, toolArguments, call) =>
      runExchange(call, (exchange) => exchange.callTool(tasks, tool, toolArguments)),
    sendRead: (method, params, call) => runExchange(call, (exchange) => exchange.sendRead(method, params)),
    isBusy: () => activeCalls.size > 0,
    async close() {
      // In this order, a call that ends while its server shuts down still gets its result.
      await serverProcess?.stop();
      await client.close();
    },
  };
}

function throwDescribedError(error: unknown): never {
  throw new Error(describeError(error));
}
