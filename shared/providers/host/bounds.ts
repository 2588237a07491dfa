/** The attributes and bounds by which rules and missions judge commands and edits. */
import { z } from 'zod';
import { hostCommand, hostFileEdit } from './capabilities.ts';
import type { JsonObject } from '../../json.ts';
import { defineBound, toValueList, type BoundSet } from '../../policy/bound.ts';
import {
  CONSTRAINT_LIMITS,
  createBoundsError,
  patternsSchema,
  type ConstraintType,
} from '../../policy/constraint.ts';
import { argvType, type ArgvPattern } from '../../policy/constraints/argv.ts';
import { pathPatternsSchema, pathType } from '../../policy/constraints/path.ts';
import { createPatternListType, type PatternListType } from '../../policy/constraints/pattern-list.ts';
import type { CapabilityDescriptor } from '../../policy/descriptor.ts';
import {
  COMMAND_GROUPS,
  findBlockingReason,
  omitContainedReasons,
  type CommandAnalysis,
  type CommandGroup,
  type CommandPart,
  type EditAnalysis,
  type PathAccess,
} from './analysis.ts';

export interface HostAttributes {
  /** Empty outside any project. */
  readonly project?: string;
  /** The argv of a part, without and with its wrappers. */
  readonly spellings?: readonly (readonly string[])[];
  readonly group?: string;
  readonly paths?: readonly PathAccess[];
  /** Null if a rule may allow it. */
  readonly blockingReason?: string | null;
  /** Present in a sandboxed run: what remains of `blockingReason` there. */
  readonly sandboxedReason?: string | null;
}

function parseDirectory(written: string): string {
  if (!/^(?:\/|[A-Za-z]:\\)/.test(written) || /(?:^|[\\/])\.\.?(?:[\\/]|$)/.test(written))
    throw createBoundsError(
      `The directory ${JSON.stringify(written)} must be an absolute path without "." or "..".`,
    );
  return written.replace(/(?<=[^:\\/])[\\/]+$/, '');
}

export function isInDirectory(directory: string, path: string): boolean {
  return (
    path.startsWith(directory) && (/^[\\/]?$/.test(path.charAt(directory.length)) || /[\\/]$/.test(directory))
  );
}

function createListType(parsePattern: (written: string) => string, matches = Object.is): PatternListType {
  return createPatternListType({
    parsePattern,
    matchesPattern: matches,
    containsPattern: matches,
    toPattern: (value) => value,
  });
}

const directoryType = createListType(parseDirectory, isInDirectory);

function parseGroup(written: string): string {
  if (GROUP_OPTIONS.some(({ value }) => value === written)) return written;
  throw createBoundsError(`${JSON.stringify(written)} is not a group. Use ${COMMAND_GROUPS.join(', ')}.`);
}

type ArgvPatterns = readonly ArgvPattern[];

/** `pytest` and `uv run pytest` both match `uv run pytest -x`. */
const spellingsType: ConstraintType<ArgvPatterns, ArgvPatterns, readonly (readonly string[])[]> = {
  ...argvType,
  matchesValue: (patterns, spellings) => spellings.some((argv) => argvType.matchesValue(patterns, argv)),
  createExactConstraint: (values) => argvType.createExactConstraint(values.map(([argv = []]) => argv)),
  describeMismatch: (patterns, [argv = []]) => argvType.describeMismatch(patterns, argv),
};

const tokensSchema = z.array(z.string().max(CONSTRAINT_LIMITS.patternCharacters)).min(1).max(100);

export const projectBound = defineBound({
  name: 'project',
  type: createListType(parseDirectory),
  schema: patternsSchema.describe('The absolute path of a repository, or of a directory outside any'),
  selectValues: ({ project }: HostAttributes) => toValueList(project),
  checkOrder: 1,
  words: { present: 'in the project', absent: 'in any project' },
  form: { kind: 'lines', label: 'Projects' },
});

export const commandsBound = defineBound({
  name: 'commands',
  type: spellingsType,
  schema: z
    .array(z.strictObject({ tokens: tokensSchema, prefix: z.boolean() }))
    .min(1)
    .max(CONSTRAINT_LIMITS.patterns)
    .describe('Literal tokens, starting with the program. With prefix, further arguments may follow.'),
  selectValues: ({ spellings }: HostAttributes) => toValueList(spellings),
  form: { kind: 'commands', label: 'Commands', placeholder: 'npm test *' },
  words: { present: 'matching' },
});

const GROUP_OPTIONS: readonly { value: CommandGroup; label: string }[] = [
  { value: 'read', label: 'Read-only' },
  { value: 'edit', label: 'File edits' },
  { value: 'git', label: 'Local git' },
  { value: 'build', label: 'Test and build scripts' },
  { value: 'gated', label: 'Git through Countersign' },
];

export const groupsBound = defineBound({
  name: 'groups',
  type: createListType(
    parseGroup,
    (outer, inner) => outer === inner || (outer === 'git' && inner === 'gated'),
  ),
  schema: patternsSchema.describe(`Any of: ${COMMAND_GROUPS.join(', ')}`),
  selectValues: ({ group }: HostAttributes) => toValueList(group),
  words: { present: 'in the groups' },
  describePhrases: (groups) => [
    {
      words: 'in the groups',
      values: GROUP_OPTIONS.flatMap(({ value, label }) => (groups.includes(value) ? label : [])),
    },
  ],
  form: {
    kind: 'choices',
    label: 'Groups',
    options: GROUP_OPTIONS,
  },
});

function selectOutsidePaths({ paths }: HostAttributes, access: PathAccess['access']): string[] | undefined {
  return paths
    ?.filter((path) => path.outside !== undefined && path.access === access)
    .map(({ path }) => path);
}

export const pathsBound = defineBound({
  name: 'paths',
  type: pathType,
  schema: pathPatternsSchema,
  selectValues: ({ paths }: HostAttributes) =>
    paths
      ?.filter(({ access, outside }) => access === 'write' && outside === undefined)
      .map(({ path }) => path),
  words: { present: 'changing files that match' },
  form: { kind: 'paths', label: 'Files', placeholder: 'src/**' },
});

export const readDirectoriesBound = defineBound({
  name: 'read_directories',
  type: directoryType,
  schema: patternsSchema.describe('Absolute directories outside the project that it may read'),
  selectValues: (attributes: HostAttributes) => selectOutsidePaths(attributes, 'read'),
  words: { present: 'reading outside the project in' },
  form: { kind: 'lines', label: 'Directories that it reads outside the project' },
});

export const writeDirectoriesBound = defineBound({
  name: 'write_directories',
  type: directoryType,
  schema: patternsSchema.describe('Absolute directories outside the project that it may change'),
  selectValues: (attributes: HostAttributes) => selectOutsidePaths(attributes, 'write'),
  words: { present: 'writing outside the project in' },
  form: { kind: 'lines', label: 'Directories that it changes outside the project' },
});

/** Unlike other bounds, an absent directory bound allows nothing outside the project. */
function findApprovalReason(attributes: HostAttributes, bounds: BoundSet): string | null {
  // A narrower bound cannot be checked against inline or unresolved code, so the sandbox does not relax it.
  const isUnbounded = Object.keys(bounds).every((name) => name === projectBound.name);
  if (attributes.sandboxedReason !== undefined && isUnbounded) return attributes.sandboxedReason;
  if (attributes.blockingReason !== null) return attributes.blockingReason ?? 'it has not been analysed';
  const unbounded = attributes.paths?.find(
    ({ access, outside }) => outside !== undefined && bounds[`${access}_directories`] === undefined,
  );
  return unbounded ? `it ${unbounded.access}s outside the project` : null;
}

export function extractPartAttributes(
  { project, sandboxed }: CommandAnalysis,
  part: CommandPart,
): HostAttributes {
  return {
    project: project?.root ?? '',
    spellings: part.full_argv ? [part.argv, part.full_argv] : [part.argv],
    group: part.group ?? 'other',
    paths: part.paths ?? [],
    blockingReason: findBlockingReason(part),
    sandboxedReason: sandboxed && findBlockingReason(omitContainedReasons(part)),
  };
}

/** Undefined for a payload that an earlier version stored. */
export function getCommandAnalysis(payload: JsonObject): CommandAnalysis | undefined {
  return payload['analysis'] as CommandAnalysis | undefined;
}

export function getEditAnalysis(payload: JsonObject): EditAnalysis | undefined {
  return payload['analysis'] as EditAnalysis | undefined;
}

export const commandDescriptor: CapabilityDescriptor<HostAttributes> = {
  id: hostCommand.id,
  bounds: [commandsBound, groupsBound, projectBound, pathsBound, readDirectoriesBound, writeDirectoriesBound],
  extractPayloadAttributes(payload) {
    const analysis = getCommandAnalysis(payload);
    return analysis?.parts.map((part) => extractPartAttributes(analysis, part)) ?? [];
  },
  findApprovalReason,
};

export const fileEditDescriptor: CapabilityDescriptor<HostAttributes> = {
  id: hostFileEdit.id,
  bounds: [pathsBound, projectBound, writeDirectoriesBound],
  extractPayloadAttributes(payload) {
    const analysis = getEditAnalysis(payload);
    if (!analysis) return [];
    const { project, target, sandboxed } = analysis;
    const blockingReason = findBlockingReason(analysis);
    return [
      {
        project: project?.root ?? '',
        paths: [target],
        blockingReason,
        sandboxedReason: sandboxed && blockingReason,
      },
    ];
  },
  findApprovalReason,
};
