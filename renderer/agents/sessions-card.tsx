import { MessagesSquare } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import type { SessionSummary } from '../../shared/sessions/session.ts';
import { useMissionTitles } from '../action/mission-titles.ts';
import { useCall } from '../bridge.ts';
import { Button, Card, formatPlural, Text, Time } from '../ui/index.ts';
import { showSession } from '../sessions/route.ts';
import { SessionControls } from '../sessions/session-controls.tsx';
import { SessionLabel } from '../sessions/session-label.tsx';

function SessionItem({ session }: { readonly session: SessionSummary }): ReactNode {
  const { key, agent_name, location, action_count, last_active_at, mission_id } = session;
  const missionTitle = useMissionTitles().get(mission_id ?? '');
  return (
    <li className="row wrap">
      <div className="grow">
        <p>
          <Text>{agent_name}</Text>{' '}
          <span className="small muted">
            {formatPlural(action_count, 'call')}, the last <Time value={last_active_at} relative />
            {missionTitle && <Text>{`, in the mission “${missionTitle}”`}</Text>}
          </span>
        </p>
        <SessionLabel location={location} sessionKey={key} />
      </div>
      <div className="row">
        <Button small variant="ghost" onClick={() => showSession(key)}>
          Timeline
        </Button>
        <SessionControls session={session} />
      </div>
    </li>
  );
}

/** A session keeps its position while the card is shown, so that no row moves under the pointer. */
export function SessionsCard(): ReactNode {
  const sessions = useCall('sessions.list').data ?? [];
  const [keys, setKeys] = useState<readonly string[]>([]);
  const newKeys = sessions.map(({ key }) => key).filter((key) => !keys.includes(key));
  if (newKeys.length > 0) setKeys([...keys, ...newKeys]);
  if (sessions.length === 0) return null;
  return (
    <Card
      icon={MessagesSquare}
      title="Sessions"
      description="The latest conversations in your agent programs. Each program names its own sessions, so to stop an agent that you distrust, pause the agent."
    >
      <ul className="session-list">
        {sessions
          .toSorted((a, b) => keys.indexOf(a.key) - keys.indexOf(b.key))
          .map((session) => (
            <SessionItem key={session.key} session={session} />
          ))}
      </ul>
    </Card>
  );
}
