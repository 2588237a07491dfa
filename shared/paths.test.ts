import { expect, test } from 'vitest';
import { isWithin } from './paths.ts';

test.each([
  ['/project', '/project', true],
  ['/project/a', '/project', true],
  ['/project', '/', true],
  ['/project-2', '/project', false],
  ['/project\\a', '/project', false],
  ['C:\\project\\a', 'C:\\project', true],
  ['C:\\project', 'C:\\', true],
  ['C:\\project-2', 'C:\\project', false],
  ['\\\\host\\share\\a', '\\\\host\\share', true],
])('%s within %s is %s', (path, directory, expected) => {
  expect(isWithin(path, directory)).toBe(expected);
});
