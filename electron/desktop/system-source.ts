import { spawn } from 'node:child_process';
import { readFile } from 'node:fs/promises';
import { delimiter } from 'node:path';
import { json } from 'node:stream/consumers';
import { rootCertificates } from 'node:tls';
import { session } from 'electron';
import { resolveBuiltFile } from '../../client/built-file.ts';
import { SECOND_MS } from '../../shared/time.ts';
import { getErrorLogFields, type Log } from '../log.ts';
import { readDiscardedVariable } from '../network/discarded-variable.ts';
import type { SystemSettings, SystemSource } from '../network/system-settings.ts';

const SHELL_TIMEOUT_MS = 10 * SECOND_MS;

type ProbeOutput = Required<SystemSettings>;

/** Detached, because an interactive shell would otherwise take over the terminal that the app was started from. */
async function runProbe(nodePath: string): Promise<ProbeOutput> {
  const child = spawn(nodePath, [resolveBuiltFile('cli/print-system-settings.js')], {
    detached: process.platform !== 'win32',
    stdio: ['ignore', 'pipe', 'ignore'],
    timeout: SHELL_TIMEOUT_MS,
    windowsHide: true,
  });
  child.on('error', (error) => child.stdout.destroy(error));
  return (await json(child.stdout)) as ProbeOutput;
}

async function loadSettings(nodePath: string, isPackaged: boolean, log: Log): Promise<SystemSettings> {
  const logFailure = (event: string) => (error: unknown) => void log(event, getErrorLogFields(error));
  const probe = await runProbe(nodePath).catch(logFailure('system.probe_failed'));
  const shellEnvironment = probe?.environment ?? {};
  for (const [name, value] of Object.entries(shellEnvironment))
    if (/^(https?|all|no)_proxy$/i.test(name)) process.env[name] ??= value;

  const environment = { ...shellEnvironment, ...process.env };
  if (shellEnvironment['PATH']) {
    const directories = [shellEnvironment['PATH'], process.env['PATH'] ?? ''].flatMap((path) =>
      path.split(delimiter),
    );
    environment['PATH'] = [...new Set(directories)].filter(Boolean).join(delimiter);
  }
  if (isPackaged)
    environment['NODE_EXTRA_CA_CERTS'] =
      (await readDiscardedVariable('NODE_EXTRA_CA_CERTS').catch(logFailure('system.probe_failed'))) ??
      environment['NODE_EXTRA_CA_CERTS'];
  const extraFile = environment['NODE_EXTRA_CA_CERTS'];
  const extra =
    extraFile && (await readFile(extraFile, 'utf8').catch(logFailure('system.certificates_unreadable')));
  return {
    environment,
    certificates: [...rootCertificates, ...(probe?.certificates ?? []), ...(extra ? [extra] : [])],
  };
}

/** The settings are read once, when the first connection or server needs them, so that a launch does not wait. */
export function createSystemSource(nodePath: string, isPackaged: boolean, log: Log): SystemSource {
  let settings: Promise<SystemSettings> | undefined;
  return {
    getSettings: () => (settings ??= loadSettings(nodePath, isPackaged, log)),
    resolveProxy: (url) => session.defaultSession.resolveProxy(url),
  };
}
