import { contentWrite, type ContentWriteInput } from '../../../shared/providers/github/capabilities.ts';
import { describeLineLoss } from '../../../shared/diff/notes.ts';
import { abbreviateSha } from '../../../shared/providers/github/names.ts';
import type {
  ContentWritePayload,
  ContentWriteResult,
  FileWrite,
} from '../../../shared/providers/github/payloads.ts';
import { formatPlural } from '../../../shared/text/format.ts';
import type { Confirmed, Provider } from '../provider.ts';
import type { Account } from './account.ts';
import { formatBranchLabel } from './flags.ts';
import {
  createConfirmedEffect,
  createDescription,
  createNoEvidenceEffect,
  buildHttpsLink,
  createWriteMethods,
} from './operation.ts';
import { computeBlobSha } from './remote.ts';
import * as replies from './replies.ts';
import { buildCommit, treeContainsWrite } from './write-commit.ts';
import { previewWrite } from './write-preview.ts';
import { toFileInputs } from './written-files.ts';

const MAX_INDEXED_CHARACTERS = 2000;
const EMPTY_BLOB_SHA = computeBlobSha(new Uint8Array());

function getChangeVerb(file: FileWrite): string {
  if (file.delete) return 'Delete';
  if (!file.base) return 'Add';
  return file.blob_sha === EMPTY_BLOB_SHA && file.base.size > 0 ? 'Empty' : 'Edit';
}

function formatTitle(payload: ContentWritePayload): string {
  const { files } = payload;
  const verbs = [...new Set(files.map(getChangeVerb))];
  const subject = files.length === 1 ? files[0]?.path : formatPlural(files.length, 'file');
  const title = `${verbs.length === 1 ? verbs[0] : 'Change'} ${subject} on ${formatBranchLabel(payload, payload.branch)}`;
  for (const { path, lines, delete: deleted } of files) {
    const loss = !deleted && lines && describeLineLoss(lines);
    if (loss) return files.length === 1 ? `${title}: ${loss}` : `${title}: ${loss} in ${path}`;
  }
  const deleted = files.filter((file) => file.delete).length;
  return deleted > 0 && deleted < files.length ? `${title}, deleting ${deleted}` : title;
}

function getAddedText(file: FileWrite): string {
  if (file.delete || file.encoding !== 'utf8') return '';
  return 'content' in file ? file.content : (file.hunks ?? []).map(({ added }) => added).join('');
}

function confirmCommit(payload: ContentWritePayload, commit_sha: string, evidence?: string): Confirmed {
  const { branch, files } = payload;
  const summary = `Committed ${formatPlural(files.length, 'file')} to ${branch} as ${abbreviateSha(commit_sha)}.`;
  return createConfirmedEffect<ContentWriteResult>(payload, 'content_written', {
    summary,
    branch,
    commit_sha,
    evidence,
  });
}

export function createContentWriteProvider(
  account: Account,
): Provider<ContentWriteInput, ContentWritePayload> {
  return {
    capability: contentWrite,
    showsBlobs: true,
    prepare: (input, context) => previewWrite(account, input, context),
    describe(payload) {
      const files = payload.files.map(
        (file) => `${file.path}\0${file.delete ? '' : file.blob_sha + file.mode}`,
      );
      return createDescription(payload, formatTitle(payload), [payload.branch, files.toSorted()]);
    },
    getSearchText: ({ message, files }) =>
      [
        message,
        ...files.flatMap((file) => [file.path, getAddedText(file).slice(0, MAX_INDEXED_CHARACTERS)]),
      ].join('\n'),
    toEditableInput: ({ repository, branch, message, files, stack }, blobs) => ({
      repository,
      branch,
      message,
      stack,
      files: toFileInputs(files, blobs),
    }),
    ...createWriteMethods<ContentWritePayload>(account, {
      async stageWrite(remote, payload, context) {
        const { sha, parentSha } = await buildCommit(remote, payload, context);
        return {
          progress: { sha },
          async sendWrite() {
            await remote.moveBranch(payload.branch, parentSha, sha);
            return confirmCommit(payload, sha);
          },
        };
      },
      async findEvidence(remote, payload, progress) {
        const { sha } = replies.object.parse(progress);
        // The branch may have been merged and deleted since.
        for (const branch of new Set([payload.branch, remote.pinned.default_branch])) {
          if (
            (await remote.isOnBranch(sha, branch)) &&
            (await treeContainsWrite(remote, await remote.getTreeSha(sha), payload))
          ) {
            return confirmCommit(
              payload,
              sha,
              `The commit that was made for this action is in the history of ${branch}, and holds the approved bytes.`,
            );
          }
        }
        return createNoEvidenceEffect(
          `The commit ${abbreviateSha(sha)} is not in the history of ${payload.branch}.`,
        );
      },
    }),
    getLink: (payload, result) =>
      buildHttpsLink(payload, `commit/${(result as ContentWriteResult).commit_sha}`),
  };
}
