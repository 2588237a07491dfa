import type { ReactNode } from 'react';
import { isSameAccountName, listGrantEntries, type AccountGroup } from '../../shared/accounts/account.ts';
import type { OrdinaryGrants } from '../../shared/agents/agent.ts';
import { useCall } from '../bridge.ts';
import { Checkbox, Text } from '../ui/index.ts';

interface Props {
  readonly value: OrdinaryGrants;
  readonly onChange: (grants: OrdinaryGrants) => void;
}

/** The groups in which there is a choice to show. With one account and the default grant there is none. */
function useAccountGroups(grants: OrdinaryGrants): AccountGroup[] {
  return (useCall('accounts.list').data ?? []).filter(
    ({ provider, accounts }) => accounts.some(({ id }) => id !== provider) || grants.accounts?.[provider],
  );
}

function GroupGrants({ group, value, onChange }: Props & { readonly group: AccountGroup }): ReactNode {
  const { provider, label, accounts } = group;
  const entries = listGrantEntries(value, provider, accounts);
  const hasWildcard = entries.includes('*');
  const connectedNames = accounts.map(({ name }) => name);
  const otherNames = entries.filter(
    (entry) => entry !== '*' && !connectedNames.some((name) => isSameAccountName(name, entry)),
  );

  function setGranted(name: string, isGranted: boolean): void {
    // Without the wildcard, the accounts that were shown as ticked stay so.
    const ticked = name === '*' && !isGranted ? [...connectedNames, ...otherNames] : entries;
    const rest = ticked.filter((entry) => !isSameAccountName(entry, name));
    onChange({ ...value, accounts: { ...value.accounts, [provider]: isGranted ? [...rest, name] : rest } });
  }

  return (
    <fieldset className="stack-tight">
      <legend className="field-label">May use these {label} accounts</legend>
      {[...connectedNames, ...otherNames].map((name) => (
        <Checkbox
          key={name}
          label={<Text>{name}</Text>}
          hint={otherNames.includes(name) ? 'not connected' : undefined}
          checked={hasWildcard || entries.some((entry) => isSameAccountName(entry, name))}
          disabled={hasWildcard}
          onChange={(isGranted) => setGranted(name, isGranted)}
        />
      ))}
      <Checkbox
        label={`Every ${label} account, including those that you connect later`}
        checked={hasWildcard}
        onChange={(isGranted) => setGranted('*', isGranted)}
      />
    </fieldset>
  );
}

export function AccountGrants(props: Props): ReactNode {
  return useAccountGroups(props.value).map((group) => (
    <GroupGrants key={group.provider} group={group} {...props} />
  ));
}

/** The granted accounts in words, or null where there is no choice. */
export function useGrantedAccountsText(grants: OrdinaryGrants): string | null {
  const phrases = useAccountGroups(grants).map(({ provider, label, accounts }) => {
    const entries = listGrantEntries(grants, provider, accounts);
    if (entries.includes('*')) return `every ${label} account`;
    return entries.join(', ') || `no ${label} account`;
  });
  return (
    phrases
      .join('; ')
      .replace(/^(?:every|no) /, (word) => word.replace(/^./, (first) => first.toUpperCase())) || null
  );
}
