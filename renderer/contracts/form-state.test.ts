import { expect, test } from 'vitest';
import { createBlankForm, toContractForm, toMissionRequest } from './form-state.ts';

function parseBounds(fields, capability = 'github.content.write') {
  const clauses = [{ capability, approval: 'each', fields, pins: [] }];
  return toMissionRequest({ ...createBlankForm(0), clauses }).capabilities[0].bounds;
}

test.each([
  ['docs/**, README.md', ['docs/**', 'README.md']],
  ['*.md,*.txt;\r\nsrc/', ['*.md', '*.txt', 'src/']],
  ['docs', ['docs', 'docs/**']],
  ['.github, src/lib', ['.github', '.github/**', 'src/lib', 'src/lib/**']],
  ['"a, b.md", "Makefile"', ['a, b.md', 'Makefile']],
  ['*.{md,txt}', ['*.{md,txt}']],
])('the files %j are read as %j', (paths, expected) => {
  expect(parseBounds({ paths }).paths).toEqual(expected);
});

test('branches are split at commas, but the name of a check is not', () => {
  const bounds = parseBounds(
    { base: 'main, release/*', required_checks: 'test (linux, 26)' },
    'github.pull_request.merge',
  );
  expect(bounds).toMatchObject({
    base: ['main', 'release/*'],
    approval_policy: { required_checks: ['test (linux, 26)'] },
  });
});

test('a draft passes through the form without being widened', () => {
  const bounds = { paths: ['Makefile', 'a, b.md', 'say "hi"', 'docs/**'], branches: ['a,b'] };
  const capabilities = [{ capability: 'github.content.write', approval: 'standing', bounds }];
  const form = toContractForm({ title: 'Draft', expires_at: '2030-01-01T00:00:00Z', capabilities });
  expect(toMissionRequest(form).capabilities[0].bounds).toMatchObject(bounds);
});
