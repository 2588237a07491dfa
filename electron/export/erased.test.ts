import { parse } from 'csv-parse/sync';
import { expect, test } from 'vitest';
import { createRow } from '../../client/report/rows.ts';
import {
  parseExportedActions,
  getReportErrorCodes,
  resealExport,
  startExportHarness,
  startWithHistory,
  getVerdictStatuses,
  verifyText,
} from './testing/evidence.ts';

test('erased actions leave an intact and complete export that gives the date, in every format', async () => {
  const { app, exportEvidence, getPins, ids } = await startWithHistory();
  const { erased } = await app.workspace.erasure.eraseMatchingActions({});
  const text = await exportEvidence();
  const report = await verifyText(text, getPins());
  expect([report.errors, getVerdictStatuses(report)]).toEqual([[], ['confirmed', 'confirmed', 'confirmed']]);
  expect(report.export.notes).toContainEqual(expect.stringContaining(`${erased} actions was erased`));
  expect(text).not.toContain('a private');

  const action = parseExportedActions(text).find(({ id }) => id === ids.sent);
  const date = action.erased_at.slice(0, 10);
  expect(createRow(JSON.stringify(action), 'UTC')).toMatchObject({
    result: 'completed, content erased',
    details: { Payload: expect.stringContaining(date) },
  });
  const rows = parse(await exportEvidence({ format: 'csv', time_zone: 'UTC' }), { bom: true, columns: true });
  expect(rows.find(({ id }) => id === ids.sent)).toMatchObject({
    status: 'completed',
    content: expect.stringContaining(`erased on ${date}`),
  });
});

test('an export cannot claim an erasure that the custody log lacks', async () => {
  const { app, completeAction, exportEvidence, getPins } = await startExportHarness();
  await completeAction('one');
  const forged = await resealExport(await exportEvidence(), app.workspace.vault.signer, (entries) => {
    const action = entries.find(({ type }) => type === 'action');
    delete action.chain.payload;
    action.erased_at = action.created_at;
  });
  expect(getReportErrorCodes(await verifyText(forged, getPins()))).toEqual(['custody_mismatch']);
});

test('the chain of an erased action verifies only while it says why its payload is absent', async () => {
  const { app, completeAction, getPins } = await startExportHarness();
  const id = await completeAction('one');
  await app.workspace.erasure.eraseActions([id]);
  const chain = app.workspace.gate.exportChain(id);
  expect((await verifyText(JSON.stringify(chain), getPins())).integrity).toEqual({
    status: 'confirmed',
    message: expect.stringContaining(chain.erased_at),
  });
  expect(
    getReportErrorCodes(await verifyText(JSON.stringify({ ...chain, erased_at: undefined }), getPins())),
  ).toEqual(['invalid_shape']);
});
