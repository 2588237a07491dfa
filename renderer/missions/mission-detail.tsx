import { Ban, Pause, Play } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import type { MissionDetail } from '../../shared/ipc/missions.ts';
import { hasEnded, type Mission } from '../../shared/missions/mission.ts';
import { useCall, useCommand } from '../bridge.ts';
import { navigateTo } from '../navigation.ts';
import {
  Button,
  Callout,
  DecisionBar,
  Dialog,
  Digest,
  Disclosure,
  ErrorNote,
  JsonView,
  KeyValues,
  LinkButton,
  Loaded,
  Pane,
  Section,
  Text,
  Time,
} from '../ui/index.ts';
import { MissionActivity } from './mission-activity.tsx';
import { MissionMeters } from './mission-meters.tsx';
import { MissionBadge } from './mission-status.tsx';
import { MissionReview } from '../inbox/pending-mission.tsx';
import { Clauses, Criteria } from '../contracts/terms.tsx';

export function MissionPane({ id }: { readonly id: string }): ReactNode {
  return (
    <Loaded query={useCall('missions.detail', { id })}>
      {(detail) =>
        detail.review ? (
          <MissionReview mission={detail.mission} review={detail.review} />
        ) : (
          <Detail {...detail} />
        )
      }
    </Loaded>
  );
}

function Detail({ mission, contract, contained_by, tokens }: MissionDetail): ReactNode {
  const { mission_id: id, parent_id, authorised_at, contract_digest } = mission;
  const controls = !hasEnded(mission.status) && <Controls id={id} contained={contained_by === id} />;
  return (
    <Pane label="Mission" footer={controls}>
      <div className="stack-tight">
        <h2 className="headline">
          <Text>{mission.title}</Text>
        </h2>
        <div className="row wrap muted">
          <MissionBadge status={mission.status} />
          <span>
            For <Text>{mission.agent_name}</Text>
            {parent_id && (
              <>
                , narrowed from{' '}
                <LinkButton onClick={() => navigateTo('missions', parent_id)}>its parent</LinkButton>
              </>
            )}
          </span>
        </div>
      </div>
      <Standing mission={mission} containedHere={contained_by === id} />
      {contract && <MissionMeters mission={mission} />}
      {contract && <MissionActivity id={id} />}
      <Criteria criteria={mission.completion} metBy={mission.met_by} />
      <Clauses clauses={mission.capabilities} />
      {tokens.length > 0 && <Tokens tokens={tokens} />}
      <Section title="Record">
        <KeyValues
          rows={[
            ['Mission id', <Digest key="id" value={id} name="mission id" />],
            ['Signed', authorised_at && <Time key="signed" value={authorised_at} />],
            ['Expiry', <Time key="expiry" value={mission.expires_at} />],
            ['External cost', contract && String(mission.usage.external_cost)],
            ['Contract digest', contract_digest && <Digest key="digest" value={contract_digest} />],
          ]}
        />
        {contract && (
          <Disclosure title="The signed contract">
            <JsonView value={contract} label="Contract" />
          </Disclosure>
        )}
      </Section>
    </Pane>
  );
}

function Standing({
  mission,
  containedHere,
}: {
  readonly mission: Mission;
  readonly containedHere: boolean;
}): ReactNode {
  const { status, ending, ended_at } = mission;
  if (status === 'contained') {
    return (
      <Callout
        tone="warning"
        title={containedHere ? 'Nothing new is admitted' : 'A mission above it is contained'}
      >
        Calls that were already admitted still go. Waiting requests are held until the containment is lifted.
      </Callout>
    );
  }
  if (status === 'suspended') {
    return (
      <Callout tone="warning">
        A credential changed. Review the mission at the top of this tree to go on.
      </Callout>
    );
  }
  if (!ending || !ended_at) return null;
  return (
    <Callout tone={status === 'completed' ? 'success' : 'neutral'}>
      Ended <Time value={ended_at} relative />. <Text>{ending.message}</Text>
    </Callout>
  );
}

function Tokens({ tokens }: Pick<MissionDetail, 'tokens'>): ReactNode {
  const closeDialog = useCommand('missions.close-token');
  return (
    <Section title="Access tokens">
      <p className="muted">
        Each works only inside this mission. Closing one leaves your connections as they are.
      </p>
      <ul className="plain-list stack-tight">
        {tokens.map(({ token_id, created_at }) => (
          <li key={token_id} className="row">
            <code className="grow truncate">{token_id}</code>
            <span className="small muted">
              <Time value={created_at} relative />
            </span>
            <Button small aria-label={`Close ${token_id}`} onClick={() => closeDialog.mutate({ token_id })}>
              Close
            </Button>
          </li>
        ))}
      </ul>
    </Section>
  );
}

function Controls({ id, contained }: { readonly id: string; readonly contained: boolean }): ReactNode {
  const [confirming, setConfirming] = useState(false);
  const closeDialog = (): void => setConfirming(false);
  const contain = useCommand('missions.contain');
  const cancel = useCommand('missions.cancel', { inlineError: true, onSuccess: closeDialog });
  return (
    <DecisionBar>
      <Button
        icon={contained ? Play : Pause}
        busy={contain.isPending}
        onClick={() => contain.mutate({ id, contained: !contained })}
      >
        {contained ? 'Lift containment' : 'Contain'}
      </Button>
      <Button icon={Ban} onClick={() => setConfirming(true)}>
        Cancel mission…
      </Button>
      {confirming && (
        <Dialog
          title="Cancel this mission?"
          onClose={closeDialog}
          footer={
            <>
              <Button onClick={closeDialog}>Keep it</Button>
              <Button variant="danger" busy={cancel.isPending} onClick={() => cancel.mutate({ id })}>
                Cancel the mission
              </Button>
            </>
          }
        >
          <p>
            This ends its authority for good, with every mission below it and their waiting requests. A call
            that has already been admitted still goes. To stop it for a while only, contain it.
          </p>
          <ErrorNote error={cancel.error} />
        </Dialog>
      )}
    </DecisionBar>
  );
}
