/** The real app with 200,000 and with 1,000,000 actions stored, against the same with 2,000. */
import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { launchApp, type App } from '../e2e/support/app.ts';
import type { HistoryFilter, HistoryPage } from '../shared/actions/history.ts';
import { measureApp } from './launch/measure-launch.ts';
import { createMaxRatioLine, computeMedian, type Line } from './line.ts';
import { getCustomerAddress, createEmailProposal, getSubject } from './scale/history.ts';
import { RESPONSIVE_MS, measureElapsedMs } from './timing.ts';

const SMALL = 2000;
const LARGE = Number(process.env['BENCH_ACTIONS'] ?? 200_000);
const MEDIUM = LARGE / 10;
const HUGE = LARGE * 5;
/** The gate takes milliseconds for each action, so beyond this many a history is lengthened with copies. */
const MAX_GATED_COUNT = 10_000;
const LAUNCHES = 5;
const CALLS = 60;

async function fillWorkspace(app: App, count: number): Promise<void> {
  const script = join(import.meta.dirname, 'scale/fill.ts');
  const sizes = count === HUGE ? [SMALL, count] : [Math.min(count, MAX_GATED_COUNT), count, 'exportable'];
  const args = ['--max-semi-space-size=128', script, app.home, ...sizes.map(String)];
  await promisify(execFile)(process.execPath, args, { env: app.env });
  await app.start();
  await app.api.proposeAction('email.send.external', createEmailProposal(count).input);
}

async function measureLaunch(app: App, count: number, round: number): Promise<number> {
  await app.stop();
  const { ms } = await measureApp(app, getSubject(count));
  if (round === LAUNCHES - 1) await app.start();
  return ms;
}

async function readHistoryPage(app: App, filter: HistoryFilter, fold = false): Promise<HistoryPage> {
  const page = await app.callChannel('history.page', { filter, fold });
  if (page.actions.length === 0) throw new Error(`Nothing was found by ${JSON.stringify(filter)}`);
  return page;
}

function measureHistoryPage(app: App, filter: HistoryFilter, fold = false): Promise<number> {
  return measureElapsedMs(() => readHistoryPage(app, filter, fold));
}

/** As the window does, it asks for the number of matches if the first page does not hold them all. */
function measureSearch(app: App, text: string): Promise<number> {
  return measureElapsedMs(async () => {
    const { next } = await readHistoryPage(app, { text });
    if (next !== null) await app.callChannel('history.count', { text });
  });
}

/** An email from the middle of the history. */
const getMiddleIndex = (count: number, round: number): number => count / 2 + round * 5;

const WORKLOADS: [
  name: string,
  rounds: number,
  time: (app: App, count: number, round: number) => Promise<number>,
][] = [
  ['Launch', LAUNCHES, measureLaunch],
  ['A History page', CALLS, (app) => measureHistoryPage(app, {}, true)],
  [
    'A filtered History page',
    CALLS,
    (app) => measureHistoryPage(app, { status: 'revoked', capability: 'email.send.external' }),
  ],
  [
    'Search by recipient',
    CALLS,
    (app, count, round) => measureSearch(app, getCustomerAddress(getMiddleIndex(count, round))),
  ],
  [
    'Search by subject',
    CALLS,
    (app, count, round) => measureSearch(app, getSubject(getMiddleIndex(count, round))),
  ],
  [
    'Propose',
    CALLS,
    (app, count, round) =>
      measureElapsedMs(() =>
        app.api.proposeAction('email.send.external', createEmailProposal(count + 1 + round).input),
      ),
  ],
];

/** Exports through the CLI while the window keeps calling the main process. */
async function measureExport(
  app: App,
  count: number,
): Promise<{ each: number; peak: number; slowest: number }> {
  await app.restart();
  // A launch ends by loading the mail libraries, which is no part of an export.
  await app.callChannel('mail.health', { account: app.mail.settings.address });
  const memory = await app.electron.evaluateHandle(async () => {
    const samples = { peak: 0 };
    setInterval(() => (samples.peak = Math.max(samples.peak, process.memoryUsage.rss())), 50).unref();
    return samples;
  });
  const state = { running: true, slowest: 0 };
  const polling = (async () => {
    for (; state.running; await sleep(50)) {
      state.slowest = Math.max(
        state.slowest,
        await measureElapsedMs(() => app.callChannel('gate.state', undefined)),
      );
    }
  })();
  const elapsedMs = await measureElapsedMs(async () => {
    const { code, stderr } = await app.runCli(['export', '--out', join(app.home, 'export.jsonl')]);
    if (code !== 0) throw new Error(stderr);
  }).finally(() => (state.running = false));
  await polling;
  const peak = await memory.evaluate(async (samples) => samples.peak);
  return { each: (elapsedMs / count) * 1000, peak: peak / 2 ** 20, slowest: state.slowest };
}

async function compareExports(medium: App, large: App): Promise<Line[]> {
  const mediumResult = await measureExport(medium, MEDIUM);
  const largeResult = await measureExport(large, LARGE);
  const name = `Export of ${LARGE} actions`;
  return [
    createMaxRatioLine(1.25, {
      name: `${name}: time for each, against ${MEDIUM}`,
      ours: largeResult.each,
      baseline: mediumResult.each,
      unit: 'µs',
    }),
    createMaxRatioLine(1.25, {
      name: `${name}: peak memory, against ${MEDIUM}`,
      ours: largeResult.peak,
      baseline: mediumResult.peak,
      unit: 'MB',
    }),
    createMaxRatioLine(1, {
      name: `${name}: slowest window call`,
      ours: largeResult.slowest,
      baseline: RESPONSIVE_MS,
      unit: 'ms',
    }),
  ];
}

async function measureTotals(app: App): Promise<Line> {
  const times: number[] = [];
  for (let round = 0; round < LAUNCHES; round += 1)
    times.push(await measureElapsedMs(() => app.callChannel('history.totals', {})));
  const name = `Totals of ${LARGE} actions`;
  return createMaxRatioLine(1, { name, ours: computeMedian(times), baseline: RESPONSIVE_MS, unit: 'ms' });
}

/** Each workload on each of `apps` in turn. The first is the baseline. */
async function compareWorkloads(apps: readonly (readonly [App, count: number])[]): Promise<Line[]> {
  const lines: Line[] = [];
  for (const [name, rounds, measureWorkload] of WORKLOADS) {
    const subjects = apps.map(([app, count]) => ({ app, count, times: [] as number[] }));
    for (let round = 0; round < rounds; round += 1)
      for (const { app, count, times } of subjects) times.push(await measureWorkload(app, count, round));
    const baseline = computeMedian(subjects[0]?.times ?? []);
    for (const { count, times } of subjects.slice(1)) {
      const line = { name: `${name} with ${count} actions, against ${SMALL}`, ours: computeMedian(times) };
      lines.push(createMaxRatioLine(2, { ...line, baseline, unit: 'ms' }));
    }
  }
  return lines;
}

export default async function runBenchmark(): Promise<Line[]> {
  const small = await launchApp({ start: false });
  const medium = await launchApp({ start: false });
  const large = await launchApp({ start: false });
  const huge = await launchApp({ start: false });
  try {
    await Promise.all([
      fillWorkspace(large, LARGE),
      fillWorkspace(huge, HUGE),
      fillWorkspace(medium, MEDIUM),
      fillWorkspace(small, SMALL),
    ]);
    const lines = await compareWorkloads([
      [small, SMALL],
      [large, LARGE],
      [huge, HUGE],
    ]);
    await Promise.all([small.stop(), huge.stop()]);
    return [...lines, await measureTotals(large), ...(await compareExports(medium, large))];
  } finally {
    await Promise.all([small, medium, large, huge].map((app) => app.close()));
  }
}
