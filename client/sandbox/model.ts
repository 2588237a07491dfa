/** Which hosts and credentials belong to the model of the program that runs. */
import { readOptionalText } from './paths.ts';
import { SANDBOX_PROGRAMS, type SandboxProgram } from './programs.ts';

export interface ModelAccess {
  /** As `host:port`. */
  readonly hosts: readonly string[];
  /** The ports of model servers on this machine. */
  readonly loopbackPorts: readonly number[];
  readonly credentialNames: readonly string[];
}

const BASE_URL_SETTING = /base_?url["']?\s*[=:]\s*["']?(https?:\/\/[^\s"',}]+)/gi;
const KEY_VARIABLE_SETTING = /\benv_key\s*=\s*["']?(\w+)/g;
const MAIN_SETTINGS_FILE = /\/(?:settings\.json|config\.toml|opencode\.json)$/;
const LOOPBACK_HOSTS = ['localhost', '127.0.0.1', '[::1]'];

function listCaptures(text: string, pattern: RegExp): string[] {
  return Array.from(text.matchAll(pattern), ([, capture = '']) => capture);
}

function getPort(url: URL): number {
  return Number(url.port || (url.protocol === 'https:' ? 443 : 80));
}

/** Only sources that the sandbox cannot write: `-c` arguments, the environment and the user-wide settings. */
function readConfigText(
  command: readonly string[],
  settings: readonly string[],
  env: NodeJS.ProcessEnv,
): string {
  return [
    ...command.filter((_word, index) => ['-c', '--config'].includes(command[index - 1] ?? '')),
    ...settings.filter((path) => MAIN_SETTINGS_FILE.test(path)).map(readOptionalText),
    env['OPENCODE_CONFIG_CONTENT'] ?? '',
  ]
    .join('\n')
    .replaceAll(/^\s*(?:#|\/\/).*/gm, '');
}

/** An unknown command has a model only if a variable such as `ANTHROPIC_BASE_URL` names one. */
export function findModelAccess(
  program: SandboxProgram | undefined,
  command: readonly string[],
  settings: readonly string[],
  env: NodeJS.ProcessEnv,
): ModelAccess {
  const { 'claude-code': claudeCode, codex, 'gemini-cli': geminiCli } = SANDBOX_PROGRAMS;
  const programs = program
    ? [program]
    : [claudeCode, codex, geminiCli].filter(({ urlVariables }) => urlVariables.some((name) => env[name]));
  const configText = program ? readConfigText(command, settings, env) : '';
  const urls = [
    ...programs.flatMap(({ urlVariables }) => urlVariables.map((name) => env[name] ?? '')),
    ...listCaptures(configText, BASE_URL_SETTING),
  ]
    .flatMap((text) => URL.parse(text) ?? [])
    .filter(({ hostname }) => hostname !== '');
  const loopbackPorts = urls.filter(({ hostname }) => LOOPBACK_HOSTS.includes(hostname)).map(getPort);
  return {
    hosts: [
      ...(program?.modelHosts ?? []).map((host) => `${host}:443`),
      ...urls.map((url) => `${url.hostname}:${getPort(url)}`),
      ...loopbackPorts.map((port) => `localhost:${port}`),
    ],
    loopbackPorts: [...new Set(loopbackPorts)],
    credentialNames: [
      ...programs.flatMap(({ credentialNames, urlVariables }) => [...credentialNames, ...urlVariables]),
      ...listCaptures(configText, KEY_VARIABLE_SETTING),
    ],
  };
}
