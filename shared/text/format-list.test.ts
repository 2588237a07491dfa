import { expect, test } from 'vitest';
import { formatList } from './format.ts';

test.each([
  ['and', 'conjunction'],
  ['or', 'disjunction'],
] as const)(
  'a list joined by "%s" reads as Intl.ListFormat writes it in British English',
  (conjunction, type) => {
    for (const items of [[], ['a'], ['a', 'b'], ['a', 'b', 'c', 'd']])
      expect(formatList(items, conjunction)).toBe(new Intl.ListFormat('en-GB', { type }).format(items));
  },
);
