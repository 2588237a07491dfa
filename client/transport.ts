import { readFileSync } from 'node:fs';
import { request, type IncomingMessage } from 'node:http';
import { Readable } from 'node:stream';
import { getErrorMessage, Refusal, UncheckedRefusal } from '../shared/refusal.ts';
import { createEndpointAgent } from './endpoint-agent.ts';
import { readEndpoint, type Endpoint } from './endpoint.ts';
import { resolveHome } from './home.ts';
import { findRunEndpoint } from './run-endpoint.ts';

export interface ConnectOptions {
  /** The workspace directory. By default `COUNTERSIGN_HOME`, else `~/.countersign`. */
  readonly home?: string;
  /** A socket elsewhere, such as a forwarded one. By default `COUNTERSIGN_SOCKET`, else the workspace's. */
  readonly socket?: string;
  /** By default `COUNTERSIGN_TOKEN`. */
  readonly token?: string;
  /** A file that holds the token, in place of `token`. */
  readonly tokenFile?: string;
}

export interface Call {
  readonly body?: unknown;
  /** A binary body, in place of `body`. */
  readonly stream?: Iterable<string | Uint8Array> | AsyncIterable<string | Uint8Array>;
  readonly headers?: Readonly<Record<string, string>>;
  readonly signal?: AbortSignal;
}

type Method = 'GET' | 'POST' | 'DELETE';

/**
 * The agent API over keep-alive connections. An error response rejects with the app's `Refusal`. Two codes originate
 * here: `not_running` if nothing was sent, and `connection_lost` if the app may have received the request.
 */
export interface Transport {
  requestJson<T>(method: Method, path: string, call?: Call): Promise<T>;
  /** A 2xx reply with its body unread. */
  requestStream(method: Method, path: string, call?: Call): Promise<IncomingMessage>;
}

/** `defaultHeaders` are sent with every request. */
export function createTransport(
  options: ConnectOptions = {},
  defaultHeaders: Call['headers'] = {},
): Transport {
  // Inside a run there is one way to the app and one token, whatever a program's configuration names.
  const run = findRunEndpoint(resolveHome(options.home));
  const agent = createEndpointAgent(run ? () => run : createEndpointReader(options));
  let token = run && (options.token ?? run.token);

  async function requestStream(method: Method, path: string, call: Call = {}): Promise<IncomingMessage> {
    token ??= readToken(options);
    const headers = {
      'content-type': call.stream ? 'application/octet-stream' : 'application/json',
      ...(token && { authorization: `Bearer ${token}` }),
      ...defaultHeaders,
      ...call.headers,
    };
    const body = call.body === undefined ? undefined : JSON.stringify(call.body);
    const reply = await new Promise<IncomingMessage>((resolve, reject) => {
      const outgoing = request({ agent, method, path, headers, signal: call.signal }, resolve);
      outgoing.on('error', (error) => reject(call.signal?.aborted ? error : toRefusal(error)));
      if (!call.stream) return void outgoing.end(body);
      Readable.from(call.stream)
        .on('error', (error) => outgoing.destroy(error))
        .pipe(outgoing);
    });
    const status = reply.statusCode ?? 500;
    if (status < 300) return reply;
    const { error } = await readJson<{ error: { code: string; message: string } }>(reply);
    throw new UncheckedRefusal(error.code, error.message, status);
  }

  return {
    requestStream,
    requestJson: async (method, path, call) => readJson(await requestStream(method, path, call)),
  };
}

export function createEndpointReader(options: ConnectOptions): () => Endpoint {
  const socket = options.socket || (!options.home && process.env['COUNTERSIGN_SOCKET']);
  const home = resolveHome(options.home);
  return () => (socket ? { socket } : readEndpoint(home));
}

function readToken({ token, tokenFile }: ConnectOptions): string | undefined {
  if (tokenFile === undefined) return (token ?? process.env['COUNTERSIGN_TOKEN'])?.trim();
  try {
    return readFileSync(tokenFile, 'utf8').trim();
  } catch (error) {
    throw new Refusal(
      'no_token',
      `The token file cannot be read (${getErrorMessage(error)}), so nothing was sent. Connect this agent again in Countersign.`,
    );
  }
}

async function readJson<T>(reply: IncomingMessage): Promise<T> {
  const chunks: Buffer[] = [];
  await new Promise((resolve, reject) => {
    reply
      .on('data', (chunk: Buffer) => chunks.push(chunk))
      .on('end', resolve)
      .on('error', (error) => reject(toRefusal(error)));
  });
  return JSON.parse(Buffer.concat(chunks).toString()) as T;
}

function toRefusal(error: NodeJS.ErrnoException & { address?: string }): Refusal {
  if (error instanceof Refusal) return error;
  if (error.syscall === 'connect') {
    return new Refusal(
      'not_running',
      `Countersign is not running, so nothing was sent (${error.code} at ${error.address}). Ask the user to open it, then try again.`,
    );
  }
  return new Refusal(
    'connection_lost',
    `The connection to Countersign was lost (${error.message}), and it may have received the request. Look at your open actions, or repeat the request under the same idempotency key.`,
  );
}
