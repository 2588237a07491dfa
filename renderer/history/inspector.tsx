import { Eraser, ExternalLink, Save } from 'lucide-react';
import { useMemo, useState, type ReactNode } from 'react';
import type { ActionDetail } from '../../shared/actions/action.ts';
import { hasEnded } from '../../shared/actions/storage.ts';
import { getErrorMessage, Refusal } from '../../shared/refusal.ts';
import { verifyChain } from '../../shared/verify/chain.ts';
import { ActionHeader } from '../action/action-header.tsx';
import { RawPayload } from '../action/raw-payload.tsx';
import { Preview } from '../providers/preview.tsx';
import { UnknownOutcome } from '../action/unknown-outcome.tsx';
import { useCall, useCommand } from '../bridge.ts';
import { navigateTo } from '../navigation.ts';
import { ActionRules } from '../rules/action-rules.tsx';
import { Arguments } from '../action/arguments.tsx';
import {
  Button,
  Callout,
  IconButton,
  LinkButton,
  Loaded,
  Pane,
  showToast,
  StatusPill,
  Tabs,
  Text,
  Time,
} from '../ui/index.ts';
import { Chain } from './chain.tsx';
import { describeDecider } from './decider.ts';
import { EraseDialog } from './erase-dialog.tsx';
import { Outcomes } from './outcomes.tsx';
import { useRecordVerification } from './use-record-verification.ts';
import { REVOKED_KEY_NOTE, Verdicts } from './verdicts.tsx';

function Toolbar({
  action,
  keyRevoked,
}: {
  readonly action: ActionDetail;
  readonly keyRevoked: boolean;
}): ReactNode {
  const { id, status, link, authority } = action;
  const [erasing, setErasing] = useState(false);
  const open = useCommand('actions.open-link');
  const saveWithSecrets = (): void => save.mutate({ id, include_secrets: true });
  const save = useCommand('evidence.save-chain', {
    onError(error) {
      const holdsSecret = error instanceof Refusal && error.code === 'holds_secret';
      const action = holdsSecret ? { label: 'Save with its secret…', run: saveWithSecrets } : undefined;
      showToast(getErrorMessage(error), { tone: 'danger', action });
    },
    onSuccess(saved) {
      if (!saved) return;
      if (keyRevoked)
        showToast('Saved, but its key is revoked', { tone: 'warning', detail: REVOKED_KEY_NOTE });
      else if (saved.withheld)
        showToast('Saved without its content, which holds a secret or a whole file', {
          detail: saved.path,
          persistent: true,
          action: { label: 'Save with its content…', run: saveWithSecrets },
        });
      else showToast('Saved with the key manifest', { detail: saved.path });
    },
  });
  return (
    <>
      <div className="row grow">
        <StatusPill action={action} />
      </div>
      {status === 'awaiting_approval' && (
        <Button small onClick={() => navigateTo('inbox', id)}>
          Open in the Inbox
        </Button>
      )}
      {link && (
        <Button small icon={ExternalLink} title={link} onClick={() => open.mutate({ id })}>
          Open at the provider
        </Button>
      )}
      {authority?.receipt && (
        <Button small icon={Save} busy={save.isPending} onClick={() => save.mutate({ id })}>
          Save chain…
        </Button>
      )}
      {hasEnded(action) && !action.erased_at && (
        <IconButton small icon={Eraser} label="Erase content…" onClick={() => setErasing(true)} />
      )}
      {erasing && <EraseDialog ids={[id]} subject={action.title} onClose={() => setErasing(false)} />}
    </>
  );
}

function DecisionSummary({ action }: { readonly action: ActionDetail }): ReactNode {
  const { authority, superseded_by } = action;
  return (
    <p>
      <span className="medium">{describeDecider(action)}</span>
      {authority?.decision && (
        <>
          , <Time value={authority.decision.decided_at} />
        </>
      )}
      .{' '}
      {superseded_by && (
        <LinkButton onClick={() => navigateTo('history', superseded_by)}>Show what replaced it</LinkButton>
      )}
    </p>
  );
}

function InspectorContent({ action }: { readonly action: ActionDetail }): ReactNode {
  const { id, outcomes } = action;
  const receipted = Boolean(action.authority?.receipt);
  const [tab, setTab] = useState('content');
  const custody = useCall('evidence.custody', { id });
  const { data: evidence, error } = useCall('evidence.chain', { id }, { enabled: receipted });
  const logged = custody.isPending ? undefined : (custody.data?.ok ?? false);
  const result = useMemo(
    () =>
      evidence && logged !== undefined
        ? verifyChain(evidence.chain, evidence.manifest, { logged })
        : undefined,
    [evidence, logged],
  );
  useRecordVerification(result?.ok ?? false);
  const signerIds = [action.authority?.decision, action.authority?.receipt].map(
    (part) => part?.signature.key_id,
  );
  const keyRevoked = Boolean(
    evidence?.manifest.keys.some(({ key_id, status }) => status === 'revoked' && signerIds.includes(key_id)),
  );
  const tabs = [
    { value: 'content', label: 'Content' },
    { value: 'chain', label: 'Chain' },
    ...(receipted
      ? [{ value: 'outcomes', label: outcomes.length > 0 ? `Outcomes (${outcomes.length})` : 'Outcomes' }]
      : []),
  ];

  return (
    <Pane label="Action" toolbar={<Toolbar action={action} keyRevoked={keyRevoked} />}>
      <ActionHeader action={action} />
      {action.status === 'outcome_unknown' && <UnknownOutcome action={action} />}
      {action.erased_at && (
        <Callout tone="neutral" title="Content erased">
          It was erased on <Time value={action.erased_at} />. Its digest and what was signed remain.
        </Callout>
      )}
      {action.authority && !action.payload && !action.erased_at && (
        <Callout tone="danger">
          <Text>{action.hold?.message ?? ''}</Text>
        </Callout>
      )}
      <DecisionSummary action={action} />
      <ActionRules id={id} />
      <Verdicts action={action} chain={error ?? result} custody={custody} keyRevoked={keyRevoked} />
      <Tabs label="Record" value={tab} options={tabs} onChange={setTab}>
        {tab === 'content' && (
          <div className="stack">
            <Preview action={action} />
            {action.refused_input && <Arguments given={action.refused_input} />}
            <RawPayload action={action} />
          </div>
        )}
        {tab === 'chain' && <Chain action={action} result={result} events={custody.data?.events ?? []} />}
        {tab === 'outcomes' && <Outcomes action={action} />}
      </Tabs>
    </Pane>
  );
}

export function Inspector({ id }: { readonly id: string }): ReactNode {
  return (
    <Loaded query={useCall('actions.detail', { id })}>
      {(action) => <InspectorContent action={action} />}
    </Loaded>
  );
}
