import { setTimeout as sleep } from 'node:timers/promises';
import { connect } from '../client/client.ts';
import { Refusal } from '../shared/refusal.ts';

const POLL_INTERVAL_MS = 25;
const STATES_BY_CODE: Readonly<Record<string, AppState>> = {
  not_running: 'stopped',
  connection_lost: 'stopped',
  locked: 'locked',
  unauthorized: 'open',
};

type AppState = 'stopped' | 'locked' | 'open';

/** Sends a request without a token, and derives the app's state from the refusal code. */
export async function probeApp(home: string): Promise<AppState> {
  const answer = await connect({ home, token: '' })
    .keys()
    .catch((error: unknown) => error);
  return (answer instanceof Refusal && STATES_BY_CODE[answer.code]) || 'open';
}

export async function waitUntilOpen(home: string, signal: AbortSignal): Promise<void> {
  while ((await probeApp(home)) !== 'open') await sleep(POLL_INTERVAL_MS, undefined, { signal });
}
