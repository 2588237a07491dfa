import type { Readable, Writable } from 'node:stream';
import {
  ProtocolErrorCode,
  type JSONRPCMessage,
  type RequestId,
  type Transport,
} from '@modelcontextprotocol/server';
import { LIMITS } from '../../shared/limits.ts';
import { getErrorMessage } from '../../shared/refusal.ts';
import { parseJsonBytes } from '../json-bytes.ts';

const NEWLINE = 0x0a;

/**
 * MCP's stdio transport, one message a line. The SDK's own would round a long integer or keep the last of two
 * equal keys before we saw the call, so this one parses strictly and refuses such a message itself.
 */
export class StrictStdio implements Transport {
  onclose?: () => void;
  onerror?: (error: Error) => void;
  onmessage?: (message: JSONRPCMessage) => void;

  readonly #input: Readable;
  readonly #output: Writable;
  #line: Buffer[] = [];
  #lineBytes = 0;

  constructor(input: Readable, output: Writable) {
    this.#input = input;
    this.#output = output;
  }

  async start(): Promise<void> {
    this.#input.on('data', (chunk: Buffer) => this.#receiveChunk(chunk));
    this.#input.on('error', (error) => this.onerror?.(error));
    this.#input.once('close', () => this.onclose?.());
    this.#output.on('error', () => void this.close());
  }

  async send(message: JSONRPCMessage): Promise<void> {
    this.#output.write(`${JSON.stringify(message)}\n`);
  }

  async close(): Promise<void> {
    this.#input.destroy();
  }

  #receiveChunk(chunk: Buffer): void {
    for (let start = 0; start < chunk.length;) {
      const newline = chunk.indexOf(NEWLINE, start);
      const end = newline < 0 ? chunk.length : newline + 1;
      this.#line.push(chunk.subarray(start, end));
      this.#lineBytes += end - start;
      if (this.#lineBytes > LIMITS.requestBytes) return this.#handleOverflow();
      if (newline >= 0) this.#deliverLine(Buffer.concat(this.#line.splice(0)));
      start = end;
    }
  }

  #deliverLine(line: Buffer): void {
    this.#lineBytes = 0;
    let message: JSONRPCMessage;
    try {
      // The SDK checks the message's shape as it dispatches it.
      message = parseJsonBytes(line) as JSONRPCMessage;
    } catch (error) {
      return this.#refuseMessage(findRequestId(line), getErrorMessage(error));
    }
    this.onmessage?.(message);
  }

  /**
   * The request id of an oversized message is unknown, so the transport closes instead of sending an error response.
   */
  #handleOverflow(): void {
    const errorMessage = `A message may be at most ${LIMITS.requestBytes / 2 ** 20} MiB.`;
    this.onerror?.(new Error(errorMessage));
    void this.close();
  }

  #refuseMessage(id: RequestId | undefined, errorMessage: string): void {
    if (id === undefined) return this.onerror?.(new Error(errorMessage));
    const error = { code: ProtocolErrorCode.InvalidParams, message: `${errorMessage} Nothing was sent.` };
    void this.send({ jsonrpc: '2.0', id, error });
  }
}

function findRequestId(line: Buffer): RequestId | undefined {
  try {
    return (JSON.parse(line.toString()) as { id?: RequestId }).id;
  } catch {
    return undefined;
  }
}
