/** Turns the input of a content write into its payload: each file beside the base that it replaces. */
import pMap from 'p-map';
import type { Flag } from '../../../shared/actions/action.ts';
import { contentWrite, type ContentWriteInput } from '../../../shared/providers/github/capabilities.ts';
import { normaliseBranch } from '../../../shared/providers/github/names.ts';
import type { ContentWritePayload, FileWrite } from '../../../shared/providers/github/payloads.ts';
import { GitHubRefusal } from '../../../shared/providers/github/errors.ts';
import type { PrepareContext, Prepared } from '../provider.ts';
import type { Account } from './account.ts';
import { getExpectedHead } from './branch-create.ts';
import { CONCURRENCY } from './files.ts';
import { aggregateFileFlags, createFlagIf, getHiddenCharacterFlags } from './flags.ts';
import { checkNoLfsContent } from './lfs.ts';
import { listPendingWrites, type PendingWrite } from './pending-writes.ts';
import { checkCommitSupported, createProtectionFlags, readProtection } from './protection.ts';
import { inheritRenamedModes } from './renamed-modes.ts';
import {
  checkDistinctPaths,
  loadBases,
  parseRequestedFile,
  previewFile,
  resolveEdits,
  toScannedContent,
} from './requested-files.ts';

export async function previewWrite(
  account: Account,
  input: ContentWriteInput,
  context: PrepareContext,
): Promise<Prepared<ContentWritePayload>> {
  const branch = normaliseBranch(input.branch);
  const requested = input.files.map(parseRequestedFile);
  checkDistinctPaths(requested);
  const remote = await account.openRepository(input);
  remote.checkWritable();
  const paths = new Set(requested.map(({ path }) => path));
  const overlapping = listPendingWrites(context, remote, contentWrite).filter((open) =>
    open.paths.some((path) => paths.has(path)),
  );
  const stackedOn = overlapping.filter((open) => input.stack && open.isOwn && open.branch === branch);
  const head = await getExpectedHead(remote, branch, context);
  const protection = await readProtection(remote, branch);
  checkCommitSupported(protection, branch);
  const bases = await loadBases(remote, head.sha, requested, stackedOn, context);
  const modes = inheritRenamedModes(await resolveEdits(remote, requested, bases), bases);
  const files = await pMap(
    modes.files,
    (file, index) => previewFile(remote, file, bases[index] ?? null, context),
    CONCURRENCY,
  );
  if (
    files.every(
      ({ file }) => !file.delete && file.blob_sha === file.base?.blob_sha && file.mode === file.base.mode,
    )
  ) {
    const earlier = stackedOn.at(-1);
    throw new GitHubRefusal(
      'no_changes',
      earlier
        ? `This changes nothing on top of your open write ${earlier.id}, which is not committed yet. Wait for that one.`
        : `${branch} already holds exactly this content, so there is nothing to commit.`,
    );
  }

  const writes = files.map(({ file }) => file);
  await checkNoLfsContent(remote, await remote.getTreeSha(head.sha), modes.files);
  const onDefault = branch === remote.pinned.default_branch;
  return {
    payload: {
      ...remote.pinned,
      branch,
      message: input.message,
      base_sha: head.sha,
      files: writes,
      follows: [...head.follows, ...stackedOn.map(({ id }) => id)],
      stack: input.stack || undefined,
      protected_branch: protection.isProtected || undefined,
    },
    blobContent: modes.files.map(toScannedContent),
    flags: [
      ...getBaseMovedFlags(writes, context.replaced),
      ...findStaleSuccessorFlags(
        writes,
        branch,
        listPendingWrites(context, remote, contentWrite, context.listLaterActions),
      ),
      ...createProtectionFlags(protection, branch),
      ...aggregateFileFlags(files),
      ...modes.flags,
      ...getHiddenCharacterFlags({
        'The branch name': branch,
        'The commit message': input.message,
      }),
      ...createFlagIf(
        onDefault,
        'default_branch',
        'warning',
        `This commits straight to ${branch}, the default branch.`,
      ),
      ...getOverlapFlags(
        overlapping.findLast(({ isOwn }) => !isOwn),
        branch,
        paths,
      ),
      ...getOverlapFlags(
        overlapping.findLast((open) => open.isOwn && !input.stack && open.branch === branch),
        branch,
        paths,
      ),
    ],
  };
}

/** A replacement is previewed on the files as they are now, so it would run where the original would stop as stale. */
function getBaseMovedFlags(files: readonly FileWrite[], replaced: PrepareContext['replaced']): Flag[] {
  if (!replaced) return [];
  const before = new Map(
    (replaced.payload as ContentWritePayload).files.map(({ path, base }) => [path, base?.blob_sha]),
  );
  const note: Flag = {
    code: 'base_moved',
    level: 'danger',
    message: 'It changed on the branch after the agent wrote this version, which would overwrite that change',
  };
  // Edits apply to the file as it is now, so they overwrite nothing.
  const moved = files
    .filter((file) => !('edits_digest' in file && file.edits_digest))
    .filter(({ path, base }) => before.has(path) && before.get(path) !== base?.blob_sha);
  const [newFlag] = aggregateFileFlags(moved.map(({ path }) => ({ path, notes: [note] })));
  const earlier = replaced.flags.filter(
    ({ code, message }) => code === note.code && message !== newFlag?.message,
  );
  return newFlag ? [...earlier, newFlag] : earlier;
}

/** A later write to the same file was previewed on the original's content, so an edit of that content makes it stale. */
function findStaleSuccessorFlags(
  files: readonly FileWrite[],
  branch: string,
  laterWrites: readonly PendingWrite[],
): Flag[] {
  const unchecked = new Map(files.map((file) => [file.path, file.delete ? undefined : file]));
  for (const later of laterWrites) {
    if (later.branch !== branch || !later.paths.some((path) => unchecked.has(path))) continue;
    for (const { path, base } of later.loadFiles()) {
      const written = unchecked.get(path);
      // Only the next write to a path builds on this one.
      if (!unchecked.delete(path) || (base?.blob_sha === written?.blob_sha && base?.mode === written?.mode))
        continue;
      const message = `A later write to ${path} was previewed on another version of it, and will stop as stale after this one. Edit or reject that write too.`;
      return [{ code: 'successor_stale', level: 'warning', message, action_id: later.id }];
    }
  }
  return [];
}

function getOverlapFlags(
  other: PendingWrite | undefined,
  branch: string,
  paths: ReadonlySet<string>,
): Flag[] {
  if (!other) return [];
  const path = other.paths.find((each) => paths.has(each));
  const consequence =
    other.branch === branch ? 'Whichever runs second will stop as stale.' : 'The two branches may conflict.';
  const message = `${other.agent_name} has another open write to ${path}, on ${other.branch}. ${consequence}`;
  return [{ code: 'same_file', level: 'warning', message, action_id: other.id }];
}
