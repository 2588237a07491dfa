import { contentRead, type ContentReadInput } from '../../../shared/providers/github/capabilities.ts';
import { decodeUtf8OrNull } from '../../../shared/diff/compare.ts';
import { splitLines } from '../../../shared/diff/lines.ts';
import {
  normaliseReadPath,
  normaliseReadRef,
  abbreviateSha,
} from '../../../shared/providers/github/names.ts';
import type { ContentReadPayload, ContentReadResult } from '../../../shared/providers/github/payloads.ts';
import { digestBytes } from '../../../shared/protocol/digest.ts';
import { GitHubRefusal } from '../../../shared/providers/github/errors.ts';
import { Refusal } from '../../../shared/refusal.ts';
import type { Effect, Prepared, Provider } from '../provider.ts';
import type { Account } from './account.ts';
import { formatDirectory, listDirectory } from './directory-read.ts';
import { checkSize, DIRECTORY_MODE, findRegularFile, findTreeEntry } from './files.ts';
import { aggregateFileFlags } from './flags.ts';
import { createLfsNotes, MAX_POINTER_BYTES, parseLfsPointer } from './lfs.ts';
import { createConfirmedEffect, createDescription, buildHttpsLink } from './operation.ts';
import type { Remote } from './remote.ts';
import { decodeTextFile } from './text-file.ts';

async function previewRead(account: Account, input: ContentReadInput): Promise<Prepared<ContentReadPayload>> {
  const path = normaliseReadPath(input.path);
  const requestedRef = normaliseReadRef(input.ref);
  const { start_line, end_line } = input;
  const remote = await account.openRepository(input);
  const ref = requestedRef ?? remote.pinned.default_branch;
  const commit_sha = await remote.resolveRef(ref);
  const root = await remote.getTreeSha(commit_sha);
  const target = { ...remote.pinned, path, ref, commit_sha };
  const entry = await findTreeEntry(remote, root, path);
  if (entry?.mode === DIRECTORY_MODE) {
    if (start_line ?? end_line)
      throw new GitHubRefusal('not_a_file', `${formatDirectory(path)} is a directory, so it has no lines.`);
    return { payload: { ...target, blob_sha: entry.sha, size: 0, directory: true } };
  }
  const file = await findRegularFile(remote, root, path);
  if (!file)
    throw new GitHubRefusal(
      'file_not_found',
      `There is no file ${path} at ${ref}. Check the path and its case.`,
    );
  checkSize(path, file.size);
  const smallBlob = file.size <= MAX_POINTER_BYTES ? await remote.getBlob(file.sha) : null;
  return {
    payload: { ...target, blob_sha: file.sha, size: file.size, start_line, end_line },
    flags: aggregateFileFlags([{ path, notes: createLfsNotes(smallBlob) }]),
  };
}

function formatSubject({ path, directory, start_line, end_line }: ContentReadPayload): string {
  if (directory) return formatDirectory(path);
  return (start_line ?? end_line) ? `lines ${start_line ?? 1} to ${end_line ?? 'the end'} of ${path}` : path;
}

function selectLines(
  bytes: Buffer,
  { path, start_line = 1, end_line = Infinity }: ContentReadPayload,
): { content: string; start_line: number; end_line: number; line_count: number } {
  const file = decodeTextFile(bytes);
  if (!file)
    throw new GitHubRefusal('not_text_file', `${path} is binary. Leave out start_line and end_line.`);
  const lines = splitLines(file.text);
  const line_count = lines.length;
  if (start_line > Math.max(line_count, 1))
    throw new Refusal(
      'invalid_input',
      `start_line is ${start_line}, but the last line of ${path} is ${line_count}.`,
    );
  const content = lines.slice(start_line - 1, end_line).join('');
  return { content, start_line, end_line: Math.min(end_line, line_count), line_count };
}

async function readFile(remote: Remote, payload: ContentReadPayload): Promise<Effect> {
  const { path, commit_sha, blob_sha, size, start_line, end_line } = payload;
  const bytes = await remote.getBlob(blob_sha);
  const lfs_pointer = parseLfsPointer(bytes) ?? undefined;
  const summary = lfs_pointer
    ? `Read the Git LFS pointer of ${path} at commit ${abbreviateSha(commit_sha)}, not the file's data.`
    : `Read ${formatSubject(payload)} at commit ${abbreviateSha(commit_sha)}.`;
  const result = { summary, path, commit_sha, blob_sha, size, digest: digestBytes(bytes) };
  const effect = createConfirmedEffect<ContentReadResult>(payload, 'content_read', result);
  if (start_line ?? end_line)
    return { ...effect, output: { ...selectLines(bytes, payload), encoding: 'utf8', lfs_pointer } };
  const content = bytes.includes(0) ? null : decodeUtf8OrNull(bytes);
  return {
    ...effect,
    output:
      content === null
        ? { content: bytes.toString('base64'), encoding: 'base64' }
        : { content, encoding: 'utf8', ...(lfs_pointer && { lfs_pointer }) },
  };
}

export function createContentReadProvider(account: Account): Provider<ContentReadInput, ContentReadPayload> {
  return {
    capability: contentRead,
    prepare: (input) => previewRead(account, input),
    describe(payload) {
      const subject = formatSubject(payload);
      const title = `${payload.directory ? 'List' : 'Read'} ${subject} at ${payload.ref}`;
      return createDescription(payload, title, [payload.commit_sha, subject]);
    },
    getSearchText: (payload) => payload.commit_sha,
    execute: async (payload) =>
      (payload.directory ? listDirectory : readFile)(await account.reopenRepository(payload), payload),
    getLink: (payload) =>
      buildHttpsLink(payload, `${payload.directory ? 'tree' : 'blob'}/${payload.commit_sha}/${payload.path}`),
  };
}
