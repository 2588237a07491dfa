import type { ReactNode } from 'react';
import { BUILT_IN_CLIENTS } from '../../../shared/accounts/oauth-client.ts';
import type { MailOAuthClient } from '../../../shared/providers/mail/settings.ts';
import { ClientSteps } from '../../accounts/client-steps.tsx';
import { TextField } from '../../ui/index.ts';

type Service = MailOAuthClient['service'];

const CLIENT_STEPS: Readonly<Record<Service, readonly string[]>> = {
  google: [
    'At console.cloud.google.com, create a project and open Google Auth Platform.',
    'Under Audience, choose Internal, or else publish the app. In testing, a sign-in expires after seven days.',
    'Under Clients, create one of the type Desktop app.',
    'Copy its client id and client secret.',
  ],
  microsoft: [
    'At entra.microsoft.com, open App registrations and choose New registration.',
    'Allow accounts in any directory and personal accounts, or else give the directory’s id as the tenant.',
    'Add the redirect URI http://localhost, for the platform “Mobile and desktop”.',
    'Copy its application (client) id. Your organisation may have to consent to it, and to enable SMTP AUTH.',
  ],
  custom: [
    'Ask the mail server’s administrator for its issuer and scopes, and for a native client.',
    'The client needs the redirect URI http://127.0.0.1/ on any port, and refresh tokens.',
  ],
};

export function createDefaultClient(service: Service): MailOAuthClient {
  return service === 'custom'
    ? { service, client_id: '', issuer: '', scope: 'openid email offline_access' }
    : { service, client_id: '', ...BUILT_IN_CLIENTS[service] };
}

interface Props {
  readonly client: MailOAuthClient;
  /** The account may already have a client secret. */
  readonly isStored: boolean;
  readonly onChange: (client: MailOAuthClient) => void;
}

export function OAuthFields({ client, isStored, onChange }: Props): ReactNode {
  const needsSecret = client.service === 'google' && !isStored;
  return (
    <>
      {client.service === 'custom' && (
        <div className="columns">
          <TextField
            label="Issuer"
            required
            mono
            placeholder="https://login.example.org"
            value={client.issuer}
            onChange={(issuer) => onChange({ ...client, issuer })}
          />
          <TextField
            label="Scopes"
            required
            mono
            value={client.scope}
            onChange={(scope) => onChange({ ...client, scope })}
          />
        </div>
      )}
      <div className="columns">
        <TextField
          label="Client id"
          required
          mono
          value={client.client_id}
          onChange={(client_id) => onChange({ ...client, client_id })}
        />
        {client.service === 'microsoft' ? (
          <TextField
            label="Tenant"
            placeholder="Any"
            value={client.tenant ?? ''}
            onChange={(tenant) => onChange({ ...client, tenant: tenant || undefined })}
          />
        ) : (
          <TextField
            label="Client secret"
            type="password"
            autoComplete="off"
            required={needsSecret}
            placeholder={isStored ? 'Leave empty to keep it' : needsSecret ? undefined : 'If it has one'}
            value={client.client_secret ?? ''}
            onChange={(secret) => onChange({ ...client, client_secret: secret || undefined })}
          />
        )}
      </div>
      <ClientSteps steps={CLIENT_STEPS[client.service]} />
    </>
  );
}
