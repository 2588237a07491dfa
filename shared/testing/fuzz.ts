/** What the parsers' property tests share. `FUZZ=FACTOR[:SEED]` multiplies each input count, and replaces each seed. */
import * as fc from 'fast-check';
import { Refusal } from '../refusal.ts';

const SETTING = /^([1-9]\d*)(?::(\d+))?$/.exec(process.env.FUZZ || '1');
if (!SETTING) throw new Error(`FUZZ must be FACTOR or FACTOR:SEED, not ${process.env.FUZZ}`);
const [, factor, seedOverride] = SETTING;

/** For `fc.assert` and `fc.sample`. */
export function getFuzzParameters(inputCount: number, seed = 1) {
  return { seed: Number(seedOverride ?? seed), numRuns: inputCount * Number(factor) };
}

/** Asserts that `check` throws for no value of `arbitrary`. A failure is shrunk, and reported with its seed. */
export function checkProperty<T>(
  inputCount: number,
  arbitrary: fc.Arbitrary<T>,
  check: (value: T) => unknown,
) {
  const property = fc.asyncProperty(arbitrary, async (value) => void (await check(value)));
  return fc.assert(property, getFuzzParameters(inputCount));
}

export function joinFragments(fragments: readonly string[], maxLength: number) {
  return fc
    .array(fc.constantFrom(...fragments), { minLength: 1, maxLength, size: 'max' })
    .map((list) => list.join(''));
}

const COMMON_FRAGMENTS = ['', ...Array.from('\n\r\t\0 "\'\\/,.:=-#*[]{}é😀\ufeff\u2028')];

/** Values of `samples` with up to three edits, each of which replaces a range with a fragment or with another range. */
export function mutateText(samples: fc.Arbitrary<string>, fragments: readonly string[] = []) {
  const offset = fc.noBias(fc.nat(1_000_000));
  const edit = fc.record({
    start: offset,
    removedCount: fc.constantFrom(0, 0, 1, 1, 2, 5, 20),
    inserted: fc.oneof(
      { weight: 4, arbitrary: fc.constantFrom(...COMMON_FRAGMENTS, ...fragments) },
      fc.tuple(offset, fc.nat(30)),
    ),
  });
  return fc.tuple(samples, fc.array(edit, { minLength: 1, maxLength: 3 })).map(([sample, edits]) =>
    edits.reduce((text, { start, removedCount, inserted }) => {
      const index = start % (text.length + 1);
      const replacement =
        typeof inserted === 'string' ? inserted : text.slice(inserted[0] % text.length).slice(0, inserted[1]);
      return (text.slice(0, index) + replacement + text.slice(index + removedCount)).toWellFormed();
    }, sample),
  );
}

function listPaths(value: unknown, path: string[] = []): string[][] {
  const members = typeof value === 'object' ? Object.entries(value ?? {}) : [];
  return members.flatMap(([key, member]) => [[...path, key], ...listPaths(member, [...path, key])]);
}

/** Breaks code that converts a value to a string, or indexes an object with it, without checking it. */
const EDGE_VALUES = [
  undefined,
  null,
  true,
  0,
  -1,
  1e21,
  0.5,
  '',
  '\0',
  'constructor',
  [],
  [null],
  {},
  { toString: 0 },
];

/** Copies of `sample` in which one member, at any depth, is removed or has another value. */
export function mutateJson(sample: object) {
  const replacement = fc.oneof(
    { weight: 3, arbitrary: fc.constantFrom(...EDGE_VALUES).map((value) => () => value) },
    fc.jsonValue({ maxDepth: 2 }).map((value) => () => value),
    fc.constant((old) => [old, old]),
    fc
      .nat(80)
      .map((length) => (old) => (typeof old === 'string' ? old.slice(0, length) : JSON.stringify(old))),
  );
  return fc
    .tuple(fc.noBias(fc.constantFrom(...listPaths(sample))), replacement)
    .map(([path, replaceValue]) => {
      const copy = structuredClone(sample);
      const parent = path.slice(0, -1).reduce((value, key) => value[key], copy);
      parent[path.at(-1)] = replaceValue(parent[path.at(-1)]);
      return JSON.parse(JSON.stringify(copy));
    });
}

/** Sizes for `splitBytes`. */
export const chunkSizes = fc.array(
  fc.oneof(fc.integer({ min: 1, max: 9 }), fc.integer({ min: 1, max: 70_000 })),
  { minLength: 1 },
);

/** Cuts `bytes` into chunks whose sizes cycle through `sizes`. */
export function splitBytes(bytes: Buffer, sizes: readonly number[]): Buffer[] {
  const chunks: Buffer[] = [];
  for (let offset = 0; offset < bytes.length; offset += chunks.at(-1).length)
    chunks.push(bytes.subarray(offset, offset + sizes[chunks.length % sizes.length]));
  return chunks;
}

/** The result of `parse`, or undefined if it throws a `Refusal`. Any other error fails the test. */
export async function tryParse<T>(parse: () => T): Promise<Awaited<T> | undefined> {
  try {
    return await parse();
  } catch (error) {
    if (error instanceof Refusal) return undefined;
    throw error;
  }
}
