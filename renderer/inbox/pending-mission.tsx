import { useState, type ReactNode } from 'react';
import type { Review } from '../../shared/ipc/missions.ts';
import type { Mission } from '../../shared/missions/mission.ts';
import { AgentClaim } from '../action/agent-claim.tsx';
import { RejectionNote } from '../action/rejection-note.tsx';
import { useCall, useCommand } from '../bridge.ts';
import { requestDecision, submitDecision } from './inbox-store.ts';
import { NoteField } from './note-field.tsx';
import { navigateTo } from '../navigation.ts';
import type { PressSource } from '../ui/deciding-button.tsx';
import {
  Callout,
  DecidingButton,
  DecisionBar,
  Loaded,
  Pane,
  showErrorToast,
  showToast,
  Text,
  Time,
} from '../ui/index.ts';
import { ReviewBody } from '../contracts/review-body.tsx';

export function PendingMission({ id }: { readonly id: string }): ReactNode {
  const detail = useCall('missions.detail', { id });
  return (
    <Loaded query={detail}>
      {({ mission, review }) =>
        review && <MissionReview key={id} mission={mission} review={review} isInInbox />
      }
    </Loaded>
  );
}

interface Props {
  readonly mission: Mission;
  readonly review: Review;
  /** The Inbox's state machine then holds the note, and confirms the target of each decision. */
  readonly isInInbox?: boolean;
}

export function MissionReview({ mission, review, isInInbox }: Props): ReactNode {
  return (
    <Pane label="Mission to review" footer={<Decision {...{ mission, review, isInInbox }} />}>
      <div className="stack-tight">
        <h2 className="headline">
          Mission: <Text>{mission.title}</Text>
        </h2>
        <p className="muted">
          For <Text>{mission.agent_name}</Text>, proposed <Time value={mission.created_at} relative />. The
          title is only a label: the terms below are what counts.
        </p>
      </div>
      {mission.status === 'suspended' && (
        <Callout tone="warning" title="Suspended">
          A credential changed after you authorised this mission, so nothing runs under it. Authorise it again
          to go on with the credential that is connected now. What it has used so far still counts.
        </Callout>
      )}
      <AgentClaim reason={mission.reason} />
      <ReviewBody review={review} />
    </Pane>
  );
}

function Decision({
  mission: { mission_id: id, title },
  review: { review_digest, hold },
  isInInbox,
}: Props): ReactNode {
  const [note, setNote] = useState('');
  const reject = useCommand('missions.reject', {
    inlineError: true,
    onSuccess: () => showToast('Mission rejected', { tone: 'neutral', detail: title }),
  });
  const authorise = useCommand('missions.authorise', {
    inlineError: true,
    onSuccess: () =>
      showToast('Mission authorised', {
        detail: title,
        action: { label: 'Show it', run: () => navigateTo('missions', id) },
      }),
  });
  const subject = `${id} ${review_digest}`;

  function sendDecision(source: PressSource, send: (note: string) => Promise<unknown>): void {
    const text = isInInbox ? requestDecision({ keys: [id], source })?.get(id) : note.trim();
    if (text !== undefined) submitDecision([id], () => send(text)).catch(showErrorToast);
  }

  return (
    <DecisionBar target={`Mission: ${title}`}>
      {isInInbox ? <NoteField /> : <RejectionNote value={note} onChange={setNote} />}
      <DecidingButton
        subject={subject}
        shortcut="no"
        busy={reject.isPending}
        onDecide={(source) => sendDecision(source, (text) => reject.mutateAsync({ id, note: text }))}
      >
        Reject
      </DecidingButton>
      <DecidingButton
        subject={subject}
        shortcut="yes"
        variant="primary"
        disabled={hold !== null}
        busy={authorise.isPending}
        onDecide={(source) => sendDecision(source, () => authorise.mutateAsync({ id, review_digest }))}
      >
        Authorise
      </DecidingButton>
    </DecisionBar>
  );
}
