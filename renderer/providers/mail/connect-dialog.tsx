import './connect-dialog.css';
import { useState, type ReactNode } from 'react';
import { BUILT_IN_CLIENTS } from '../../../shared/accounts/oauth-client.ts';
import type { MailOAuthClient, MailServer, MailStatus } from '../../../shared/providers/mail/settings.ts';
import { AccountChangeNote } from '../../accounts/account-row.tsx';
import { useCommand } from '../../bridge.ts';
import {
  Button,
  Callout,
  CancelButton,
  Checkbox,
  Dialog,
  ErrorNote,
  Segmented,
  Select,
  showToast,
  TextField,
} from '../../ui/index.ts';
import { DiscoveryNote } from './discovery-note.tsx';
import { createDefaultClient, OAuthFields } from './oauth-fields.tsx';
import { OTHER, PRESETS, type Preset } from './presets.ts';

const SECURITY = [
  { value: 'tls', label: 'TLS' },
  { value: 'starttls', label: 'STARTTLS' },
  { value: 'none', label: 'None (this computer only)' },
] as const;

const LOGIN_METHODS = [
  { value: 'password', label: 'App password' },
  { value: 'browser', label: 'Browser sign-in' },
] as const;

interface ServerProps {
  readonly protocol: 'SMTP' | 'IMAP';
  readonly server: MailServer;
  readonly onChange: (server: MailServer) => void;
}

function ServerFields({ protocol, server, onChange }: ServerProps): ReactNode {
  return (
    <div className="connect-dialog-server">
      <TextField
        label={`${protocol} server`}
        required={protocol === 'SMTP'}
        placeholder={protocol === 'IMAP' ? 'For drafts and replies' : undefined}
        value={server.host}
        onChange={(host) => onChange({ ...server, host })}
      />
      <TextField
        label={`${protocol} port`}
        type="number"
        required
        min={1}
        max={65_535}
        value={String(server.port || '')}
        onChange={(port) => onChange({ ...server, port: Number(port) })}
      />
      <Select
        label={`${protocol} security`}
        options={SECURITY}
        value={server.security}
        onChange={(security) => onChange({ ...server, security })}
      />
    </div>
  );
}

/** A preset hides its servers, so it matches only if both are its own. */
function findPreset(
  settings: Pick<MailStatus, 'address' | 'username' | 'smtp' | 'imap' | 'oauth_client'> | null,
): Preset {
  const matchesSettings = ({ smtp, imap, usernameHint, service }: Preset): boolean =>
    !settings ||
    (smtp.host === settings.smtp.host &&
      imap.host === (settings.imap ?? imap).host &&
      service === (settings.oauth_client?.service ?? service) &&
      (usernameHint !== undefined || settings.username === settings.address));
  return PRESETS.find(matchesSettings) ?? OTHER;
}

/** Null for a password, which is the default where the provider takes one and no client is built in. */
function getDefaultClient({ service, hint }: Preset): MailOAuthClient | null {
  return service && service !== 'custom' && (!hint || BUILT_IN_CLIENTS[service])
    ? createDefaultClient(service)
    : null;
}

export function ConnectDialog({
  current,
  onClose,
}: {
  readonly current: MailStatus | null;
  readonly onClose: () => void;
}): ReactNode {
  const [preset, setPreset] = useState(() => findPreset(current));
  const [servers, setServers] = useState<Pick<MailStatus, 'smtp' | 'imap' | 'save_sent'>>(current ?? preset);
  const [address, setAddress] = useState(current?.address ?? '');
  const [name, setName] = useState(current?.name ?? '');
  const [typedAliases, setAliases] = useState<string>();
  // Aliases are specific to one account.
  const aliases = typedAliases ?? (address === current?.address ? current.aliases.join(', ') : '');
  const [username, setUsername] = useState(
    current && current.username !== current.address ? current.username : '',
  );
  const [password, setPassword] = useState('');
  const [client, setClient] = useState(current ? (current.oauth_client ?? null) : getDefaultClient(preset));
  const hasStoredPassword = current !== null && !current.oauth_client;
  const options = {
    inlineError: true,
    onSuccess() {
      showToast('Mail is connected', { tone: 'success' });
      onClose();
    },
  };
  const connect = useCommand('mail.connect', options);
  const signIn = useCommand('mail.sign-in', options);
  const command = client ? signIn : connect;
  const discover = useCommand('mail.discover', {
    inlineError: true,
    onSuccess(found, params) {
      if (!found) return;
      const isAddress = found.username.toLowerCase() === params.address.trim().toLowerCase();
      const matched = findPreset({ ...found, address: isAddress ? found.username : params.address });
      selectPreset(matched.label);
      if (matched === OTHER) setServers({ ...OTHER, smtp: found.smtp, imap: found.imap });
      if (!isAddress) setUsername(found.username);
    },
  });

  function selectPreset(label: string): void {
    const chosen = PRESETS.find((one) => one.label === label) ?? OTHER;
    setPreset(chosen);
    setServers(chosen);
    setUsername('');
    setClient(getDefaultClient(chosen));
  }

  function submitForm(): void {
    const { smtp, imap, save_sent } = servers;
    const settings = {
      address,
      name,
      aliases: aliases.split(/[\s,;]+/).filter(Boolean),
      username: username.trim() || address,
      smtp,
      imap: imap?.host.trim() ? imap : null,
      save_sent,
      replaces: current?.address,
    };
    if (client) signIn.mutate({ ...settings, oauth_client: client });
    else connect.mutate({ ...settings, password: password || undefined });
  }

  return (
    <Dialog
      wide
      title={current ? 'Change a mail account' : 'Connect a mail account'}
      busy={command.isPending}
      onClose={onClose}
      onSubmit={submitForm}
      footer={
        <>
          <CancelButton />
          <Button type="submit" variant="primary" busy={command.isPending}>
            {client ? 'Sign in and connect' : 'Test and connect'}
          </Button>
        </>
      }
    >
      <ErrorNote error={command.error ?? discover.error} />
      {signIn.isPending && <Callout role="status">Finish signing in in your browser.</Callout>}
      <div className="columns">
        <div className="connect-dialog-address">
          <TextField
            label="Email address"
            required
            value={address}
            onChange={(text) => {
              setAddress(text);
              discover.reset();
            }}
          />
          <Button
            disabled={!address.includes('@')}
            busy={discover.isPending}
            onClick={() => discover.mutate({ address })}
          >
            Find settings
          </Button>
        </div>
        <TextField label="Your name" placeholder="As recipients see it" value={name} onChange={setName} />
      </div>
      {discover.isSuccess && <DiscoveryNote settings={discover.data} isPreset={preset !== OTHER} />}
      <div className="row wrap">
        <Segmented
          label="Provider"
          value={preset.label}
          options={PRESETS.map(({ label }) => ({ value: label, label }))}
          onChange={(label) => {
            selectPreset(label);
            discover.reset();
          }}
        />

        {preset.service && preset.hint && (
          <Segmented
            label="Login"
            value={client ? 'browser' : 'password'}
            options={LOGIN_METHODS}
            onChange={(method) =>
              setClient(method === 'browser' && preset.service ? createDefaultClient(preset.service) : null)
            }
          />
        )}
      </div>
      {preset.usernameHint && (
        <TextField
          label="User name"
          placeholder="The email address"
          hint={preset.usernameHint}
          value={username}
          onChange={setUsername}
        />
      )}
      {client ? (
        <OAuthFields
          client={client}
          isStored={client.client_id === current?.oauth_client?.client_id}
          onChange={setClient}
        />
      ) : (
        <TextField
          label="Password"
          type="password"
          required={!hasStoredPassword}
          placeholder={hasStoredPassword ? 'Leave empty to keep the stored one' : undefined}
          hint={preset.hint}
          value={password}
          onChange={setPassword}
        />
      )}
      {preset === OTHER && (
        <>
          <ServerFields
            protocol="SMTP"
            server={servers.smtp}
            onChange={(smtp) => setServers({ ...servers, smtp })}
          />
          <ServerFields
            protocol="IMAP"
            server={servers.imap ?? OTHER.imap}
            onChange={(imap) => setServers({ ...servers, imap })}
          />
        </>
      )}
      <TextField
        label="Aliases"
        hint="Other addresses that this account may send from, with commas between them."
        value={aliases}
        onChange={setAliases}
      />
      <Checkbox
        label="Put a copy of each message in the Sent folder"
        hint="Leave this off where the server does so itself, as Gmail and Microsoft do."
        checked={servers.save_sent}
        onChange={(save_sent) => setServers({ ...servers, save_sent })}
      />
      <AccountChangeNote provider="mail" isChange={current !== null} />
    </Dialog>
  );
}
