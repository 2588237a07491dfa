import { Fragment, type ReactNode } from 'react';
import type { ActionSummary } from '../../shared/actions/action.ts';
import { useCall } from '../bridge.ts';
import { navigateTo } from '../navigation.ts';
import { MissionBinding } from './mission-binding.tsx';
import { SessionControls } from '../sessions/session-controls.tsx';
import { SessionLabel } from '../sessions/session-label.tsx';
import {
  Button,
  ErrorNote,
  formatCount,
  formatPlural,
  LinkButton,
  Loaded,
  Pane,
  Section,
  StatusPill,
  Text,
} from '../ui/index.ts';
import { historyCriteria, NO_CRITERIA } from '../history-criteria.ts';
import { DECIDER_LABELS } from './decider.ts';
import { LONG_DATE_FORMAT } from './overview.tsx';
import { useHistoryPages } from './use-history-pages.ts';

const TIME_FORMAT = new Intl.DateTimeFormat(undefined, { timeStyle: 'medium' });

function TimelineEntry({ action }: { readonly action: ActionSummary }): ReactNode {
  const { id, title, status, created_at, decided_by } = action;
  return (
    <li>
      <button
        type="button"
        className="row"
        data-clicked={decided_by === 'click' || undefined}
        onClick={() => navigateTo('history', id)}
      >
        <time className="small muted" dateTime={created_at}>
          {TIME_FORMAT.format(new Date(created_at))}
        </time>
        <span className="truncate grow">
          <Text>{title}</Text>
        </span>
        {status !== 'completed' && <StatusPill action={action} />}
        {decided_by && <span className="session-decider small muted">{DECIDER_LABELS[decided_by]}</span>}
      </button>
    </li>
  );
}

function Timeline({ sessionKey }: { readonly sessionKey: string }): ReactNode {
  const { data, error, hasNextPage, fetchNextPage } = useHistoryPages({ session: sessionKey });
  const actions = data?.pages.flatMap((page) => page.actions) ?? [];
  const days = Map.groupBy(actions, ({ created_at }) => LONG_DATE_FORMAT.format(new Date(created_at)));
  return (
    <>
      <ErrorNote error={error} />
      {[...days].map(([day, dayActions]) => (
        <Fragment key={day}>
          <h4 className="small muted medium">{day}</h4>
          <ol className="session-timeline">
            {dayActions.map((action) => (
              <TimelineEntry key={action.id} action={action} />
            ))}
          </ol>
        </Fragment>
      ))}
      {hasNextPage && <Button onClick={() => void fetchNextPage()}>Show earlier calls</Button>}
    </>
  );
}

export function SessionPane({ sessionKey }: { readonly sessionKey: string }): ReactNode {
  return (
    <Loaded query={useCall('sessions.detail', { key: sessionKey })}>
      {(session) => (
        <Pane
          label="Session"
          toolbar={
            <>
              <span className="grow" />
              <SessionControls session={session} />
            </>
          }
        >
          <div className="stack-tight">
            <h2 className="headline">
              Session of <Text>{session.agent_name}</Text>
            </h2>
            <SessionLabel location={session.location} sessionKey={sessionKey} />
          </div>
          {session.status !== 'ended' && <MissionBinding session={session} />}
          <Section
            title={`${formatPlural(session.action_count, 'call')}, ${formatCount(session.routine_count)} without a click`}
            actions={
              <LinkButton onClick={() => historyCriteria.set({ ...NO_CRITERIA, session: sessionKey })}>
                Filter History by it
              </LinkButton>
            }
          >
            <Timeline sessionKey={sessionKey} />
          </Section>
        </Pane>
      )}
    </Loaded>
  );
}
