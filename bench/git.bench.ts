/** `git push` through the running app, against the same push made directly to `git http-backend` on loopback. */
import { randomBytes } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { launchApp, type App } from '../e2e/support/app.ts';
import { createAgentGit } from '../electron/providers/git/testing/agent-git.ts';
import { runGit, startHttpBackend } from '../electron/providers/git/testing/http-backend.ts';
import { computeMedian, createMaxRatioLine, type Line } from './line.ts';
import { measureElapsedMs } from './timing.ts';

const FILE_COUNT = 50_000;
const MAX_RATIO = 2;
const LARGE_FILE_COUNT = 10;
const LARGE_FILE_BYTES = 50_000_000;
const MAX_GROWTH_MB = 100;
const BRANCH = 'refs/heads/work';
/** Lets the background work of one push end before the next is timed. */
const SETTLE_MS = 500;
const IDLE_DELAY_MS = 3000;

type RunPush = (remote: 'gated' | 'direct') => Promise<void>;

function formatFile(index: number, version: number): string {
  const lines = Array.from({ length: 20 }, (_, line) => `export const value${line} = ${index * line};\n`);
  const content = `${lines.join('')}export const version = ${version};\n`;
  const path = `packages/p${index % 50}/src/m${Math.floor(index / 50) % 40}/file-${index}.ts`;
  return `M 100644 inline ${path}\ndata ${content.length}\n${content}`;
}

function formatCommit(ref: string, version: number, changes: string): string {
  const message = `Change ${version}`;
  return `commit ${ref}\ncommitter Author <author@example.com> ${1.8e9 + version} +0000\ndata ${message.length}\n${message}\n${changes}\n`;
}

function createHistory(checkout: string): (commitCount: number) => void {
  const files = Array.from({ length: FILE_COUNT }, (_, index) => formatFile(index, 0));
  runGit(checkout, ['fast-import', '--quiet'], formatCommit('refs/heads/main', 0, files.join('')));
  runGit(checkout, ['branch', 'work', 'main']);
  let version = 0;
  return (commitCount) => {
    const commits = Array.from({ length: commitCount }, () => {
      version += 1;
      return formatCommit(BRANCH, version, formatFile((version * 7919) % FILE_COUNT, version));
    });
    runGit(checkout, ['fast-import', '--quiet'], `reset ${BRANCH}\nfrom ${BRANCH}^0\n\n${commits.join('')}`);
  };
}

async function measurePushes(
  commitCount: number,
  rounds: number,
  addCommits: (count: number) => void,
  runPush: RunPush,
): Promise<Line> {
  const times = { gated: [] as number[], direct: [] as number[] };
  for (let round = 0; round < rounds; round += 1) {
    addCommits(commitCount);
    for (const remote of round % 2 === 0 ? (['gated', 'direct'] as const) : (['direct', 'gated'] as const)) {
      times[remote].push(await measureElapsedMs(() => runPush(remote)));
      await sleep(SETTLE_MS + commitCount);
    }
  }
  return createMaxRatioLine(MAX_RATIO, {
    name: `Push ${commitCount === 1 ? '1 commit' : '1,000 commits'} by rule in 50,000 files, against a direct push`,
    ours: computeMedian(times.gated),
    baseline: computeMedian(times.direct),
    unit: 'ms',
  });
}

/** So much content is not scanned for secrets in full, so the push needs a click. */
async function measureMemory(app: App, checkout: string, runPush: RunPush): Promise<Line> {
  const entries = Array.from({ length: LARGE_FILE_COUNT }, (_, index) => {
    const file = join(checkout, 'large.bin');
    writeFileSync(file, randomBytes(LARGE_FILE_BYTES));
    return `M 100644 ${runGit(checkout, ['-c', 'core.compression=0', 'hash-object', '-w', file])} large/${index}.bin\n`;
  });
  runGit(
    checkout,
    ['fast-import', '--quiet'],
    `reset ${BRANCH}\nfrom ${BRANCH}^0\n\n${formatCommit(BRANCH, 1e6, entries.join(''))}`,
  );
  runGit(checkout, ['config', 'core.bigFileThreshold', '1m']);
  runGit(checkout, ['config', 'core.compression', '0']);
  const memory = await app.electron.evaluateHandle(async () => {
    const samples = { idle: process.memoryUsage.rss(), peak: 0 };
    setInterval(() => (samples.peak = Math.max(samples.peak, process.memoryUsage.rss())), 20).unref();
    return samples;
  });
  const pushed = runPush('gated').then(() => true);
  while (!(await Promise.race([pushed, sleep(200, false)]))) {
    const pending = (await app.callChannel('actions.inbox', undefined)).filter(
      ({ status }) => status === 'awaiting_approval',
    );
    for (const { id, input_hash } of pending)
      await app.callChannel('actions.approve', { actions: [{ id, input_hash }] });
  }
  const { idle, peak } = await memory.evaluate(async (samples) => samples);
  return {
    name: 'Push 500 MB: peak memory of the main process, against idle',
    ours: peak / 1e6,
    baseline: idle / 1e6,
    unit: 'MB',
    target: `at most ${MAX_GROWTH_MB} MB more`,
    met: peak - idle <= MAX_GROWTH_MB * 1e6,
  };
}

export default async function measureGit(): Promise<Line[]> {
  const app = await launchApp();
  const directory = join(app.home, '..');
  const server = await startHttpBackend(join(directory, 'server'));
  try {
    const checkout = join(directory, 'checkout');
    runGit(directory, ['init', '--quiet', '--template=', '--initial-branch=main', checkout]);
    const addCommits = createHistory(checkout);
    const [gated, direct] = [server.createRepository('team/gated'), server.createRepository('team/direct')];
    for (const { directory: gitDirectory } of [gated, direct])
      runGit(checkout, ['push', '--quiet', gitDirectory, 'main', 'work']);
    const { username, token } = server.settings;
    runGit(checkout, ['remote', 'add', 'gated', `countersign::${gated.url}`]);
    runGit(checkout, ['remote', 'add', 'direct', direct.url.replace('//', `//${username}:${token}@`)]);
    await app.callChannel('git.connect', server.settings);
    await app.callChannel('rules.save', {
      origin: 'editor',
      rules: [
        {
          effect: 'allow',
          capability: 'git.ref.push',
          project: null,
          bounds: { repository: gated.name, branches: ['work'] },
        },
      ],
    });

    const startGit = createAgentGit(directory, { home: app.home, token: app.practice.token });
    const runPush: RunPush = async (remote) => {
      const { code, output } = await startGit(checkout, ['push', '--quiet', remote, 'work']);
      if (code !== 0) throw new Error(`The push to ${remote} failed: ${output}`);
    };
    // The first push to a repository also downloads its history.
    await measurePushes(1, 2, addCommits, runPush);
    const oneCommit = await measurePushes(1, 21, addCommits, runPush);
    const manyCommits = await measurePushes(1000, 9, addCommits, runPush);
    // Idle memory is that of a new process, since the pushes above have grown the heap.
    await app.restart();
    await sleep(IDLE_DELAY_MS);
    return [oneCommit, manyCommits, await measureMemory(app, checkout, runPush)];
  } finally {
    server.close();
    await app.close();
  }
}
