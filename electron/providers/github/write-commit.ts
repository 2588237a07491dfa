/** Builds a write's commit on the present head. Until a ref points to it, a commit has no effect. */
import { isUtf8 } from 'node:buffer';
import pMap from 'p-map';
import type { ContentWritePayload, FileWrite } from '../../../shared/providers/github/payloads.ts';
import { GitHubRefusal } from '../../../shared/providers/github/errors.ts';
import { Refusal } from '../../../shared/refusal.ts';
import type { ExecuteContext } from '../provider.ts';
import { createBadReplyError } from './errors.ts';
import { CONCURRENCY, findTreeEntry } from './files.ts';
import { checkNoLfsContent } from './lfs.ts';
import { checkCommitSupported, readProtection } from './protection.ts';
import type { Remote } from './remote.ts';
import * as replies from './replies.ts';
import { loadWrittenBytes, type FileBytes } from './written-files.ts';

/** Text files up to this length are inlined in the tree request, which saves one request each. */
const MAX_INLINE_BYTES = 64 * 1024;

type Version = { readonly blob_sha: string; readonly mode: string } | null;
type NewEntry = {
  path: string;
  type: 'blob';
  mode: '100644' | '100755';
  sha?: string | null;
  content?: string;
};

/** The first path that the tree does not hold as expected. */
async function findFirstMismatch(
  remote: Remote,
  tree: string,
  files: readonly FileWrite[],
  getExpectedVersion: (file: FileWrite) => Version,
): Promise<string | undefined> {
  const entries = await pMap(files, ({ path }) => findTreeEntry(remote, tree, path), CONCURRENCY);
  return files.find((file, index) => {
    const [entry, version] = [entries[index], getExpectedVersion(file)];
    if (!entry || !version) return Boolean(entry) !== Boolean(version);
    return entry.path !== file.path || entry.sha !== version.blob_sha || entry.mode !== version.mode;
  })?.path;
}

export async function treeContainsWrite(
  remote: Remote,
  tree: string,
  { files }: ContentWritePayload,
): Promise<boolean> {
  return (await findFirstMismatch(remote, tree, files, (file) => (file.delete ? null : file))) === undefined;
}

async function createTreeEntry(
  { api, address }: Remote,
  { path, bytes, mode }: FileBytes & Pick<NewEntry, 'mode'>,
): Promise<NewEntry> {
  if (!bytes) return { path, type: 'blob', mode, sha: null };
  if (bytes.length > 0 && bytes.length <= MAX_INLINE_BYTES && isUtf8(bytes) && !bytes.includes(0))
    return { path, type: 'blob', mode, content: String(bytes) };
  await api.waitForWriteSlot();
  const blob = { ...address, content: bytes.toString('base64'), encoding: 'base64' };
  const { sha } = await api.sendRequest(replies.object, (rest) => rest.git.createBlob(blob));
  return { path, type: 'blob', mode, sha };
}

export async function buildCommit(
  remote: Remote,
  payload: ContentWritePayload,
  context: ExecuteContext,
): Promise<{ sha: string; parentSha: string }> {
  const { api, address } = remote;
  const { branch, files, message } = payload;
  if (branch === remote.pinned.default_branch && branch !== payload.default_branch) {
    throw new Refusal(
      'stale',
      `${branch} has become the default branch since the review. Propose the write again.`,
    );
  }
  const protection = await readProtection(remote, branch);
  checkCommitSupported(protection, branch);
  if (protection.isProtected && !payload.protected_branch) {
    throw new GitHubRefusal(
      'branch_protected',
      `${branch} is a protected branch, and was not at the review. Propose the write again, or open a pull request.`,
    );
  }
  const contents = await pMap(
    files,
    async (file) =>
      file.delete
        ? ({ path: file.path, bytes: null, mode: '100644' } as const)
        : { path: file.path, bytes: await loadWrittenBytes(file, context), mode: file.mode },
    { concurrency: 1 },
  );
  // Blobs are uploaded before the head is read, to minimise the race with a concurrent push.
  const tree = await pMap(contents, (file) => createTreeEntry(remote, file), { concurrency: 1 });
  const head = await remote.getHead(branch);
  if (head === null)
    throw new GitHubRefusal(
      'branch_not_found',
      `The branch ${branch} does not exist. Create it, then propose the write again.`,
    );
  const base_tree = await remote.getTreeSha(head);
  const changed = await findFirstMismatch(remote, base_tree, files, (file) => file.base);
  if (changed !== undefined) {
    throw new Refusal(
      'stale',
      `The write is stale: ${changed} on ${branch} is not as it was in the preview. Read it again, and propose a new write.`,
    );
  }
  await checkNoLfsContent(remote, base_tree, contents);
  const createdTree = await api.sendRequest(replies.object, (rest) =>
    rest.git.createTree({ ...address, base_tree, tree }),
  );
  if (!(await treeContainsWrite(remote, createdTree.sha, payload)))
    throw createBadReplyError('named a tree that does not hold the approved bytes');
  const commit = { ...address, message, tree: createdTree.sha, parents: [head] };
  const { sha } = await api.sendRequest(replies.object, (rest) => rest.git.createCommit(commit));
  return { sha, parentSha: head };
}
