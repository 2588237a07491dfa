import { createHash } from 'node:crypto';
import { expect, onTestFinished, test } from 'vitest';
import { runSteps } from '../../shared/diff/steps.ts';
import { digestBytes } from '../../shared/protocol/digest.ts';
import { BlobStore } from './blob-store.ts';
import { openDatabase } from './migrate.ts';

const original = Buffer.from(createHash('shake256', { outputLength: 50_000 }).update('seed').digest('hex'));
const large = createHash('shake256', { outputLength: 5_000_000 }).update('large').digest();
const edited = Buffer.concat([original, Buffer.from('one more line')]);

async function openBlobStore() {
  const db = await openDatabase(':memory:', new Uint8Array(32));
  onTestFinished(() => db.close());
  const store = new BlobStore(db);
  return {
    store,
    db,
    stageBlobs: (...blobs) =>
      store.stageBlobs(-1, new Map(blobs.map((bytes) => [digestBytes(bytes), bytes]))),
    writeBlob: (ownerSeq, bytes) => store.writeBlob(ownerSeq, digestBytes(bytes), () => bytes),
    isReadable: (bytes) => bytes.equals(store.readBlob(digestBytes(bytes)) ?? new Uint8Array()),
    countChunks: () => db.get('SELECT count(*) AS count FROM chunks').count,
  };
}

test('a compressed file gets large chunks, and text gets small ones', async () => {
  const { writeBlob, isReadable, countChunks } = await openBlobStore();
  const compressed = large.subarray(0, 500_000);
  writeBlob(1, compressed);
  expect(countChunks()).toBeLessThanOrEqual(8);
  writeBlob(2, original);
  expect(countChunks()).toBeGreaterThan(12);
  expect([compressed, original].every(isReadable)).toBe(true);
});

test('a recent blob is served from memory only while it is stored', async () => {
  const { store, db, stageBlobs, writeBlob } = await openBlobStore();
  const findRecent = (bytes) => store.findRecentBlob(digestBytes(bytes));
  runSteps(stageBlobs(original));
  writeBlob(1, original);
  runSteps(store.releaseStagedBlobs(-1));
  findRecent(original).fill(0);
  expect(findRecent(original).equals(original)).toBe(true);
  expect(() =>
    db.transaction(() => {
      writeBlob(2, edited);
      throw new Error('rolled back');
    }),
  ).toThrow('rolled back');
  expect(findRecent(edited)).toBeUndefined();
  store.releaseBlobs(1);
  expect(findRecent(original)).toBeUndefined();
});

test('staged blobs share their chunks, and those that an action owns outlast the staging', async () => {
  const { store, stageBlobs, writeBlob, isReadable, countChunks } = await openBlobStore();
  runSteps(stageBlobs(original, edited));
  const stagedChunkCount = countChunks();
  writeBlob(1, original);
  expect(countChunks()).toBe(stagedChunkCount);
  runSteps(store.releaseStagedBlobs(-1));
  expect(stagedChunkCount - countChunks()).toBeLessThanOrEqual(2);
  expect([isReadable(original), isReadable(edited)]).toEqual([true, false]);
  expect(store.listStagingSeqs()).toEqual([]);
});

test('a staged blob is stored whole when the chunks that it shares are erased before they are committed', async () => {
  const { store, stageBlobs, writeBlob, isReadable, countChunks } = await openBlobStore();
  writeBlob(1, original);
  const steps = stageBlobs(original, edited);
  steps.next();
  store.releaseBlobs(1);
  expect(countChunks()).toBe(0);
  runSteps(steps);
  writeBlob(2, original);
  expect([isReadable(original), isReadable(edited)]).toEqual([true, true]);
});

test('an action never adopts a blob that is partly staged or partly released', async () => {
  const { store, db, stageBlobs, writeBlob, isReadable, countChunks } = await openBlobStore();
  const staging = stageBlobs(large);
  while (countChunks() === 0) staging.next();
  writeBlob(1, large);
  expect(isReadable(large)).toBe(true);
  runSteps(staging);
  runSteps(store.releaseStagedBlobs(-1));
  store.releaseBlobs(1);

  runSteps(stageBlobs(large));
  const release = store.releaseStagedBlobs(-1);
  expect(release.next().done).toBe(false);
  writeBlob(2, large);
  runSteps(release);
  expect(isReadable(large)).toBe(true);
  store.releaseBlobs(2);
  expect([countChunks(), db.get('SELECT count(*) AS count FROM blobs').count]).toEqual([0, 0]);
});
