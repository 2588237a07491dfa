import { generateExportLines } from '../../../shared/export/lines.ts';
import { DAY_MS } from '../../../shared/time.ts';
import { createChecker } from '../../../shared/verify/checker.ts';
import { verifyStream } from '../../../shared/verify/stream.ts';
import { LOST, REFUSED, SEND, startWithOutbox } from '../../gate/testing/outbox.ts';

export const parseExportRecords = (text: string) =>
  text
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
export const serialiseExportRecords = (records: object[]) =>
  records.map((record) => `${JSON.stringify(record)}\n`).join('');
export const parseExportedActions = (text: string) =>
  parseExportRecords(text).filter(({ type }) => type === 'action');
export const getReportErrorCodes = (report) => report.errors.map(({ code }) => code);
export const getVerdictStatuses = ({ integrity, signer, completeness }) => [
  integrity.status,
  signer.status,
  completeness.status,
];

export function verifyText(text: string | string[], pins = {}) {
  return verifyStream([text].flat(), pins, async function* (texts, setup) {
    const check = await createChecker(setup);
    for await (const line of texts) yield check(line);
  });
}

/** An export as a dishonest key holder would make it: edited, then numbered, linked and signed again. */
export async function resealExport(text: string, signer, edit: (entries, header) => object[] | void) {
  const [header, ...rest] = parseExportRecords(text);
  const original = rest.slice(0, -1);
  const entries = edit(original, header) ?? original;
  const count = entries.filter(({ type }) => type === 'action').length;
  let result = '';
  for await (const line of generateExportLines(signer.sign({ ...header, count }), entries, (seal) =>
    signer.sign(seal),
  )) {
    result += line;
  }
  return result;
}

export async function startExportHarness() {
  const started = await startWithOutbox();
  const { app, proposeSend } = started;
  return {
    ...started,
    exportEvidence: (request = {}): Promise<string> => app.requestOk('POST', '/v1/exports', request),
    getPins: () => ({ keys: app.workspace.vault.signer.getManifest() }),
    async completeAction(text: string) {
      const id = await proposeSend(text);
      await app.approveAndWait(id);
      return id;
    },
  };
}

/** A workspace in which actions have ended in every way, with their events interleaved. */
export async function startWithHistory() {
  const started = await startExportHarness();
  const { app, outbox, proposeSend, completeAction } = started;
  const { gate } = app.workspace;
  const expired = await proposeSend('left too long');
  await app.advanceClockAndRunTasks(2 * DAY_MS);
  const [sent, rejected, withdrawn, edited] = [
    await proposeSend('the secret figure', { reason: 'a private reason' }),
    await proposeSend('to reject'),
    await proposeSend('to withdraw'),
    await proposeSend('to edit'),
  ];
  await app.approveAndWait(sent);
  gate.rejectActions([rejected], 'a private note');
  await app.requestOk('DELETE', `/v1/actions/${withdrawn}`);
  const replacement = (await gate.editAction(edited, { text: 'as edited' })).id;
  await app.approveAndWait(replacement);
  outbox.replies.push(REFUSED, LOST, LOST);
  const [, unknown, found] = [
    await completeAction('bounces'),
    await completeAction('is lost'),
    await completeAction('is found'),
  ];
  gate.reconciler.recordFinding(found, true, 'a private finding');
  gate.outcomes.recordManualOutcome(sent, 'responded', 'by telephone');
  await app.sendRequest('POST', '/v1/actions', { capability: 'no.such.class', input: {} });
  await app.proposeAction('agent.plan.prepare', { title: 'Plan', steps: ['Think'] });
  await app.proposeAction(SEND, { text: 'still waits' });
  await gate.waitUntilIdle();
  return { ...started, ids: { expired, sent, rejected, edited, replacement, unknown, found } };
}
