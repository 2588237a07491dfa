/** The rules that "Approve and allow similar" offers for a command or an edit. */
import { hostCommand, hostFileEdit } from './capabilities.ts';
import type { JsonObject } from '../../json.ts';
import type { BoundSet } from '../../policy/bound.ts';
import { argvType, type ArgvPattern } from '../../policy/constraints/argv.ts';
import { pathType } from '../../policy/constraints/path.ts';
import {
  findBlockingReason,
  OMITTED_TOKEN,
  type CommandGroup,
  type CommandPart,
  type EditAnalysis,
  type PathAccess,
} from './analysis.ts';
import { formatList } from '../../text/format.ts';
import { getCommandAnalysis, getEditAnalysis, isInDirectory } from './bounds.ts';

/** An allow rule, without its scope of agent and project. */
export type OfferedRule = {
  readonly capability: string;
  readonly bounds: BoundSet;
  readonly description: string;
};

export type OfferChoice = {
  readonly id: 'exact' | 'prefix' | 'group' | 'all_groups' | 'program' | 'file' | 'directory';
  /** All that `rules` grant. It follows "Allow". */
  readonly description: string;
  readonly rules: readonly OfferedRule[];
  /** An agent that may edit can change the code that these rules run. */
  readonly runsProjectCode: boolean;
};

export type RuleOffer = {
  /** The root of the project to which the rules are scoped. */
  readonly project: string;
  /** Narrowest first. */
  readonly choices: readonly OfferChoice[];
  readonly defaultChoice: OfferChoice['id'];
};

export type OfferedGroup = Exclude<CommandGroup, 'read' | 'gated'>;

/** The bounds of the built-in rule that lets read-only commands and gated git run inside the project. */
export const READ_ONLY_BOUNDS: BoundSet = { groups: ['read', 'gated'] };
export const OFFERED_GROUPS: readonly OfferedGroup[] = ['edit', 'git', 'build'];
export const GROUP_DESCRIPTIONS: Record<CommandGroup, string> = {
  read: 'read-only commands',
  edit: 'edits in this project',
  git: 'local git that loses nothing',
  gated: 'git through Countersign',
  build: "this project's test and build scripts",
};

const EDIT_COMMANDS_DESCRIPTION = 'commands that edit files in this project';

/** More would not be read before the click. */
const MAX_PATTERN_COUNT = 8;
const MAX_DIRECTORY_COUNT = 3;

function createCommandRule(bounds: BoundSet, description: string): OfferedRule {
  return { capability: hostCommand.id, bounds, description };
}

function createEditRule(bounds: BoundSet, description: string): OfferedRule {
  return { capability: hostFileEdit.id, bounds, description };
}

export function createGroupRules(groups: readonly OfferedGroup[]): OfferedRule[] {
  return OFFERED_GROUPS.filter((group) => groups.includes(group)).flatMap((group) => [
    ...(group === 'edit' ? [createEditRule({ paths: ['**'] }, GROUP_DESCRIPTIONS.edit)] : []),
    createCommandRule(
      { groups: [group] },
      group === 'edit' ? EDIT_COMMANDS_DESCRIPTION : GROUP_DESCRIPTIONS[group],
    ),
  ]);
}

/** Some rules with the phrases that describe them. */
interface Grant {
  readonly rules: readonly OfferedRule[];
  readonly phrases: readonly string[];
  readonly runsProjectCode: boolean;
}

function createGrant(rule: OfferedRule, runsProjectCode = false): Grant {
  return { rules: [rule], phrases: [rule.description], runsProjectCode };
}

function createGroupGrant(groups: readonly OfferedGroup[]): Grant {
  const phrases = OFFERED_GROUPS.filter((group) => groups.includes(group)).map(
    (group) => GROUP_DESCRIPTIONS[group],
  );
  return { rules: createGroupRules(groups), phrases, runsProjectCode: groups.includes('build') };
}

function removeDuplicates<Item>(
  items: readonly Item[],
  toKey: (item: Item) => unknown = (item) => item,
): Item[] {
  return [...new Map(items.map((item) => [JSON.stringify(toKey(item)), item])).values()];
}

/** Undefined if one of `grants` cannot be expressed. */
function createChoice(
  id: OfferChoice['id'],
  grants: readonly (Grant | undefined)[],
): OfferChoice | undefined {
  if (!grants.every((grant) => grant !== undefined)) return undefined;
  const phrases = removeDuplicates(grants.flatMap((grant) => grant.phrases));
  if (phrases.length === 0 || phrases.length > MAX_PATTERN_COUNT) return undefined;
  return {
    id,
    description: formatList(phrases),
    rules: removeDuplicates(grants.flatMap((grant) => grant.rules)),
    runsProjectCode: grants.some((grant) => grant.runsProjectCode),
  };
}

/** Of choices with the same rules it keeps the first. The default is the first of `preferences` that exists. */
function createOffer(
  project: string,
  candidates: readonly (OfferChoice | undefined)[],
  preferences: readonly OfferChoice['id'][],
): RuleOffer | null {
  const available = candidates.filter((choice) => choice !== undefined);
  const choices = available.filter(
    (choice) => choice === available.find((other) => other.description === choice.description),
  );
  const preferred = preferences.flatMap((id) => available.filter((choice) => choice.id === id))[0];
  const defaultChoice = choices.find((choice) => choice.description === preferred?.description)?.id;
  return defaultChoice ? { project, choices, defaultChoice } : null;
}

function listOutsideDirectories(paths: readonly PathAccess[], access: PathAccess['access']): string[] {
  const directories = removeDuplicates(
    paths.flatMap((path) => (path.access === access && path.outside) || []),
  );
  return directories.filter(
    (inner) => !directories.some((outer) => outer !== inner && isInDirectory(outer, inner)),
  );
}

/** The bounds that let a rule reach the paths of `part` outside the project, and the words for them. */
function describeOutsideAccess({ paths = [] }: CommandPart): { bounds: BoundSet; suffix: string } {
  const written = listOutsideDirectories(paths, 'write');
  const read = listOutsideDirectories(paths, 'read').filter((directory) => !written.includes(directory));
  const suffix = [
    read.length > 0 ? ` reading in ${formatList(read)}` : '',
    written.length > 0 ? ` changing files in ${formatList(written)}` : '',
  ].filter(Boolean);
  const bounds = {
    ...(suffix.length > 0 && { read_directories: [...read, ...written] }),
    ...(written.length > 0 && { write_directories: written }),
  };
  return { bounds, suffix: suffix.length > 0 ? ` (also${suffix.join(' and')})` : '' };
}

/** The other repositories in which `paths` are written. */
function listRepositories(paths: readonly PathAccess[]): string[] {
  return listOutsideDirectories(
    paths.filter((path) => path.in_repository),
    'write',
  );
}

function leavesProject({ paths = [] }: CommandPart): boolean {
  return paths.some(({ outside }) => outside !== undefined);
}

function createPatternGrant(part: CommandPart, length: number | undefined): Grant | undefined {
  const pattern: ArgvPattern = { tokens: part.argv.slice(0, length), prefix: length !== undefined };
  if (pattern.tokens.length === 0 || pattern.tokens.includes(OMITTED_TOKEN)) return undefined;
  const { bounds, suffix } = describeOutsideAccess(part);
  const description = `“${argvType.describeConstraint([pattern]).join('')}”${suffix}`;
  return createGrant(
    createCommandRule({ commands: [pattern], ...bounds }, description),
    part.runs === 'project_code',
  );
}

function createPartGroupGrant(part: CommandPart): Grant | undefined {
  const { group } = part;
  if (!group) return createPatternGrant(part, part.prefix_length);
  if (group !== 'read' && group !== 'gated' && !leavesProject(part)) return createGroupGrant([group]);
  const { bounds, suffix } = describeOutsideAccess(part);
  const description = (group === 'edit' ? EDIT_COMMANDS_DESCRIPTION : GROUP_DESCRIPTIONS[group]) + suffix;
  return createGrant(createCommandRule({ groups: [group], ...bounds }, description), group === 'build');
}

/** Work that spans a second repository needs the same routine commands there. Nothing there runs its code. */
function createDirectoryGrant(directory: string): Grant {
  const description = `edits and local git that loses nothing, in this project and in ${directory}`;
  const bounds = {
    groups: ['read', 'edit', 'git'],
    read_directories: [directory],
    write_directories: [directory],
  };
  const rules = [
    createEditRule({ write_directories: [directory] }, `edits in this project and in ${directory}`),
    createCommandRule(
      bounds,
      `commands that read, edit or use local git in this project and in ${directory}`,
    ),
  ];
  return { rules, phrases: [description], runsProjectCode: false };
}

function createCommandOffer(project: string, allParts: readonly CommandPart[]): RuleOffer | null {
  const paths = allParts.flatMap((part) => part.paths ?? []);
  const directoryCount =
    listOutsideDirectories(paths, 'read').length + listOutsideDirectories(paths, 'write').length;
  if (allParts.some(findBlockingReason) || paths.some(({ outside }) => outside === null)) return null;
  if (directoryCount > MAX_DIRECTORY_COUNT) return null;

  const parts = allParts.filter(
    (part) => (part.group !== 'read' && part.group !== 'gated') || leavesProject(part),
  );
  const isRoutine = parts.some((part) => part.group !== undefined && !leavesProject(part));
  const groupGrants = parts.map(createPartGroupGrant);
  const programGrants = parts.map((part) =>
    part.group ? createPartGroupGrant(part) : createPatternGrant(part, 1),
  );
  const editedDirectories = parts
    .filter(({ group }) => group === 'edit' || group === 'git')
    .flatMap((part) => listRepositories(part.paths ?? []));
  const allGroups = [
    ...(isRoutine ? [createGroupGrant(OFFERED_GROUPS)] : []),
    ...editedDirectories.map(createDirectoryGrant),
  ];
  const isCovered = ({ group, paths: partPaths = [] }: CommandPart): boolean =>
    group !== undefined &&
    group !== 'build' &&
    editedDirectories.length > 0 &&
    partPaths.every(({ outside }) => !outside || outside === editedDirectories[0]);
  const remainingGrants = parts.filter((part) => !isCovered(part)).map(createPartGroupGrant);
  return createOffer(
    project,
    [
      createChoice(
        'exact',
        parts.map((part) => createPatternGrant(part, undefined)),
      ),
      createChoice(
        'prefix',
        parts.map((part) => createPatternGrant(part, part.prefix_length)),
      ),
      createChoice('group', groupGrants),
      createChoice('all_groups', [...allGroups, ...remainingGrants]),
      createChoice('program', [...allGroups, ...programGrants]),
    ],
    ['all_groups', 'group', 'prefix', 'exact'],
  );
}

function createEditOffer(project: string, { target }: EditAnalysis): RuleOffer | null {
  const { path, outside } = target;
  const createEditChoice = (
    id: OfferChoice['id'],
    bounds: BoundSet,
    description: string,
  ): OfferChoice | undefined => createChoice(id, [createGrant(createEditRule(bounds, description))]);
  if (outside === null) return null;
  if (outside !== undefined) {
    const choices = [
      createEditChoice('file', { write_directories: [path] }, `edits in this project and of ${path}`),
      createEditChoice(
        'directory',
        { write_directories: [outside] },
        `edits in this project and in ${outside}`,
      ),
      createChoice('all_groups', listRepositories([target]).map(createDirectoryGrant)),
    ];
    return createOffer(project, choices, ['all_groups', 'directory']);
  }
  const [file = ''] = [pathType.createExactConstraint([path]) ?? []].flat();
  const directoryLength = file.lastIndexOf('/') + 1;
  const directory = path.slice(0, path.lastIndexOf('/') + 1);
  return createOffer(
    project,
    [
      createEditChoice('file', { paths: [file] }, `edits of ${path}`),
      directoryLength > 0
        ? createEditChoice(
            'directory',
            { paths: [`${file.slice(0, directoryLength)}**`] },
            `edits in ${directory}`,
          )
        : undefined,
      createChoice('group', [createGroupGrant(['edit'])]),
      createChoice('all_groups', [createGroupGrant(OFFERED_GROUPS)]),
    ],
    ['all_groups'],
  );
}

/** Null if any part always asks, if there is no project, or if read-only commands are all that it has. */
export function createRuleOffer(capability: string, payload: JsonObject): RuleOffer | null {
  if (capability === hostCommand.id) {
    const analysis = getCommandAnalysis(payload);
    return analysis?.project ? createCommandOffer(analysis.project.root, analysis.parts) : null;
  }
  const analysis = capability === hostFileEdit.id ? getEditAnalysis(payload) : undefined;
  return analysis?.project && !findBlockingReason(analysis)
    ? createEditOffer(analysis.project.root, analysis)
    : null;
}
