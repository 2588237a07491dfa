/** The script of the HTML report. It verifies the export in its own page, with the command line's code. */
import '../verify/interpreted.ts';
import { getLocalTimeZone, isTimeZone } from '../../shared/time-zone.ts';
import type { RecordCheckResult, CheckerSetup } from '../../shared/verify/check-result.ts';
import { createChecker } from '../../shared/verify/checker.ts';
import type { VerificationReport } from '../../shared/verify/report.ts';
import { splitRecords } from '../../shared/verify/split.ts';
import { verifyStream } from '../../shared/verify/stream.ts';
import type { Pins } from '../../shared/verify/trust.ts';
import { createActionsView } from './actions.ts';
import { createElement } from './dom.ts';
import { createPinsForm } from './pins-form.ts';
import style from './report.css?inline';
import { renderVerdicts } from './verdicts.ts';

const SLICE_MS = 50;

const LIMITATIONS = [
  'A page can be edited to say anything. If you do not trust whoever sent it, run "countersign verify" on this file.',
  'Times come from the clock of the principal’s computer.',
  'The key holder could rewrite any history that nobody else has kept a checkpoint of.',
  'A signature proves neither delivery, nor that every action went through Countersign.',
];

/** Unlike a timer, a message is not slowed down in a background tab. */
function yieldToEventLoop(): Promise<unknown> {
  const { port1, port2 } = new MessageChannel();
  port2.postMessage(null);
  return new Promise((resolve) => (port1.onmessage = resolve));
}

function readMeta(name: string): string {
  return document.querySelector<HTMLMetaElement>(`meta[name="${name}"]`)?.content ?? '';
}

/** The export's records. Blank lines before the first keep each on the line that it has in the page. */
function readRecords(): string[] {
  const padding = '\n'.repeat(Math.max(0, Number(readMeta('evidence-line')) - 1));
  return splitRecords(padding + (document.getElementById('evidence')?.textContent ?? ''));
}

/** Shows its progress in `result`. */
function verifyRecords(
  result: HTMLElement,
  records: readonly string[],
  pins: Pins,
): Promise<VerificationReport> {
  const progress = createElement('progress', { max: String(records.length), 'aria-label': 'Verifying' });
  result.replaceChildren(createElement('h2', { class: 'summary' }, 'Verifying…'), progress);
  async function* checkAllRecords(
    texts: AsyncIterable<string>,
    setup: CheckerSetup,
  ): AsyncGenerator<RecordCheckResult[]> {
    const check = await createChecker(setup);
    let [done, nextYieldTimeMs] = [0, 0];
    for await (const text of texts) {
      const results = check(text);
      yield results;
      done += results.length;
      if (performance.now() < nextYieldTimeMs) continue;
      progress.value = done;
      await yieldToEventLoop();
      nextYieldTimeMs = performance.now() + SLICE_MS;
    }
  }
  // Every problem is listed, so that every row that has one can be marked.
  return verifyStream(records, pins, checkAllRecords, Infinity);
}

function showReport(): void {
  const records = readRecords();
  const timeZone = isTimeZone(readMeta('time-zone')) ? readMeta('time-zone') : getLocalTimeZone();
  const actions = createActionsView(records, timeZone);
  const result = createElement('section', { 'aria-live': 'polite' });
  const form = createPinsForm(async (pins) => {
    const report = await verifyRecords(result, records, pins);
    result.replaceChildren(...renderVerdicts(report, timeZone));
    actions.markProblems(report.errors);
  });

  const limits = createElement('ul', {}, ...LIMITATIONS.map((limit) => createElement('li', {}, limit)));
  document.head.append(createElement('style', {}, style));
  document
    .querySelector('main')
    ?.replaceChildren(
      createElement('h1', {}, 'Countersign report'),
      result,
      form,
      actions.section,
      createElement(
        'section',
        { class: 'muted' },
        createElement('h2', {}, 'What this does not prove'),
        limits,
      ),
    );
}

document.addEventListener('DOMContentLoaded', showReport);
