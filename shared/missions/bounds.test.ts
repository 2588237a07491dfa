import { describe, expect, test } from 'vitest';
import { digestBytes } from '../protocol/digest.ts';
import { createNarrowestRequest } from './draft.ts';
import {
  createChanges,
  createClause,
  createFile,
  evaluatePayload,
  createPayload,
  SHA,
  createTerms,
} from './testing/samples.ts';

const POLICY = { required_reviews: 1, required_checks: ['test'] };
const PULL = { head: 'agent/a', base: 'main', changes: createChanges('docs/a.md') };

/** For each operation of the specification's table: its bounds, an action inside, and a way to break each. */
const TABLE = [
  {
    operation: 'content.read',
    bounds: { paths: 'docs/**', ref: 'refs/heads/stable' },
    inside: { path: 'docs/a.md', ref: 'stable' },
    breaks: { paths: { path: 'src/a.ts' }, ref: { ref: 'main' } },
  },
  {
    operation: 'content.write',
    bounds: { branches: 'agent/*', paths: 'docs/**', content: [{ path: 'docs/a.md', content: 'text' }] },
    inside: { branch: 'agent/a', files: [createFile('docs/a.md'), createFile('docs/b.md', 'free')] },
    breaks: {
      branches: { branch: 'release' },
      paths: { files: [createFile('docs/a.md'), { path: 'src/a.ts', delete: true }] },
      content: { files: [createFile('docs/a.md', 'other')] },
    },
  },
  {
    operation: 'branch.create',
    bounds: { branches: 'agent/*', base: 'main' },
    inside: { branch: 'agent/a', base: 'main' },
    breaks: { branches: { branch: 'agent' }, base: { base: 'release' } },
  },
  {
    operation: 'pull_request.read',
    bounds: { number: 7 },
    inside: { number: 7 },
    breaks: { number: { number: 8 } },
  },
  {
    operation: 'pull_request.create',
    bounds: { head: 'agent/*', base: 'main', paths: 'docs/**' },
    inside: PULL,
    breaks: {
      head: { head: 'other' },
      base: { base: 'release' },
      paths: { changes: createChanges('src/a.ts') },
    },
  },
  {
    operation: 'pull_request.merge',
    bounds: { number: 7, expected_head_sha: SHA.toUpperCase(), approval_policy: POLICY },
    inside: { ...PULL, number: 7, expected_head_sha: SHA, approval_policy: POLICY },
    breaks: {
      number: { number: 8 },
      expected_head_sha: { expected_head_sha: 'b'.repeat(40) },
      approval_policy: { approval_policy: { ...POLICY, required_checks: [] } },
    },
  },
];

describe.each(TABLE)('github.$operation', ({ operation, bounds, inside, breaks }) => {
  const capability = `github.${operation}`;
  const terms = createTerms([createClause(operation, bounds)]);
  const everyBreak = Object.entries({
    ...breaks,
    account: { account: 'other' },
    repository: { repository: 'acme/api' },
  });

  test('runs inside its bounds, and asks there when approval is each', () => {
    expect(evaluatePayload(terms, capability, createPayload({ ...inside, repository: 'Acme/Site' }))).toBe(
      'standing',
    );
    expect(
      evaluatePayload(
        createTerms([createClause(operation, bounds, 'each')]),
        capability,
        createPayload(inside),
      ),
    ).toBe('ask');
    expect(evaluatePayload(createTerms([]), capability, createPayload(inside))).toBe('capability');
  });

  test.each(everyBreak)('is bounded by %s', (bound, change) => {
    expect(evaluatePayload(terms, capability, createPayload({ ...inside, ...change }))).toBe(bound);
  });

  test('the contract drafted from it covers it, and not its neighbours', () => {
    const drafted = createTerms(createNarrowestRequest(capability, createPayload(inside), 0).capabilities);
    expect(evaluatePayload(drafted, capability, createPayload(inside))).toBe('standing');
    const kept = everyBreak.filter(
      ([bound]) => bound !== 'content' && !(bound === 'paths' && 'changes' in inside),
    );
    expect(
      kept.map(([, change]) => evaluatePayload(drafted, capability, createPayload({ ...inside, ...change }))),
    ).toEqual(kept.map(([bound]) => bound));
  });
});

describe('the default branch and workflow files', () => {
  const WORKFLOW = '.github/workflows/ci.yml';
  const write = (bounds, branch, ...files) =>
    evaluatePayload(
      createTerms([createClause('content.write', { paths: '**', ...bounds })]),
      'github.content.write',
      createPayload({ branch, files }),
    );
  const pinned = {
    content: [
      { path: 'a.md', content: 'text' },
      { path: WORKFLOW, digest: digestBytes('text') },
      { path: 'old.md', delete: true },
    ],
  };

  test('ask under a standing clause', () => {
    expect(write({}, 'work', createFile('a.md'))).toBe('standing');
    expect(write({}, 'main', createFile('a.md'))).toBe('ask');
    expect(write({}, 'work', createFile('a.md'), createFile(WORKFLOW))).toBe('ask');
    expect(write({}, 'work', { path: WORKFLOW, delete: true })).toBe('ask');
  });

  test('run when the contract pins their content, in either encoding', () => {
    expect(
      write(pinned, 'main', createFile('a.md', 'dGV4dA==', { encoding: 'base64' }), {
        path: 'old.md',
        delete: true,
      }),
    ).toBe('standing');
    expect(write(pinned, 'work', createFile(WORKFLOW), createFile('b.md'))).toBe('standing');
  });

  test('a pin vouches for no other file, and for no change of mode', () => {
    expect(write(pinned, 'main', createFile('a.md'), createFile('b.md'))).toBe('ask');
    expect(write(pinned, 'main', createFile('a.md', 'text', { mode: '100755' }))).toBe('ask');
    expect(write(pinned, 'main', { path: 'a.md', delete: true })).toBe('content');
  });

  test('pins with no paths allow those files alone', () => {
    expect(write({ ...pinned, paths: undefined }, 'work', createFile('b.md'))).toBe('paths');
  });
});

test('an action must fit one clause, not a blend of two', () => {
  const terms = createTerms([
    createClause('content.write', { branches: 'a', paths: 'docs/**' }),
    createClause('content.write', { branches: 'b', paths: 'src/**' }),
  ]);
  const write = (branch, path) =>
    evaluatePayload(terms, 'github.content.write', createPayload({ branch, files: [createFile(path)] }));
  expect([write('a', 'docs/x'), write('b', 'src/x'), write('b', 'docs/x')]).toEqual([
    'standing',
    'standing',
    'paths',
  ]);
});

test('a merge is held to paths through renames, and refused when the listing is cut short', () => {
  const terms = createTerms([createClause('pull_request.merge', { paths: 'docs/**' }, 'each')]);
  const merge = (listed) =>
    evaluatePayload(terms, 'github.pull_request.merge', createPayload({ ...PULL, changes: listed }));
  expect(merge(createChanges('docs/a.md'))).toBe('ask');
  expect(merge({ files: [{ path: 'docs/a.md', previous_path: 'src/a.ts' }], incomplete: null })).toBe(
    'paths',
  );
  expect(merge({ ...createChanges('docs/a.md'), incomplete: 'Only 300 files are listed.' })).toBe('paths');
});

test('branches on a read allow those branches and the default branch', () => {
  const terms = createTerms([createClause('content.read', { branches: ['agent/*'] })]);
  const read = (ref) => evaluatePayload(terms, 'github.content.read', createPayload({ path: 'a', ref }));
  expect(['agent/a', 'main', 'release'].map(read)).toEqual(['standing', 'standing', 'ref']);
});

test('email is bounded by every recipient, and a send asks even when marked standing', () => {
  const bounds = { recipients: ['Kim@Client.example', '@bücher.example'] };
  const terms = createTerms(
    ['email.send.external', 'gmail.draft.create'].map((capability) => ({
      capability,
      approval: 'standing',
      bounds,
    })),
  );
  const mail = (capability, ...bcc) =>
    evaluatePayload(terms, capability, {
      account: 'sam@home.example',
      to: ['KIM@client.example'],
      cc: [],
      bcc,
    });
  expect(mail('email.send.external', 'li@xn--bcher-kva.example')).toBe('ask');
  expect(mail('gmail.draft.create')).toBe('standing');
  for (const stray of ['jo@client.example', 'li@sub.xn--bcher-kva.example', '\u212Aim@client.example']) {
    expect(mail('gmail.draft.create', stray)).toBe('recipients');
  }
});
