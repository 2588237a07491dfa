import { useState, type ReactNode } from 'react';
import type { Review } from '../../shared/ipc/missions.ts';
import type { MissionRequest } from '../../shared/missions/request.ts';
import { markHiddenCharacters } from '../../shared/text/hidden.ts';
import { useCall, useCommand } from '../bridge.ts';
import { Button, DecidingButton, Dialog, ErrorNote, Select, Text, TextField } from '../ui/index.ts';
import { ContractFields } from './contract-fields.tsx';
import { createBlankForm, toContractForm, toMissionRequest } from './form-state.ts';
import { ReviewBody } from './review-body.tsx';

/** A draft, with the review of exactly that draft. */
export interface Reviewed {
  readonly agent_id: string;
  readonly request: MissionRequest;
  readonly review: Review;
}

interface Props {
  /** Opens on this review, rather than on an empty form. */
  readonly start?: Reviewed;
  readonly onClose: () => void;
  readonly onAuthorised: (id: string) => void;
}

/** The principal's own contract: a form, then the same plain words that an agent's proposal gets. */
export function ContractDialog({ start, onClose, onAuthorised }: Props): ReactNode {
  const [form, setForm] = useState(() =>
    start ? toContractForm(start.request) : createBlankForm(Date.now()),
  );
  const [chosenId, setChosenId] = useState(start?.agent_id);
  const [reviewed, setReviewed] = useState(start);
  const agents = (useCall('agents.list').data ?? []).filter((agent) => agent.status !== 'revoked');
  const agent = agents.find(({ id }) => id === chosenId) ?? agents[0];
  const review = useCommand('missions.review-draft', {
    inlineError: true,
    onSuccess: (result, draft) => setReviewed({ ...draft, review: result }),
  });

  if (reviewed) {
    const name = agents.find(({ id }) => id === reviewed.agent_id)?.name ?? '';
    return (
      <ReviewStep
        {...{ reviewed, name, onClose, onAuthorised }}
        drafted={reviewed !== start}
        onEdit={() => setReviewed(undefined)}
      />
    );
  }
  return (
    <Dialog
      wide
      title="New mission"
      drafted={form.title !== ''}
      onClose={onClose}
      onSubmit={() => agent && review.mutate({ agent_id: agent.id, request: toMissionRequest(form) })}
      footer={
        <>
          <div className="grow">
            <ErrorNote error={review.error} />
          </div>
          <Button onClick={onClose}>Cancel</Button>
          <Button type="submit" variant="primary" disabled={!agent} busy={review.isPending}>
            Review
          </Button>
        </>
      }
    >
      <div className="columns">
        <TextField
          label="Title"
          required
          maxLength={300}
          value={form.title}
          onChange={(title) => setForm({ ...form, title })}
        />
        <Select
          label="Agent"
          hint={agent ? undefined : 'Pair an agent first, under Agents.'}
          options={agents.map(({ id, name }) => ({ value: id, label: markHiddenCharacters(name) }))}
          value={agent?.id ?? ''}
          onChange={setChosenId}
        />
      </div>
      <ContractFields value={form} onChange={setForm} />
    </Dialog>
  );
}

interface ReviewStepProps extends Omit<Props, 'start'> {
  readonly reviewed: Reviewed;
  readonly name: string;
  readonly drafted: boolean;
  readonly onEdit: () => void;
}

function ReviewStep({
  reviewed: { review, ...draft },
  name,
  drafted,
  onEdit,
  onClose,
  onAuthorised,
}: ReviewStepProps): ReactNode {
  const authorise = useCommand('missions.authorise-draft', {
    inlineError: true,
    onSuccess({ id }) {
      onClose();
      onAuthorised(id);
    },
  });
  const { review_digest } = review;
  return (
    <Dialog
      wide
      title="Review the mission"
      drafted={drafted}
      onClose={onClose}
      footer={
        <>
          <div className="grow">
            <ErrorNote error={authorise.error} />
          </div>
          <Button onClick={onEdit}>Edit the terms</Button>
          <DecidingButton
            subject={review_digest}
            variant="primary"
            busy={authorise.isPending}
            onDecide={() => authorise.mutate({ ...draft, review_digest })}
          >
            Authorise
          </DecidingButton>
        </>
      }
    >
      <p>
        <strong>
          <Text>{review.terms.title}</Text>
        </strong>
        , for <Text>{name}</Text>. It covers new requests that name this mission. Those already waiting still
        need your click.
      </p>
      <ReviewBody review={review} />
    </Dialog>
  );
}
