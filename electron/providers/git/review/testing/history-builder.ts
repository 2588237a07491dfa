/** Builds commits in a real bare repository, and reviews them. */
import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { devNull, tmpdir } from 'node:os';
import { join } from 'node:path';
import { digestBytes } from '../../../../../shared/protocol/digest.ts';
import { LocalRepository } from '../../local-repository.ts';
import { createReviewHandlers } from '../handlers.ts';
import { reviewPush } from '../review-push.ts';

export function createHistoryBuilder() {
  const directory = mkdtempSync(join(tmpdir(), 'countersign-review-'));
  const env = {
    PATH: process.env.PATH,
    GIT_DIR: directory,
    GIT_CONFIG_GLOBAL: devNull,
    GIT_CONFIG_NOSYSTEM: '1',
  };
  const runGit = (args, input?) => execFileSync('git', args, { env, input, encoding: 'utf8' }).trim();
  const { spawnGit } = new LocalRepository(directory);
  runGit(['init', '--bare', '--quiet']);
  const formatData = (data) => [`data ${Buffer.byteLength(data)}\n`, data, '\n'];

  /** A file is its content, null to delete it, or `{mode, content}` or `{mode, oid}`. */
  function formatFile([path, file]) {
    if (file === null) return [`D ${path}\n`];
    if (file.oid) return [`M ${file.mode} ${file.oid} ${path}\n`];
    return [`M ${file.mode ?? 100644} inline ${path}\n`, ...formatData(file.content ?? file)];
  }

  /** Each commit follows the one before, and starts from the tree of its first parent. Returns the last id. */
  function createCommits(parents, commits) {
    const parts = commits.flatMap(({ files, message = 'Change files' }, index) => [
      'commit refs/import\nmark :1\nauthor Agent <agent@example.test> 1700000000 +0000\n',
      'committer Bot <bot@example.test> 1700000000 +0000\n',
      ...formatData(message),
      ...(index === 0 ? parents : []).map((oid, position) => `${position === 0 ? 'from' : 'merge'} ${oid}\n`),
      ...Object.entries(files).flatMap(formatFile),
    ]);
    const input = Buffer.concat([...parts, '\nget-mark :1\n'].map((part) => Buffer.from(part)));
    return runGit(['-c', 'core.compression=0', 'fast-import', '--quiet', '--force'], input);
  }

  async function reviewUpdates(updates, branches) {
    const blobs = new Map();
    let processCount = 0;
    const { review, flags } = await reviewPush({
      spawnGit: (args) => (processCount++, spawnGit(args)),
      updates: updates.map((update) => ({ ref: 'refs/heads/agent/fix', old_oid: null, ...update })),
      defaultBranch: 'main',
      remoteBranches: new Map(Object.entries(branches).map(([name, oid]) => [`refs/heads/${name}`, oid])),
      storeBlob: (bytes) => (blobs.set(digestBytes(bytes), bytes), digestBytes(bytes)),
    });
    const payload = {
      account: 'agent',
      repository: 'acme/api',
      url: 'https://git.example.test/acme/api',
      review,
    };
    const handlers = createReviewHandlers({
      getActionDetail: () => ({ capability: 'git.ref.push', payload }),
      readBlob: (digest) => blobs.get(digest),
    });
    const request = { id: 'exec', mask_secrets: true };
    return {
      payload,
      review,
      flags,
      blobs,
      processCount,
      codes: flags.map(({ code }) => code),
      readDetail: (options?) => handlers['git.push-detail']({ ...request, ...options }),
      readDiff: (options?) =>
        handlers['git.push-diff']({ ...request, ref_index: 0, commit: null, offset: 0, ...options }),
    };
  }

  return {
    runGit,
    createCommits,
    createCommit: (parents, files, message?) => createCommits(parents, [{ files, message }]),
    reviewUpdates,
    remove: () => rmSync(directory, { recursive: true, force: true }),
  };
}
