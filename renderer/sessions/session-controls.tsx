import { CircleStop, Pause, Play } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import type { ActionSummary } from '../../shared/actions/action.ts';
import { formatSessionLabel, getSessionKey, type SessionSummary } from '../../shared/sessions/session.ts';
import { useCall, useCommand } from '../bridge.ts';
import { Badge, Button, FormDialog, showToast, Text } from '../ui/index.ts';
import { showSession } from './route.ts';
import { ActionSessionLabel } from './session-label.tsx';

interface Props {
  readonly session: SessionSummary;
}

function EndSessionDialog({ session, onClose }: Props & { readonly onClose: () => void }): ReactNode {
  const setStatus = useCommand('sessions.set-status', { inlineError: true, onSuccess: onClose });
  return (
    <FormDialog
      danger
      title="End this session?"
      submit="End session"
      command={setStatus}
      onClose={onClose}
      onSubmit={() => setStatus.mutate({ key: session.key, status: 'ended' })}
    >
      <p>
        Every waiting and later call of <Text>{session.agent_name}</Text>’s session{' '}
        <Text>{formatSessionLabel(session.key)}</Text> will be denied. This cannot be undone. A command that
        is already running is not stopped, and the agent’s other sessions go on.
      </p>
    </FormDialog>
  );
}

export function SessionControls({ session }: Props): ReactNode {
  const [isEnding, setEnding] = useState(false);
  const setStatus = useCommand('sessions.set-status', {
    onSuccess: (_, { key, status }) =>
      status === 'paused' &&
      showToast('Session paused', {
        detail: 'Its calls are denied until you resume it.',
        action: { label: 'Show it', run: () => showSession(key) },
      }),
  });
  const { key, status } = session;
  if (status === 'ended') return <Badge>Session ended</Badge>;
  const isPaused = status === 'paused';
  return (
    <>
      {isPaused && <Badge tone="warning">Paused</Badge>}
      <Button
        small
        icon={isPaused ? Play : Pause}
        onClick={() => setStatus.mutate({ key, status: isPaused ? 'active' : 'paused' })}
      >
        {isPaused ? 'Resume session' : 'Pause session'}
      </Button>
      <Button small icon={CircleStop} aria-label="End session…" onClick={() => setEnding(true)}>
        End…
      </Button>
      {isEnding && <EndSessionDialog session={session} onClose={() => setEnding(false)} />}
    </>
  );
}

/** An action's project, branch and session, with the controls of that session. */
export function SessionBar({ action }: { readonly action: ActionSummary }): ReactNode {
  const key = getSessionKey(action);
  const { data: session } = useCall('sessions.detail', { key: key ?? '' }, { enabled: key !== null });
  if (key === null) return <ActionSessionLabel action={action} />;
  return (
    <div className="session-bar row wrap">
      <div className="grow">
        <ActionSessionLabel action={action} />
      </div>
      <div className="row">
        <Button small onClick={() => showSession(key)}>
          Timeline
        </Button>
        {session && <SessionControls key={key} session={session} />}
      </div>
    </div>
  );
}
