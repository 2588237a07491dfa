import { ListChecks } from 'lucide-react';
import type { ReactNode } from 'react';
import type { ActionDetail, ActionSummary } from '../../shared/actions/action.ts';
import { AccountSignIn } from '../accounts/account-sign-in.tsx';
import { ActionHeader } from '../action/action-header.tsx';
import { RawPayload } from '../action/raw-payload.tsx';
import { AllowMore } from '../contracts/allow-more.tsx';
import { Preview } from '../providers/preview.tsx';
import { ActionRules } from '../rules/action-rules.tsx';
import { PauseAgent } from '../agents/pause-agent.tsx';
import { Button, Callout, ErrorNote, formatPlural, IconButton, Pane } from '../ui/index.ts';
import { EditButton } from './edit.tsx';
import { Expiry } from './expiry.tsx';
import { HoldCallout } from './hold.tsx';

/** Two actions with the same title are normal; more may indicate a looping agent. */
const MIN_SIMILAR_ACTIONS = 3;

interface Props {
  readonly summary: ActionSummary;
  readonly action: ActionDetail | undefined;
  readonly error: unknown;
  readonly onDrawn: (ids: readonly string[], shown: boolean) => void;
  /** The agent's pending actions with the same title, including this one. */
  readonly alike: readonly ActionSummary[];
  readonly onTick: (actions: readonly ActionSummary[]) => void;
  readonly onTickGroup: () => void;
  /** It is shown because it is ticked, whichever row is current. */
  readonly isTicked: boolean;
}

export function SingleReview({
  summary,
  action,
  error,
  alike: similarActions,
  onDrawn,
  onTick,
  onTickGroup,
  isTicked,
}: Props): ReactNode {
  return (
    <Pane
      label="Request"
      toolbar={
        <>
          <div className="row grow">
            {isTicked ? (
              <Button small onClick={() => onTick([])}>
                Clear selection
              </Button>
            ) : (
              <Expiry at={summary.expires_at} />
            )}
          </div>
          {action?.editable && <EditButton action={action} />}
          {action?.payload && <AllowMore action={action} />}
          <IconButton small icon={ListChecks} label="Select this whole group" onClick={onTickGroup} />
          <PauseAgent id={summary.agent_id} compact />
        </>
      }
    >
      <ErrorNote error={error} />
      {action && (
        <>
          {action.account && <AccountSignIn {...action.account} />}
          {/* An expired sign-in is shown by the account or by the preview, with its renewal. */}
          {action.hold && action.hold.code !== 'sign_in_expired' && (
            <HoldCallout id={action.id} hold={action.hold} />
          )}
          <ActionHeader action={action} />
          <Preview action={action} onShown={(shown) => onDrawn([action.id], shown)} />
          <ActionRules id={action.id} />
          <RawPayload action={action} />
          {/* Rendered last, so that a new action does not shift the content above. */}
          {similarActions.length >= MIN_SIMILAR_ACTIONS && (
            <Callout
              tone="neutral"
              actions={
                <Button small onClick={() => onTick(similarActions)}>
                  Select them
                </Button>
              }
            >
              This agent has {formatPlural(similarActions.length, 'request')} waiting with this same headline.
            </Callout>
          )}
        </>
      )}
    </Pane>
  );
}
