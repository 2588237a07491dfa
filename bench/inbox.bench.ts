/** From a proposal leaving the agent to its row being painted, with 1,000 requests pending and with none. */
import { setTimeout as sleep } from 'node:timers/promises';
import { launchApp, type App } from '../e2e/support/app.ts';
import { createMaxRatioLine, computeMedian, type Line } from './line.ts';

const PENDING_COUNT = 1000;
const WARM_UP_COUNT = 5;
const SAMPLE_COUNT = 25;
/** Lets the renderer finish handling the previous sample. */
const SAMPLE_INTERVAL_MS = 400;

async function proposeEmail(app: App, subject: string): Promise<string> {
  const email = { to: 'dana@client.example', subject, body: 'The quote is attached.' };
  return (await app.api.proposeAction('email.send.external', email)).execution.execution_id;
}

/** Runs in the page. A task queued from an animation frame runs once that frame has been painted. */
function watchForRow(subject: string): { painted: Promise<number> } {
  const painted = new Promise<number>((resolve, reject) => {
    const observer = new MutationObserver(() => {
      const row = [...document.querySelectorAll('[role=option]')].find((option) =>
        option.textContent.includes(subject),
      );
      if (!row) return;
      observer.disconnect();
      requestAnimationFrame(() =>
        setTimeout(() => {
          const now = Date.now();
          if (row.getBoundingClientRect().top < innerHeight) resolve(now);
          else reject(new Error('The new row is out of view, so it was not painted'));
        }),
      );
    });
    observer.observe(document.body, { childList: true, subtree: true });
  });
  return { painted };
}

async function measureArrivalMs(app: App, label: string): Promise<number> {
  const samples: number[] = [];
  for (let sample = 0; sample < WARM_UP_COUNT + SAMPLE_COUNT; sample++) {
    // Arrivals go to the end of the list, which must be in view for them to be painted.
    await app.page.evaluate(() => document.querySelector('[role=listbox]')?.scrollTo(0, 1e7));
    await sleep(SAMPLE_INTERVAL_MS);
    const subject = `${label} arrival ${sample}.`;
    const watch = await app.page.evaluateHandle(watchForRow, subject);
    const started = Date.now();
    const id = await proposeEmail(app, subject);
    samples.push((await watch.evaluate(({ painted }) => painted)) - started);
    await app.api.withdraw(id);
  }
  return computeMedian(samples.slice(WARM_UP_COUNT));
}

export default async function (): Promise<Line[]> {
  const app = await launchApp();
  try {
    await app.page.getByText('Nothing waits for you').waitFor();
    const baseline = await measureArrivalMs(app, 'Quiet');
    for (let count = 0; count < PENDING_COUNT; count++) await proposeEmail(app, `Pending ${count}`);
    await app.page.getByText('Select 1,000').waitFor();
    const measured = await measureArrivalMs(app, 'Busy');
    return [
      createMaxRatioLine(2, {
        name: 'Proposal to painted row, 1,000 pending against none',
        ours: measured,
        baseline,
        unit: 'ms',
      }),
    ];
  } finally {
    await app.close();
  }
}
