import { useState, type ReactNode } from 'react';
import { BUILT_IN_CLIENTS } from '../../../shared/accounts/oauth-client.ts';
import type { GitHubAccountStatus } from '../../../shared/providers/github/channels.ts';
import { AccountChangeNote } from '../../accounts/account-row.tsx';
import { ClientSteps } from '../../accounts/client-steps.tsx';
import { UserCodePanel } from '../../accounts/user-code.tsx';
import { useCall, useCommand } from '../../bridge.ts';
import { Checkbox, FormDialog, Segmented, showToast, TextField } from '../../ui/index.ts';

const GITHUB_ORIGIN = 'https://github.com';
const METHODS = [
  { value: 'browser', label: 'Browser sign-in', submit: 'Sign in' },
  { value: 'token', label: 'Token', submit: 'Test and connect' },
  { value: 'cli', label: 'GitHub CLI’s login', submit: 'Take it over' },
] as const;
type Method = (typeof METHODS)[number]['value'];

const CLIENT_STEPS = [
  'On the server, open Settings, Developer settings, OAuth Apps, and choose New OAuth App.',
  'Give any name, and http://127.0.0.1 as both addresses.',
  'Tick Enable Device Flow, and register it.',
  'Copy its client id. No client secret is needed.',
];

interface Props {
  readonly current?: GitHubAccountStatus;
  readonly onClose: () => void;
}

export function ConnectDialog({ current, onClose }: Props): ReactNode {
  const [server, setServer] = useState(current?.server ?? GITHUB_ORIGIN);
  const builtInClientId = server === GITHUB_ORIGIN ? BUILT_IN_CLIENTS.github?.client_id : undefined;
  const [method, setMethod] = useState<Method>(
    (current ? current.client_id : builtInClientId) ? 'browser' : 'token',
  );
  const [typedClientId, setClientId] = useState(current?.client_id);
  const client_id = typedClientId ?? builtInClientId ?? '';
  const [token, setToken] = useState('');
  const [log_out, setLogOut] = useState(true);
  const hasCli = useCall('github.has-cli', undefined, { once: true }).data;

  const options = { onSuccess: onClose, inlineError: true };
  const commands = {
    browser: useCommand('github.sign-in', options),
    token: useCommand('github.connect', options),
    cli: useCommand('github.take-over-cli', {
      inlineError: true,
      onSuccess({ is_logged_out }, params) {
        if (params.log_out && !is_logged_out)
          showToast('The GitHub CLI is still logged in', {
            tone: 'warning',
            persistent: true,
            detail: 'Run gh auth logout, or agents can read its token.',
          });
        onClose();
      },
    }),
  };
  const isPending = commands[method].isPending;

  function submitForm(): void {
    const target = { server, replaces: current?.account };
    if (method === 'browser') commands.browser.mutate({ ...target, client_id });
    else if (method === 'token') commands.token.mutate({ ...target, token });
    else commands.cli.mutate({ ...target, log_out });
  }

  return (
    <FormDialog
      title={current ? 'Change a GitHub account' : 'Connect GitHub'}
      onClose={onClose}
      onSubmit={submitForm}
      submit={METHODS.find(({ value }) => value === method)?.submit ?? ''}
      command={commands[method]}
    >
      <Segmented
        label="Login"
        value={method}
        options={METHODS.filter(({ value }) => value !== 'cli' || hasCli)}
        onChange={(next) => isPending || setMethod(next)}
      />
      <TextField
        label="Server"
        value={server}
        onChange={setServer}
        hint="github.com, or the address of your Enterprise Server."
        required
        mono
      />
      {method === 'browser' && (
        <>
          <TextField label="Client id" value={client_id} onChange={setClientId} required mono />
          <ClientSteps steps={CLIENT_STEPS} />
          <UserCodePanel isWaiting={isPending} />
        </>
      )}
      {method === 'token' && (
        <TextField
          label="Personal access token"
          type="password"
          autoComplete="off"
          value={token}
          onChange={setToken}
          hint="Make one on GitHub under Settings, Developer settings. It must be able to write contents and pull requests and to read checks; a classic token needs the repo scope. It is encrypted under your keychain, and no agent sees it."
          required
          mono
        />
      )}
      {method === 'cli' && (
        <Checkbox
          label="Then log the GitHub CLI out"
          hint="Otherwise any agent can get the same token by running gh. Logging out does not revoke it."
          checked={log_out}
          onChange={setLogOut}
        />
      )}
      <AccountChangeNote provider="github" isChange={Boolean(current)} />
    </FormDialog>
  );
}
