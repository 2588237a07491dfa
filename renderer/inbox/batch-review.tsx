import type { ReactNode } from 'react';
import type { ActionDetail } from '../../shared/actions/action.ts';
import { ActionHeader } from '../action/action-header.tsx';
import { getProviderViews } from '../providers/index.ts';
import { Preview } from '../providers/preview.tsx';
import { PauseAgent } from '../agents/pause-agent.tsx';
import {
  Button,
  Callout,
  ErrorBoundary,
  ErrorNote,
  formatCount,
  formatPlural,
  Pane,
  Text,
} from '../ui/index.ts';
import type { Group } from './entries.ts';
import { ExcludedActions } from './excluded-actions.tsx';

interface StepsProps {
  /** What Approve would run, in order. */
  readonly included: readonly ActionDetail[];
  readonly onDrawn: (ids: readonly string[], shown: boolean) => void;
}

interface Props extends StepsProps {
  readonly actions: Group;
  /** The largest set that can be approved. */
  readonly most: number;
  readonly leftOut: readonly ActionDetail[];
  /** Rejection notes, by request id. */
  readonly notes: ReadonlyMap<string, string>;
  readonly error: unknown;
  readonly onUntick: () => void;
}

function Steps({ included, onDrawn }: StepsProps): ReactNode {
  const ids = included.map(({ id }) => id);
  const providers = [...new Set(included.map(({ capability }) => getProviderViews(capability)))];
  const batch = included.length > 1 && providers.length === 1 ? providers[0]?.batch : undefined;
  const notice = batch?.getNotice(included);
  return (
    // One error boundary for all steps, so that a render error in any step also removes the combined diff and disables
    // Approve.
    <ErrorBoundary key={ids.join()}>
      {notice && <p>{notice}</p>}
      <ol className="plain-list stack" aria-label="In order">
        {included.map((action, index) => (
          <li key={action.id} className="inbox-step stack-tight">
            <ActionHeader action={action} step={index + 1} previous={included[index - 1]} />
            {batch ? (
              <batch.StepPreview action={action} previous={included[index - 1]} />
            ) : (
              <Preview action={action} onShown={(shown) => onDrawn([action.id], shown)} />
            )}
          </li>
        ))}
      </ol>
      {batch && <batch.CombinedPreview actions={included} onShown={(shown) => onDrawn(ids, shown)} />}
    </ErrorBoundary>
  );
}

export function BatchReview({
  actions,
  most: maxCount,
  included,
  leftOut: excluded,
  notes,
  error,
  onDrawn,
  onUntick,
}: Props): ReactNode {
  const [{ agent_id }] = actions;
  const annotated = actions.filter(({ id }) => notes.get(id)?.trim());

  return (
    <Pane
      label="Selected requests"
      toolbar={
        <>
          <span className="small muted grow">{formatCount(actions.length)} selected</span>
          {actions.every((action) => action.agent_id === agent_id) && <PauseAgent id={agent_id} />}
          <Button small onClick={onUntick}>
            Clear selection
          </Button>
        </>
      }
    >
      <div className="stack-tight">
        <h2 className="headline">{formatPlural(actions.length, 'request')} together</h2>
        <p className="muted">
          {included.length > 0 &&
            `Approving runs exactly the ${formatCount(included.length)} below, in this order, each with its own receipt. If one fails, those that depend on it come back here. `}
          {actions.length > maxCount && `At most ${maxCount} can be reviewed and approved together. `}
          Rejecting ends every selected request.
        </p>
      </div>
      <ErrorNote error={error} />
      {annotated.length > 0 && (
        <Callout tone="neutral" title="If you reject, each of these gets its own note">
          <ul>
            {annotated.map(({ id, title }) => (
              <li key={id}>
                <span className="muted">
                  <Text>{title}</Text>:
                </span>{' '}
                <Text>{notes.get(id) ?? ''}</Text>
              </li>
            ))}
          </ul>
        </Callout>
      )}
      <ExcludedActions actions={excluded} all={included.length === 0} />
      <Steps included={included} onDrawn={onDrawn} />
    </Pane>
  );
}
