/** The launcher's side of a run: it holds the connection that keeps the run's token valid. */
import { readFile } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { getErrorMessage, Refusal } from '../../shared/refusal.ts';
import {
  LAUNCHER_HEADER,
  LAUNCHER_SECRET_FILE_NAME,
  type ConnectionAnswer,
  type RunCredentials,
  type RunEnding,
  type RunEvent,
  type SandboxSettings,
  type SandboxView,
} from '../../shared/runs/run.ts';
import { resolveHome } from '../home.ts';
import { createTransport, type ConnectOptions } from '../transport.ts';

const RECONNECT_INTERVAL_MS = 500;

export interface RunOptions extends ConnectOptions {
  /** The working directory, with symlinks resolved. */
  readonly project: string;
  readonly command: readonly string[];
  readonly missionId?: string;
  createView(settings: SandboxSettings): SandboxView | Promise<SandboxView>;
}

export interface Run extends RunCredentials {
  /** Waits for the principal's decision if one is needed. It never rejects: any failure denies the connection. */
  requestConnection(host: string, port: number): Promise<ConnectionAnswer>;
  /** Resolves if the app stops the run. The caller must then end the process tree. */
  readonly stopped: Promise<RunEnding>;
  close(): Promise<void>;
}

async function readLauncherHeaders({ home }: ConnectOptions): Promise<Record<string, string>> {
  const path = join(resolveHome(home), LAUNCHER_SECRET_FILE_NAME);
  try {
    return { [LAUNCHER_HEADER]: await readFile(path, 'utf8') };
  } catch (error) {
    throw new Refusal(
      'not_running',
      `Countersign is not running on this workspace, or this is already a sandboxed run (${getErrorMessage(error)}). Open Countersign, then try again from your own terminal.`,
    );
  }
}

async function* readEvents(reply: NodeJS.ReadableStream): AsyncGenerator<RunEvent, undefined> {
  try {
    for await (const line of createInterface({ input: reply })) yield JSON.parse(line) as RunEvent;
  } catch {
    // A lost connection ends the events, and the caller reconnects.
  }
}

/** False while the app is closed, locked or busy, which leaves the run able to resume. */
function isFinalRefusal(error: unknown): error is Refusal {
  return error instanceof Refusal && error.status < 429 && error.code !== 'launcher_required';
}

export async function openRun(options: RunOptions): Promise<Run> {
  const transport = createTransport(options);
  const controller = new AbortController();
  const { signal } = controller;
  const { project: directory, command, missionId } = options;
  const settings = await transport.requestJson<SandboxSettings>('POST', '/v1/runs/settings', {
    headers: await readLauncherHeaders(options),
    body: { directory },
  });
  const view = await options.createView(settings);
  const request = { directory, program: basename(command[0] ?? ''), mission_id: missionId, view };

  async function connect(resume?: RunCredentials) {
    const headers = await readLauncherHeaders(options);
    const body = { ...request, resume };
    const events = readEvents(await transport.requestStream('POST', '/v1/runs', { headers, body, signal }));
    const { value: event } = await events.next();
    if (event?.type === 'started') return { events, credentials: { id: event.id, token: event.token } };
    throw new Refusal('connection_lost', 'Countersign closed before the run started. Try again.');
  }

  const connection = await connect();
  const { credentials } = connection;

  /** Resolves with undefined after `close`. */
  async function waitForStop(): Promise<RunEnding | undefined> {
    for (let { events } = connection; !signal.aborted;) {
      const { value: event } = await events.next();
      if (event?.type === 'stopped') return { code: event.code, message: event.message };
      try {
        await sleep(RECONNECT_INTERVAL_MS, undefined, { signal });
        ({ events } = await connect(credentials));
      } catch (error) {
        if (isFinalRefusal(error)) return { code: error.code, message: error.message };
      }
    }
    return undefined;
  }

  const ended = waitForStop();
  const runTransport = createTransport({ ...options, tokenFile: undefined, token: credentials.token });
  return {
    ...credentials,
    stopped: new Promise((resolve) => void ended.then((ending) => ending && resolve(ending))),
    requestConnection: (host, port) =>
      runTransport
        .requestJson<ConnectionAnswer>('POST', '/v1/run/connections', { body: { host, port }, signal })
        .catch((error: unknown) => ({ allowed: false, message: getErrorMessage(error) })),
    async close() {
      controller.abort();
      await ended;
    },
  };
}
