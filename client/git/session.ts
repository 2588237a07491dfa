import { spawnSync } from 'node:child_process';
import { writeSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Flag } from '../../shared/flag.ts';
import type { MinimalAnswer } from '../../shared/actions/proposal.ts';
import type { PacketReader } from '../../shared/providers/git/packets.ts';
import { createTransport, type ConnectOptions, type Transport } from '../transport.ts';

const WAIT_SECONDS = 50;
/** The app first looks at the remote's refs five seconds after a lost reply. */
const RECONCILE_POLL_COUNT = 20;
const RECONCILE_POLL_MS = 500;
const OPEN_STATUSES = new Set(['awaiting_approval', 'approved', 'queued', 'working']);

/** One run of the helper. */
export interface Session {
  /** What git sends. */
  readonly input: PacketReader;
  readonly transport: Transport;
  /** The `url`, and the `account` and `mission_id` if they are set. */
  readonly parameters: Readonly<Record<string, string>>;
}

export function writeOutput(data: string | Uint8Array): Promise<void> {
  return new Promise((resolve) => void process.stdout.write(data, () => resolve()));
}

export function printMessage(message: string): void {
  writeSync(2, `${message.replace(/^/gm, 'countersign: ')}\n`);
}

/** The API's advice names request fields, for which git has only environment variables. */
function printWarnings(warnings: readonly Flag[]): void {
  for (const { code, level, message } of warnings) {
    if (code === 'mission_available')
      printMessage(message.replace(/mission_id "([^"]+)"/, 'COUNTERSIGN_MISSION=$1'));
    else if (level !== 'info' || code === 'mission_asks') printMessage(message);
  }
}

/** The API's `message`, without its advice on idempotency keys, which git does not have. */
export function describeEnding({ execution, message, ending }: MinimalAnswer): string {
  return execution.status === 'failed_safe' && ending ? `It had no effect. ${ending.message}` : message;
}

/** The settings that `countersign git enable` stored. They are read only if the environment has no token. */
function readConnectOptions(): ConnectOptions {
  if (process.env['COUNTERSIGN_TOKEN']) return {};
  const args = [
    'config',
    '--null',
    '--type=path',
    '--get-regexp',
    String.raw`^countersign\.(tokenfile|home)$`,
  ];
  const entries = spawnSync('git', args, { encoding: 'utf8' }).stdout?.split('\0') ?? [];
  const getSetting = (key: string): string | undefined =>
    entries.findLast((entry) => entry.startsWith(`${key}\n`))?.slice(key.length + 1) || undefined;
  return {
    tokenFile: getSetting('countersign.tokenfile'),
    home: process.env['COUNTERSIGN_HOME'] ? undefined : getSetting('countersign.home'),
  };
}

export function openSession(url: string, input: PacketReader): Session {
  const { COUNTERSIGN_ACCOUNT: account, COUNTERSIGN_MISSION: mission_id } = process.env;
  return {
    input,
    transport: createTransport(readConnectOptions(), { prefer: 'return=minimal' }),
    parameters: { url, ...(account && { account }), ...(mission_id && { mission_id }) },
  };
}

/**
 * Resolves when the action has ended. An unknown outcome is given some seconds to be reconciled. The warnings are
 * printed first, since an agent program may stop git before the decision.
 */
export async function waitForEnd({ transport }: Session, first: MinimalAnswer): Promise<MinimalAnswer> {
  const { execution_id: id, status } = first.execution;
  printWarnings(first.warnings);
  if (status === 'awaiting_approval') {
    printMessage(`Waiting for approval in Countersign: ${first.execution.title} (${id})`);
    printMessage('If git stops first, the request stays, and the same command joins it.');
  }
  const requestAnswer = (): Promise<MinimalAnswer> =>
    transport.requestJson('GET', `/v1/actions/${id}?wait=${WAIT_SECONDS}`);
  let answer = first;
  while (OPEN_STATUSES.has(answer.execution.status)) answer = await requestAnswer();
  for (
    let count = 0;
    answer.execution.status === 'outcome_unknown' && count < RECONCILE_POLL_COUNT;
    count++
  ) {
    if (count === 0) printMessage('The reply of the git host was lost. Checking its refs.');
    await sleep(RECONCILE_POLL_MS);
    answer = await requestAnswer();
  }
  return answer;
}
