import { randomBytes } from 'node:crypto';
import { join } from 'node:path';
import { PassThrough, Readable } from 'node:stream';
import { expect, test, vi } from 'vitest';
import { forwardPack } from '../../../client/git/forward-pack.ts';
import { GIT_LIMITS } from '../../../shared/providers/git/limits.ts';
import { PacketReader } from '../../../shared/providers/git/packets.ts';
import { encodePreloadHint } from '../../../shared/providers/git/preload-hint.ts';
import { LocalRepository } from './local-repository.ts';
import { preloadBlobs } from './preload-blobs.ts';
import { commitFile } from './testing/agent-git.ts';
import { startGitFixture } from './testing/fixture.ts';
import { runGit } from './testing/http-backend.ts';

async function startFixture() {
  const { checkout } = await startGitFixture();
  return {
    checkout,
    repository: new LocalRepository(join(checkout, '.git')),
    writeBlob: (content) => runGit(checkout, ['hash-object', '-w', '--stdin'], content),
  };
}

test('preloading skips missing objects and other types, and is not misled by content that looks like a header', async () => {
  const { checkout, repository, writeBlob } = await startFixture();
  const contents = ['', `\n${'1'.repeat(40)} blob 1\nx\n`, 'no final line feed'];
  const oids = contents.map((content) => writeBlob(content));
  const others = ['2'.repeat(40), ...runGit(checkout, ['rev-parse', 'HEAD', 'HEAD^{tree}']).split('\n')];
  const blobs = await preloadBlobs(repository, [...others, ...oids]);
  expect([...blobs].map(([oid, bytes]) => [oid, bytes.toString()])).toEqual(
    oids.map((oid, index) => [oid, contents[index]]),
  );
});

test('preloading keeps only the blobs that are whole within the limit', async () => {
  const { repository, writeBlob } = await startFixture();
  const content = randomBytes(GIT_LIMITS.preloadBytes / 4);
  const [first, second] = [writeBlob(content), writeBlob(Buffer.alloc(GIT_LIMITS.preloadBytes))];
  // The whole output would be 80 GiB.
  const blobs = await preloadBlobs(repository, [first, ...Array(5000).fill(second)]);
  expect([...blobs.keys()]).toEqual([first]);
  expect(blobs.get(first).equals(content)).toBe(true);
});

test('the helper names the old versions of changed and deleted files, unless the pack starts at once', async ({
  onTestFinished,
}) => {
  const { checkout, writeBlob } = await startFixture();
  const old_oid = ['changed', 'deleted', 'kept'].map((path) => commitFile(checkout, path)).at(-1);
  runGit(checkout, ['rm', '--quiet', 'deleted']);
  commitFile(checkout, 'added');
  const new_oid = commitFile(checkout, 'changed', 'new content');
  vi.stubEnv('GIT_DIR', join(checkout, '.git'));
  onTestFinished(() => void vi.unstubAllEnvs());
  const updates = [
    { ref: 'refs/heads/new', old_oid: null, new_oid },
    { ref: 'refs/heads/main', old_oid, new_oid },
  ];
  const chunks = [Buffer.from('PACK'), Buffer.from('objects')];
  expect(await Array.fromAsync(forwardPack(new PacketReader(chunks), updates))).toEqual(chunks);

  const slowPack = new PassThrough({ objectMode: true });
  const forwarded = forwardPack(new PacketReader(slowPack), updates);
  expect((await forwarded.next()).value).toBe(
    encodePreloadHint([writeBlob('changed\n'), writeBlob('deleted\n')]),
  );
  Readable.from(chunks).pipe(slowPack);
  expect(await Array.fromAsync(forwarded)).toEqual(chunks);
});
