import { Mail } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import type { MailServer, MailStatus } from '../../../shared/providers/mail/settings.ts';
import { AccountList, AccountRow } from '../../accounts/account-row.tsx';
import { useCall, useCommand } from '../../bridge.ts';
import {
  Badge,
  Button,
  Card,
  Disclosure,
  ErrorNote,
  FormDialog,
  KeyValues,
  Text,
  Time,
} from '../../ui/index.ts';
import { ConnectDialog } from './connect-dialog.tsx';

function formatServer({ host, port, security }: MailServer): string {
  return `${host}:${port}, ${security === 'none' ? 'on this computer' : security.toUpperCase()}`;
}

function DisconnectDialog({
  account,
  onClose,
}: {
  readonly account: MailStatus;
  readonly onClose: () => void;
}): ReactNode {
  const disconnect = useCommand('mail.disconnect', { onSuccess: onClose, inlineError: true });
  return (
    <FormDialog
      title="Disconnect this mail account?"
      onClose={onClose}
      onSubmit={() => disconnect.mutate({ account: account.address })}
      submit="Disconnect"
      command={disconnect}
      danger
    >
      <p>
        The {account.oauth_client ? 'sign-in' : 'password'} for <Text>{account.address}</Text> is deleted from
        this workspace, and stays valid until you revoke it at your provider. Its waiting emails cannot be
        sent until you connect it again.
      </p>
    </FormDialog>
  );
}

function MailAccountRow({ account }: { readonly account: MailStatus }): ReactNode {
  const { address, name, aliases, smtp, imap, oauth_client } = account;
  const health = useCall('mail.health', { account: address }).data;
  const test = useCommand('mail.test');
  const [dialog, setDialog] = useState<'change' | 'disconnect' | null>(null);
  const closeDialog = (): void => setDialog(null);
  return (
    <AccountRow
      provider="mail"
      name={address}
      summary={
        <Text>
          {[name, oauth_client ? 'Browser sign-in' : 'Password', !imap && 'Sends only']
            .filter(Boolean)
            .join(' · ')}
        </Text>
      }
      problems={health && [health.smtp, health.imap].filter((problem) => problem !== null)}
      isTesting={test.isPending}
      onTest={() => test.mutate({ account: address })}
      onChange={() => setDialog('change')}
      onDisconnect={() => setDialog('disconnect')}
    >
      <Disclosure title="Servers and aliases">
        <KeyValues
          rows={[
            ['Sending', formatServer(smtp)],
            [
              'Mailbox',
              imap ? formatServer(imap) : 'None, so drafts are refused and replies are not watched',
            ],
            ['Aliases', aliases.length > 0 && <Text>{aliases.join(', ')}</Text>],
            ['Tested', health && <Time value={health.checked_at} relative />],
          ]}
        />
      </Disclosure>
      {dialog === 'change' && <ConnectDialog current={account} onClose={closeDialog} />}
      {dialog === 'disconnect' && <DisconnectDialog account={account} onClose={closeDialog} />}
    </AccountRow>
  );
}

export function MailCard(): ReactNode {
  const { data: accounts, error } = useCall('mail.accounts');
  const [connecting, setConnecting] = useState(false);
  const isEmpty = accounts?.length === 0;
  return (
    <Card
      title="Mail"
      icon={Mail}
      badge={isEmpty && <Badge>Not connected</Badge>}
      description="Sends the email that you approve, saves drafts, and watches for replies and bounces."
      actions={
        <Button variant={isEmpty ? 'primary' : 'default'} onClick={() => setConnecting(true)}>
          {accounts?.length ? 'Add a mail account…' : 'Connect mail…'}
        </Button>
      }
    >
      <ErrorNote error={error} />
      <AccountList>
        {(accounts ?? []).map((account) => (
          <MailAccountRow key={account.address} account={account} />
        ))}
      </AccountList>
      {connecting && <ConnectDialog current={null} onClose={() => setConnecting(false)} />}
    </Card>
  );
}
