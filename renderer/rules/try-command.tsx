import { useEffect, useState, type ReactNode } from 'react';
import type { Result } from '../../shared/ipc/contract.ts';
import type { RuleDraft } from '../../shared/policy/saved-rule.ts';
import { getCommandAnalysis } from '../../shared/providers/host/bounds.ts';
import { useCall } from '../bridge.ts';
import { CommandParts } from '../providers/host/command-parts.tsx';
import { Text, TextField } from '../ui/index.ts';
import { EFFECT_DISPLAYS, EffectBadge } from './rule-words.tsx';
import { AgentSelect, ProjectField } from './scope-fields.tsx';

const DEBOUNCE_MS = 200;

function useDebounced(value: string): string {
  const [debounced, setDebounced] = useState(value);
  useEffect(() => {
    const timer = setTimeout(() => setDebounced(value), DEBOUNCE_MS);
    return () => clearTimeout(timer);
  }, [value]);
  return debounced;
}

/** The agent that had made the latest call when the agents were first read. It stays fixed while others work. */
function useLastSeenAgentId(): string | null {
  const agents = useCall('agents.list').data;
  const [agentId, setAgentId] = useState<string | null>(null);
  const latest = agents
    ?.filter(({ status }) => status !== 'revoked')
    .sort((left, right) => (right.last_seen_at ?? '').localeCompare(left.last_seen_at ?? ''))[0];
  if (agentId === null && latest) setAgentId(latest.id);
  return agentId;
}

function CheckResult({ check }: { readonly check: Result<'rules.try'> }): ReactNode {
  const { effect, reason, rules, payload, part_effects } = check;
  const parts = getCommandAnalysis(payload)?.parts ?? [];
  return (
    <>
      <div className="rule-row" role="status" aria-label="Result">
        <EffectBadge effect={effect} />
        <div className="grow">
          <p className="rule-phrase">
            because <Text>{reason}</Text>
          </p>
          {rules.map((rule) => (
            <p key={rule.id} className="small muted rule-phrase">
              Rule: {EFFECT_DISPLAYS[rule.effect].verb} <Text>{rule.description}</Text>
            </p>
          ))}
        </div>
      </div>
      {parts.length > 0 && (
        <CommandParts command={payload['command'] as string} parts={parts} effects={part_effects} isPending />
      )}
    </>
  );
}

/** A dry run of a command as it is typed, with `drafts` as if they were saved. */
export function TryCommand({ drafts }: { readonly drafts?: RuleDraft[] }): ReactNode {
  const list = useCall('rules.list').data;
  const [command, setCommand] = useState('');
  const [typedDirectory, setTypedDirectory] = useState<string>();
  const [selectedAgentId, setSelectedAgentId] = useState<string | null>();
  const [draft] = drafts ?? [];
  const directory = typedDirectory ?? draft?.project ?? list?.projects[0] ?? '';
  const lastSeenAgentId = useLastSeenAgentId();
  const agentId = selectedAgentId === undefined ? (draft?.agent_id ?? lastSeenAgentId) : selectedAgentId;
  const params = {
    command: useDebounced(command.trim()),
    cwd: useDebounced(directory),
    agent_id: agentId ?? undefined,
    drafts,
  };
  const isComplete = params.command !== '' && params.cwd !== '';
  const check = useCall('rules.try', params, { enabled: isComplete, keepPrevious: true });
  const isStale = check.isPlaceholderData || params.command !== command.trim() || params.cwd !== directory;

  return (
    <div className="stack">
      <TextField
        mono
        hideLabel
        label="Command"
        placeholder="npm test && git push"
        value={command}
        onChange={setCommand}
      />
      {command !== '' && (
        <div className="rule-fields">
          <ProjectField
            label="Directory"
            placeholder="The absolute path where it would run"
            value={directory}
            onChange={setTypedDirectory}
          />
          <AgentSelect
            nullLabel="One with no rules of its own"
            value={agentId}
            onChange={setSelectedAgentId}
          />
        </div>
      )}
      {command !== '' && isComplete && (
        <div className="stack" aria-busy={isStale}>
          {check.error ? (
            <p className="toned" data-tone="danger" role="status">
              <Text>{check.error.message}</Text>
            </p>
          ) : (
            check.data && <CheckResult check={check.data} />
          )}
        </div>
      )}
    </div>
  );
}
