import { grantsRepository } from '../../agents/agent.ts';
import {
  branchCreate,
  contentRead,
  contentWrite,
  pullRequestCreate,
  pullRequestMerge,
  pullRequestRead,
} from './capabilities.ts';
import { isWorkflowPath } from '../../diff/workflow-path.ts';
import type {
  BranchCreatePayload,
  ContentReadPayload,
  ContentWritePayload,
  FileWrite,
  PullRequestCreatePayload,
  PullRequestMergePayload,
  PullRequestReadPayload,
  PullRequestResult,
} from './payloads.ts';
import type { JsonObject } from '../../json.ts';
import { accountBound } from '../../policy/bound.ts';
import { createBoundsError } from '../../policy/constraint.ts';
import { escapeGlob } from '../../policy/constraints/glob.ts';
import type { ProviderDescriptor } from '../../policy/descriptor.ts';
import {
  extractReadInputAttributes,
  listChangedPaths,
  toListingPath,
  type GitHubAttributes,
} from './attributes.ts';
import {
  approvalPolicyBound,
  baseBound,
  branchesBound,
  contentBound,
  headBound,
  headShaBound,
  numberBound,
  pathsBound,
  readPathsBound,
  refBound,
  repositoryBound,
  type GitHubBounds,
} from './bounds.ts';
import { DEFAULT_BRANCH } from './constraints.ts';
import { criteria, criterionSchemas, type GitHubEvidence } from './criteria.ts';
import { defineCapability, deriveHeadBound } from './define-capability.ts';
import { expandDirectoryPaths } from './directory-paths.ts';
import { discussionDescriptors } from './discussion-descriptors.ts';
import { computeWrittenDigest } from './pins.ts';
import { listWarnings } from './warnings.ts';

function extractPullEvidence(result: JsonObject): NonNullable<GitHubEvidence['pull']> {
  const { number, head, base } = result as PullRequestResult;
  return { number, head, base, opened: true, merged: result.merged === true, read: false };
}

function changesMode(file: FileWrite): boolean {
  return !file.delete && file.mode !== (file.base?.mode ?? '100644');
}

function findCommitApprovalReason(
  { files = [], branch, default_branch, protected_branch }: GitHubAttributes,
  { content = [] }: GitHubBounds,
): string | null {
  // A pin covers only the content, so it does not authorise making a file executable.
  const unpinned = files.filter(
    (file) => changesMode(file) || !content.some((pin) => pin.path === file.path),
  );
  if (unpinned.length > 0 && branch === default_branch) {
    return 'it writes to the default branch, and the contract does not pin this exact change';
  }
  if (unpinned.some((file) => isWorkflowPath(file.path))) {
    return 'it changes a workflow file, and the contract does not pin this exact change';
  }
  // An administrator's token would bypass the protection, and no contract replaces that decision.
  return protected_branch ? 'its branch is protected' : null;
}

/** A pull request is identified by its branches. Its files are bounded where they are written to its head. */
const pullPathsBound = { ...pathsBound, omitFromDraft: true } as const;

const capabilities = [
  defineCapability<ContentReadPayload>(contentRead, {
    bounds: [readPathsBound, refBound],
    extractInputAttributes: extractReadInputAttributes,
    clause: {
      verb: 'Read files',
      // Work on a branch starts from the default branch, so an agent that is given branches may read that too.
      deriveBounds: ({ branches }: GitHubBounds) => ({
        ref: branches && [...new Set([...branches, DEFAULT_BRANCH])],
      }),
    },
    extractAttributes: ({ path, ref, directory }) => ({
      paths: [directory ? toListingPath(path) : path],
      ref,
    }),
    extractEvidence: ({ ref, path }, { digest }) =>
      typeof digest === 'string' ? { files: { branch: ref, contents: [{ path, digest }] } } : {},
  }),
  defineCapability<BranchCreatePayload>(branchCreate, {
    bounds: [
      { ...branchesBound, words: { present: 'named', absent: 'of any name' } },
      { ...baseBound, words: { present: 'starting from', absent: 'with any base' } },
    ],
    clause: { verb: 'Create branches' },
    extractAttributes: ({ branch, base, protected_branch }) => ({ branch, base, protected_branch }),
    findApprovalReason: findCommitApprovalReason,
    extractEvidence: ({ branch }) => ({ branch }),
  }),
  defineCapability<ContentWritePayload>(contentWrite, {
    bounds: [branchesBound, pathsBound, contentBound],
    clause: {
      verb: 'Commit files',
      deriveBounds: ({ content }: GitHubBounds) => ({ paths: content?.map((pin) => escapeGlob(pin.path)) }),
      checkStandingBounds({ branches, paths }) {
        if (branches || paths) return;
        throw createBoundsError(
          `A standing ${contentWrite.id} needs the bound "branches" or "paths". Add them, or use approval "each".`,
        );
      },
      standingException:
        'A write to the default branch or to a workflow file still asks, unless its exact content is pinned here.',
    },
    extractAttributes: ({ branch, files, protected_branch }) => ({
      branch,
      files,
      paths: files.map((file) => file.path),
      protected_branch,
    }),
    findApprovalReason: findCommitApprovalReason,
    extractEvidence: ({ branch, files }) => ({
      branch,
      files: {
        branch,
        contents: files.map((file) => ({ path: file.path, digest: computeWrittenDigest(file) })),
      },
    }),
  }),
  defineCapability<PullRequestReadPayload>(pullRequestRead, {
    bounds: [numberBound],
    clause: { verb: 'Read pull requests' },
    extractAttributes: ({ number }) => ({ number }),
    extractEvidence: (_payload, result) => ({ pull: { ...extractPullEvidence(result), read: true } }),
  }),
  defineCapability<PullRequestCreatePayload>(pullRequestCreate, {
    bounds: [headBound, baseBound, pullPathsBound],
    clause: { verb: 'Open pull requests', deriveBounds: deriveHeadBound },
    extractAttributes: ({ head, base, changes }) => ({ head, base, paths: listChangedPaths(changes) }),
    extractEvidence: (_payload, result) => ({ pull: extractPullEvidence(result) }),
  }),
  defineCapability<PullRequestMergePayload>(pullRequestMerge, {
    bounds: [numberBound, headShaBound, headBound, baseBound, pullPathsBound, approvalPolicyBound],
    clause: {
      verb: 'Merge pull requests',
      deriveBounds: deriveHeadBound,
      checkStandingBounds(bounds) {
        const missing = [numberBound, headShaBound, approvalPolicyBound]
          .map(({ name }) => name)
          .filter((name) => bounds[name] === undefined);
        if (missing.length === 0) return;
        throw createBoundsError(
          `A standing merge needs the bounds ${missing.join(', ')}. Add them, or use approval "each".`,
        );
      },
      draftWriteLimit: 1,
    },
    extractAttributes: ({ number, expected_head_sha, approval_policy, head, base, changes }) => ({
      number,
      expected_head_sha,
      approval_policy,
      head,
      base,
      paths: listChangedPaths(changes),
    }),
    extractEvidence({ changes }, result) {
      const pull = { ...extractPullEvidence(result), opened: false };
      const contents = changes.files.map(({ path }) => ({ path, digest: null }));
      return { pull, files: { branch: pull.base, contents } };
    },
  }),
  ...discussionDescriptors,
];

export const githubDescriptor = {
  capabilities,
  connection: { name: 'github', label: 'GitHub' },
  requestBounds: [
    accountBound,
    repositoryBound,
    branchesBound,
    pathsBound,
    refBound,
    contentBound,
    headBound,
    baseBound,
    numberBound,
    headShaBound,
    approvalPolicyBound,
  ],
  criteria,
  criterionSchemas,
  interpretAgentBounds: expandDirectoryPaths,
  listWarnings,
  listMissingGrants: ({ repository }: GitHubBounds, grants) =>
    repository === undefined || grantsRepository(grants, repository) ? [] : [repository],
  isUsableWith: (grants) => grants.repositories.length > 0,
} satisfies ProviderDescriptor;
