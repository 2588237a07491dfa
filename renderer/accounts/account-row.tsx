import './accounts.css';
import { RefreshCw, Trash2 } from 'lucide-react';
import type { ReactNode } from 'react';
import { useCall } from '../bridge.ts';
import { Badge, Button, ErrorNote, IconButton, Text } from '../ui/index.ts';
import { AccountSignIn, useAccount } from './account-sign-in.tsx';

interface Props {
  readonly provider: string;
  readonly name: string;
  /** One line under the name. */
  readonly summary: ReactNode;
  /** The errors of the last test. Undefined until it has finished. */
  readonly problems: readonly string[] | undefined;
  readonly isTesting: boolean;
  readonly onTest: () => void;
  readonly onChange: () => void;
  readonly onDisconnect: () => void;
  readonly children?: ReactNode;
}

function StatusBadge({
  problems,
  isExpired,
}: Pick<Props, 'problems'> & { readonly isExpired: boolean }): ReactNode {
  if (isExpired) return <Badge tone="warning">Sign-in expired</Badge>;
  if (!problems) return <Badge>Testing</Badge>;
  return problems.length > 0 ? (
    <Badge tone="danger">Not working</Badge>
  ) : (
    <Badge tone="success">Connected</Badge>
  );
}

export function AccountRow({
  provider,
  name,
  summary,
  problems,
  isTesting,
  children,
  ...handlers
}: Props): ReactNode {
  const isExpired = useAccount({ provider, name })?.is_sign_in_expired ?? false;
  return (
    <li className="stack">
      <div className="row">
        <div className="grow">
          <div className="row wrap">
            <h3 className="account-name">
              <Text>{name}</Text>
            </h3>
            <StatusBadge problems={problems} isExpired={isExpired} />
          </div>
          <p className="muted">{summary}</p>
        </div>
        <Button small aria-label={`Change ${name}`} onClick={handlers.onChange}>
          Change…
        </Button>
        <IconButton icon={RefreshCw} label={`Test ${name}`} busy={isTesting} onClick={handlers.onTest} />
        <IconButton icon={Trash2} label={`Disconnect ${name}`} onClick={handlers.onDisconnect} />
      </div>
      <AccountSignIn provider={provider} name={name} />
      {!isExpired && [...new Set(problems)].map((problem) => <ErrorNote key={problem} error={problem} />)}
      {children}
    </li>
  );
}

export function AccountList({ children }: { readonly children: readonly ReactNode[] }): ReactNode {
  return children.length > 0 && <ul className="plain-list account-list">{children}</ul>;
}

/** Says what a dialog's submission does to agents and to waiting work. */
export function AccountChangeNote({
  provider,
  isChange,
}: {
  readonly provider: string;
  readonly isChange: boolean;
}): ReactNode {
  const hasAccount = useCall('accounts.list').data?.some(
    (group) => group.provider === provider && group.accounts.length > 0,
  );
  if (!hasAccount) return null;
  return (
    <p className="small muted">
      {isChange
        ? 'After a change, this account’s waiting requests and missions come back for review.'
        : 'An agent can use a further account only once its grants include it, under Agents.'}
    </p>
  );
}
