import { expect, test } from 'vitest';
import { getContractWarnings, getUnseenContentFlags } from './warnings.ts';
import { normaliseTerms } from './normalise.ts';
import { createClause, REPOSITORY, createTerms } from './testing/samples.ts';
import { describeClause } from './words.ts';

const COMMON = { branches: ['agent/*'], paths: ['docs/**'] };
const OPERATIONS = [
  'content.read',
  'branch.create',
  'content.write',
  'pull_request.read',
  'pull_request.create',
  'pull_request.merge',
];

test('one set of bounds serves every GitHub capability, and the plain words say what each one keeps', () => {
  const { capabilities } = createTerms(
    OPERATIONS.map((operation) => createClause(operation, COMMON, 'each')),
  );
  const said = capabilities
    .map(describeClause)
    .map(({ lead, phrases }) =>
      [lead, ...phrases.flatMap(({ words, values }) => [words, ...values])].join(' '),
    );
  expect(said).toEqual([
    'Read files in acme/site limited to the files docs/** at the default branch or agent/* as the account octo',
    'Create branches in acme/site named agent/* with any base as the account octo',
    'Commit files in acme/site on branches agent/* limited to the files docs/** as the account octo',
    'Read pull requests in acme/site as the account octo',
    'Open pull requests in acme/site from agent/* into any branch limited to the files docs/** as the account octo',
    'Merge pull requests in acme/site from agent/* into any branch limited to the files docs/** as the account octo',
  ]);
});

test('normalised terms can be sent back as a request, unchanged', () => {
  const content = [
    { path: './a{1}.md', content: 'a' },
    { path: 'b.md', delete: true },
  ];
  const terms = createTerms([
    ...OPERATIONS.map((operation) => createClause(operation, COMMON, 'each')),
    createClause('content.write', { content }),
  ]);
  expect(createTerms(terms.capabilities)).toEqual(terms);
});

test.each([
  ['an unknown bound', createClause('content.read', { folders: ['docs'] }), 'folders'],
  [
    'a bound of another operation',
    createClause('content.write', { ...COMMON, number: 3 }),
    '"number" does not apply',
  ],
  ['no repository', createClause('content.read', { repository: undefined }), 'needs the bound "repository"'],
  [
    'a repository pattern',
    createClause('content.read', { repository: 'acme/*' }),
    'not one exact owner/name',
  ],
  ['another account', createClause('content.read', { account: 'other' }), 'not the connected GitHub account'],
  ['a standing write to anywhere', createClause('content.write'), '"branches" or "paths"'],
  [
    'a loose standing merge',
    createClause('pull_request.merge', { number: 3 }),
    'expected_head_sha, approval_policy',
  ],
  [
    'a pin with no content',
    createClause('content.write', { content: [{ path: 'a' }] }),
    'either content or digest',
  ],
  [
    'a file pinned twice',
    createClause('content.write', { content: ['a', './a'].map((path) => ({ path, content: path })) }),
    'twice',
  ],
  [
    'too many wildcards',
    createClause('content.read', { paths: Array.from({ length: 500 }, (_, n) => `folder-${n}/**`) }),
    'Use fewer',
  ],
  [
    'email to nobody in particular',
    { capability: 'email.send.external', approval: 'each' },
    'needs the bound "recipients"',
  ],
  [
    'a loose recipient',
    { capability: 'email.send.external', approval: 'each', bounds: { recipients: '*@*.example' } },
    'no recipient pattern',
  ],
  [
    'a class with no adapter',
    { capability: 'github.release.create', approval: 'each' },
    'cannot cover github.release.create',
  ],
])('%s is refused', (_name, given, cause) => {
  expect(() => createTerms([given])).toThrow(cause);
});

test('a criterion that no capability could meet is refused', () => {
  const completion = [{ type: 'pull_request_merged', repository: 'acme/api' }];
  expect(() => createTerms([createClause('pull_request.read')], { completion })).toThrow('could show');
  const here = [{ ...completion[0], repository: REPOSITORY }];
  expect(() => createTerms([createClause('content.write', COMMON)], { completion: here })).toThrow(
    'merge pull requests',
  );
  expect(createTerms([createClause('pull_request.create')], { completion: here }).completion).toHaveLength(1);
});

test.each([
  ['pull_request.read', { type: 'pull_request_merged' }, { number: 7 }],
  [
    'content.write',
    { type: 'file_content', branch: 'main', path: 'docs/a.md', content: '' },
    { branch: 'agent/a' },
  ],
  [
    'content.write',
    { type: 'file_content', branch: 'agent/a', path: 'a.md', content: '' },
    { path: 'docs/a.md' },
  ],
  ['branch.create', { type: 'branch_exists', branch: 'release' }, { branch: '**' }],
  ['pull_request.create', { type: 'pull_request_opened', head: 'fix' }, { head: 'agent/fix' }],
])('%s cannot meet %j within its bounds, but can with %j', (operation, criterion, cure) => {
  const accept = (change) =>
    createTerms([createClause(operation, COMMON)], {
      completion: [{ ...criterion, repository: REPOSITORY, ...change }],
    });
  expect(() => accept({})).toThrow('could show');
  expect(accept(cure).completion).toHaveLength(1);
});

test('GitHub work needs a connection, and internal work needs none', () => {
  const request = { title: 'Work', expires_at: '2030-01-01T02:00:00+02:00', capabilities: [] };
  expect(normaliseTerms(request, () => undefined).expires_at).toBe('2030-01-01T00:00:00.000Z');
  expect(() =>
    normaliseTerms({ ...request, capabilities: [createClause('content.read')] }, () => undefined),
  ).toThrow('No GitHub account');
});

test('the review points out blank cheques, and is quiet about a tight contract', () => {
  const grants = { capabilities: ['github.*'], repositories: [REPOSITORY], audit: false };
  const codes = (terms, now) =>
    [...getUnseenContentFlags(terms, {}), ...getContractWarnings(terms, grants, now)].map(({ code }) => code);
  const tight = createTerms([createClause('content.write', COMMON)], { limits: { writes: 5 } });
  const content = [{ path: 'a', digest: `sha256:${'0'.repeat(64)}` }];
  const loose = createTerms([
    createClause('content.write', { repository: 'acme/api', paths: '**', content }),
  ]);
  expect(codes(tight, Date.parse(tight.expires_at) - 1000)).toEqual([]);
  expect(codes(loose, 0)).toEqual([
    'unseen_content',
    'no_write_limit',
    'any_path',
    'any_branch',
    'pinned_content',
    'long_lived',
    'beyond_grants',
  ]);
});
