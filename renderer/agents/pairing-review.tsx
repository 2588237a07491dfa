import './agents.css';
import { useState, type ReactNode } from 'react';
import type { PairingRequest } from '../../shared/agents/agent.ts';
import { getUniqueAgentName } from '../../shared/agents/unique-name.ts';
import { useCall, useCommand } from '../bridge.ts';
import { Callout, DecidingButton, DecisionBar, Pane, showToast, Text, TextField, Time } from '../ui/index.ts';
import { GrantsEditor } from './grants-editor.tsx';

export function PairingReview({ pairing }: { readonly pairing: PairingRequest }): ReactNode {
  const { id, code, expires_at } = pairing;
  const [name, setName] = useState(pairing.name);
  const [grants, setGrants] = useState(pairing.grants);
  const uniqueName = getUniqueAgentName(name.trim(), useCall('agents.list').data ?? []);
  const confirm = useCommand('pairing.confirm', {
    onSuccess: () => showToast('Paired', { detail: uniqueName }),
  });
  const decline = useCommand('pairing.decline');
  return (
    <Pane
      label="Pairing request"
      toolbar={
        <span className="small muted">
          Expires <Time value={expires_at} relative />
        </span>
      }
      footer={
        <DecisionBar target={`Pairing: ${uniqueName}`}>
          <DecidingButton
            shortcut="no"
            subject={id}
            busy={decline.isPending}
            onDecide={() => decline.mutate({ id })}
          >
            Decline
          </DecidingButton>
          {/* No shortcut: the approval shortcut must not confirm an unknown agent's pairing that is selected next. */}
          <DecidingButton
            variant="primary"
            subject={id}
            disabled={!name.trim()}
            busy={confirm.isPending}
            onDecide={() => confirm.mutate({ id, name, grants })}
          >
            Pair
          </DecidingButton>
        </DecisionBar>
      }
    >
      <h2 className="headline">
        A program that calls itself “<Text>{pairing.name}</Text>” asks to pair
      </h2>
      <div className="well row">
        <p className="grow">
          Any program on this computer can ask. Pair only if the one that you started shows this code.
        </p>
        <strong className="pairing-code">{code}</strong>
      </div>
      {grants.audit && (
        <Callout tone="warning">It could export your whole history, every message included.</Callout>
      )}
      {Boolean(grants.read_mail?.length) && (
        <Callout tone="warning">It could read your mail without asking, within the limits below.</Callout>
      )}
      {grants.repositories.includes('*') && (
        <Callout tone="warning">It could read every repository that your GitHub connection reaches.</Callout>
      )}
      <TextField
        label="Name"
        maxLength={80}
        value={name}
        onChange={setName}
        hint={
          <>
            {uniqueName !== name.trim() && 'Another agent has this name. '}
            Its requests will show it as “<Text>{uniqueName}</Text>”.
          </>
        }
      />
      <GrantsEditor value={grants} onChange={setGrants} />
    </Pane>
  );
}
