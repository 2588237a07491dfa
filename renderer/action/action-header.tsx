import './action-header.css';
import { Bot } from 'lucide-react';
import type { ReactNode } from 'react';
import type { ActionDetail, Flag, Origin } from '../../shared/actions/action.ts';
import { navigateTo } from '../navigation.ts';
import { SessionBar } from '../sessions/session-controls.tsx';
import { ActionSessionLabel } from '../sessions/session-label.tsx';
import { Flags, LinkButton, Text, Time } from '../ui/index.ts';
import { AgentClaim } from './agent-claim.tsx';
import { useMissionTitles } from './mission-titles.ts';

const ORIGINS: Readonly<Record<Origin, string>> = {
  interactive: '',
  scheduled: ' on a schedule',
  webhook: ' from a webhook',
  action_step: ' from an action step',
};

const REQUESTER_FIELDS = ['agent_id', 'origin', 'mission_id'] as const;

/** Rewrites the flag in the second person. The stored message also goes to the agent, so it uses the third. */
function toUserFacingFlag(flag: Flag): Flag {
  return flag.code === 'edited' ? { ...flag, message: 'You edited the agent’s original request.' } : flag;
}

/** While an email is pending, its envelope shows which recipients are new now; the flag reflects proposal time. */
function getVisibleFlags({ flags, status, hold }: ActionDetail): Flag[] {
  return flags
    .filter(({ code }) => code !== 'new_recipient' || status !== 'awaiting_approval')
    .filter(({ code }) => code !== hold?.code)
    .map(toUserFacingFlag);
}

function MissionLink({ id }: { readonly id: string }): ReactNode {
  const title = useMissionTitles().get(id) ?? id;
  return (
    <>
      {' '}
      in the mission{' '}
      <LinkButton onClick={() => navigateTo('missions', id)}>
        <Text>{title}</Text>
      </LinkButton>
    </>
  );
}

function RequesterLine({ action }: { readonly action: ActionDetail }): ReactNode {
  return (
    <p className="action-asker muted">
      <Bot aria-hidden />
      <span>
        <strong>
          <Text>{action.agent_name}</Text>
        </strong>{' '}
        asked <Time value={action.asked_at} relative />
        {ORIGINS[action.origin]}
        {action.run && ' from a sandboxed run'}
        {action.mission_id && <MissionLink id={action.mission_id} />}
      </span>
    </p>
  );
}

interface Props {
  readonly action: ActionDetail;
  /** In a batch: this step's position, and the previous action, whose requester is not repeated. */
  readonly step?: number;
  readonly previous?: ActionDetail;
}

/** The action's title, requester, reason and flags. */
export function ActionHeader({ action, step, previous }: Props): ReactNode {
  const title = <Text>{action.title}</Text>;
  const isSameRequester = REQUESTER_FIELDS.every((field) => action[field] === previous?.[field]);
  return (
    <div className="stack">
      <div className="stack-tight">
        {step ? (
          <h3>
            <span className="muted">{step}.</span> {title}
          </h3>
        ) : (
          <h2 className="headline">{title}</h2>
        )}
        {!isSameRequester && <RequesterLine action={action} />}
        {step ? <ActionSessionLabel action={action} /> : <SessionBar action={action} />}
      </div>
      <AgentClaim reason={action.reason} />
      <Flags flags={getVisibleFlags(action)} />
    </div>
  );
}
