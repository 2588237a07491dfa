import { isDeepStrictEqual } from 'node:util';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { createIssuer, createSignedChain } from '../../shared/testing/chains.ts';
import { checkProperty, mutateJson } from '../../shared/testing/fuzz.ts';
import { verifyChain } from '../../shared/verify/chain.ts';
import { parseExportRecords, resealExport, startWithHistory, verifyText } from './testing/evidence.ts';

test('a chain with a member removed or of another type gets a verdict, and never verifies', () => {
  const issuer = createIssuer();
  const chain = createSignedChain(issuer);
  const omitUnsignedTime = ({ receipt, ...rest }) => ({
    ...rest,
    ...receipt,
    signature: { ...receipt.signature, signed_at: '' },
  });
  const objectRecipient = { ...chain, payload: { ...chain.payload, to: [{ toString: 0 }] } };
  expect(verifyChain(objectRecipient, issuer.manifest).ok).toBe(false);
  return checkProperty(300, mutateJson(chain), (mutated) => {
    if (verifyChain(mutated, issuer.manifest).ok)
      expect(omitUnsignedTime(mutated)).toEqual(omitUnsignedTime(chain));
  });
});

test('a mutated record gets a verdict even under a valid seal, and no changed payload or authority verifies', async () => {
  const { app, exportEvidence } = await startWithHistory();
  const text = await exportEvidence();
  const entries = parseExportRecords(text).slice(1, -1);
  const mutated = fc.oneof(...entries.map((entry, index) => fc.tuple(fc.constant(index), mutateJson(entry))));
  await checkProperty(60, mutated, async ([index, entry]) => {
    const report = await verifyText(
      await resealExport(text, app.workspace.vault.signer, () => entries.with(index, entry)),
    );
    const changedKeys = Object.keys(entry).filter(
      (key) => !isDeepStrictEqual(entry[key], entries[index][key]),
    );
    if (report.ok)
      expect(changedKeys.filter((key) => /^(?:payload|action|decision|grant|receipt)$/.test(key))).toEqual(
        [],
      );
  });
});
