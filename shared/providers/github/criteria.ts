/** The completion criteria that GitHub evidence can satisfy. */
import { z } from 'zod';
import {
  branchCreate,
  contentRead,
  contentWrite,
  pullRequestCreate,
  pullRequestMerge,
  pullRequestRead,
} from './capabilities.ts';
import { normaliseBranch, normalisePath } from './names.ts';
import type { Phrase } from '../../policy/bound.ts';
import { nameSchema } from '../../policy/constraint.ts';
import { matchesGlob } from '../../policy/constraints/glob.ts';
import type { CriterionDescriptor } from '../../policy/descriptor.ts';
import { NUMBER_FIELD, pullNumberSchema } from './bounds.ts';
import { parseRefGlob, parseRepository, REPOSITORY_FIELD } from '../../git/bounds.ts';
import { PUSH_CAPABILITY_ID, type BranchEvidence } from '../../git/evidence.ts';
import { exactContentShape, resolveContentDigest } from './pins.ts';

export interface GitHubEvidence extends BranchEvidence {
  readonly pull?: {
    readonly number: number;
    readonly head: string;
    readonly base: string;
    readonly opened: boolean;
    readonly merged: boolean;
    /** It was only read. An agent could find an old pull request that fits, so the criterion must name its number. */
    readonly read: boolean;
  };
}

const branchSchema = z.strictObject({
  type: z.literal('branch_exists'),
  repository: nameSchema,
  branch: nameSchema,
});
const fileSchema = z.strictObject({
  type: z.literal('file_content'),
  repository: nameSchema,
  branch: nameSchema,
  ...exactContentShape,
});
const pullSchema = z.strictObject({
  type: z.enum(['pull_request_opened', 'pull_request_merged']),
  repository: nameSchema,
  number: pullNumberSchema.optional(),
  head: nameSchema.optional().describe('A glob for the head branch'),
  base: nameSchema.optional().describe('A glob for the base branch'),
});

type BranchCriterion = z.infer<typeof branchSchema>;
type FileRequest = z.infer<typeof fileSchema>;
type FileCriterion = Omit<Required<FileRequest>, 'content'>;
type PullCriterion = z.infer<typeof pullSchema>;

const REPOSITORY = { ...REPOSITORY_FIELD, name: 'repository', required: true } as const;
const BRANCH = { name: 'branch', kind: 'text', label: 'Branch', required: true } as const;

function isSameRepository(left: { repository: string }, right: { repository: string }): boolean {
  return left.repository.toLowerCase() === right.repository.toLowerCase();
}

/** Undefined for a pattern, since the name that will match it is not known. */
function toLiteralName(glob: string | undefined): string | undefined {
  return /[*?\\]/.test(glob ?? '') ? undefined : glob;
}

function createPhrases(valuesByWords: Record<string, string | number | undefined>): Phrase[] {
  return Object.entries(valuesByWords).flatMap(([words, value]) =>
    value === undefined ? [] : { words, values: [String(value)] },
  );
}

const branchExists: CriterionDescriptor<BranchCriterion, BranchCriterion, GitHubEvidence> = {
  type: 'branch_exists',
  lead: 'A branch exists',
  fields: [REPOSITORY, BRANCH],
  parseCriterion: ({ type, repository, branch }) => ({
    type,
    repository: parseRepository(repository),
    branch: parseRefGlob(branch),
  }),
  describePhrases: ({ repository, branch }) => createPhrases({ in: repository, named: branch }),
  listCapabilities: () => [branchCreate.id, contentWrite.id, PUSH_CAPABILITY_ID],
  foreignCapabilities: [PUSH_CAPABILITY_ID],
  extractAttributes: ({ repository, branch }) => ({ repository, branch: toLiteralName(branch) }),
  evaluateEvidence(criterion, evidence) {
    if (evidence.branch === undefined || !isSameRepository(criterion, evidence)) return null;
    return matchesGlob(criterion.branch, evidence.branch) || null;
  },
};

/** The only criterion that can become false again. */
const fileContent: CriterionDescriptor<FileRequest, FileCriterion, GitHubEvidence> = {
  type: 'file_content',
  lead: 'A file has exact content',
  fields: [
    REPOSITORY,
    BRANCH,
    { name: 'path', kind: 'verbatim', label: 'File', required: true },
    { name: 'content', kind: 'content', label: 'Exact content' },
  ],
  parseCriterion: ({ type, repository, branch, path, content, digest }) => ({
    type,
    repository: parseRepository(repository),
    branch: normaliseBranch(branch),
    path: normalisePath(path),
    digest: resolveContentDigest(path, content, digest),
  }),
  describePhrases: ({ repository, branch, path, digest }) =>
    createPhrases({ in: repository, 'on the branch': branch, at: path, 'with the digest': digest }),
  listCapabilities: () => [contentWrite.id, contentRead.id],
  foreignCapabilities: [PUSH_CAPABILITY_ID],
  extractAttributes: ({ repository, branch, path }) => ({ repository, branch, ref: branch, paths: [path] }),
  evaluateEvidence(criterion, evidence) {
    if (evidence.files?.branch !== criterion.branch || !isSameRepository(criterion, evidence)) return null;
    const file = evidence.files.contents.find(({ path }) => path === criterion.path);
    return file ? file.digest === criterion.digest : null;
  },
};

function definePullCriterion(
  type: PullCriterion['type'],
  lead: string,
  writeCapabilities: readonly string[],
): CriterionDescriptor<PullCriterion, PullCriterion, GitHubEvidence> {
  return {
    type,
    lead,
    fields: [
      REPOSITORY,
      { ...NUMBER_FIELD, name: 'number' },
      { name: 'head', kind: 'text', label: 'From branch', placeholder: 'Any' },
      { name: 'base', kind: 'text', label: 'Into branch', placeholder: 'Any' },
    ],
    parseCriterion: ({ repository, number, head, base }) => ({
      type,
      repository: parseRepository(repository),
      number,
      head: head && parseRefGlob(head),
      base: base && parseRefGlob(base),
    }),
    describePhrases: ({ repository, number, head, base }) =>
      createPhrases({ in: repository, numbered: number, from: head, into: base }),
    listCapabilities: ({ number }) =>
      number === undefined ? writeCapabilities : [...writeCapabilities, pullRequestRead.id],
    extractAttributes: ({ repository, number, head, base }) => ({
      repository,
      number,
      head: toLiteralName(head),
      base: toLiteralName(base),
    }),
    evaluateEvidence(criterion, evidence) {
      const { pull } = evidence;
      if (!pull || !isSameRepository(criterion, evidence)) return null;
      const isNamed = criterion.number === pull.number;
      const hasOccurred = type === 'pull_request_merged' ? pull.merged : pull.opened || isNamed;
      const isMatch =
        (isNamed || (criterion.number === undefined && !pull.read)) &&
        matchesGlob(criterion.head ?? '**', pull.head) &&
        matchesGlob(criterion.base ?? '**', pull.base);
      return (hasOccurred && isMatch) || null;
    },
  };
}

export const criterionSchemas = [branchSchema, fileSchema, pullSchema];

export const criteria = [
  definePullCriterion('pull_request_merged', 'A pull request is merged', [
    pullRequestMerge.id,
    pullRequestCreate.id,
  ]),
  definePullCriterion('pull_request_opened', 'A pull request is opened', [pullRequestCreate.id]),
  branchExists,
  fileContent,
];
