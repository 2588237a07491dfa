import '../../ui/tool-list.css';
import { RefreshCw, Server as ServerIcon, Trash2 } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import type { Server, ToolView } from '../../../shared/providers/mcp/servers.ts';
import { Refusal } from '../../../shared/refusal.ts';
import { PROGRAM_NAMES, type Program } from '../../../shared/setup/setup.ts';
import { useCall, useCommand } from '../../bridge.ts';
import {
  Badge,
  Button,
  Callout,
  Card,
  Disclosure,
  ErrorNote,
  formatPlural,
  FormDialog,
  IconButton,
  LinkButton,
  showToast,
  Text,
} from '../../ui/index.ts';
import { ChangeServerDialog, ServerDialog } from './server-dialog.tsx';
import { ImportDialog, UndoImportDialog } from './import-dialog.tsx';
import { ServerFeatureList } from './server-features.tsx';
import { ServerSignIn } from './server-sign-in.tsx';
import { needsReview } from './tool-choices.ts';
import { ToolRow } from './tool-row.tsx';
import { ToolsDialog } from './tools-dialog.tsx';

export function ServersCard(): ReactNode {
  const servers = useCall('servers.list').data ?? [];
  const [dialog, setDialog] = useState<'add' | 'import' | 'undo' | null>(null);
  const closeDialog = (): void => setDialog(null);
  const importedNames = servers.filter((server) => server.imported_from.length > 0).map(({ name }) => name);
  return (
    <Card
      title="MCP servers"
      icon={ServerIcon}
      description="Countersign holds a server’s secrets and makes its calls. You choose what each tool may do."
      actions={
        <>
          <Button onClick={() => setDialog('import')}>Import servers…</Button>
          <Button onClick={() => setDialog('add')}>Add a server…</Button>
        </>
      }
    >
      {servers.length > 0 && (
        <ul className="plain-list tool-rows">
          {servers.map((server) => (
            <ServerRow key={server.name} server={server} />
          ))}
        </ul>
      )}
      {importedNames.length > 1 && (
        <p className="small">
          <LinkButton onClick={() => setDialog('undo')}>Move all imported servers back…</LinkButton>
        </p>
      )}
      {dialog === 'add' && <ServerDialog onClose={closeDialog} />}
      {dialog === 'import' && <ImportDialog onClose={closeDialog} />}
      {dialog === 'undo' && <UndoImportDialog names={importedNames} onClose={closeDialog} />}
    </Card>
  );
}

function ServerRow({ server }: { readonly server: Server<ToolView> }): ReactNode {
  const { name, where, fault, warnings, tools, imported_from } = server;
  const [dialog, setDialog] = useState<'change' | 'remove' | 'tools' | 'undo' | null>(null);
  const closeDialog = (): void => setDialog(null);
  const refresh = useCommand('servers.refresh', {
    onSuccess: () => showToast(`${name} answered.`),
    inlineError: true,
  });
  // `ServerSignIn` shows an expired sign-in.
  const refreshError =
    refresh.error instanceof Refusal && refresh.error.code === 'sign_in_expired' ? null : refresh.error;
  const changed = tools.filter(needsReview).length;
  const on = tools.filter((tool) => tool.approval !== 'off').length - changed;

  return (
    <li className="stack">
      <div className="row">
        <div className="grow">
          <div className="row wrap">
            <h3>{name}</h3>
            {changed > 0 && <Badge tone="warning">{formatPlural(changed, 'tool')} to review</Badge>}
          </div>
          <p className="muted">
            <Text mono>{where}</Text>
          </p>
          {imported_from.length > 0 && (
            <p className="small muted">
              Imported from {imported_from.map((program) => PROGRAM_NAMES[program as Program]).join(' and ')}.{' '}
              <LinkButton aria-label={`Move back ${name}`} onClick={() => setDialog('undo')}>
                Move back…
              </LinkButton>
            </p>
          )}
        </div>
        {tools.length > 1 && (
          <Button small aria-label={`Set tools of ${name}`} onClick={() => setDialog('tools')}>
            Set tools…
          </Button>
        )}
        <Button small aria-label={`Change ${name}`} onClick={() => setDialog('change')}>
          Change…
        </Button>
        <IconButton
          icon={RefreshCw}
          label={`Check ${name}`}
          busy={refresh.isPending}
          onClick={() => refresh.mutate({ name })}
        />
        <IconButton icon={Trash2} label={`Remove ${name}`} onClick={() => setDialog('remove')} />
      </div>
      <ServerSignIn name={name} />
      <ErrorNote error={fault ?? refreshError} />
      {warnings.length > 0 && (
        <Callout tone="info" title="Not everything that it offers can be used">
          <Text block>{warnings.join('\n')}</Text>
        </Callout>
      )}
      <Disclosure title={`${formatPlural(tools.length, 'tool')}, ${on} on`}>
        <ul className="plain-list tool-rows">
          {tools.map((tool) => (
            <ToolRow key={tool.name} server={name} tool={tool} />
          ))}
        </ul>
      </Disclosure>
      <ServerFeatureList server={server} />
      {dialog === 'tools' && <ToolsDialog server={name} tools={tools} onClose={closeDialog} />}
      {dialog === 'undo' && <UndoImportDialog names={[name]} onClose={closeDialog} />}
      {dialog === 'change' && <ChangeServerDialog name={name} onClose={closeDialog} />}
      {dialog === 'remove' && (
        <RemoveDialog name={name} isImported={imported_from.length > 0} onClose={closeDialog} />
      )}
    </li>
  );
}

function RemoveDialog({
  name,
  isImported,
  onClose,
}: {
  readonly name: string;
  readonly isImported: boolean;
  readonly onClose: () => void;
}): ReactNode {
  const remove = useCommand('servers.remove', { onSuccess: onClose, inlineError: true });
  return (
    <FormDialog
      title={`Remove ${name}?`}
      onClose={onClose}
      submit="Remove"
      command={remove}
      danger
      onSubmit={() => remove.mutate({ name })}
    >
      <p>
        Its secrets and your choices for its tools are forgotten, and its pending requests cannot run.
        Receipts stay.
      </p>
      {isImported && (
        <Callout tone="warning">
          It was imported, so its secrets may exist only here. To keep them, choose “Move back” instead.
        </Callout>
      )}
    </FormDialog>
  );
}
