import { globSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { REQUEST_BOUNDS } from '../missions/request.ts';
import { CAPABILITY_DESCRIPTORS, CONTRACT_CAPABILITIES, CRITERION_DESCRIPTORS } from './index.ts';

const ROOT = join(import.meta.dirname, '../..');
const PROVIDER_TERMS =
  /github|mail|imap|smtp|\bmerge[sd]?\b|merge.?policy|repositor|pull.?request|mcp|hook|claude|codex|providers\/\w+\//i;

test('the gate, missions and the policy engine name no provider', () => {
  const paths = globSync('{electron/gate,electron/missions,shared/missions,shared/policy}/**/*.ts', {
    cwd: ROOT,
    exclude: ['**/*.test.ts', '**/testing/**', 'shared/policy/constraints/email.ts'],
  });
  const matches = paths.flatMap((path) =>
    readFileSync(join(ROOT, path), 'utf8')
      .split('\n')
      .flatMap((line, index) => (PROVIDER_TERMS.test(line) ? `${path}:${index + 1}: ${line.trim()}` : [])),
  );
  expect(paths.length).toBeGreaterThan(40);
  expect(matches).toEqual([]);
});

test('each capability, criterion type and request bound is declared once', () => {
  for (const names of [
    CAPABILITY_DESCRIPTORS.map(({ id }) => id),
    CRITERION_DESCRIPTORS.map(({ type }) => type),
    REQUEST_BOUNDS.map(({ name }) => name),
  ]) {
    expect(names).toEqual([...new Set(names)]);
  }
});

test.each(CONTRACT_CAPABILITIES)('the request schema validates every bound of $id', ({ bounds }) => {
  for (const { name, schema } of bounds) {
    expect(REQUEST_BOUNDS.find((bound) => bound.name === name)?.schema, name).toBe(schema);
  }
});
