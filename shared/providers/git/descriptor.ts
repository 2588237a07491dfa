import { branchesBound, pathsBound, repositoryBound, type RepositoryAttributes } from '../../git/bounds.ts';
import { PUSH_CAPABILITY_ID, type BranchEvidence } from '../../git/evidence.ts';
import type { AccountRef } from '../../accounts/account.ts';
import { grantsRepository } from '../../agents/agent.ts';
import { accountBound, type BoundSet } from '../../policy/bound.ts';
import { createBoundsError } from '../../policy/constraint.ts';
import { createExactType } from '../../policy/constraints/exact.ts';
import { containsGlob, escapeGlob } from '../../policy/constraints/glob.ts';
import {
  createWarnings,
  type CapabilityDescriptor,
  type ProviderDescriptor,
} from '../../policy/descriptor.ts';
import type { Offer } from '../../policy/rule-descriptor.ts';
import { getBranchName, isCiPath, type PushReview, type RefReview, type ReviewedPush } from './review.ts';

const FETCH_CAPABILITY_ID = 'git.repository.fetch';

export interface GitAttributes extends RepositoryAttributes {
  readonly account?: string;
  readonly approval_reason?: string | null;
}

export type GitBounds = {
  readonly repository?: string;
  readonly branches?: readonly string[];
  readonly paths?: readonly string[];
};

/** `owner/name` on GitHub, and `host/path` elsewhere. A clone URL is accepted for either. */
function parseRemoteRepository(written: string): string {
  const name = written.replace(/^(?:countersign::)?(?:https?:\/\/)?(?:github\.com\/)?|\.git\/?$/gi, '');
  if (/^[^\s/*?,]+(?:\/[^\s/*?,]+)+$/.test(name)) return name;
  throw createBoundsError(
    `The repository ${JSON.stringify(written)} is not one exact owner/name or host/path. List each repository in a clause of its own.`,
  );
}

const remoteRepositoryBound = {
  ...repositoryBound,
  type: createExactType<string>({ parseValue: parseRemoteRepository, toKey: (name) => name.toLowerCase() }),
};

/** Why no rule or clause can allow the update. */
function findApprovalReason({ default_branch, is_complete }: PushReview, update: RefReview): string | null {
  const branch = getBranchName(update.ref);
  if (update.kind === 'force') return 'it is a force push';
  if (update.kind === 'delete') return 'it deletes a ref';
  // A branch named `refs/tags/v1` would be mistaken for the tag.
  if (branch === null || branch.startsWith('refs/'))
    return 'it pushes a tag, or another ref that is not a branch';
  if (default_branch === null) return 'the remote does not name its default branch';
  if (branch === default_branch) return 'it pushes to the default branch';
  if (update.is_protected) return 'its branch is protected';
  if (!is_complete) return 'part of it was not listed or not scanned for secrets';
  return update.paths?.some(isCiPath) ? 'it changes a workflow file' : null;
}

/** One part for each ref. A tag has its full name, so that only a pattern such as `refs/tags/*` covers it. */
function extractPushAttributes({ account, repository, review }: ReviewedPush): GitAttributes[] {
  return review.refs.map((update) => ({
    account,
    repository,
    branch: getBranchName(update.ref) ?? update.ref,
    paths: update.paths ?? undefined,
    approval_reason: findApprovalReason(review, update),
  }));
}

function createPushOffer(capability: string, payload: ReviewedPush): Offer | null {
  const { account, repository } = payload;
  const parts = extractPushAttributes(payload);
  if (parts.some(({ approval_reason }) => approval_reason)) return null;
  const branches = parts.map(({ branch = '' }) => escapeGlob(branch));
  const prefixes = [...new Set(branches.map((branch) => branch.replace(/\/.*/, '/**')))];
  const hasPrefix = branches.some((branch) => branch.includes('/'));
  const createChoice = (id: string, bounds: BoundSet): Offer['choices'][number] => ({
    id,
    rules: [{ capability, bounds: { repository, ...bounds, ...(account && { account }) } }],
  });
  return {
    project: null,
    choices: [
      createChoice('branch', { branches }),
      ...(hasPrefix ? [createChoice('prefix', { branches: prefixes })] : []),
      createChoice('repository', {}),
    ],
    defaultChoice: hasPrefix ? 'prefix' : 'branch',
  };
}

/** A push changes its files to content whose digest is not known. */
function extractPushEvidence({ repository, review }: ReviewedPush): BranchEvidence | null {
  const update = review.refs.find(({ ref, kind }) => kind !== 'delete' && getBranchName(ref) !== null);
  const branch = update && getBranchName(update.ref);
  if (!update || !branch) return null;
  const contents = (update.paths ?? []).map((path) => ({ path, digest: null }));
  return { repository, branch, files: { branch, contents } };
}

function matchesEverything(globs: readonly string[] | undefined): boolean {
  return globs?.some((glob) => containsGlob(glob, '**')) ?? true;
}

const pushDescriptor: CapabilityDescriptor<GitAttributes, BranchEvidence> = {
  id: PUSH_CAPABILITY_ID,
  bounds: [
    remoteRepositoryBound,
    { ...branchesBound, words: { present: 'to branches', absent: 'to any branch' } },
    // The next push to a branch usually changes other files.
    { ...pathsBound, omitFromDraft: true },
    accountBound,
  ],
  extractPayloadAttributes: extractPushAttributes,
  findApprovalReason: ({ approval_reason }) => approval_reason ?? null,
  extractCompletionEvidence: extractPushEvidence,
  clause: {
    verb: 'Push commits',
    isWrite: true,
    prerequisite: { capability: FETCH_CAPABILITY_ID, boundNames: [repositoryBound.name, accountBound.name] },
    checkStandingBounds({ branches, paths }) {
      if (branches || paths) return;
      throw createBoundsError(
        `A standing ${PUSH_CAPABILITY_ID} needs the bound "branches" or "paths". Add them, or use approval "each".`,
      );
    },
    standingException:
      'A force push, a deletion, a tag, a workflow file, a secret, and the default or a protected branch still ask.',
    describeTarget: ({ repository }) => `in ${repository}`,
  },
  rules: { subject: 'pushes', createOffer: createPushOffer },
};

const fetchDescriptor: CapabilityDescriptor<GitAttributes> = {
  id: FETCH_CAPABILITY_ID,
  bounds: [remoteRepositoryBound, accountBound],
  extractPayloadAttributes: (payload: Omit<ReviewedPush, 'review'>) => [payload],
  clause: {
    verb: 'Clone and fetch',
    isWrite: false,
    // Callers commonly give one set of bounds to every capability of a repository.
    toleratedBounds: [branchesBound, pathsBound],
    describeTarget: ({ repository }) => `in ${repository}`,
  },
};

/** A repository's name starts with its host unless it is on GitHub, and the name of a host's account ends with it. */
function isCandidateAccount({ provider, name }: AccountRef, { repository }: GitBounds): boolean {
  const host = repository?.split('/')[0]?.toLowerCase();
  if (host === undefined) return true;
  if (!/[.:]/.test(host)) return provider === 'github';
  return provider === 'git' && name.endsWith(`@${host.replace(/^([^.]+):(?:443|80)$/, '$1')}`);
}

export const gitDescriptor = {
  connection: { name: 'git', label: 'git host', otherProviders: ['github'], isCandidateAccount },
  capabilities: [fetchDescriptor, pushDescriptor],
  requestBounds: [accountBound, repositoryBound, branchesBound, pathsBound],
  listWarnings(clauses) {
    const pushes = clauses
      .filter(({ capability, approval }) => capability === PUSH_CAPABILITY_ID && approval === 'standing')
      .map(({ bounds }): GitBounds => bounds);
    return createWarnings([
      [
        pushes.some(({ paths }) => matchesEverything(paths)),
        'push_any_path',
        'Pushes that change any file run without a click.',
      ],
      [
        pushes.some(({ branches }) => matchesEverything(branches)),
        'push_any_branch',
        'Pushes to any branch but the default run without a click.',
      ],
    ]);
  },
  listMissingGrants: ({ repository }: GitBounds, grants) =>
    repository === undefined || grantsRepository(grants, repository) ? [] : [repository],
  isUsableWith: (grants) => grants.repositories.length > 0,
} satisfies ProviderDescriptor;
