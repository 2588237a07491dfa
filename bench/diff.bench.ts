/** From a click on a request to its diff being painted, for a file of 10,000 lines and one of 10. */
import { setTimeout as sleep } from 'node:timers/promises';
import { launchApp, type App } from '../e2e/support/app.ts';
import { createMaxRatioLine, computeMedian, type Line } from './line.ts';

const WARM_UP_COUNT = 2;
const SAMPLE_COUNT = 11;
/** Lets the renderer finish handling the new action and the previous sample. */
const SAMPLE_INTERVAL_MS = 500;

/** With `edited`, every other line differs. */
function createSource(name: string, lineCount: number, isEdited: boolean): string {
  const createLine = (index: number): string =>
    `export const ${name}_${index} = ${isEdited && index % 2 === 0 ? 'round' : 'floor'}(rate * ${index});\n`;
  return Array.from({ length: lineCount }, (_, index) => createLine(index)).join('');
}

/** Runs in the page. A task queued from an animation frame runs once that frame has been painted. */
function measureClickToPaint(row: HTMLElement, name: string): Promise<number> {
  return new Promise((resolve) => {
    const observer = new MutationObserver(() => {
      if (!document.querySelector('ins')?.textContent.includes(name)) return;
      observer.disconnect();
      requestAnimationFrame(() => setTimeout(() => resolve(performance.now() - started)));
    });
    observer.observe(document.body, { childList: true, subtree: true });
    const started = performance.now();
    row.click();
  });
}

/** Each sample is a new file in a new action, so nothing of it is cached. */
async function measureFirstPaintMs(
  { api, page, github }: App,
  name: string,
  lineCount: number,
): Promise<number> {
  const path = `${name}.ts`;
  github.git.commitFiles('work', { [path]: createSource(name, lineCount, false) });
  const { execution } = await api.proposeAction('github.content.write', {
    repository: github.repository,
    branch: 'work',
    message: 'Round',
    files: [{ path, content: createSource(name, lineCount, true) }],
  });
  await sleep(SAMPLE_INTERVAL_MS);
  const elapsed = await page.getByRole('option', { name: path }).evaluate(measureClickToPaint, name);
  await page.getByRole('option', { name: 'Create branch' }).click();
  await api.withdraw(execution.execution_id);
  return elapsed;
}

export default async function (): Promise<Line[]> {
  const app = await launchApp();
  try {
    // The oldest request holds the selection between samples.
    await app.api.proposeAction('github.branch.create', {
      repository: app.github.repository,
      branch: 'other',
      base: 'main',
    });
    const short: number[] = [];
    const long: number[] = [];
    for (let sample = 0; sample < WARM_UP_COUNT + SAMPLE_COUNT; sample += 1) {
      short.push(await measureFirstPaintMs(app, `short${sample}`, 10));
      long.push(await measureFirstPaintMs(app, `long${sample}`, 10_000));
    }
    const [measured, baseline] = [
      computeMedian(long.slice(WARM_UP_COUNT)),
      computeMedian(short.slice(WARM_UP_COUNT)),
    ];
    return [
      createMaxRatioLine(3, {
        name: 'First paint of a diff, 10,000 lines against 10',
        ours: measured,
        baseline,
        unit: 'ms',
      }),
    ];
  } finally {
    await app.close();
  }
}
