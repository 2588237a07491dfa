import { createHash } from 'node:crypto';
import * as fc from 'fast-check';
import { afterAll, describe, expect, test } from 'vitest';
import { PolicyEngine } from '../../../../shared/policy/engine.ts';
import { gitDescriptor } from '../../../../shared/providers/git/descriptor.ts';
import { REVIEW_LIMITS } from '../../../../shared/providers/git/review.ts';
import { ArchiveWriter, measureSharedEnds, readVersion } from './archive.ts';
import { describePush } from './describe.ts';
import { decodeReviewBlob, ReviewBlobEncoder } from './review-blob.ts';
import { createHistoryBuilder } from './testing/history-builder.ts';

const { runGit, createCommit, createCommits, reviewUpdates, remove } = createHistoryBuilder();
afterAll(remove);

const createToken = (seed) =>
  `ghp_${createHash('sha256').update(seed).digest('base64').replace(/\W/g, '').slice(0, 36)}`;
const TOKEN = createToken('new');
const SOURCE = Array.from({ length: 3000 }, (_, index) => `export const value${index} = ${index};\n`).join(
  '',
);
const FIXTURE = `const sample = '${createToken('old')}';\n`;
const root = createCommit([], {
  'docs/guide.md': 'Guide\n',
  'src/app.ts': 'old\n',
  'src/values.ts': SOURCE,
  'src/fixture.ts': FIXTURE,
});
const main = createCommit([root], { 'src/app.ts': 'new\n' });

const reviewTip = (new_oid, update?, branches?) =>
  reviewUpdates([{ new_oid, ...update }], { main, ...branches });
const reviewFiles = (files, message?) => reviewTip(createCommit([main], files, message));
const decode = (bytes) => bytes && Buffer.from(bytes).toString();

const capability = 'git.ref.push';
const pushDescriptor = gitDescriptor.capabilities.find(({ id }) => id === capability);
function evaluatePush({ payload }, bounds = {}) {
  const clauses = [{ capability, approval: 'standing', bounds: { repository: 'acme/api', ...bounds } }];
  const engine = new PolicyEngine(() => pushDescriptor);
  return engine.evaluateAction({ capability, payload }, { contracts: [{ id: 'mission', clauses }] }).effect;
}

describe('commits and paths', () => {
  test('one commit takes two processes, and gives its author and diff', async () => {
    const tip = createCommit([main], { 'docs/guide.md': 'Guide\nMore\n' }, 'Extend the guide\n\nBody');
    const push = await reviewTip(tip);
    expect([push.processCount, push.flags, push.review.subjects]).toEqual([2, [], ['Extend the guide']]);
    expect(describePush(push.payload)).toBe('Push 1 commit to agent/fix in acme/api');
    expect((await push.readDetail()).refs[0].commits).toEqual([
      {
        oid: tip,
        parent_count: 1,
        author: 'Agent <agent@example.test>',
        committer: 'Bot <bot@example.test>',
        authored_ms: 1.7e12,
        message: 'Extend the guide\n\nBody',
      },
    ]);
    const [file] = (await push.readDiff()).files;
    expect([decode(file.content.before), decode(file.content.after), file.counts]).toEqual([
      'Guide\n',
      'Guide\nMore\n',
      { added: 1, removed: 0, before: 1 },
    ]);
    expect(evaluatePush(push, { branches: ['agent/*'], paths: ['docs/**'] })).toBe('allow');
    expect(evaluatePush(push, { branches: ['fix/*'] })).toBe('deny');
  });

  test('a path counts although a later commit restores it', async () => {
    const first = createCommit([main], { 'src/app.ts': 'other\n' });
    const push = await reviewTip(createCommit([first], { 'src/app.ts': 'new\n', 'docs/ü "a".md': 'a' }));
    expect(push.review.refs[0].paths).toEqual(['docs/ü "a".md', 'src/app.ts']);
    expect((await push.readDiff()).files.map(({ path }) => path)).toEqual(['docs/ü "a".md']);
    expect(decode((await push.readDiff({ commit: first })).files[0].content.after)).toBe('other\n');
    expect(evaluatePush(push, { paths: ['docs/**'] })).toBe('deny');
  });

  test('a rename touches both paths', async () => {
    const push = await reviewFiles({ 'src/values.ts': null, 'docs/values.ts': `${SOURCE}// End\n` });
    expect(push.review.refs[0].paths).toEqual(['docs/values.ts', 'src/values.ts']);
    expect((await push.readDiff()).files).toMatchObject([
      { previous_path: 'src/values.ts', counts: { added: 1, removed: 0 } },
    ]);
  });

  test('a merge touches what it adds or discards, and not what it takes from the default branch', async () => {
    const old = createCommit([root], { 'docs/guide.md': 'Branch\n' });
    const listPaths = async (parents, files) =>
      (await reviewTip(createCommit(parents, files), { old_oid: old }, { 'agent/fix': old })).review.refs[0]
        .paths;
    expect(await listPaths([old, main], { 'src/app.ts': 'new\n' })).toEqual([]);
    expect(await listPaths([old, main], { 'src/app.ts': 'new\n', 'src/extra.ts': 'x' })).toEqual([
      'src/extra.ts',
    ]);
    expect(await listPaths([old, main], {})).toEqual(['src/app.ts']);
    expect(await listPaths([main, old], {})).toEqual(['docs/guide.md']);
    const unrelated = createCommit(['0'.repeat(40)], { 'other.txt': 'x' });
    expect(await listPaths([old, unrelated], { 'other.txt': 'x' })).toContain('other.txt');
  });

  test('a new branch that merged the default branch shows only its own changes', async () => {
    const own = createCommit([root], { 'docs/guide.md': 'Branch\n' });
    const push = await reviewTip(createCommit([own, main], { 'src/app.ts': 'new\n' }));
    expect((await push.readDiff()).files.map(({ path }) => path)).toEqual(['docs/guide.md']);
  });

  test('an existing branch cannot take another branch’s commits unseen', async () => {
    const other = createCommit([main], { '.github/workflows/ci.yml': 'on: push\n' });
    const push = await reviewTip(other, { old_oid: main }, { 'agent/fix': main, other });
    expect([push.review.refs[0].kind, push.codes, evaluatePush(push)]).toEqual([
      'fast_forward',
      ['workflow_file'],
      'ask',
    ]);
  });

  test('the first push to an empty remote lists every file', async () => {
    const push = await reviewUpdates([{ new_oid: main }], {});
    expect([push.review.commit_count, (await push.readDiff()).file_count]).toEqual([2, 4]);
  });

  test('committed attributes, submodule settings and replace refs hide nothing', async () => {
    const tip = createCommit([main], {
      '.gitattributes': '* -diff binary\n',
      '.gitmodules': '[submodule "vendor"]\npath = vendor\nurl = ./vendor\nignore = all\n',
      vendor: { mode: 160000, oid: root },
      'src/app.ts': `const token = '${TOKEN}';\n`,
    });
    runGit(['update-ref', runGit(['symbolic-ref', 'HEAD']), tip]);
    runGit(['replace', tip, main]);
    const push = await reviewTip(tip);
    expect(push.codes).toEqual(['secret', 'submodule']);
    expect(push.review.refs[0].paths).toEqual(['.gitattributes', '.gitmodules', 'src/app.ts', 'vendor']);
    expect((await push.readDiff()).files.every(({ counts }) => counts?.added > 0)).toBe(true);
  });

  test('a missing object fails the review', async () => {
    await expect(reviewTip('1'.repeat(40))).rejects.toThrow('1'.repeat(40));
    await expect(reviewTip(main, { old_oid: '2'.repeat(40) })).rejects.toThrow('2'.repeat(40));
  });
});

describe('what always asks', () => {
  const old = createCommits(
    [main],
    [
      { files: { a: '1' }, message: 'First' },
      { files: { a: '2' }, message: 'Second' },
    ],
  );
  const next = createCommit([main], { b: '1' });
  const createTag = (oid, type, message) =>
    runGit(
      ['mktag'],
      `object ${oid}\ntype ${type}\ntag v1\ntagger Bot <bot@example.test> 1700000000 +0000\n\n${message}\n`,
    );

  test.each([
    ['force_push', { old_oid: old, new_oid: next }, ['Second', 'First']],
    ['force_push', { old_oid: old, new_oid: main }, ['Second', 'First']],
    ['ref_deleted', { old_oid: old, new_oid: null }, ['Second', 'First']],
    ['default_branch', { ref: 'refs/heads/main', old_oid: main, new_oid: next }, []],
    ['protected_branch', { new_oid: next, is_protected: true }, []],
    ['tag', { ref: 'refs/tags/v1', new_oid: createTag(next, 'commit', 'Release') }, []],
    ['other_ref', { ref: 'refs/notes/commits', new_oid: next }, []],
  ])('%s', async (code, update, dropped) => {
    const push = await reviewUpdates([update], { main, 'agent/fix': old });
    expect([push.codes, evaluatePush(push)]).toEqual([[code], 'ask']);
    expect((await push.readDetail()).refs[0].dropped.map(({ message }) => message)).toEqual(dropped);
    expect(pushDescriptor.rules.createOffer(capability, push.payload, [])).toBeNull();
  });

  test('a tag that moves forwards is forced, and its message is scanned', async () => {
    const push = await reviewTip(createTag(next, 'commit', TOKEN), {
      ref: 'refs/tags/v1',
      old_oid: createTag(main, 'commit', 'Old'),
    });
    expect(push.codes).toEqual(['force_push', 'secret', 'tag']);
    expect((await push.readDetail()).refs[0].tag_message).toBe('[secret]');
  });

  test('a tag of a blob is not listed', async () => {
    const blob = runGit(['hash-object', '-w', '--stdin'], TOKEN);
    const push = await reviewTip(createTag(blob, 'blob', 'Data'), { ref: 'refs/tags/v1' });
    expect([push.codes, push.review.is_complete]).toEqual([['not_listed', 'tag'], false]);
  });

  test('one ref that asks makes the whole push ask', async () => {
    const push = await reviewUpdates(
      [{ new_oid: next }, { ref: 'refs/heads/agent/old', old_oid: old, new_oid: null }],
      { main },
    );
    expect(evaluatePush(push, { branches: ['agent/*'] })).toBe('ask');
  });

  test('a file that is too large to scan', async () => {
    const push = await reviewFiles({ 'data.bin': Buffer.alloc(REVIEW_LIMITS.objectBytes + 1) });
    expect([push.codes, evaluatePush(push)]).toEqual([['not_scanned', 'large_file'], 'ask']);
    expect((await push.readDiff()).files).toMatchObject([{ path: 'data.bin', content: null }]);
  });

  test('too many paths to list, which no bound on paths then covers', async () => {
    const file = { mode: 100644, oid: runGit(['hash-object', '-w', '--stdin'], '') };
    const paths = Array.from(
      { length: REVIEW_LIMITS.pathCount + 1 },
      (_, index) => `docs/${index % 100}/${index}`,
    );
    const push = await reviewFiles(Object.fromEntries(paths.map((path) => [path, file])));
    expect([push.codes, evaluatePush(push), evaluatePush(push, { paths: ['docs/**'] })]).toEqual([
      ['not_listed'],
      'ask',
      'deny',
    ]);
    expect(await push.readDiff({ offset: 9990 })).toMatchObject({ file_count: 10_000, is_complete: false });
  });
});

test.each([
  ['workflow_file', { '.gitea/workflows/ci.yml': 'on: push\n' }],
  ['workflow_file', { '.gitlab-ci.yml': 'test: {}\n' }],
  [
    'lfs',
    { 'logo.psd': `version https://git-lfs.github.com/spec/v1\noid sha256:${'ab'.repeat(32)}\nsize 5\n` },
  ],
  ['symlink', { link: { mode: 120000, content: '../outside' } }],
  ['hidden_characters', { 'src/app.ts': 'new /* \u202e */\n' }],
  ['hidden_characters', { 'docs/a\u202eb': '' }],
  ['hidden_characters', { 'docs/a\tb': '' }],
])('flags %s', async (code, files) => {
  expect((await reviewFiles(files)).codes).toEqual([code]);
});

describe('secrets', () => {
  test('a secret that a later commit removes is flagged, located and masked', async () => {
    const first = createCommit([main], { 'src/values.ts': SOURCE.replace('= 1500', `= '${TOKEN}'`) });
    const push = await reviewTip(createCommit([first], { 'src/values.ts': SOURCE }));
    expect(push.flags).toMatchObject([{ code: 'secret', level: 'danger' }]);
    expect((await push.readDetail()).secrets).toEqual([
      { oid: first, path: 'src/values.ts', kinds: ['token'] },
    ]);
    const readAfter = async (mask_secrets) =>
      decode((await push.readDiff({ commit: first, mask_secrets })).files[0].content.after);
    expect([(await readAfter(true)).includes(TOKEN), (await readAfter(false)).includes(TOKEN)]).toEqual([
      false,
      true,
    ]);
  });

  test.each([
    ['a message', { a: '1' }, `Use ${TOKEN}`],
    ['a subject that is truncated', { a: '1' }, `${'word '.repeat(22)}${TOKEN}`],
    ['a file with a NUL byte', { a: `\0${TOKEN}\n` }],
    ['a UTF-16 file', { a: Buffer.from(`\ufefftoken: ${TOKEN}\r\n`, 'utf16le') }],
    ['the seam of two windows', { a: `${' '.repeat(96 * 1024 - 10)}${TOKEN}` }],
    ['a file that is secret by name', { '.env': 'REGION=eu\n' }],
    ['a file that had another secret', { 'src/fixture.ts': `${FIXTURE}const real = '${TOKEN}';\n` }],
  ])('finds one in %s, and keeps it out of the payload', async (_name, files, message) => {
    const push = await reviewFiles(files, message);
    expect(push.codes).toEqual(['secret']);
    expect(JSON.stringify([push.payload, push.flags, await push.readDetail()])).not.toContain(
      TOKEN.slice(0, 8),
    );
  });

  test('a secret that the remote has already, and random bytes, are not flagged', async () => {
    const noise = createHash('shake256', { outputLength: 2 ** 21 })
      .update('seed')
      .digest();
    expect(
      (await reviewFiles({ 'src/fixture.ts': `${FIXTURE}// Sample\n`, 'image.png': noise })).flags,
    ).toEqual([]);
  });
});

test('storage grows with the changes, not with the versions of a file', async () => {
  const commits = Array.from({ length: 200 }, (_, index) => ({
    files: { 'src/values.ts': SOURCE.replace('= 1500', `= -${index}`) },
  }));
  const push = await reviewTip(createCommits([main], commits));
  expect([push.processCount, push.review.commit_count]).toEqual([3, 200]);
  expect((await decodeReviewBlob(push.blobs.get(push.review.content_digest))).length).toBeLessThan(
    SOURCE.length + 1000,
  );
  expect(decode((await push.readDiff()).files[0].content.after)).toBe(commits[199].files['src/values.ts']);
});

test('every archived version reads back exactly', async () => {
  const versions = fc.array(fc.string({ unit: fc.constantFrom('a', 'b'), maxLength: 30 }), { maxLength: 12 });
  const property = fc.property(versions, (texts) => {
    const parts = [];
    const archive = new ArchiveWriter(new Set(), (part) => parts.push(part));
    const buffers = texts.map((text) => Buffer.from(text));
    for (const [index, bytes] of buffers.entries())
      archive.addVersion(
        `${index}`,
        bytes,
        index > 0 ? { oid: `${index - 1}`, ...measureSharedEnds(buffers[index - 1], bytes) } : undefined,
      );
    const content = Buffer.concat(parts);
    expect(texts.map((_, index) => decode(readVersion(archive.index, content, `${index}`)))).toEqual(texts);
  });
  await fc.assert(property, { seed: 1, numRuns: 300 });
});

test('a blob that is encoded in many parts decodes to their concatenation', async () => {
  const parts = Array.from({ length: 3000 }, (_, index) => Buffer.from(`${index} `.repeat(index % 200)));
  const encoder = new ReviewBlobEncoder();
  for (const part of parts) encoder.writePart(part);
  expect((await decodeReviewBlob(await encoder.finishBlob())).equals(Buffer.concat(parts))).toBe(true);
});

test('the offered rule covers the branch’s prefix by default', async () => {
  const { choices, defaultChoice } = pushDescriptor.rules.createOffer(
    capability,
    (await reviewFiles({ a: '1' })).payload,
    [],
  );
  expect([defaultChoice, choices.map(({ id, rules }) => [id, rules[0].bounds.branches])]).toEqual([
    'prefix',
    [
      ['branch', ['agent/fix']],
      ['prefix', ['agent/**']],
      ['repository', undefined],
    ],
  ]);
});
