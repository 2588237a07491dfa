import { useState, type ReactNode } from 'react';
import { grantsCapability } from '../../shared/agents/agent.ts';
import { AccountGrants } from '../accounts/account-grants.tsx';
import { MAIL_READ_CAPABILITIES } from '../../shared/agents/mail-grant.ts';
import { useCall } from '../bridge.ts';
import { PROVIDER_VIEWS } from '../providers/index.ts';
import type { GrantsProps } from '../providers/views.ts';
import { Checkbox, Segmented, Text } from '../ui/index.ts';

const SCOPES = [
  { value: 'all', label: 'Any kind of action' },
  { value: 'some', label: 'Only these' },
] as const;

const APPROVALS = { always_ask: 'always asks', ask: 'asks first', allow: 'runs without asking' } as const;

function CapabilityGrants({ value, onChange }: GrantsProps): ReactNode {
  // Reading mail has fields of its own.
  const policies = (useCall('policies.list').data ?? []).filter(
    ({ capability }) => !MAIL_READ_CAPABILITIES.includes(capability.id),
  );
  const known = policies.map(({ capability }) => capability.id);
  const all = value.capabilities.includes('*');
  // Patterns and undeclared capabilities must be as visible as the other grants.
  const [initial] = useState(value.capabilities);
  const others = [...new Set([...initial, ...value.capabilities])].filter(
    (entry) => entry !== '*' && !known.includes(entry) && !MAIL_READ_CAPABILITIES.includes(entry),
  );

  // Kept while "Any" is chosen, so that switching back grants nothing new.
  const [lastChosen, setLastChosen] = useState<string[]>();

  function changeScope(scope: 'all' | 'some'): void {
    if (all === (scope === 'all')) return;
    if (!all) setLastChosen(value.capabilities);
    onChange({ ...value, capabilities: all ? (lastChosen ?? known) : ['*'] });
  }

  function setGranted(entry: string, granted: boolean): void {
    const rest = value.capabilities.filter((other) => other !== entry);
    onChange({ ...value, capabilities: granted ? [...rest, entry] : rest });
  }

  return (
    <fieldset className="stack">
      <legend className="field-label">May ask for</legend>
      <Segmented
        label="Kinds of action"
        value={all ? 'all' : 'some'}
        options={SCOPES}
        onChange={changeScope}
      />
      {all ? (
        <p className="small muted">
          Kinds that you add later are included, but not reading mail. A grant lets it ask; what needs your
          approval still waits for it.
        </p>
      ) : (
        <div className="columns">
          {policies.map(({ capability: { id, label, approval }, setting }) => (
            <Checkbox
              key={id}
              label={<Text>{label}</Text>}
              hint={APPROVALS[setting.always_ask || setting.step_up ? 'always_ask' : approval]}
              checked={grantsCapability(value, id)}
              disabled={grantsCapability(value, id) && !value.capabilities.includes(id)}
              onChange={(granted) => setGranted(id, granted)}
            />
          ))}
          {others.map((entry) => (
            <Checkbox
              key={entry}
              label={<Text mono>{entry}</Text>}
              hint={entry.endsWith('*') ? 'all that begin so' : 'not set up yet'}
              checked={value.capabilities.includes(entry)}
              onChange={(granted) => setGranted(entry, granted)}
            />
          ))}
        </div>
      )}
    </fieldset>
  );
}

/** The accounts, and the fields that providers add, such as GitHub's repositories. */
export function ProviderGrants(props: GrantsProps): ReactNode {
  return (
    <>
      <AccountGrants {...props} />
      {PROVIDER_VIEWS.map(({ GrantFields }, index) => GrantFields && <GrantFields key={index} {...props} />)}
    </>
  );
}

/** Edits the capabilities and repositories that an agent is granted. */
export function GrantsEditor({
  value,
  onChange,
  hideProviderGrants,
}: GrantsProps & { readonly hideProviderGrants?: boolean }): ReactNode {
  return (
    <div className="stack">
      <CapabilityGrants value={value} onChange={onChange} />
      {!hideProviderGrants && <ProviderGrants value={value} onChange={onChange} />}
      <Checkbox
        label="May export the whole history"
        hint="For an auditor. It includes every agent’s requests and their content."
        checked={value.audit}
        onChange={(audit) => onChange({ ...value, audit })}
      />
    </div>
  );
}
