import { Bot } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { ordinaryGrantsSchema, type Agent } from '../../shared/agents/agent.ts';
import { describeMailGrant } from '../../shared/agents/mail-grant-words.ts';
import { PROGRAM_NAMES } from '../../shared/setup/setup.ts';
import { useGrantedAccountsText } from '../accounts/account-grants.tsx';
import { useCall, useCommand } from '../bridge.ts';
import { ConfinementBadge } from '../runs/confinement-badge.tsx';
import { Badge, Button, Card, Checkbox, FormDialog, KeyValues, showToast, Text, Time } from '../ui/index.ts';
import { GrantsEditor } from './grants-editor.tsx';
import { MissingGrantOffer } from './missing-grant.tsx';
import { PauseAgent } from './pause-agent.tsx';

interface DialogProps {
  readonly agent: Agent;
  readonly onClose: () => void;
}

function GrantsDialog({ agent, onClose }: DialogProps): ReactNode {
  const [grants, setGrants] = useState(agent.grants);
  const save = useCommand('agents.set-grants', { inlineError: true, onSuccess: onClose });
  return (
    <FormDialog
      wide
      title={
        <>
          Grants for <Text>{agent.name}</Text>
        </>
      }
      onClose={onClose}
      onSubmit={() => ordinaryGrantsSchema.safeParse(grants).success && save.mutate({ id: agent.id, grants })}
      submit="Save grants"
      command={save}
    >
      <GrantsEditor value={grants} onChange={setGrants} />
    </FormDialog>
  );
}

function RevokeDialog({ agent, onClose }: DialogProps): ReactNode {
  const programs = useCall('setup.list');
  const setup = programs.data?.find(({ agent_id }) => agent_id === agent.id);
  const [undoSetup, setUndoSetup] = useState(true);
  const options = {
    inlineError: true,
    onSuccess() {
      showToast('Revoked', { tone: 'neutral', detail: agent.name });
      onClose();
    },
  };
  const revoke = useCommand('agents.set-status', options);
  // Undoing the set-up also revokes the agent. Errors go to a toast, because the card and this dialog unmount even if a
  // file cannot be restored.
  const undo = useCommand('setup.undo', { onSuccess: options.onSuccess });
  return (
    <FormDialog
      title={
        <>
          Revoke <Text>{agent.name}</Text>?
        </>
      }
      onClose={onClose}
      danger
      submit="Revoke for good"
      command={{ isPending: revoke.isPending || undo.isPending, error: revoke.error }}
      disabled={programs.isPending}
      onSubmit={() =>
        setup && undoSetup
          ? undo.mutate({ program: setup.program })
          : revoke.mutate({ id: agent.id, status: 'revoked' })
      }
    >
      <p>
        Its token stops working at once and its waiting requests end without running. A call that is already
        on its way still goes. Its history is kept. To use it again, you would pair it anew.
      </p>
      {setup && setup.files.length > 0 && (
        <Checkbox
          label={`Also remove Countersign from the configuration of ${PROGRAM_NAMES[setup.program]}`}
          hint={
            setup.hook
              ? 'Its commands and file edits then no longer come here. If the hook stays, it denies them all.'
              : undefined
          }
          checked={undoSetup}
          onChange={setUndoSetup}
        />
      )}
    </FormDialog>
  );
}

function Grants({ agent: { grants } }: { readonly agent: Agent }): ReactNode {
  const labels = new Map(
    useCall('policies.list').data?.map(({ capability }) => [capability.id, capability.label]),
  );
  const accounts = useGrantedAccountsText(grants);
  const classes = grants.capabilities.includes('*')
    ? 'Any kind of action'
    : grants.capabilities.map((entry) => labels.get(entry) ?? entry).join(', ');
  const repositories = grants.repositories.includes('*')
    ? 'All that its GitHub accounts reach'
    : grants.repositories.join(', ');
  return (
    <KeyValues
      rows={[
        ['May ask for', classes ? <Text>{classes}</Text> : 'Nothing'],
        ['Accounts', accounts && <Text>{accounts}</Text>],
        ['Repositories', repositories ? <Text>{repositories}</Text> : 'None'],
        [
          'Reads mail',
          grants.read_mail?.length ? (
            <Text block>{grants.read_mail.map(describeMailGrant).join('\n')}</Text>
          ) : null,
        ],
        ['History', grants.audit ? 'May export all of it' : 'Sees only its own requests'],
      ]}
    />
  );
}

export function AgentCard({
  agent,
}: {
  readonly agent: Agent & { readonly last_seen_at: string | null };
}): ReactNode {
  const [dialog, setDialog] = useState<'grants' | 'revoke' | null>(null);
  const missingGrants = useCall('agents.missing-grants').data?.filter(
    ({ agent_id }) => agent_id === agent.id,
  );
  const closeDialog = (): void => setDialog(null);
  return (
    <Card
      icon={Bot}
      title={<Text>{agent.name}</Text>}
      badge={
        agent.status === 'paused' ? (
          <Badge tone="warning">Paused</Badge>
        ) : (
          <ConfinementBadge agentId={agent.id} />
        )
      }
      description={
        <>
          Paired <Time value={agent.created_at} relative />
          {agent.last_seen_at && (
            <>
              , last seen <Time value={agent.last_seen_at} relative />
            </>
          )}
        </>
      }
      actions={
        <>
          <PauseAgent id={agent.id} />
          <Button small onClick={() => setDialog('grants')}>
            Edit grants…
          </Button>
          <Button small onClick={() => setDialog('revoke')}>
            Revoke…
          </Button>
        </>
      }
    >
      <Grants agent={agent} />
      {missingGrants?.map((view) => (
        <MissingGrantOffer key={`${view.list} ${view.name}`} view={view} />
      ))}
      {dialog === 'grants' && <GrantsDialog agent={agent} onClose={closeDialog} />}
      {dialog === 'revoke' && <RevokeDialog agent={agent} onClose={closeDialog} />}
    </Card>
  );
}
