import './sessions.css';
import { Folder, GitBranch, ShieldCheck } from 'lucide-react';
import type { ReactNode } from 'react';
import type { ActionSummary } from '../../shared/actions/action.ts';
import { formatRunLabel } from '../../shared/runs/run.ts';
import { formatSessionLabel, getSessionKey, type ActionLocation } from '../../shared/sessions/session.ts';
import { markHiddenCharacters } from '../../shared/text/hidden.ts';
import { useCall } from '../bridge.ts';
import { Text } from '../ui/index.ts';
import { hasLocation } from './has-location.ts';

/** The golden angle, which keeps the hues of similar keys far apart. */
const HUE_STEP = 137;

function computeHue(key: string): number {
  return Array.from(key).reduce(
    (hue, character) => ((hue * 7 + character.charCodeAt(0)) * HUE_STEP) % 359,
    0,
  );
}

export function getProjectName(root: string): string {
  return root.split(/[\\/]/).at(-1) || root;
}

interface Props {
  readonly location: ActionLocation | null | undefined;
  readonly sessionKey: string | null;
  readonly runId?: string | undefined;
}

/** The run, session, project and branch on one line, whose height does not depend on what has loaded. */
export function SessionLabel({ location, sessionKey, runId }: Props): ReactNode {
  return (
    <div className="session-label small muted">
      {runId && (
        <span className="session-run" title="Sandboxed run">
          <ShieldCheck role="img" aria-label="Sandboxed run" />
          {formatRunLabel(runId)}
        </span>
      )}
      {sessionKey !== null && (
        <span className="session-id" title="Session">
          <span
            className="session-swatch"
            style={{ background: `oklch(0.68 0.15 ${computeHue(sessionKey)})` }}
          />
          <span className="truncate">
            <Text>{formatSessionLabel(sessionKey)}</Text>
          </span>
        </span>
      )}
      {location && (
        <span className="session-project" title={markHiddenCharacters(location.project)}>
          <Folder aria-hidden />
          <span className="truncate">
            <Text>{getProjectName(location.project)}</Text>
          </span>
        </span>
      )}
      {location?.branch && (
        <span title={markHiddenCharacters(location.branch)}>
          <GitBranch aria-hidden />
          <span className="truncate">
            <Text>{location.branch}</Text>
          </span>
        </span>
      )}
    </div>
  );
}

/** Renders nothing for an action that can have no run, session or project. */
export function ActionSessionLabel({ action }: { readonly action: ActionSummary }): ReactNode {
  const sessionKey = getSessionKey(action);
  const enabled = sessionKey !== null || hasLocation(action.capability);
  const { data: location } = useCall('history.location', { id: action.id }, { enabled });
  const { run } = action;
  const runLocation = run && { project: run.project, branch: null };
  return (
    (enabled || run) && (
      <SessionLabel location={location ?? runLocation} sessionKey={sessionKey} runId={run?.id} />
    )
  );
}
