/** How the principal's rules apply to commands, edits, an agent's own tools and declared classes. */
import type { JsonObject } from '../../json.ts';
import { createArgumentOffer } from '../../policy/argument-offer.ts';
import { defineBound, toValueList, type BoundSet } from '../../policy/bound.ts';
import { patternsSchema } from '../../policy/constraint.ts';
import { ARGUMENT_BOUNDS, nameListType, type ArgumentAttributes } from '../../policy/arguments.ts';
import { argvType, type ArgvPattern } from '../../policy/constraints/argv.ts';
import { hostType } from '../../policy/constraints/host.ts';
import type { CapabilityDescriptor } from '../../policy/descriptor.ts';
import { PROJECT_CODE_WARNING, type Offer, type RuleDescriptor } from '../../policy/rule-descriptor.ts';
import { formatList } from '../../text/format.ts';
import type { CommandGroup } from './analysis.ts';
import { getCommandAnalysis, getEditAnalysis, type HostAttributes } from './bounds.ts';
import { declaredCapabilitySchema, hostToolCall, type ToolCallPayload } from './capabilities.ts';
import {
  createGroupRules,
  createRuleOffer,
  GROUP_DESCRIPTIONS,
  OFFERED_GROUPS,
  READ_ONLY_BOUNDS,
  type OfferedGroup,
  type OfferedRule,
} from './offer.ts';
import { canRunProjectCode } from './project-code.ts';

type HostBounds = {
  readonly commands?: readonly ArgvPattern[];
  readonly groups?: readonly CommandGroup[];
  readonly paths?: readonly string[];
};

/** Index keys hold at most this many leading tokens or path segments. */
const KEY_DEPTH = 4;

function toKey(tokens: readonly string[]): string {
  return tokens.slice(0, KEY_DEPTH).join('\0');
}

function listPrefixKeys(tokens: readonly string[]): string[] {
  return ['', ...tokens.slice(0, KEY_DEPTH).map((_, index) => toKey(tokens.slice(0, index + 1)))];
}

function formatAlternatives(items: readonly string[]): string {
  return formatList(items, 'or');
}

function describeCommandBounds(bounds: BoundSet): string | undefined {
  const { commands, groups } = bounds as HostBounds;
  if (Object.keys(bounds).length > 1) return undefined;
  if (commands) return formatAlternatives(argvType.describeConstraint(commands).map((text) => `“${text}”`));
  const descriptions = groups?.map((group) =>
    group === 'edit' ? 'commands that edit files in this project' : GROUP_DESCRIPTIONS[group],
  );
  return descriptions && formatAlternatives(descriptions);
}

function listCommandWarnings({ commands, groups }: HostBounds): string[] {
  if (groups) return groups.includes('build') ? [PROJECT_CODE_WARNING] : [];
  if (!commands) return ['It allows every program, except commands that are flagged.', PROJECT_CODE_WARNING];
  const allowsProgram = commands.some(({ tokens, prefix }) => prefix && tokens.length === 1);
  return [
    ...(allowsProgram ? ['It allows a program with any arguments, except commands that are flagged.'] : []),
    ...(commands.some(canRunProjectCode) ? [PROJECT_CODE_WARNING] : []),
  ];
}

function createOfferWithGroups(
  capability: string,
  payload: JsonObject,
  groups: readonly string[],
): Offer | null {
  const offer = createRuleOffer(capability, payload);
  if (!offer) return null;
  const choices = offer.choices.map((choice) => {
    const included = new Set(choice.rules.map((rule) => JSON.stringify([rule.capability, rule.bounds])));
    const listMissingRules = (group: OfferedGroup): OfferedRule[] =>
      createGroupRules([group]).filter(
        (rule) => !included.has(JSON.stringify([rule.capability, rule.bounds])),
      );
    const added = OFFERED_GROUPS.filter(
      (group) => groups.includes(group) && listMissingRules(group).length > 0,
    );
    return {
      ...choice,
      description: [choice.description, ...added.map((group) => GROUP_DESCRIPTIONS[group])].join(', and '),
      rules: [...choice.rules, ...added.flatMap(listMissingRules)],
    };
  });
  return { ...offer, choices };
}

export const commandRules: RuleDescriptor<HostAttributes> = {
  subject: 'commands',
  describeBounds: describeCommandBounds,
  listWarnings: listCommandWarnings,
  extractProject(payload) {
    const analysis = getCommandAnalysis(payload);
    return analysis && (analysis.project?.root ?? null);
  },
  isLocal: (payload) =>
    getCommandAnalysis(payload)?.parts.every(({ group }) => group !== undefined && group !== 'build') ??
    false,
  createOffer: createOfferWithGroups,
  indexing: {
    listRuleKeys: ({ commands }: HostBounds) => commands?.map(({ tokens }) => toKey(tokens)),
    listPartKeys: ({ spellings }) => spellings?.flatMap(listPrefixKeys),
  },
  builtInRules: { read_only_commands: READ_ONLY_BOUNDS },
};

function listLiteralSegments(glob: string): string[] {
  const segments = glob.split('/');
  const wildcardIndex = segments.findIndex((segment) => /[*?\\]/.test(segment));
  return wildcardIndex < 0 ? segments : segments.slice(0, wildcardIndex);
}

export const fileEditRules: RuleDescriptor<HostAttributes> = {
  subject: 'edits',
  describeBounds(bounds) {
    const { paths = ['**'], ...others } = bounds as HostBounds;
    if (Object.keys(others).length > 0) return undefined;
    return paths.includes('**')
      ? 'edits of any file in the project'
      : `edits of ${formatAlternatives(paths)}`;
  },
  extractProject(payload) {
    const analysis = getEditAnalysis(payload);
    return analysis && (analysis.project?.root ?? null);
  },
  isLocal: () => true,
  createOffer: createOfferWithGroups,
  indexing: {
    listRuleKeys: ({ paths }: HostBounds) => paths?.map((glob) => toKey(listLiteralSegments(glob))),
    listPartKeys: ({ paths: [target] = [] }) =>
      target && target.outside === undefined ? listPrefixKeys(target.path.split('/')) : undefined,
  },
};

export interface ToolCallAttributes extends ArgumentAttributes {
  readonly tool?: string;
  /** The host of a `WebFetch`. */
  readonly host?: string;
}

/** The tools that change a file. They are `host.tool.call` only if they delete it or no diff can show the change. */
const FILE_TOOLS =
  /^(?:write|write_file|create|(?:multi|notebook)?edit|(?:str)?replace|(?:apply_)?patch|delete)$/i;

const fetchHostsBound = defineBound({
  name: 'hosts',
  type: hostType,
  schema: patternsSchema,
  selectValues: ({ host }: ToolCallAttributes) => toValueList(host),
  words: { present: 'fetching from' },
  form: { kind: 'patterns', label: 'Hosts (of WebFetch)', placeholder: '*.example.org' },
});

function extractFetchHost({ tool, arguments: { url } }: ToolCallPayload): string | undefined {
  if (tool !== 'WebFetch' || typeof url !== 'string' || !URL.canParse(url)) return undefined;
  const { protocol, host } = new URL(url);
  return /^https?:$/.test(protocol) && !host.includes('*') ? host : undefined;
}

/** A rule on the arguments of a file tool would bypass the checks on the paths of edits, so none is offered. */
function createToolCallOffer(capability: string, payload: ToolCallPayload): Offer | null {
  const tools = [payload.tool];
  if (FILE_TOOLS.test(payload.tool)) return null;
  if (payload.tool !== 'WebFetch') return createArgumentOffer(capability, payload.arguments, { tools });
  const host = extractFetchHost(payload);
  if (!host) return null;
  const choices = [{ id: 'host', rules: [{ capability, bounds: { tools, hosts: [host] } }] }];
  return { project: null, choices, defaultChoice: 'host' };
}

export const toolsBound = defineBound({
  name: 'tools',
  type: nameListType,
  schema: patternsSchema.describe('The names of tools in the agent program'),
  selectValues: ({ tool }: ToolCallAttributes) => toValueList(tool),
  words: { present: 'named' },
  form: { kind: 'patterns', label: 'Tools' },
});

export const toolCallDescriptor: CapabilityDescriptor<ToolCallAttributes> = {
  id: hostToolCall.id,
  bounds: [toolsBound, fetchHostsBound, ...ARGUMENT_BOUNDS],
  extractPayloadAttributes: (payload: ToolCallPayload) => [{ ...payload, host: extractFetchHost(payload) }],
  rules: {
    subject: 'an agent’s own tools',
    listWarnings: () => ['Countersign does not analyse what this tool does with its arguments.'],
    createOffer: createToolCallOffer,
  },
};

/** The descriptor of a declared class, or undefined if `id` cannot name one. */
export function describeDeclaredCapability(id: string): CapabilityDescriptor<ArgumentAttributes> | undefined {
  if (!declaredCapabilitySchema.shape.id.safeParse(id).success) return undefined;
  return {
    id,
    bounds: ARGUMENT_BOUNDS,
    extractPayloadAttributes: (payload: JsonObject) => [{ arguments: payload }],
    clause: { verb: `Call ${id}`, isWrite: true, isOptIn: true },
    rules: {
      subject: `calls of ${id}`,
      createOffer: (capability, payload) => createArgumentOffer(capability, payload),
    },
  };
}
