import { unescape } from 'node:querystring';
import type { Json } from '../../../shared/json.ts';
import { isSecretName } from '../../../shared/providers/mcp/secret-names.ts';
import { SERVER_LIMITS, type Launch } from '../../../shared/providers/mcp/servers.ts';
import { maskText } from '../../secrets/mask.ts';

const REDACTION_MARKER = '[secret]';
/** A part of a path that is this long, and has a digit in it, is taken for a key. */
const KEY_IN_PATH = /^(?=.*\d).{16,}$/;
/** Connection strings follow a flag or a name, list several hosts, and leave characters unescaped, so no parser takes them all. */
const PASSWORDS_IN_TEXT = [
  /(:\/\/[^\s/:]*:)([^\s/?]+|[^\s/@]+)(@)/g,
  /(\w:)([^\s:]+)(@(?:tcp|unix)\()/g,
  /(\b(?:password|pwd) *= *)([^\s;&]+)()/gi,
];

/** Redacts a server's secrets from every string in a value, and makes each string well-formed. */
export type Redact = <T extends Json>(value: T) => T;

type Login = { before: string; password: string; after: string; common: boolean };

export function createRedactor(launch: Launch, tokens: readonly string[] = []): Redact {
  const logins = findLogins(launch);
  const forms = [...tokens, ...listLaunchSecrets(launch, logins)]
    .filter((secret) => secret.length >= SERVER_LIMITS.shortestSecret)
    .flatMap((secret) => [
      secret,
      JSON.stringify(secret).slice(1, -1),
      encodeURIComponent(secret.toWellFormed()),
    ]);
  // Longest first, so that a secret inside another leaves no remainder.
  const secrets = [...new Set(forms)].sort((a, b) => b.length - a.length);
  const replacements = [
    ...secrets.map((secret) => [secret, REDACTION_MARKER] as const),
    // In its connection string a password is redacted however short or common it is.
    ...logins.map(
      ({ before, password, after }) =>
        [before + password + after, before + REDACTION_MARKER + after] as const,
    ),
  ];
  const redactText = (text: string): string =>
    replacements.reduce(
      (rest, [secret, replacement]) => rest.replaceAll(secret, () => replacement),
      text.toWellFormed(),
    );

  function redactValue(value: Json | undefined): Json | undefined {
    if (typeof value === 'string') return redactText(value);
    if (typeof value !== 'object' || value === null) return value;
    if (Array.isArray(value)) return value.map(redactValue) as Json;
    return Object.fromEntries(
      Object.entries(value).map(([key, member]) => [redactText(key), redactValue(member)]),
    );
  }
  return redactValue as Redact;
}

/** The settings marked `secret`, and the secrets detected in flags, URL paths, queries and logins. */
function listLaunchSecrets(launch: Launch, logins: readonly Login[]): string[] {
  const marked = launch.settings.filter(({ secret }) => secret).map(({ value }) => value);
  const launchArguments = listLaunchArguments(launch);
  const values = [
    ...marked,
    ...launchArguments.flatMap((text, index) => findFlagSecrets(text, launchArguments[index - 1])),
  ];
  return [
    ...values,
    ...(launch.kind === 'http' && launch.oauth?.client_secret ? [launch.oauth.client_secret] : []),
    ...values.map((value) => value.replace(/^(Bearer|Basic|Token) +/i, '')),
    ...[...marked, ...launchArguments].flatMap(findPathSecrets),
    ...[...launch.settings.map(({ value }) => value), ...launchArguments].flatMap(findQuerySecrets),
    ...logins.flatMap(({ password, common }) => (common ? [] : [password, unescape(password)])),
  ];
}

function listLaunchArguments(launch: Launch): readonly string[] {
  return launch.kind === 'http' ? [launch.url] : launch.args;
}

/** A `common` password is also the user or the database, as `postgres` often is. Redacting that word would corrupt results. */
function findLogins(launch: Launch): Login[] {
  return [...listLaunchArguments(launch), ...launch.settings.map(({ value }) => value)].flatMap((text) =>
    PASSWORDS_IN_TEXT.flatMap((pattern) =>
      [...text.matchAll(pattern)].map(([, before = '', password = '', after = '']) => ({
        before,
        password,
        after,
        common: text.replaceAll(pattern, '$1').includes(password),
      })),
    ),
  );
}

/** The value in `--api-key=VALUE`, `--api-key VALUE` or a header given as `Api-Key: VALUE`. */
function findFlagSecrets(text: string, previous = ''): string[] {
  const [, name = '', value = ''] = /^([\w-]+)(?:=|: *)(.*)$/s.exec(text) ?? [];
  if (isSecretName(name)) return [value];
  if (name.startsWith('-')) return findFlagSecrets(value);
  return /^-[\w-]+$/.test(previous) && isSecretName(previous) && !text.startsWith('-') ? [text] : [];
}

function findPathSecrets(text: string): string[] {
  const url = URL.parse(text);
  return url?.host ? url.pathname.split('/').filter((part) => KEY_IN_PATH.test(part)) : [];
}

function findQuerySecrets(text: string): string[] {
  return [...(URL.parse(text)?.searchParams ?? [])]
    .filter(([name]) => isSecretName(name))
    .map(([, value]) => value);
}

/** An address is cut to its origin, since some services put the key in the path. */
export function describeLaunch(launch: Launch): string {
  if (launch.kind === 'http') return new URL(launch.url).origin;
  return maskText(createRedactor(launch)([launch.command, ...launch.args].join(' ')));
}
