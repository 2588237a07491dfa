import { expect, test } from 'vitest';
import { findDirectoryCycles, listImports } from './directory-cycles.ts';
import { ROOT } from './root.ts';

test('no directories import each other, even through types or dynamic imports', () => {
  const imports = listImports(ROOT);
  expect(imports).toContainEqual(['electron/main.ts', 'electron/desktop/desktop.ts']);
  expect(findDirectoryCycles(imports)).toEqual({});
});

test('a cycle is found through nested directories and through a sibling file', () => {
  const imports = [
    ['src/a/one.ts', 'src/b/nested/two.ts'],
    ['src/b/three.ts', 'src/file.ts'],
    ['src/main.ts', 'src/a/one.ts'],
  ];
  expect(findDirectoryCycles(imports)).toEqual({});
  expect(Object.keys(findDirectoryCycles([...imports, ['src/file.ts', 'src/a/four.ts']]))).toEqual([
    'src/a -> src/b',
    'src/b -> src/file.ts',
    'src/file.ts -> src/a',
  ]);
});
