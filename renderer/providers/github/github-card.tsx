import { FolderGit2 } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import type { GitHubAccountStatus } from '../../../shared/providers/github/channels.ts';
import { AccountList, AccountRow } from '../../accounts/account-row.tsx';
import { useCall, useCommand } from '../../bridge.ts';
import {
  Badge,
  Button,
  Card,
  ErrorNote,
  formatPlural,
  FormDialog,
  Select,
  showToast,
  Text,
} from '../../ui/index.ts';
import { ConnectDialog } from './connect-dialog.tsx';
import { getServerHost } from './detail-rows.tsx';

const REVIEW_COUNTS = [0, 1, 2, 3, 4, 5, 6].map((count) => ({
  value: String(count),
  label: count === 0 ? 'None' : formatPlural(count, 'approving review'),
}));

function DisconnectDialog({
  account,
  onClose,
}: {
  readonly account: string;
  readonly onClose: () => void;
}): ReactNode {
  const disconnect = useCommand('github.disconnect', { onSuccess: onClose, inlineError: true });
  return (
    <FormDialog
      title="Disconnect this GitHub account?"
      onClose={onClose}
      onSubmit={() => disconnect.mutate({ account })}
      submit="Disconnect"
      command={disconnect}
      danger
    >
      <p>
        The token of <Text>{account}</Text> is deleted from this workspace, and its waiting requests cannot
        run. It stays valid until you revoke it on GitHub.
      </p>
    </FormDialog>
  );
}

function GitHubAccountRow({ status }: { readonly status: GitHubAccountStatus }): ReactNode {
  const { account, server, client_id } = status;
  const test = useCommand('github.test', { onSuccess: () => showToast('GitHub accepts the token.') });
  const [dialog, setDialog] = useState<'change' | 'disconnect' | null>(null);
  const closeDialog = (): void => setDialog(null);
  return (
    <AccountRow
      provider="github"
      name={account}
      summary={`${getServerHost(server)} · ${client_id ? 'Browser sign-in' : 'Token'}`}
      problems={status.problem ? [status.problem] : []}
      isTesting={test.isPending}
      onTest={() => test.mutate({ account })}
      onChange={() => setDialog('change')}
      onDisconnect={() => setDialog('disconnect')}
    >
      {dialog === 'change' && <ConnectDialog current={status} onClose={closeDialog} />}
      {dialog === 'disconnect' && <DisconnectDialog account={account} onClose={closeDialog} />}
    </AccountRow>
  );
}

export function GithubCard(): ReactNode {
  const { data: status, error } = useCall('github.status');
  const requireReviews = useCommand('github.require-reviews');
  const [connecting, setConnecting] = useState(false);
  return (
    <Card
      title="GitHub"
      icon={FolderGit2}
      badge={status?.accounts.length === 0 && <Badge>Not connected</Badge>}
      description="Reads files and pull requests, and makes the commits, branches, pull requests and merges that you approve."
      actions={
        <Button
          variant={status?.accounts.length === 0 ? 'primary' : 'default'}
          onClick={() => setConnecting(true)}
        >
          {status?.accounts.length ? 'Add a GitHub account…' : 'Connect GitHub…'}
        </Button>
      }
    >
      <ErrorNote error={error} />
      <AccountList>
        {(status?.accounts ?? []).map((one) => (
          <GitHubAccountRow key={one.account} status={one} />
        ))}
      </AccountList>
      {status && status.accounts.length > 0 && (
        <Select
          label="Reviews that every merge needs"
          hint="A change request, or a failing or pending check, always stops a merge."
          value={String(status.required_reviews)}
          options={REVIEW_COUNTS}
          onChange={(count) => requireReviews.mutate({ required_reviews: Number(count) })}
        />
      )}
      {connecting && <ConnectDialog onClose={() => setConnecting(false)} />}
    </Card>
  );
}
