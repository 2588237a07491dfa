/** Serves the viewer from an action's blobs, so that it needs neither git nor the pushed objects. */
import { setImmediate as yieldToEventLoop } from 'node:timers/promises';
import type { Handlers } from '../../../../shared/ipc-channel.ts';
import type { reviewChannels } from '../../../../shared/providers/git/review-channels.ts';
import type {
  CommitSummary,
  PushedFile,
  PushReview,
  ReviewedPush,
} from '../../../../shared/providers/git/review.ts';
import { Refusal } from '../../../../shared/refusal.ts';
import { maskFileForReview } from '../../../secrets/action-secrets.ts';
import { maskText } from '../../../secrets/mask.ts';
import { compareAsync } from '../../compare-async.ts';
import type { HandlerPorts } from '../../module.ts';
import { readVersion } from './archive.ts';
import { SUBMODULE_MODE, type FileChange, type FileVersion } from './history.ts';
import type { Manifest } from './manifest.ts';
import { decodeReviewBlob } from './review-blob.ts';

const MAX_PAGE_FILE_COUNT = 200;
const MAX_PAGE_BYTES = 8 * 1024 * 1024;
const UNREAD_COMMIT = {
  parent_count: 0,
  author: '',
  committer: '',
  authored_ms: null,
  message: 'This commit is too large to read.',
};

export function createReviewHandlers(
  ports: Pick<HandlerPorts, 'getActionDetail' | 'readBlob'>,
): Handlers<typeof reviewChannels> {
  async function readManifest(id: string): Promise<{ review: PushReview; manifest: Manifest }> {
    const { capability, payload } = ports.getActionDetail(id);
    if (capability !== 'git.ref.push' || !payload)
      throw new Refusal('not_found', `The action ${id} holds no push.`);
    const { review } = payload as ReviewedPush;
    const bytes = await decodeReviewBlob(ports.readBlob(review.manifest_digest));
    return yieldToEventLoop({ review, manifest: JSON.parse(new TextDecoder().decode(bytes)) as Manifest });
  }

  return {
    async 'git.push-detail'({ id, mask_secrets }) {
      const { refs, summaries, secrets } = (await readManifest(id)).manifest;
      const mask = (text: string): string => (mask_secrets ? maskText(text) : text);
      async function listSummaries(oids: readonly string[]): Promise<CommitSummary[]> {
        const list: CommitSummary[] = [];
        for (const oid of oids) {
          const { author, committer, message, ...others } = summaries[oid] ?? { ...UNREAD_COMMIT, oid };
          list.push({ ...others, author: mask(author), committer: mask(committer), message: mask(message) });
          if (list.length % 50 === 0) await yieldToEventLoop();
        }
        return list;
      }
      const details = [];
      for (const { commits, dropped, tagMessage } of refs) {
        details.push({
          commits: await listSummaries(commits),
          dropped: await listSummaries(dropped),
          tag_message: tagMessage && mask(tagMessage),
        });
      }
      return {
        refs: details,
        secrets: secrets.map((finding) => ({ ...finding, path: finding.path && mask(finding.path) })),
      };
    },

    async 'git.push-diff'({ id, mask_secrets, ref_index, commit, offset }) {
      const { review, manifest } = await readManifest(id);
      const diff = commit === null ? manifest.refs[ref_index]?.overall : manifest.diffs[commit];
      if (!diff?.changes)
        throw new Refusal(
          'not_found',
          `The push ${id} has no diff for ${commit ?? `ref_index ${ref_index}`}.`,
        );
      const archived = await decodeReviewBlob(ports.readBlob(review.content_digest));

      /** Undefined if the version was not stored. */
      async function readSide(
        path: string,
        version: FileVersion | null,
      ): Promise<Uint8Array | null | undefined> {
        if (version === null) return null;
        if (version.mode === SUBMODULE_MODE)
          return new TextEncoder().encode(`Subproject commit ${version.oid}\n`);
        const bytes = readVersion(manifest.archive, archived, version.oid) ?? undefined;
        // A copy, since a pooled Buffer would take its neighbours' bytes along over IPC.
        return yieldToEventLoop(
          bytes && mask_secrets ? new Uint8Array(await maskFileForReview(path, bytes)) : bytes,
        );
      }

      async function readFile(change: FileChange): Promise<PushedFile> {
        const { path, previousPath } = change;
        const [before, after] = [
          await readSide(previousPath ?? path, change.before),
          await readSide(path, change.after),
        ];
        const content = before === undefined || after === undefined ? null : { before, after };
        return {
          path: mask_secrets ? maskText(path) : path,
          previous_path: previousPath && mask_secrets ? maskText(previousPath) : previousPath,
          mode_before: change.before?.mode ?? null,
          mode_after: change.after?.mode ?? null,
          content,
          counts: content && (await compareAsync(content.before, content.after)).counts,
        };
      }

      const files: PushedFile[] = [];
      let byteCount = 0;
      for (const change of diff.changes.slice(offset, offset + MAX_PAGE_FILE_COUNT)) {
        const file = await readFile(change);
        files.push(file);
        byteCount += (file.content?.before?.length ?? 0) + (file.content?.after?.length ?? 0);
        if (byteCount > MAX_PAGE_BYTES) break;
      }
      return { files, file_count: diff.changes.length, is_complete: diff.isComplete };
    },
  };
}
