import { expect, test } from 'vitest';
import { CAPABILITY_DESCRIPTORS } from '../../shared/providers/index.ts';
import { hasLocation } from './has-location.ts';

test('the window reserves a project line for exactly the capabilities that have a location', () => {
  const expected = CAPABILITY_DESCRIPTORS.filter(({ extractLocation }) => extractLocation);
  expect(expected).not.toEqual([]);
  expect(CAPABILITY_DESCRIPTORS.filter(({ id }) => hasLocation(id))).toEqual(expected);
});
