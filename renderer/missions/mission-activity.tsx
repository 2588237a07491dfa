import { useState, type ReactNode } from 'react';
import type { ActionSummary } from '../../shared/actions/action.ts';
import { useCall } from '../bridge.ts';
import { navigateTo } from '../navigation.ts';
import { Button, Section, StatusPill, Text, Time } from '../ui/index.ts';

const SHOWN_AT_FIRST = 6;

function hasStandingApproval({ decided_by, status }: ActionSummary): boolean {
  return decided_by !== null && decided_by !== 'click' && status !== 'revoked';
}

function ActionList({ actions }: { readonly actions: readonly ActionSummary[] }): ReactNode {
  const [all, setAll] = useState(false);
  return (
    <>
      <ul className="plain-list mission-actions">
        {(all ? actions : actions.slice(0, SHOWN_AT_FIRST)).map((action) => (
          <li key={action.id}>
            <button
              type="button"
              className="row"
              onClick={() =>
                navigateTo(action.status === 'awaiting_approval' ? 'inbox' : 'history', action.id)
              }
            >
              <span className="grow">
                <Text>{action.title}</Text>
                {action.ending && (
                  <div className="small muted">
                    <Text>{action.ending.message}</Text>
                  </div>
                )}
              </span>
              <span className="small muted">
                <Time value={action.created_at} relative />
              </span>
              <StatusPill action={action} />
            </button>
          </li>
        ))}
      </ul>
      {!all && actions.length > SHOWN_AT_FIRST && (
        <div>
          <Button small onClick={() => setAll(true)}>
            Show the latest {actions.length}
          </Button>
        </div>
      )}
    </>
  );
}

/** What was done under a mission and those below it. */
export function MissionActivity({ id }: { readonly id: string }): ReactNode {
  const actions = useCall('missions.activity', { id }).data;
  if (!actions) return null;
  const unasked = actions.filter(hasStandingApproval);
  const others = actions.filter((action) => !hasStandingApproval(action));
  return (
    <>
      <Section title="Ran without a click">
        {unasked.length > 0 ? <ActionList actions={unasked} /> : <p className="muted">Nothing so far.</p>}
      </Section>
      {others.length > 0 && (
        <Section title="Asked, or did not run">
          <ActionList actions={others} />
        </Section>
      )}
    </>
  );
}
