import { expect, onTestFinished, test, vi } from 'vitest';
import { openTestVault } from '../../custody/testing/vault.ts';
import { openNotes } from '../../store/notes.ts';
import { Correspondents } from './correspondents.ts';
import { getRecipientHistories } from './recipient-history.ts';

const SENT_AT = '2027-01-01T00:00:00.000Z';
/** More than one page of the store's rows. */
const RECIPIENT_COUNT = 250;
const getAddress = (index) => `accounts@company${index}.example`;

async function openCorrespondents() {
  const vault = await openTestVault();
  onTestFinished(() => vault.close());
  const { db } = vault;
  const correspondents = new Correspondents({ openNotes: (topic, schema) => openNotes(db, topic, schema) });
  db.transaction(() => {
    for (let index = 0; index < RECIPIENT_COUNT; index += 1)
      correspondents.recordSend(getAddress(index), SENT_AT);
  });
  return { db, correspondents };
}

test('indexing yields to the event loop, and includes the addresses that are used meanwhile', async () => {
  const { correspondents } = await openCorrespondents();
  let nowMs = performance.now();
  using _clock = vi.spyOn(performance, 'now').mockImplementation(() => (nowMs += 1));
  const state = { isIndexed: false, turnCount: 0 };
  const indexing = correspondents.getKnownAddresses().finally(() => (state.isIndexed = true));
  const usedAddresses = [];
  for (; !state.isIndexed; await new Promise(setImmediate)) {
    // Using a stored address again moves its row past the page that is being read.
    const addresses = [getAddress(state.turnCount % 100), `accounts@new${state.turnCount++}.example`];
    for (const address of addresses) correspondents.recordSend(address, SENT_AT);
    usedAddresses.push(...addresses);
  }
  const known = await indexing;
  const storedAddresses = Array.from({ length: RECIPIENT_COUNT }, (_, index) => getAddress(index));
  expect(state.turnCount).toBeGreaterThan(10);
  expect(
    [...storedAddresses, ...usedAddresses].filter((address) => !known.hasDomain(address.split('@')[1])),
  ).toEqual([]);
});

test('a failed indexing fails its request, and the next request indexes again', async () => {
  const { db, correspondents } = await openCorrespondents();
  vi.spyOn(db, 'all').mockImplementationOnce(() => {
    throw new Error('disk I/O error');
  });
  await expect(correspondents.getKnownAddresses()).rejects.toThrow('disk I/O error');
  expect((await correspondents.getKnownAddresses()).hasDomain('company0.example')).toBe(true);
});

test('the index is built only when a recipient is new', async () => {
  const { correspondents } = await openCorrespondents();
  const getKnownAddresses = vi.spyOn(correspondents, 'getKnownAddresses');
  const ownAddress = 'principal@home.example';
  const getHistories = (...addresses) => getRecipientHistories(addresses, [ownAddress], correspondents);
  expect(await getHistories(getAddress(0), ownAddress)).toMatchObject([{ sent: 1 }, { own: true }]);
  expect(getKnownAddresses).not.toHaveBeenCalled();
  expect(await getHistories(getAddress(0), 'acounts@company0.example')).toMatchObject([
    { resembles: null },
    { resembles: getAddress(0) },
  ]);
});
