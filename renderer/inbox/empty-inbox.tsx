import { CircleQuestionMark, Inbox } from 'lucide-react';
import type { ReactNode } from 'react';
import type { ActionSummary } from '../../shared/actions/action.ts';
import { useCall } from '../bridge.ts';
import { navigateTo } from '../navigation.ts';
import { Button, createLazyComponent, EmptyState, formatPlural } from '../ui/index.ts';

const GettingStarted = createLazyComponent(
  async () => (await import('./getting-started.tsx')).GettingStarted,
);

function Idle(): ReactNode {
  const agents = useCall('agents.list');
  const groups = useCall('accounts.list');
  const preferences = useCall('preferences.get');
  const info = useCall('app.info');
  if ([agents, groups, preferences, info].some(({ isPending }) => isPending)) return null;

  // A practice workspace starts with a paired agent and sample requests.
  if (info.data?.practice === false && preferences.data?.checklist_dismissed === false) {
    const isPaired = agents.data?.some(({ status }) => status !== 'revoked') ?? false;
    return <GettingStarted isPaired={isPaired} isReceiptVerified={preferences.data.receipt_verified} />;
  }
  const connected = groups.data?.some(({ accounts }) => accounts.length > 0) ?? false;
  return (
    <EmptyState
      icon={Inbox}
      title="Nothing waits for you"
      actions={
        connected ? (
          <Button onClick={() => navigateTo('history')}>See what was done</Button>
        ) : (
          <Button onClick={() => navigateTo('connections')}>Connect mail or GitHub</Button>
        )
      }
    >
      When an agent asks to act in your name, its request appears here.
    </EmptyState>
  );
}

export function EmptyInbox({ actions }: { readonly actions: readonly ActionSummary[] }): ReactNode {
  const unknown = actions.filter(({ status }) => status === 'outcome_unknown');
  const [first] = unknown;
  if (!first) return <Idle />;
  return (
    <EmptyState
      icon={CircleQuestionMark}
      title={`${formatPlural(unknown.length, 'outcome is', 'outcomes are')} unknown`}
      actions={<Button onClick={() => navigateTo('inbox', first.id)}>Look into it</Button>}
    >
      Nothing else waits for you.
    </EmptyState>
  );
}
