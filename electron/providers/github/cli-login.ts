/** Takes over the login that the GitHub CLI has stored. */
import { execFile } from 'node:child_process';
import { homedir } from 'node:os';
import { promisify } from 'node:util';
import { GitHubRefusal } from '../../../shared/providers/github/errors.ts';
import { SECOND_MS } from '../../../shared/time.ts';
import { getSystemSource } from '../../network/system-settings.ts';

const TIMEOUT_MS = 30 * SECOND_MS;
/** These would take precedence over the stored login, and `gh auth logout` refuses to run with them. */
const TOKEN_VARIABLE = /^(?:GH|GITHUB)_(?:ENTERPRISE_)?TOKEN$/i;

/** The standard output, or null if `gh` is missing or fails. Its error is dropped, since it can quote the token. */
async function runCli(args: readonly string[], signal?: AbortSignal): Promise<string | null> {
  const { environment } = await getSystemSource().getSettings();
  const env = Object.fromEntries(Object.entries(environment).filter(([name]) => !TOKEN_VARIABLE.test(name)));
  return promisify(execFile)('gh', args, {
    cwd: homedir(),
    env: { ...env, GH_PROMPT_DISABLED: '1', GH_NO_UPDATE_NOTIFIER: '1' },
    timeout: TIMEOUT_MS,
    windowsHide: true,
    signal,
  }).then(
    ({ stdout }) => stdout.trim(),
    () => null,
  );
}

/** It reads no login, so it cannot raise a keychain prompt. */
export async function isCliInstalled(): Promise<boolean> {
  return (await runCli(['--version'])) !== null;
}

export async function readCliToken(host: string, signal?: AbortSignal): Promise<string> {
  const token = await runCli(['auth', 'token', '--hostname', host], signal);
  if (token) return token;
  throw new GitHubRefusal(
    'no_cli_login',
    `The GitHub CLI has no login for ${host}. Sign in or use a token instead.`,
  );
}

/** Whether the CLI has given up `token`. A logout does not revoke it. */
export async function logOutCli(host: string, login: string, token: string): Promise<boolean> {
  // From 2.40 a host can have several logins, and only those versions have `--user`.
  const hasUserFlag = (await runCli(['auth', 'logout', '--help']))?.includes('--user');
  await runCli(['auth', 'logout', '--hostname', host, ...(hasUserFlag ? ['--user', login] : [])]);
  return (await runCli(['auth', 'token', '--hostname', host])) !== token;
}
