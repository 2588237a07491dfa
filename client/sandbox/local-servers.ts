/** Servers on this machine that a run reaches at their usual address. On Linux the sandbox has a loopback of its own. */
import { join } from 'node:path';
import { readOptionalText } from './paths.ts';

export interface LocalServer {
  readonly host: string;
  readonly port: number;
}

const LOOPBACK_AUTHORITY = /(?:^|\/\/|@)(localhost|127\.0\.0\.1):(\d{1,5})(?![\w.@])/gm;
const REGISTRY_NAME = /registry|index.url|default.index|goproxy/i;

function parseLocalServers(texts: readonly string[]): LocalServer[] {
  return Array.from(texts.join('\n').matchAll(LOOPBACK_AUTHORITY), ([, host = '', port]) => ({
    host,
    port: Number(port),
  }));
}

/** The form of a port in `/proc/net/tcp`. */
export function formatPortHex(port: number): string {
  return port.toString(16).toUpperCase().padStart(4, '0');
}

function isListening({ port }: LocalServer): boolean {
  return ['/proc/net/tcp', '/proc/net/tcp6'].some((file) =>
    new RegExp(`:${formatPortHex(port)} 0+:0000 0A `).test(readOptionalText(file)),
  );
}

/**
 * The loopback entries of `allowedHosts`, and the local package registries that are configured and listening. Their
 * connections pass through the proxy, so the gate decides them like any other.
 */
export function findLocalServers(
  allowedHosts: readonly string[],
  { home, project }: { readonly home: string; readonly project: string },
  env: NodeJS.ProcessEnv,
): LocalServer[] {
  const files = [
    ...['.npmrc', '.yarnrc.yml'].map((name) => join(project, name)),
    ...['.npmrc', '.config/pip/pip.conf', '.pip/pip.conf'].map((name) => join(home, name)),
  ];
  const settings = [
    ...files.flatMap((file) => readOptionalText(file).split('\n')),
    ...Object.entries(env).map(([name, value]) => `${name}=${value}`),
  ].filter((line) => REGISTRY_NAME.test(line.split('//')[0] ?? '') && !/^\s*[#;]/.test(line));
  return [...parseLocalServers(allowedHosts), ...parseLocalServers(settings).filter(isListening)];
}
