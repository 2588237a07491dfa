/** The SDK's HTTP transports, with each response body bounded and decoded before the SDK validates it. */
import { Readable } from 'node:stream';
import {
  isJSONRPCRequest,
  SSEClientTransport,
  StreamableHTTPClientTransport,
  type FetchLike,
  type JSONRPCMessage,
  type RequestId,
  type Transport,
} from '@modelcontextprotocol/client';
import { READ_METHODS } from '../../../shared/providers/mcp/capabilities.ts';
import { SERVER_LIMITS, type Launch } from '../../../shared/providers/mcp/servers.ts';
import { createLocalError, createOversizeError, type MessageDecoder } from './decoder.ts';
import { readLines } from './lines.ts';

type Body = AsyncIterable<Uint8Array>;

const DATA_FIELD = 'data:';
const AWAITED_METHODS = new Set<string>(['tools/call', 'tasks/result', ...Object.values(READ_METHODS)]);

/** The SDK would wait out the whole timeout for a call whose response stream has ended. */
class StreamableTransport extends StreamableHTTPClientTransport {
  override send(...[message, options]: Parameters<StreamableHTTPClientTransport['send']>): Promise<void> {
    if (!isJSONRPCRequest(message) || !AWAITED_METHODS.has(message.method))
      return super.send(message, options);
    // After a real response, this second one for the same id is dropped.
    const onRequestStreamEnd = (): void =>
      this.onmessage?.(createLocalError(message.id, 'no_result', 'The connection ended before the reply.'));
    return super.send(message, { ...options, onRequestStreamEnd });
  }
}

/** Re-encodes the data of each event. Data that is not JSON-RPC, such as an `endpoint` event's, is unchanged. */
async function* decodeEventStream(body: Body, decoder: MessageDecoder): AsyncGenerator<Uint8Array> {
  let dataLines: string[] = [];
  let dataLength = 0;
  const encodeMessages = (messages: JSONRPCMessage[]): string[] =>
    messages.map((message) => JSON.stringify(message));

  for await (const line of readLines(body, SERVER_LIMITS.resultBytes)) {
    if (line.text === undefined) {
      dataLines = encodeMessages(decoder.decodeLine(line));
    } else if (line.text.startsWith(DATA_FIELD)) {
      if ((dataLength += line.text.length) > SERVER_LIMITS.resultBytes)
        throw new Error('An event exceeds the size limit.');
      dataLines.push(line.text.slice(DATA_FIELD.length).trim());
    } else if (line.text.trim() !== '') {
      yield Buffer.from(`${line.text}\n`);
    } else {
      const messages = encodeMessages(decoder.decodeLine({ text: dataLines.join('\n') }));
      const events = messages.length > 0 ? messages.map((message) => [message]) : [dataLines];
      for (const event of events)
        yield Buffer.from(`${event.map((data) => `${DATA_FIELD} ${data}\n`).join('')}\n`);
      [dataLines, dataLength] = [[], 0];
    }
  }
}

async function* decodeJsonBody(
  body: Body,
  decoder: MessageDecoder,
  requestBody: string,
): AsyncGenerator<Uint8Array> {
  const chunks: Uint8Array[] = [];
  let byteCount = 0;
  for await (const chunk of body) {
    if ((byteCount += chunk.length) > SERVER_LIMITS.resultBytes) {
      const { id } = JSON.parse(requestBody) as { id: RequestId };
      yield Buffer.from(JSON.stringify(createOversizeError(id)));
      return;
    }
    chunks.push(chunk);
  }
  const text = String(Buffer.concat(chunks));
  const messages = decoder.decodeLine({ text });
  yield Buffer.from(messages.length > 0 ? JSON.stringify(messages) : text);
}

function createDecodingFetch(decoder: MessageDecoder, fetch: FetchLike): FetchLike {
  return async (url, init) => {
    const response = await fetch(url, init);
    const contentType = response.headers.get('content-type')?.toLowerCase() ?? '';
    if (response.status !== 200 || !response.body) return response;
    const body = response.body as unknown as Body;
    const decodedBody = contentType.startsWith('text/event-stream')
      ? decodeEventStream(body, decoder)
      : decodeJsonBody(body, decoder, typeof init?.body === 'string' ? init.body : '{}');
    return new Response(Readable.toWeb(Readable.from(decodedBody)) as ReadableStream, response);
  };
}

/** `sse` is the HTTP+SSE transport of revision 2024-11-05. */
export function createHttpTransport(
  { url, settings }: Extract<Launch, { kind: 'http' }>,
  protocol: 'streamable' | 'sse',
  decoder: MessageDecoder,
  fetch: FetchLike,
): Transport {
  const headers = Object.fromEntries(settings.map(({ name, value }) => [name, value]));
  const options = { requestInit: { headers }, fetch: createDecodingFetch(decoder, fetch) };
  const TransportClass = protocol === 'sse' ? SSEClientTransport : StreamableTransport;
  return decoder.observeRequests(new TransportClass(new URL(url), options));
}
