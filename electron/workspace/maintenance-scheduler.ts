import { setImmediate as yieldToEventLoop } from 'node:timers/promises';
import { DAY_MS, MINUTE_MS } from '../../shared/time.ts';
import { Anchors } from '../custody/anchors.ts';
import type { OpenVault } from '../custody/open-vault.ts';
import { getErrorLogFields, type Log } from '../log.ts';

/** Delays the first run, so that maintenance does not slow start-up. */
const INITIAL_DELAY_MS = MINUTE_MS;
const ANCHOR_INTERVAL_MS = 15 * MINUTE_MS;
const AUDIT_INTERVAL_MS = DAY_MS;
/** A turn of the event loop that takes longer than this has run other work. */
const IDLE_TURN_MS = 1;
const BUSY_BACKOFF_MS = 100;

export interface MaintenanceScheduler {
  readonly anchors: Anchors;
  stop(): void;
}

/** Leaves nearly all of a busy event loop to its other work, such as an export, without stopping altogether. */
async function yieldToForegroundWork(): Promise<void> {
  const startMs = performance.now();
  await yieldToEventLoop();
  if (performance.now() - startMs <= IDLE_TURN_MS) return;
  await new Promise((resolve) => setTimeout(resolve, BUSY_BACKOFF_MS).unref());
}

/** Schedules the periodic audit and anchoring of the custody log. */
export function startMaintenance(vault: OpenVault, log: Log): MaintenanceScheduler {
  const anchors = new Anchors(vault);
  const timers = new Map<string, NodeJS.Timeout>();

  function scheduleTask(name: string, intervalMs: number, work: () => Promise<unknown>): void {
    const runTask = (): void => {
      timers.set(name, setTimeout(runTask, intervalMs).unref());
      work().catch((error: unknown) => log(`${name}.failed`, getErrorLogFields(error)));
    };
    timers.set(name, setTimeout(runTask, INITIAL_DELAY_MS).unref());
  }

  scheduleTask('audit', AUDIT_INTERVAL_MS, () => vault.custody.auditLog(yieldToForegroundWork));
  scheduleTask('anchor', ANCHOR_INTERVAL_MS, () => anchors.anchorHead());
  return {
    anchors,
    stop() {
      timers.forEach(clearTimeout);
      anchors.close();
    },
  };
}
