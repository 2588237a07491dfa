import { Globe, Trash2 } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { useCall, useCommand } from '../../bridge.ts';
import {
  Badge,
  Button,
  Card,
  Checkbox,
  Dialog,
  ErrorNote,
  IconButton,
  Text,
  TextField,
  Time,
} from '../../ui/index.ts';

function AllowDialog({ onClose }: { readonly onClose: () => void }): ReactNode {
  const [host, setHost] = useState('');
  const [mayBePrivate, setMayBePrivate] = useState(false);
  const allow = useCommand('web.allow', { onSuccess: onClose, inlineError: true });
  return (
    <Dialog
      title="Allow a host"
      onClose={onClose}
      onSubmit={() => allow.mutate({ host, private: mayBePrivate })}
      footer={
        <>
          <Button onClick={onClose}>Cancel</Button>
          <Button type="submit" variant="primary" busy={allow.isPending}>
            Allow
          </Button>
        </>
      }
    >
      <TextField
        label="Host"
        required
        placeholder="docs.example.org"
        hint="With its port, if that is not the usual one. Subdomains are not included."
        value={host}
        onChange={setHost}
      />
      <Checkbox
        label="It is a private host"
        hint="Lets agents read it although it is on this computer or your own network, where pages often need no login."
        checked={mayBePrivate}
        onChange={setMayBePrivate}
      />
      <ErrorNote error={allow.error} />
    </Dialog>
  );
}

export function HostsCard(): ReactNode {
  const { data: hosts, error } = useCall('web.hosts');
  const remove = useCommand('web.remove');
  const [adding, setAdding] = useState(false);
  return (
    <Card
      title="Web hosts"
      icon={Globe}
      description="Agents read these hosts without asking. Any other asks the first time, and private addresses are refused."
      actions={<Button onClick={() => setAdding(true)}>Allow a host…</Button>}
    >
      <ErrorNote error={error} />
      {hosts?.length === 0 && <p className="muted">No host is allowed yet.</p>}
      {hosts && hosts.length > 0 && (
        <ul className="plain-list stack-tight" aria-label="Allowed hosts">
          {hosts
            .toSorted((a, b) => a.host.localeCompare(b.host))
            .map(({ host, private: mayBePrivate, allowed_at }) => (
              <li key={host} className="row">
                <span className="grow">
                  <Text mono>{host}</Text> {mayBePrivate && <Badge tone="warning">Private</Badge>}
                </span>
                <span className="small muted">
                  allowed <Time value={allowed_at} relative />
                </span>
                <IconButton
                  small
                  icon={Trash2}
                  label={`Remove ${host}`}
                  onClick={() => remove.mutate({ host })}
                />
              </li>
            ))}
        </ul>
      )}
      {adding && <AllowDialog onClose={() => setAdding(false)} />}
    </Card>
  );
}
