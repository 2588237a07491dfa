import { Anchor } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import type { AnchorKind, AnchorsView, AnchorView, AuditReport } from '../../shared/ipc/workspace.ts';
import { useCall, useCommand } from '../bridge.ts';
import {
  Button,
  Callout,
  Card,
  ErrorNote,
  formatCount,
  formatPlural,
  FormDialog,
  Loaded,
  Text,
  TextField,
  Time,
} from '../ui/index.ts';

export function CustodyCard(): ReactNode {
  const anchors = useCall('workspace.anchors');
  const audit = useCommand('workspace.audit');
  return (
    <Card
      title="Custody log"
      icon={Anchor}
      description="Every change is added to a tamper-evident log. An anchor puts a signed checkpoint of it somewhere else every 15 minutes, so that not even you can rewrite it unnoticed."
      actions={
        <Button busy={audit.isPending} onClick={() => audit.mutate()}>
          Check now
        </Button>
      }
    >
      {audit.data && <AuditResult report={audit.data} />}
      <Loaded query={anchors}>{(view) => <Anchors view={view} />}</Loaded>
    </Card>
  );
}

function AuditResult({ report: { events, faults } }: { readonly report: AuditReport }): ReactNode {
  return (
    <Callout tone={faults === 0 ? 'success' : 'danger'} role="status">
      {formatPlural(events, 'event')} checked.{' '}
      {faults === 0 ? 'The log is intact.' : `The log is broken in ${formatPlural(faults, 'place')}.`}
    </Callout>
  );
}

function Anchors({ view }: { readonly view: AnchorsView }): ReactNode {
  const [choosing, setChoosing] = useState(false);
  const chooseDirectory = useCommand('workspace.chooseAnchorFolder');
  const anchorNow = useCommand('workspace.anchorNow');
  return (
    <>
      <AnchorRow
        kind="folder"
        title="Anchor to a folder"
        anchor={view.folder}
        hint="Best on a shared or synced drive that keeps old versions."
      >
        <Button small onClick={() => chooseDirectory.mutate()}>
          Choose folder…
        </Button>
      </AnchorRow>
      <AnchorRow
        kind="authority"
        title="Anchor to a timestamp authority"
        anchor={view.authority}
        hint="Proves when the log was written. The authority sees only a hash."
      >
        <Button small onClick={() => setChoosing(true)}>
          Set address…
        </Button>
      </AnchorRow>
      {(view.folder ?? view.authority) && (
        <div className="workspace-row">
          <Button busy={anchorNow.isPending} onClick={() => anchorNow.mutate()}>
            Anchor now
          </Button>
        </div>
      )}
      {choosing && <AuthorityDialog onClose={() => setChoosing(false)} />}
    </>
  );
}

interface RowProps {
  readonly kind: AnchorKind;
  readonly title: string;
  readonly hint: string;
  readonly anchor: AnchorView | null;
  /** The button that turns it on. */
  readonly children: ReactNode;
}

function AnchorRow({ kind, title, hint, anchor, children }: RowProps): ReactNode {
  const stop = useCommand('workspace.stopAnchoring');
  return (
    <section className="workspace-row stack-tight" aria-label={title}>
      <div className="row">
        <div className="grow">
          <h3>{title}</h3>
          {anchor ? <Text mono>{anchor.target}</Text> : <p className="muted">Off. {hint}</p>}
          {anchor?.last && (
            <p className="small muted">
              Anchored up to event {formatCount(anchor.last.size)}, <Time value={anchor.last.at} relative />
            </p>
          )}
        </div>
        {anchor ? (
          <Button small onClick={() => stop.mutate({ kind })}>
            Turn off
          </Button>
        ) : (
          children
        )}
      </div>
      <ErrorNote error={anchor?.problem} />
    </section>
  );
}

function AuthorityDialog({ onClose }: { readonly onClose: () => void }): ReactNode {
  const [url, setUrl] = useState('');
  const save = useCommand('workspace.setAuthority', { inlineError: true, onSuccess: onClose });
  return (
    <FormDialog
      title="Anchor to a timestamp authority"
      onClose={onClose}
      onSubmit={() => save.mutate({ url })}
      submit="Test and turn on"
      command={save}
    >
      <TextField
        label="Address"
        mono
        required
        placeholder="https://tsa.example/tsr"
        value={url}
        onChange={setUrl}
        hint="Any RFC 3161 authority that your auditor trusts."
      />
    </FormDialog>
  );
}
