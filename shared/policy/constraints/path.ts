import { patternsSchema } from '../constraint.ts';
import { createGlobType } from './glob.ts';
import type { PatternListType } from './pattern-list.ts';

const globType = createGlobType();
const ESCAPES_ROOT = /^\/|(?:^|\/)\.\.(?:\/|$)/;

/** Globs over paths relative to a root directory. The result for an absolute path, or one with `..`, is undefined. */
export const pathType: PatternListType = {
  ...globType,
  matchesValue: (globs, path) => (ESCAPES_ROOT.test(path) ? undefined : globType.matchesValue(globs, path)),
};

/** Every bound named `paths` has this schema. */
export const pathPatternsSchema = patternsSchema.describe(
  'Globs for the files, relative to the root of the project or of its remote',
);
