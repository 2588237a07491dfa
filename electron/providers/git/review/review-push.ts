/** Reviews a push from its objects alone. Nothing that the agent says about it is used. */
import { setImmediate as yieldToEventLoop } from 'node:timers/promises';
import type { Flag } from '../../../../shared/flag.ts';
import {
  getSubject,
  REVIEW_LIMITS,
  type PushReview,
  type RefReview,
} from '../../../../shared/providers/git/review.ts';
import { maskText } from '../../../secrets/mask.ts';
import type { PrepareContext } from '../../provider.ts';
import { truncateMasked } from './commit-object.ts';
import { createPushFlags } from './flags.ts';
import { listPaths, type CommitChanges } from './history.ts';
import { inspectObjects } from './inspect-objects.ts';
import { createManifest } from './manifest.ts';
import { ObjectReader } from './object-reader.ts';
import { listRefHistories, type PushSource, type RefHistory } from './ref-history.ts';
import { encodeReviewBlob, ReviewBlobEncoder } from './review-blob.ts';

const MAX_SUBJECT_COUNT = 20;
const MAX_SUBJECT_CHARACTERS = 120;

function createRefReviews(histories: readonly RefHistory[]): RefReview[] {
  let [pathCount, pathBytes] = [0, 0];
  return histories.map(({ update, kind, commits, dropped, isComplete }) => {
    const paths = [...new Set(commits.flatMap(({ changes }) => changes.flatMap(listPaths)))];
    pathCount += paths.length;
    pathBytes += paths.reduce((sum, path) => sum + Buffer.byteLength(path), 0);
    const isWithinLimits = pathCount <= REVIEW_LIMITS.pathCount && pathBytes <= REVIEW_LIMITS.pathBytes;
    return {
      ref: update.ref,
      old_oid: update.old_oid,
      new_oid: update.new_oid,
      kind,
      is_protected: update.is_protected ?? false,
      commit_count: commits.length,
      dropped_count: dropped.count,
      paths: isComplete && isWithinLimits ? paths.toSorted() : null,
    };
  });
}

/** Parents precede their children. */
function listDistinctCommits(histories: readonly RefHistory[]): CommitChanges[] {
  const commits = histories.flatMap((history) => history.commits.toReversed());
  const seenOids = new Set<string>();
  return commits.filter(({ oid }) => !seenOids.has(oid) && seenOids.add(oid));
}

interface ReviewSource extends PushSource, Pick<PrepareContext, 'storeBlob'> {
  readonly preloadedBlobs?: Promise<ReadonlyMap<string, Buffer>>;
}

/** Throws if git cannot read an object. */
export async function reviewPush(source: ReviewSource): Promise<{ review: PushReview; flags: Flag[] }> {
  const reader = new ObjectReader(source.spawnGit);
  try {
    const histories = await listRefHistories(source, reader);
    const commits = listDistinctCommits(histories);
    if (source.preloadedBlobs) reader.usePreloadedBlobs(await source.preloadedBlobs);
    const content = new ReviewBlobEncoder();
    const inspection = await inspectObjects(reader, histories, commits, content.writePart);
    // Both blobs are deflated in the thread pool while the rest is worked out.
    const contentBlob = content.finishBlob();
    await yieldToEventLoop();
    const manifest = await yieldToEventLoop(createManifest(histories, commits, inspection));
    const manifestBlob = encodeReviewBlob(await yieldToEventLoop(JSON.stringify(manifest)));
    const refs = await yieldToEventLoop(createRefReviews(histories));
    const messages = commits
      .slice(-MAX_SUBJECT_COUNT)
      .map(({ oid }) => inspection.summaries.get(oid)?.message ?? '');
    const subjects = messages
      .toReversed()
      .map((message) => truncateMasked(getSubject(maskText(message)), MAX_SUBJECT_CHARACTERS));
    const review: PushReview = {
      default_branch: source.defaultBranch,
      refs,
      commit_count: commits.length,
      subjects,
      is_complete: inspection.isScanned && refs.every(({ paths }) => paths !== null),
      content_digest: source.storeBlob(await contentBlob),
      manifest_digest: source.storeBlob(await manifestBlob),
    };
    const changes = commits.flatMap((commit) => commit.changes);
    return { review, flags: createPushFlags(review, changes, inspection) };
  } finally {
    reader.close();
  }
}
