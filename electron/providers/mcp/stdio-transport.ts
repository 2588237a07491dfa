/** The SDK's stdio transport drops a message with one invalid field, and ends the process at an oversized one. */
import type { ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { stat } from 'node:fs/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { SdkError, SdkErrorCode, serializeMessage, type Transport } from '@modelcontextprotocol/client';
import { getDefaultEnvironment } from '@modelcontextprotocol/client/stdio';
import { spawn } from 'cross-spawn';
import { SECOND_MS } from '../../../shared/time.ts';
import { SERVER_LIMITS, type Launch } from '../../../shared/providers/mcp/servers.ts';
import { getChildEnvironment } from '../../network/system-settings.ts';
import type { MessageDecoder } from './decoder.ts';
import { readLines } from './lines.ts';

const MAX_STDERR_CHARACTERS = 64 * 1024;
const EXIT_TIMEOUT_MS = 2 * SECOND_MS;

/** One process, which outlives a failed handshake so that the next can use it. */
export class ServerProcess {
  /** The start of its standard error. It may hold secrets. */
  stderrText = '';
  readonly #child: ChildProcess;
  readonly #decoder: MessageDecoder;
  readonly #closed: Promise<unknown>;
  #transport: Transport | undefined;
  #isClosed = false;

  static async start(
    launch: Extract<Launch, { kind: 'stdio' }>,
    decoder: MessageDecoder,
  ): Promise<ServerProcess> {
    const { command, args, cwd, settings } = launch;
    // `spawn` would report this as a missing command.
    if (cwd !== undefined && !(await stat(cwd).catch(() => null))?.isDirectory())
      throw new Error(`The working directory ${cwd} does not exist.`);
    const env = {
      ...getDefaultEnvironment(),
      ...(await getChildEnvironment()),
      ...Object.fromEntries(settings.map(({ name, value }) => [name, value])),
    };
    const child = spawn(command, args, { cwd, env, windowsHide: true });
    const serverProcess = new ServerProcess(child, decoder);
    await once(child, 'spawn');
    return serverProcess;
  }

  private constructor(child: ChildProcess, decoder: MessageDecoder) {
    this.#child = child;
    this.#decoder = decoder;
    // A broken pipe or a failed signal is followed by `close`, which fails the pending requests.
    for (const emitter of [child, child.stdin]) emitter?.on('error', () => {});
    child.stderr?.on('data', (chunk: Buffer) => {
      if (this.stderrText.length < MAX_STDERR_CHARACTERS) this.stderrText += String(chunk);
    });
    const exited = new Promise((resolve) => child.once('close', resolve));
    this.#closed = Promise.allSettled([exited, this.#readMessages()]).then(() => {
      this.#isClosed = true;
      return this.#transport?.close();
    });
  }

  /** Replaces the earlier transport. Closing one leaves the process running. */
  createTransport(): Transport {
    const transport: Transport = {
      start: async () => {},
      send: async (message) => {
        if (this.#isClosed || !this.#child.stdin?.writable)
          throw new SdkError(SdkErrorCode.NotConnected, 'The server has exited.');
        this.#child.stdin.write(serializeMessage(message));
      },
      close: async () => {
        if (this.#transport !== transport) return;
        this.#transport = undefined;
        transport.onclose?.();
      },
    };
    this.#transport = transport;
    return this.#decoder.observeRequests(transport);
  }

  /** Closes its standard input, as the protocol specifies, then signals it. */
  async stop(): Promise<void> {
    this.#child.stdin?.end();
    for (const signal of ['SIGTERM', 'SIGKILL'] as const) {
      await Promise.race([this.#closed, sleep(EXIT_TIMEOUT_MS, undefined, { ref: false })]);
      if (this.#isClosed) return;
      this.#child.kill(signal);
    }
  }

  async #readMessages(): Promise<void> {
    if (!this.#child.stdout) return;
    for await (const line of readLines(this.#child.stdout, SERVER_LIMITS.resultBytes)) {
      for (const message of this.#decoder.decodeLine(line)) this.#transport?.onmessage?.(message);
    }
  }
}
