/** The proposal of a lockfile change to the real app, at 100,000 lines and at 10,000. */
import type { App } from '../../e2e/support/app.ts';
import type { ContentWritePayload } from '../../shared/providers/github/payloads.ts';
import { diffLines, splitLines } from '../../shared/diff/lines.ts';
import { createLockfile, LINES_PER_PACKAGE } from '../../shared/diff/testing/lockfile.ts';
import { createMaxRatioLine, computeMedian, type Line } from '../line.ts';
import { measureInterleaved, RESPONSIVE_MS, measureElapsedMs } from '../timing.ts';
import { measureLongestBlockMs } from './event-loop.ts';

const [SMALL_LINES, LARGE_LINES] = [10_000, 100_000];
const SAMPLES = 5;

/** Of each 20 packages, three are added, one is removed and one is upgraded. Each `sample` has other text. */
function createChange(lineCount: number, sample: number): [before: string, after: string] {
  const ids = Array.from({ length: Math.ceil(lineCount / LINES_PER_PACKAGE / 0.85) }, (_, id) => id);
  const isAdded = (id: number): boolean => [3, 4, 11].includes(id % 20);
  return [
    createLockfile(
      ids.filter((id) => !isAdded(id)),
      (id) => `1.${id % 7}.${sample}`,
    ),
    createLockfile(
      ids.filter((id) => id % 20 !== 15),
      (id) => `${id % 20 === 8 ? 2 : 1}.${id % 7}.${sample}`,
    ),
  ];
}

async function measureProposal(
  app: App,
  lineCount: number,
  sample: number,
): Promise<{ elapsedMs: number; blockedMs: number }> {
  const { api, github } = app;
  const path = `${lineCount}/${sample}/package-lock.json`;
  const [before, content] = createChange(lineCount, sample);
  github.git.commitFiles('work', { [path]: before });
  const input = {
    repository: github.repository,
    branch: 'work',
    message: 'Update',
    files: [{ path, content }],
  };
  let [id, elapsedMs] = ['', 0];
  const blockedMs = await measureLongestBlockMs(app, async () => {
    elapsedMs = await measureElapsedMs(async () => {
      id = (await api.proposeAction('github.content.write', input)).execution.execution_id;
    });
  });
  const { payload } = await app.callChannel('actions.detail', { id });
  if (!(payload as ContentWritePayload).files[0]?.lines?.added) throw new Error(`${path} was not diffed`);
  await api.withdraw(id);
  return { elapsedMs, blockedMs };
}

async function measureDiff(): Promise<Line> {
  const createDiff = (lineCount: number): (() => unknown) => {
    const [before, after] = createChange(lineCount, 0);
    return () => diffLines(splitLines(before), splitLines(after));
  };
  const times = await measureInterleaved(2 * SAMPLES + 1, createDiff(LARGE_LINES), createDiff(SMALL_LINES));
  return createMaxRatioLine(15, { name: 'Diff of a lockfile, 100,000 lines against 10,000', ...times });
}

export async function measureLockfile(app: App): Promise<Line[]> {
  const diffLine = await measureDiff();
  // Loads the provider's libraries, which any first proposal does.
  await measureProposal(app, SMALL_LINES, SAMPLES);
  const small = [];
  const large = [];
  for (let sample = 0; sample < SAMPLES; sample += 1) {
    small.push(await measureProposal(app, SMALL_LINES, sample));
    large.push(await measureProposal(app, LARGE_LINES, sample));
  }
  return [
    diffLine,
    createMaxRatioLine(15, {
      name: 'Proposal of a lockfile, 100,000 lines against 10,000',
      ours: computeMedian(large.map(({ elapsedMs }) => elapsedMs)),
      baseline: computeMedian(small.map(({ elapsedMs }) => elapsedMs)),
      unit: 'ms',
    }),
    createMaxRatioLine(1, {
      name: 'Proposal of a 100,000-line lockfile: longest block of the main process',
      ours: Math.max(...large.map(({ blockedMs }) => blockedMs)),
      baseline: RESPONSIVE_MS,
      unit: 'ms',
    }),
  ];
}
