import { Archive } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { useCall, useCommand } from '../bridge.ts';
import { Button, Callout, Card, formatBytes, FormDialog } from '../ui/index.ts';

function DeleteDialog({ name, onClose }: { readonly name: string; readonly onClose: () => void }): ReactNode {
  const deletion = useCommand('storage.delete-replaced', { inlineError: true, onSuccess: onClose });
  return (
    <FormDialog
      title="Delete a replaced workspace"
      submit="Delete"
      danger
      command={deletion}
      onSubmit={() => deletion.mutate({ name })}
      onClose={onClose}
    >
      <p className="well">{name}</p>
      <Callout tone="warning" title="This cannot be undone">
        It may hold the only record of what happened between the backup and the restore. The workspace in use
        does not change.
      </Callout>
    </FormDialog>
  );
}

export function ReplacedWorkspacesCard(): ReactNode {
  const workspaces = useCall('storage.replaced').data ?? [];
  const [pendingName, setPendingName] = useState<string | null>(null);
  if (workspaces.length === 0) return null;
  return (
    <Card
      title="Replaced workspaces"
      icon={Archive}
      description="A restore keeps the workspace that it replaces. Delete it once you no longer need its history."
    >
      {workspaces.map(({ name, bytes, is_maintained }) => (
        <div key={name} className="row">
          <div className="grow">
            <p className="medium">
              {name} <span className="muted">{formatBytes(bytes)}</span>
            </p>
            <p className="small muted">
              {is_maintained
                ? 'Encrypted. What you erase in History is erased here too.'
                : 'Damaged, or of another workspace. Erasure does not reach it, and it may not be encrypted.'}
            </p>
          </div>
          <Button small aria-label={`Delete ${name}…`} onClick={() => setPendingName(name)}>
            Delete…
          </Button>
        </div>
      ))}
      {pendingName !== null && <DeleteDialog name={pendingName} onClose={() => setPendingName(null)} />}
    </Card>
  );
}
