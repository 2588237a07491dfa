import { expect, test } from 'vitest';
import { z } from 'zod';
import { parseOrRefuse } from './parse.ts';

const schema = z.strictObject({
  to: z.string(),
  cc: z.union([z.string(), z.array(z.string())]).optional(),
  files: z.array(z.strictObject({ path: z.string(), encoding: z.enum(['utf8']).optional() })).optional(),
  extra: z.record(z.string(), z.unknown()).optional(),
  at: z.iso.datetime().optional(),
});
const parseInput = (value) => parseOrRefuse(schema, value, 'input');

test('a null is treated as an absent field, unless the schema accepts null', () => {
  const input = { to: 'a', cc: null, files: [{ path: 'p', encoding: null }], extra: { kept: null } };
  expect(parseInput(input)).toEqual({ to: 'a', files: [{ path: 'p' }], extra: { kept: null } });
  expect(input.cc).toBeNull();
});

test.each([
  [{}, 'input.to: is required'],
  [{ to: null }, 'input.to: is required'],
  [{ to: 'a', files: [null] }, 'input.files.0: Invalid input: expected object, received null'],
  [{ to: 'a', at: 'tomorrow' }, 'input.at: expected a time such as 2027-01-31T09:00:00Z'],
  [{ to: 'a', bcc: null }, 'bcc'],
])('%j is refused with its cause', (value, cause) => {
  expect(() => parseInput(value)).toThrow(
    expect.objectContaining({ code: 'invalid_input', message: expect.stringContaining(cause) }),
  );
});

test('an array past its limit inside a union gives its length and the limit', () => {
  const schema = z.object({
    to: z.union([z.string(), z.array(z.string()).max(500)], { error: 'Give an address' }),
  });
  expect(() => parseOrRefuse(schema, { to: Array(501).fill('a') }, 'input')).toThrow(/input\.to: .*501.*500/);
});
