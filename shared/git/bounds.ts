/** The bounds that every provider of git repositories shares, so that one request can use them for all. */
import { defineBound, toValueList } from '../policy/bound.ts';
import { createBoundsError, nameSchema, patternsSchema } from '../policy/constraint.ts';
import { createExactType } from '../policy/constraints/exact.ts';
import { createGlobType, normaliseGlob } from '../policy/constraints/glob.ts';
import { pathPatternsSchema, pathType } from '../policy/constraints/path.ts';

export interface RepositoryAttributes {
  readonly repository?: string;
  readonly branch?: string;
  readonly paths?: readonly string[];
}

export const REPOSITORY_FIELD = { kind: 'text', label: 'Repository', placeholder: 'owner/name' } as const;

export function parseRepository(written: string): string {
  if (/^[\w-]+\/[\w.-]+$/.test(written)) return written;
  throw createBoundsError(
    `The repository ${JSON.stringify(written)} is not one exact owner/name. List each repository in a clause of its own.`,
  );
}

export function parseRefGlob(written: string): string {
  const isObjectId = /^[0-9a-f]{40}$/i.test(written);
  return isObjectId ? written.toLowerCase() : normaliseGlob(written.replace(/^refs\/heads\//, ''));
}

export const refGlobType = createGlobType(parseRefGlob);

export const repositoryBound = defineBound({
  name: 'repository',
  type: createExactType<string>({ parseValue: parseRepository, toKey: (name) => name.toLowerCase() }),
  schema: nameSchema.describe('"owner/name". Required for GitHub and git'),
  selectValues: ({ repository }: RepositoryAttributes) => toValueList(repository),
  checkOrder: 0,
  required: true,
  words: { present: 'in' },
  form: REPOSITORY_FIELD,
});

export const branchesBound = defineBound({
  name: 'branches',
  type: refGlobType,
  schema: patternsSchema.describe(
    'Globs (*, **, ?) for the branch written or created, or the head of a pull request',
  ),
  selectValues: ({ branch }: RepositoryAttributes) => toValueList(branch),
  checkOrder: 4,
  words: { present: 'on branches', absent: 'on any branch' },
  form: { kind: 'patterns', label: 'Branches', placeholder: 'Any, or such as agent/*' },
});

export const pathsBound = defineBound({
  name: 'paths',
  type: pathType,
  schema: pathPatternsSchema,
  selectValues: ({ paths }: RepositoryAttributes) => paths,
  checkOrder: 8,
  words: { present: 'limited to the files', absent: 'with any files' },
  form: { kind: 'paths', label: 'Files', placeholder: 'Any, or such as docs/**' },
});
