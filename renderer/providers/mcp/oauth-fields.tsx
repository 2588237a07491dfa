import type { ReactNode } from 'react';
import { toOAuthFields, type ServerForm } from '../../../shared/providers/mcp/server-form.ts';
import { SECRET_MASK } from '../../../shared/providers/mcp/servers.ts';
import { Checkbox, TextField } from '../../ui/index.ts';

interface Props {
  readonly fields: ServerForm['oauth'];
  readonly onChange: (fields: ServerForm['oauth']) => void;
}

export function OAuthFields({ fields, onChange }: Props): ReactNode {
  const bindField = (
    key: keyof NonNullable<Props['fields']>,
  ): { value: string; onChange: (value: string) => void } => ({
    value: fields?.[key] ?? '',
    onChange: (value) => onChange(fields && { ...fields, [key]: value }),
  });
  return (
    <>
      <Checkbox
        label="Sign in with OAuth"
        hint="A server that requires a sign-in opens your browser anyway. Choose this to give a client id or scopes."
        checked={fields !== null}
        onChange={(isChecked) => onChange(isChecked ? toOAuthFields({}) : null)}
      />
      {fields && (
        <>
          <TextField
            mono
            label="Client id"
            placeholder="Optional"
            hint={`If the service does not register clients by itself, create a native app in its developer settings with the redirect address http://127.0.0.1${fields.redirect_port && `:${fields.redirect_port}`}/`}
            {...bindField('client_id')}
          />
          <div className="row">
            <div className="grow">
              <TextField
                mono
                label="Client secret"
                placeholder="Optional"
                type={fields.client_secret === SECRET_MASK ? 'text' : 'password'}
                {...bindField('client_secret')}
              />
            </div>
            <div className="grow">
              <TextField mono label="Scopes" placeholder="The server’s" {...bindField('scope')} />
            </div>
            <div className="grow">
              <TextField
                mono
                label="Redirect port"
                placeholder="Any"
                inputMode="numeric"
                {...bindField('redirect_port')}
              />
            </div>
          </div>
        </>
      )}
    </>
  );
}
