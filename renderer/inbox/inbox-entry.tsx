import { Bot, CircleQuestionMark, Target } from 'lucide-react';
import { memo, type ReactNode } from 'react';
import type { ActionSummary } from '../../shared/actions/action.ts';
import { getCapabilityIcon } from '../providers/index.ts';
import { useMissionTitles } from '../action/mission-titles.ts';
import { ActionRow } from '../action/row.tsx';
import { Badge, formatCount, StatusPill, Text, Time } from '../ui/index.ts';
import type { Entry, Group } from './entries.ts';
import { Expiry } from './expiry.tsx';

type TickGroup = (member: ActionSummary) => void;

function MissionTitle({ id }: { readonly id: string }): ReactNode {
  return <Text>{useMissionTitles().get(id) ?? 'a mission'}</Text>;
}

function GroupHeading({
  actions,
  onTick,
}: {
  readonly actions: Group;
  readonly onTick: TickGroup;
}): ReactNode {
  const [first] = actions;
  return (
    <>
      <span className="truncate">
        <Text>{first.agent_name}</Text>
        {first.mission_id && (
          <>
            {' · '}
            <MissionTitle id={first.mission_id} />
          </>
        )}
      </span>
      {actions.length > 1 && (
        <span className="inbox-select-group" onClick={() => onTick(first)}>
          Select {formatCount(actions.length)}
        </span>
      )}
    </>
  );
}

function RequesterName({ name }: { readonly name: string }): ReactNode {
  return (
    <span className="truncate grow">
      <Text>{name}</Text>
    </span>
  );
}

/** Memoised, so that an arrival does not render every row in view again. */
const RequestRow = memo(function RequestRow({ action }: { readonly action: ActionSummary }): ReactNode {
  const { capability, title, flags, agent_name, asked_at, expires_at } = action;
  return (
    <ActionRow icon={getCapabilityIcon(capability)} title={title} flags={flags} source={action}>
      <RequesterName name={agent_name} />
      <Expiry at={expires_at}>
        <Time value={asked_at} relative />
      </Expiry>
    </ActionRow>
  );
});

export function InboxEntry({
  entry,
  onTickGroup,
}: {
  readonly entry: Entry;
  readonly onTickGroup: TickGroup;
}): ReactNode {
  switch (entry.kind) {
    case 'section':
      return entry.title;
    case 'group':
      return <GroupHeading actions={entry.actions} onTick={onTickGroup} />;
    case 'request':
      return <RequestRow action={entry.action} />;
    case 'unknown':
      return (
        <ActionRow icon={CircleQuestionMark} title={entry.action.title} source={entry.action}>
          <RequesterName name={entry.action.agent_name} />
          <StatusPill action={entry.action} />
        </ActionRow>
      );
    case 'mission':
      return (
        <ActionRow icon={Target} title={entry.mission.title}>
          <RequesterName name={entry.mission.agent_name} />
          {entry.mission.status === 'suspended' ? (
            <Badge tone="warning">Suspended</Badge>
          ) : (
            <Time value={entry.mission.created_at} relative />
          )}
        </ActionRow>
      );
    case 'pairing':
      return (
        <ActionRow icon={Bot} title={entry.pairing.name}>
          <span className="grow">Asks to pair</span>
          <Expiry at={entry.pairing.expires_at} />
        </ActionRow>
      );
  }
}
