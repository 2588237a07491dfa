import './command-parts.css';
import type { ReactNode } from 'react';
import type { PolicyEffect } from '../../../shared/policy/rule.ts';
import { formatTokens } from '../../../shared/policy/constraints/argv.ts';
import {
  findBlockingReason,
  omitContainedReasons,
  type CommandPart,
  type RiskCode,
} from '../../../shared/providers/host/analysis.ts';
import { useCall } from '../../bridge.ts';
import { Badge, Section, Text, type Tone } from '../../ui/index.ts';

interface Props {
  readonly command: string;
  readonly parts: readonly CommandPart[];
  /** What the rules give each part now. It is empty once the action is decided. */
  readonly effects: readonly PolicyEffect[];
  readonly isPending: boolean;
  readonly isSandboxed?: boolean | undefined;
}

interface Verdict {
  readonly label: string;
  readonly tone: Tone;
}

const RISK_VERDICTS: Record<RiskCode, Verdict> = {
  destructive: { label: 'Destructive', tone: 'danger' },
  privileged: { label: 'Privileged', tone: 'danger' },
  countersign_workspace: { label: 'Touches Countersign', tone: 'danger' },
  outward: { label: 'Outward', tone: 'warning' },
  secret_file: { label: 'Secrets', tone: 'warning' },
  runs_later: { label: 'Runs code later', tone: 'warning' },
};
const GROUP_LABELS = {
  read: 'Read-only',
  edit: 'Edits files',
  git: 'Local git',
  build: 'Test or build',
  gated: 'Gated git',
};
const MAX_SOURCE_CHARACTERS = 200;
const MAX_OUTSIDE_PATH_COUNT = 3;

function listOutsidePaths({ paths = [] }: CommandPart): string[] {
  return paths
    .filter(({ outside }) => outside !== undefined)
    .map(
      ({ access, path }) => `It ${access === 'read' ? 'reads' : 'may change'} ${path}, outside the project.`,
    );
}

function findReasonToAsk(part: CommandPart, isSandboxed = false): string | null {
  return findBlockingReason(isSandboxed ? omitContainedReasons(part) : part);
}

function getVerdict(
  part: CommandPart,
  effect: PolicyEffect | undefined,
  { isPending, isSandboxed }: Props,
): Verdict {
  const [risk] = part.risks ?? [];
  if (risk) return RISK_VERDICTS[risk.code];
  const tone = findReasonToAsk(part, isSandboxed) || effect === 'ask' ? 'warning' : 'neutral';
  if (part.runs === 'inline_code') return { label: 'Inline code', tone };
  if (part.unresolved) return { label: 'Unresolved', tone };
  if (effect === 'deny') return { label: 'Denied by a rule', tone: 'danger' };
  const isReadOnly = part.group === 'read' && listOutsidePaths(part).length === 0;
  const allowedLabel = isSandboxed ? 'Allowed in the sandbox' : 'Allowed by a rule';
  if (effect === 'allow') return { label: isReadOnly ? GROUP_LABELS.read : allowedLabel, tone: 'success' };
  if (isPending && (effect === 'ask' || !isReadOnly)) return { label: 'Needs approval', tone: 'info' };
  return { label: part.group ? GROUP_LABELS[part.group] : 'Other', tone: 'neutral' };
}

/** The part as it runs, or its source where it has no argv. */
function formatPart(part: CommandPart, command: string): string {
  const argv = part.full_argv ?? part.argv;
  const [first = '', ...rest] = argv;
  if (/^(?:[<>&|]+|\[\[?)$/.test(first)) return `${first} ${formatTokens(rest)}`;
  if (argv.length > 0) return formatTokens(argv);
  const source = command.slice(part.start, part.end);
  return source.length > MAX_SOURCE_CHARACTERS ? `${source.slice(0, MAX_SOURCE_CHARACTERS)}…` : source;
}

function listNotes(part: CommandPart, previous: CommandPart | undefined, { isSandboxed }: Props): string[] {
  const notes =
    part.risks?.map((risk) => risk.message) ?? listOutsidePaths(part).slice(0, MAX_OUTSIDE_PATH_COUNT);
  const reason = !part.risks && findReasonToAsk(part, isSandboxed);
  if (reason) notes.push(`It always asks, because ${reason}.`);
  else if (!part.risks && part.runs === 'project_code') notes.push("It runs this project's own code.");
  if (part.group === 'gated') notes.push('Countersign reviews what it transfers separately.');
  if (part.cwd !== previous?.cwd) notes.push(`It runs in ${part.cwd ?? 'the original directory'}.`);
  return notes;
}

/** Each simple command with its verdict. Those that need the decision are highlighted. */
export function CommandParts(props: Props): ReactNode {
  const { command, parts, effects, isPending } = props;
  return (
    <Section title="What it runs">
      <ol className="command-parts" aria-label="Parts of the command">
        {parts.map((part, index) => {
          const { label, tone } = getVerdict(part, effects[index], props);
          const needsDecision = isPending && tone !== 'success' && tone !== 'neutral';
          return (
            <li key={index} data-tone={tone} data-needs-decision={needsDecision || undefined}>
              <Text mono>{formatPart(part, command)}</Text>
              <Badge tone={tone}>{label}</Badge>
              {listNotes(part, parts[index - 1], props).map((note) => (
                <p key={note} className="small">
                  <Text>{note}</Text>
                </p>
              ))}
            </li>
          );
        })}
      </ol>
    </Section>
  );
}

export function PendingCommandParts({
  id,
  ...props
}: Pick<Props, 'command' | 'parts' | 'isSandboxed'> & { readonly id: string }): ReactNode {
  const effects = useCall('rules.for-action', { id }).data?.part_effects ?? [];
  return <CommandParts {...props} effects={effects} isPending />;
}
