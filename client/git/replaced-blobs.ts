import { execFile } from 'node:child_process';
import type { RefUpdate } from '../../shared/providers/git/payloads.ts';

const DIFF_ARGUMENTS = ['diff-tree', '--stdin', '--no-commit-id', '-r', '--diff-filter=DM'];
/** The pack waits for this list, so a slow or long one is cut short. */
const OPTIONS = { timeout: 500, maxBuffer: 4 * 1024 * 1024, windowsHide: true };

/** The ids of the files that `updates` change or delete, as the remote has them. It may be incomplete. */
export function listReplacedBlobs(updates: readonly RefUpdate[]): Promise<string[]> {
  const pairs = updates.flatMap(({ old_oid, new_oid }) =>
    old_oid && new_oid ? `${new_oid} ${old_oid}\n` : [],
  );
  if (pairs.length === 0) return Promise.resolve([]);
  return new Promise((resolve) => {
    const { stdin } = execFile('git', DIFF_ARGUMENTS, OPTIONS, (_error, output) => {
      resolve(output.match(/(?<=^:1[02]\d{4} \d{6} )[0-9a-f]{40}/gm) ?? []);
    });
    stdin?.on('error', () => {}).end(pairs.join(''));
  });
}
