import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { CONTRACT_CAPABILITIES, findContractCapability } from '../providers/index.ts';
import { findWideningViolation } from './narrowing.ts';
import {
  createChanges,
  createClause,
  createFile,
  evaluatePayload,
  createPayload,
  REPOSITORY,
  SHA,
  createTerms,
} from './testing/samples.ts';

const some = (...values) => fc.uniqueArray(fc.constantFrom(...values), { minLength: 1, maxLength: 2 });
const maybe = (arbitrary) => fc.option(arbitrary, { nil: undefined, freq: 3 });
const refGlobs = maybe(some('**', '*', 'agent/*', 'agent/**', 'agent/?', 'agent/a', 'main', 'HEAD'));
const policy = fc.record({ required_reviews: fc.nat(1), required_checks: fc.subarray(['test']) });
const PATHS = ['docs/a.md', 'docs/api/b.md', 'a.md', '.github/workflows/ci.yml'];

const BOUNDS = {
  repository: fc.constantFrom(REPOSITORY, 'ACME/site', REPOSITORY, 'acme/api'),
  branches: refGlobs,
  head: refGlobs,
  base: refGlobs,
  ref: refGlobs,
  paths: maybe(some('**', '*', 'docs/**', 'docs/*', '**/*.md', 'docs/api/**', 'docs/?.md', ...PATHS)),
  content: maybe(
    fc.uniqueArray(fc.record({ path: fc.constantFrom(...PATHS), content: fc.constantFrom('x', 'y') }), {
      minLength: 1,
      selector: (pin) => pin.path,
    }),
  ),
  number: maybe(fc.constantFrom(1, 2)),
  expected_head_sha: maybe(fc.constantFrom(SHA, 'b'.repeat(40))),
  approval_policy: maybe(policy),
  recipients: some('*', '*@a.example', 'li@a.example', 'jo@a.example', '*@b.example'),
};
const written = (bounds) => fc.record({ approval: fc.constantFrom('each', 'standing'), bounds });
/** A parent's clause, and a child's that is the same but for some bounds: near enough that many children pass. */
const pair = fc.tuple(
  written(fc.record(BOUNDS)),
  written(fc.record(BOUNDS)),
  fc.subarray(Object.keys(BOUNDS), { maxLength: 4 }),
);

const ref = fc.constantFrom('main', 'agent/a', 'agent/bb', 'agent/a/b', 'release');
const ACTIONS = await fc.sample(
  fc.record({
    repository: fc.constantFrom(REPOSITORY, REPOSITORY, 'acme/api'),
    default_branch: fc.constantFrom('main', 'agent/a/b'),
    ...{ branch: ref, head: ref, base: ref, ref },
    path: fc.constantFrom(...PATHS),
    files: fc
      .tuple(some(...PATHS), fc.constantFrom('x', 'y'))
      .map(([paths, text]) => paths.map((path) => createFile(path, text))),
    changes: some(...PATHS).map((paths) => createChanges(...paths)),
    number: fc.constantFrom(1, 2),
    expected_head_sha: fc.constantFrom(SHA, 'b'.repeat(40)),
    head_sha: fc.constantFrom(SHA, 'b'.repeat(40)),
    after: fc.record({ base: maybe(ref) }),
    approval_policy: policy,
    to: some('li@a.example', 'jo@a.example', 'li@b.example', 'li@c.example'),
  }),
  { seed: 4, numRuns: 150 },
);

/** The review of a push of `files` to `branch`. */
function createReview({ default_branch, branch, files }) {
  const update = { ref: `refs/heads/${branch}`, kind: 'create', paths: files.map(({ path }) => path) };
  return { default_branch, is_complete: true, refs: [update] };
}

function tryCreateTerms(capability, clauses) {
  try {
    return createTerms(
      clauses.map(({ approval, bounds }) => ({
        capability,
        approval,
        bounds: Object.fromEntries(
          findContractCapability(capability).bounds.map(({ name }) => [name, bounds[name]]),
        ),
      })),
    );
  } catch {
    return null;
  }
}

// The opt-in capabilities take other payloads: see electron/missions/host-clauses.test.ts.
test.each(CONTRACT_CAPABILITIES.filter(({ clause }) => !clause.isOptIn).map(({ id }) => id))(
  'no child ever admits a %s that its parent would refuse',
  async (capability) => {
    const account = capability.startsWith('git') ? 'octo' : 'sam@home.example';
    const actions = ACTIONS.map((action) =>
      createPayload({ ...action, account, cc: [], bcc: [], review: createReview(action) }),
    );
    const admits = (terms, action) =>
      ['standing', 'ask'].includes(evaluatePayload(terms, capability, action));
    const seen = { narrower: 0, wider: 0, admitted: 0 };
    const property = fc.property(fc.array(pair, { minLength: 1, maxLength: 2 }), (pairs) => {
      const parent = tryCreateTerms(
        capability,
        pairs.map(([own]) => own),
      );
      const child = tryCreateTerms(
        capability,
        pairs.map(([own, other, changed]) => ({
          approval: other.approval,
          bounds: { ...own.bounds, ...Object.fromEntries(changed.map((name) => [name, other.bounds[name]])) },
        })),
      );
      if (!parent || !child) return true;
      const narrower = findWideningViolation(parent, {}, child) === null;
      seen[narrower ? 'narrower' : 'wider'] += 1;
      const admitted = narrower ? actions.filter((action) => admits(child, action)) : [];
      seen.admitted += admitted.length;
      return admitted.every((action) => admits(parent, action));
    });
    await fc.assert(property, { seed: 4, numRuns: 400 });
    expect(Math.min(...Object.values(seen))).toBeGreaterThan(20);
  },
);

const BASE = { branches: ['agent/*'], paths: ['docs/**'], content: [{ path: 'docs/a.md', content: 'x' }] };
const PARENT = createTerms([createClause('content.write', BASE), createClause('branch.create', {}, 'each')]);
const widening = (capabilities, rest = {}) =>
  findWideningViolation(PARENT, { writes: 5 }, createTerms(capabilities, rest));

test('the same terms, fewer capabilities and tighter bounds are all narrower', () => {
  expect(findWideningViolation(PARENT, {}, PARENT)).toBeNull();
  expect(widening([], { limits: { writes: 5, model_spend: 9 } })).toBeNull();
  expect(
    widening([createClause('content.write', { branches: 'agent/a', paths: 'docs/api/*.md' }, 'each')]),
  ).toBeNull();
});

test.each([
  ['expires_at', [], { expires_at: '2030-01-01T00:00:00.001Z' }],
  ['limits.writes', [], { limits: { writes: 6 } }],
  ['does not allow github.content.read', [createClause('content.read')], {}],
  ['is "each"', [createClause('branch.create')], {}],
  [
    '"paths" of github.content.write is wider',
    [createClause('content.write', { ...BASE, paths: ['docs/**', 'src/*'] })],
    {},
  ],
  [
    '"branches" of github.content.write is missing',
    [createClause('content.write', { ...BASE, branches: undefined })],
    {},
  ],
  ['"content"', [createClause('content.write', { ...BASE, content: undefined })], {}],
])('a wider child is told: %s', (cause, capabilities, rest) => {
  expect(widening(capabilities, rest)).toContain(cause);
});

test('the default branch may have any name, so a parent that reads * does not cover it', () => {
  const reading = (ref) => createTerms([createClause('content.read', { ref })]);
  expect(findWideningViolation(reading('*'), {}, reading('HEAD'))).toContain('"ref"');
  expect(findWideningViolation(reading('**'), {}, reading('HEAD'))).toBeNull();
});
