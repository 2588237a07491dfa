import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { Refusal as LibraryRefusal } from '../client/index.ts';
import { GitHubRefusal } from '../shared/providers/github/errors.ts';
import { Refusal } from '../shared/refusal.ts';
import { ERROR_DOCS_URL, generateErrorDocs, loadErrorSections } from './error-docs.ts';

test('docs/errors.md is up to date; if not, run `npm run schemas`', async () => {
  expect(readFileSync(ERROR_DOCS_URL, 'utf8')).toBe(await generateErrorDocs());
});

test('each code is declared once, in snake_case, with an error status and a sentence', async () => {
  const entries = (await loadErrorSections()).flatMap(({ errors }) => Object.entries(errors));
  const codes = entries.map(([code]) => code);
  expect(codes.filter((code, index) => codes.indexOf(code) !== index)).toEqual([]);
  for (const [code, [status, description]] of entries)
    expect(`${code} ${status} ${description}`).toMatch(/^[a-z]+(_[a-z]+)* [45]\d\d [A-Z].+\.$/);
});

test.each([
  [
    400,
    [
      'invalid_input',
      'invalid_json',
      'duplicate_key',
      'lone_surrogate',
      'unsafe_number',
      'too_deep',
      'too_many_values',
    ],
  ],
  [401, ['unauthorized', 'agent_revoked']],
  [403, ['not_granted']],
  [404, ['not_found', 'no_such_route']],
  [
    409,
    ['idempotency_conflict', 'outcome_unknown', 'too_late', 'already_claimed', 'not_approved', 'no_receipt'],
  ],
  [413, ['too_large']],
  [422, ['unknown_capability']],
  [423, ['paused', 'agent_paused', 'custody_hold', 'clock_behind']],
  [429, ['rate_limited', 'busy', 'too_many_pending', 'storage_limit']],
  [503, ['locked']],
  [507, ['storage_failed']],
] as const)('the codes that release 0.1.0 documents with status %i keep it', (status, codes) => {
  expect(codes.filter((code) => new Refusal(code, '').status !== status)).toEqual([]);
});

test("a provider's refusal is a Refusal with the status that the provider declares", () => {
  const refusal = new GitHubRefusal('branch_exists', '');
  expect(refusal).toBeInstanceOf(LibraryRefusal);
  expect(refusal).toMatchObject({ name: 'Refusal', code: 'branch_exists', status: 409 });
});

test("the library's Refusal takes any code, and an optional status", () => {
  expect(new LibraryRefusal('custom', 'No.')).toMatchObject({ code: 'custom', message: 'No.', status: 422 });
  expect(new LibraryRefusal('paused', 'No.', 418).status).toBe(418);
});
