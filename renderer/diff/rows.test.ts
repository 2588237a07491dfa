import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { compareContents } from '../../shared/diff/compare.ts';
import { buildDiffRows } from './rows.ts';
import { buildSpans } from './spans.ts';

const file = fc.string({ unit: fc.constantFrom('a\n', 'b\n', 'same\n'.repeat(9), 'c'), maxLength: 12 });

test('every line of each side is in one row or one fold, and no fold hides a change', async () => {
  const layouts = fc.constantFrom('unified', 'split');
  await fc.assert(
    fc.property(file, file, layouts, fc.nat(4), (old, next, layout, more) => {
      const { before, after, edits } = compareContents(old, next);
      const at = { before: 0, after: 0 };
      for (const row of buildDiffRows(edits, before.lines.length, layout, new Map([[1, more]]))) {
        const count = row.count ?? 1;
        if (row.kind !== 'changed') {
          expect(before.lines.slice(at.before, at.before + count)).toEqual(
            after.lines.slice(at.after, at.after + count),
          );
        }
        for (const side of row.only ? [row.only] : ['before', 'after']) {
          if (row[side] === null) continue;
          if (row.kind !== 'fold') expect(row[side]).toBe(at[side]);
          at[side] += count;
        }
      }
      expect(at).toEqual({ before: before.lines.length, after: after.lines.length });
    }),
    { seed: 3, numRuns: 300 },
  );
});

test('the spans of a line are that line, whatever its colours', async () => {
  const line = fc.string({ unit: fc.constantFrom('word', ' ', '\t', '(', 'é', '😀', '1') });
  const tokens = fc
    .uniqueArray(fc.nat(40))
    .map((ends) => ends.toSorted((a, b) => a - b).map((end) => [end, 'colour']));
  await fc.assert(
    fc.property(line, line, fc.constantFrom('before', 'after'), tokens, (text, other, side, colours) => {
      expect(buildSpans(text, other, side, colours).reduce((joined, span) => joined + span.text, '')).toBe(
        text,
      );
    }),
    { seed: 3, numRuns: 300 },
  );
});

test('only the changed word is marked', () => {
  const spans = buildSpans('return round(a);', 'return floor(a);', 'after');
  expect(spans.filter(({ changed }) => changed).map(({ text }) => text)).toEqual(['round']);
});
