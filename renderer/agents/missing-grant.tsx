import type { ReactNode } from 'react';
import { parseAccountKey } from '../../shared/accounts/account.ts';
import { MAIL_READ_CAPABILITIES } from '../../shared/agents/mail-grant.ts';
import type { MissingGrantView } from '../../shared/agents/missing-grant.ts';
import { useCall, useCommand } from '../bridge.ts';
import { navigateTo } from '../navigation.ts';
import { Button, Callout, DecidingButton, showToast, Text } from '../ui/index.ts';

interface Props {
  readonly view: MissingGrantView;
  /** At the top of the window, where it can be dismissed. */
  readonly banner?: boolean;
}

/** Offers the one grant that an agent was refused for. */
export function MissingGrantOffer({ view, banner }: Props): ReactNode {
  const { agent_id, agent_name, list, name } = view;
  const grant = { agent_id, list, name };
  const isMailRead = MAIL_READ_CAPABILITIES.includes(name);
  const policies = useCall('policies.list').data;
  const label = policies?.find(({ capability }) => capability.id === name)?.capability.label ?? name;
  const dismiss = useCommand('agents.dismiss-missing-grant');
  const add = useCommand('agents.add-missing-grant', {
    onSuccess: () => showToast('Granted', { detail: `Tell ${agent_name} to try again.` }),
  });
  return (
    <Callout
      banner={banner}
      role="status"
      actions={
        <>
          {banner && <Button onClick={() => dismiss.mutate(grant)}>Not now</Button>}
          {isMailRead ? (
            banner && <Button onClick={() => navigateTo('agents')}>Open Agents</Button>
          ) : (
            <DecidingButton
              subject={JSON.stringify(grant)}
              busy={add.isPending}
              onDecide={() => add.mutate(grant)}
            >
              Grant
            </DecidingButton>
          )}
        </>
      }
    >
      <Text>{agent_name}</Text> has no grant for{' '}
      {list === 'accounts' && (
        <>
          the account <Text>{parseAccountKey(name).name}</Text>. A grant lets it use its other grants with
          that account.
        </>
      )}
      {list === 'repositories' && (
        <>
          the repository <Text mono>{name}</Text>. A grant lets it read there without asking, and propose
          writes.
        </>
      )}
      {isMailRead && 'reading mail. Edit its grants to choose the accounts and limits.'}
      {list === 'capabilities' && !isMailRead && (
        <>
          “<Text>{label}</Text>”. A grant lets it ask, under your policy for that kind of action.
        </>
      )}
    </Callout>
  );
}
