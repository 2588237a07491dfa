import { GitBranch, Trash2 } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { useCall, useCommand } from '../../bridge.ts';
import { Button, Card, Dialog, ErrorNote, IconButton, Text, TextField } from '../../ui/index.ts';

function ConnectDialog({ onClose }: { readonly onClose: () => void }): ReactNode {
  const [server, setServer] = useState('');
  const [username, setUsername] = useState('');
  const [token, setToken] = useState('');
  const connect = useCommand('git.connect', { onSuccess: onClose, inlineError: true });
  return (
    <Dialog
      title="Add a git host"
      onClose={onClose}
      onSubmit={() => connect.mutate({ server, username, token })}
      footer={
        <>
          <Button onClick={onClose}>Cancel</Button>
          <Button type="submit" variant="primary" busy={connect.isPending}>
            Save
          </Button>
        </>
      }
    >
      <TextField
        label="Host"
        required
        placeholder="git.example.com"
        hint="With its port, if that is not 443."
        value={server}
        onChange={setServer}
      />
      <TextField label="User name" required value={username} onChange={setUsername} />
      <TextField
        label="Token"
        required
        type="password"
        hint="An access token or password that git can use over HTTPS. It is first tried when an agent fetches or pushes."
        value={token}
        onChange={setToken}
      />
      <ErrorNote error={connect.error} />
    </Dialog>
  );
}

export function GitHostsCard(): ReactNode {
  const { data: hosts, error } = useCall('git.hosts');
  const disconnect = useCommand('git.disconnect');
  const [isAdding, setIsAdding] = useState(false);
  return (
    <Card
      title="Git hosts"
      icon={GitBranch}
      description="Agents fetch and push with git, and never see the token. Add GitLab, Gitea or any other HTTPS host here; GitHub uses the account above."
      actions={<Button onClick={() => setIsAdding(true)}>Add a git host…</Button>}
    >
      <ErrorNote error={error} />
      {hosts && hosts.length > 0 && (
        <ul className="plain-list stack-tight" aria-label="Git hosts">
          {hosts.map(({ id, name }) => (
            <li key={id} className="row">
              <span className="grow">
                <Text mono>{name}</Text>
              </span>
              <IconButton
                small
                icon={Trash2}
                label={`Remove ${name}`}
                onClick={() => disconnect.mutate({ id })}
              />
            </li>
          ))}
        </ul>
      )}
      <p className="small muted">
        Run <code>countersign git enable</code> in a checkout to route it through Countersign.
      </p>
      {isAdding && <ConnectDialog onClose={() => setIsAdding(false)} />}
    </Card>
  );
}
