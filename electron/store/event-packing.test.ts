import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { packEvent, unpackEvent } from './event-packing.ts';

const DIGEST = `sha256:${'0f'.repeat(32)}`;

test('any text unpacks to itself', async () => {
  const piece = fc.oneof(
    fc.string({ unit: 'binary' }),
    fc.constantFrom(DIGEST, 'sha256:0f', '","seq":', 'approved', '\0', '\x01'),
  );
  const isRoundTripExact = (pieces: string[]) =>
    unpackEvent(packEvent(pieces.join(''), 'approved'), 'approved') === pieces.join('');
  await fc.assert(fc.property(fc.array(piece), isRoundTripExact), { seed: 1, numRuns: 500 });
  for (const count of [254, 255, 256]) expect(isRoundTripExact(Array(count).fill(DIGEST))).toBe(true);
});
