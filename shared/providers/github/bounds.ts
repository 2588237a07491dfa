import { z } from 'zod';
import { approvalPolicySchema } from './approval-policy.ts';
import { pathsBound, refGlobType } from '../../git/bounds.ts';
import { defineBound, toValueList, type Pin } from '../../policy/bound.ts';
import { patternsSchema } from '../../policy/constraint.ts';
import { createExactType } from '../../policy/constraints/exact.ts';
import { matchesGlob } from '../../policy/constraints/glob.ts';
import { pathType } from '../../policy/constraints/path.ts';
import type { PatternListType } from '../../policy/constraints/pattern-list.ts';
import { toListingPath, type GitHubAttributes } from './attributes.ts';
import { approvalPolicyType, DEFAULT_BRANCH, readRefType } from './constraints.ts';
import { pinsSchema, pinsType } from './pins.ts';

export { branchesBound, pathsBound, repositoryBound } from '../../git/bounds.ts';

/** The bounds that the provider's own logic reads. */
export type GitHubBounds = {
  readonly repository?: string;
  readonly branches?: readonly string[];
  readonly paths?: readonly string[];
  readonly expected_head_sha?: string;
  readonly content?: readonly Pin[];
};

export const pullNumberSchema = z.int().positive();
export const NUMBER_FIELD = { kind: 'number', label: 'Pull request number', placeholder: 'Any' } as const;

export const numberBound = defineBound({
  name: 'number',
  type: createExactType<number>(),
  schema: pullNumberSchema.describe('The one pull request or issue'),
  selectValues: ({ number }: GitHubAttributes) => toValueList(number),
  checkOrder: 2,
  words: { present: 'numbered' },
  form: NUMBER_FIELD,
});

export const headShaBound = defineBound({
  name: 'expected_head_sha',
  type: createExactType<string>({ parseValue: (sha) => sha.toLowerCase() }),
  schema: z
    .string()
    .regex(/^[0-9a-fA-F]{40}$/, 'expected a full commit SHA')
    .describe('The only head commit that may be merged or reviewed'),
  selectValues: ({ expected_head_sha }: GitHubAttributes) => toValueList(expected_head_sha),
  checkOrder: 3,
  words: { present: 'at commit' },
  form: { kind: 'text', label: 'Head commit', placeholder: 'Any, or a full SHA' },
});

export const headBound = defineBound({
  name: 'head',
  type: refGlobType,
  schema: patternsSchema.describe('Pull requests: globs for the head branch. Defaults to branches'),
  selectValues: ({ head }: GitHubAttributes) => toValueList(head),
  checkOrder: 5,
  words: { present: 'from', absent: 'from any branch' },
  form: {
    kind: 'patterns',
    label: 'From branches',
    placeholder: 'Any, or such as agent/*',
    defaultFrom: 'branches',
  },
});

export const baseBound = defineBound({
  name: 'base',
  type: refGlobType,
  schema: patternsSchema.describe('Globs for the base of a new branch or a pull request'),
  selectValues: ({ base, new_base }: GitHubAttributes) => toValueList(base)?.concat(new_base ?? []),
  checkOrder: 6,
  words: { present: 'into', absent: 'into any branch' },
  form: { kind: 'patterns', label: 'Base branches', placeholder: 'Any, or such as main' },
});

export const refBound = defineBound({
  name: 'ref',
  type: readRefType,
  schema: patternsSchema.describe('Content reads: the only refs that may be read'),
  selectValues: ({ ref, default_branch }: GitHubAttributes) =>
    ref === undefined ? undefined : [{ ref, default_branch }],
  checkOrder: 7,
  words: { present: 'at', absent: 'at any branch, tag or commit' },
  describePhrases(globs) {
    if (!globs.includes(DEFAULT_BRANCH)) return undefined;
    const values = globs.filter((glob) => glob !== DEFAULT_BRANCH);
    return [{ words: values.length > 0 ? 'at the default branch or' : 'at the default branch', values }];
  },
  form: { kind: 'patterns', label: 'Branches, tags or commits', placeholder: 'Any' },
});

type ReadPath = string | { readonly unresolved: string };

const readPathType: PatternListType<ReadPath> = {
  ...pathType,
  matchesValue: (globs, path) =>
    typeof path === 'string'
      ? pathType.matchesValue(globs, path)
      : pathType.matchesValue(globs, path.unresolved) ||
        pathType.matchesValue(globs, toListingPath(path.unresolved)),
  createExactConstraint: (paths) =>
    pathType.createExactConstraint(paths.filter((path) => typeof path === 'string')),
  describeMismatch: (globs, path) =>
    pathType.describeMismatch(globs, typeof path === 'string' ? path : path.unresolved || '.'),
};

/** Refuses a path before anything is fetched, unless it is in bounds as a file or as a directory. */
export const readPathsBound = defineBound({
  ...pathsBound,
  type: readPathType,
  selectValues: ({
    paths,
    unresolved_path: unresolved,
  }: GitHubAttributes): readonly ReadPath[] | undefined =>
    unresolved === undefined ? paths : [{ unresolved }],
});

export const contentBound = defineBound({
  name: 'content',
  type: pinsType,
  schema: pinsSchema.describe('Content writes: files that may only be given exactly this content'),
  selectValues: ({ files }: GitHubAttributes) => files,
  checkOrder: 9,
  words: { present: 'with exact content for' },
  form: { kind: 'pins' },
  omitFromDraft: true,
  // A child need not repeat the pin of a file that is outside its paths.
  isImpliedBy: (pins, { paths, content = [] }: GitHubBounds) =>
    pinsType.containsConstraint(
      pins.filter(({ path }) => paths?.some((glob) => matchesGlob(glob, path)) ?? true),
      content,
    ),
  listPins: (pins) => pins,
  listPinnedTexts: (pins) => pins.flatMap((pin) => pin.content ?? []),
});

export const approvalPolicyBound = defineBound({
  name: 'approval_policy',
  type: approvalPolicyType,
  schema: approvalPolicySchema.describe('Merges: what must hold just before the merge'),
  selectValues: ({ approval_policy }: GitHubAttributes) => toValueList(approval_policy),
  checkOrder: 10,
  words: { present: 'needing' },
  describePhrases: ({ required_reviews: count, required_checks: checks }) => [
    { words: `needing ${count} approving ${count === 1 ? 'review' : 'reviews'}`, values: [] },
    ...(checks.length > 0 ? [{ words: 'and the checks', values: checks }] : []),
  ],
  form: {
    kind: 'group',
    fields: [
      { name: 'required_reviews', kind: 'number', label: 'Approving reviews needed', placeholder: '0' },
      {
        name: 'required_checks',
        kind: 'lines',
        label: 'Checks that must pass',
        placeholder: 'Whichever ran',
      },
    ],
  },
});
