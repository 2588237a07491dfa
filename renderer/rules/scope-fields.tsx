import { useId, type ReactNode } from 'react';
import { useCall } from '../bridge.ts';
import type { Editing } from '../policy/editable-list.tsx';
import { Select, TextField } from '../ui/index.ts';
import { ExpirySelect } from './expiry-select.tsx';
import type { RuleScope } from './rule-form.ts';

/** A null `value` is labelled `nullLabel`. */
export function AgentSelect({
  value,
  onChange,
  nullLabel,
}: Editing<string | null> & { readonly nullLabel: string }): ReactNode {
  const agents = (useCall('agents.list').data ?? []).filter(
    ({ id, status }) => status !== 'revoked' || id === value,
  );
  const options = [
    { value: '', label: nullLabel },
    ...agents.map(({ id, name }) => ({ value: id, label: name })),
  ];
  return (
    <Select label="Agent" options={options} value={value ?? ''} onChange={(id) => onChange(id || null)} />
  );
}

/** An absolute path, with the known projects as completions. */
export function ProjectField(
  props: Editing<string> & { readonly label: string; readonly placeholder: string },
): ReactNode {
  const listId = useId();
  const projects = useCall('rules.list').data?.projects ?? [];
  return (
    <>
      <TextField mono list={listId} {...props} />
      <datalist id={listId}>
        {projects.map((project) => (
          <option key={project} value={project} />
        ))}
      </datalist>
    </>
  );
}

export function ScopeFields({
  value: scope,
  onChange,
  hasProject,
}: Editing<RuleScope> & { readonly hasProject: boolean }): ReactNode {
  return (
    <div className="rule-fields">
      {hasProject && (
        <ProjectField
          label="Project"
          placeholder="Every project"
          value={scope.project ?? ''}
          onChange={(path) => onChange({ ...scope, project: path || null })}
        />
      )}
      <AgentSelect
        nullLabel="Every agent"
        value={scope.agent_id}
        onChange={(agent_id) => onChange({ ...scope, agent_id })}
      />
      <ExpirySelect value={scope.expires_at} onChange={(expires_at) => onChange({ ...scope, expires_at })} />
    </div>
  );
}
