import { posix } from 'node:path';
import { abbreviateSha } from '../../../shared/providers/github/names.ts';
import type { ContentReadPayload, ContentReadResult } from '../../../shared/providers/github/payloads.ts';
import type { Effect } from '../provider.ts';
import { DIRECTORY_MODE, SUBMODULE_MODE, SYMLINK_MODE } from './files.ts';
import { createConfirmedEffect } from './operation.ts';
import type { Remote } from './remote.ts';

const MAX_ENTRY_COUNT = 10_000;

const TYPES_BY_MODE: Readonly<Record<string, string>> = {
  [DIRECTORY_MODE]: 'directory',
  [SYMLINK_MODE]: 'symlink',
  [SUBMODULE_MODE]: 'submodule',
};

export function formatDirectory(path: string): string {
  return path === '' ? 'the root directory' : `${path}/`;
}

export async function listDirectory(remote: Remote, payload: ContentReadPayload): Promise<Effect> {
  const { path, commit_sha, blob_sha } = payload;
  const listing = await remote.listTree(blob_sha);
  const entries = [...listing.entries.values()]
    .slice(0, MAX_ENTRY_COUNT)
    .map(({ path: name, mode, size }) => {
      const type = TYPES_BY_MODE[mode] ?? 'file';
      return { name, path: posix.join(path, name), type, ...(type === 'file' && { size }) };
    });
  const summary = `Listed ${formatDirectory(path)} at commit ${abbreviateSha(commit_sha)}.`;
  const result = { summary, path, commit_sha };
  return {
    ...createConfirmedEffect<Omit<ContentReadResult, 'blob_sha' | 'size' | 'digest'>>(
      payload,
      'content_read',
      result,
    ),
    output: { entries, entries_complete: !listing.truncated && entries.length === listing.entries.size },
  };
}
