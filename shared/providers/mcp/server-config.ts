/** Reads the server configuration that a README or an MCP client's settings file gives. */
import { parseTree, printParseErrorCode, type Node, type ParseError } from 'jsonc-parser';
import { parse as parseToml } from 'smol-toml';
import { z } from 'zod';
import { parseOrRefuse } from '../../parse.ts';
import { getErrorMessage, Refusal } from '../../refusal.ts';
import { isLikelySecret } from './secret-names.ts';
import { SERVER_LIMITS } from './servers.ts';
import { BLANK_FORM, findPlaceholders, type ServerForm } from './server-form.ts';

const MAX_CHARACTERS = 1_000_000;
/** Enough for `customizations.vscode.mcp.servers.NAME` in a dev container's file. */
const MAX_DEPTH = 5;
const ENTRY_KEYS = ['command', 'url', 'serverUrl', 'httpUrl'];
const SERVER_LIST_KEY = /^(?:mcp|(?:mcp|context)?[._]?servers)$/i;
/** Keys that change how a client connects, and have no equivalent here. */
const UNSUPPORTED_KEYS = [
  'envFile',
  'auth',
  'headersHelper',
  'bearer_token_env_var',
  'env_http_headers',
  'env_vars',
];

const scalar = z.union([z.string(), z.number(), z.boolean()]).transform(String);
const scalars = z.array(scalar).nullish();
const pairs = z.record(z.string(), scalar.nullable()).nullish();
const text = z.string().nullish();

const entrySchema = z.looseObject({
  name: text,
  command: z
    .union([z.string(), z.array(scalar), z.object({ path: z.string(), args: scalars, env: pairs })])
    .nullish(),
  args: scalars,
  cwd: text,
  url: text,
  serverUrl: text,
  httpUrl: text,
  env: pairs,
  environment: pairs,
  headers: pairs,
  http_headers: pairs,
  oauth: z
    .union([
      z.boolean(),
      z.object({
        clientId: text,
        clientSecret: text,
        scope: text,
        scopes: z.union([z.string(), z.array(z.string())]).nullish(),
        callbackPort: scalar.nullish(),
      }),
    ])
    .nullish(),
  requestInit: z.object({ headers: pairs }).nullish(),
});
type Entry = z.infer<typeof entrySchema>;

/** A number keeps its source text, so that a long id is not rounded. */
function convertNode(node: Node, source: string): unknown {
  const children = node.children ?? [];
  if (node.type === 'number') return source.slice(node.offset, node.offset + node.length);
  if (node.type === 'object')
    return Object.fromEntries(children.map((child) => convertNode(child, source) as [string, unknown]));
  return node.type === 'array' || node.type === 'property'
    ? children.map((child) => convertNode(child, source))
    : node.value;
}

function parseDocument(pastedText: string): unknown {
  const body = pastedText.replace(/^[^\S\r\n\u2028\u2029]*```.*$/gm, '').trim();
  if (/^\[mcp_servers\b/m.test(body)) return parseToml(body);
  // A README often shows only the members to add to an existing object.
  const source = body.startsWith('"') ? `{${body}\n}` : body;
  const errors: ParseError[] = [];
  const root = parseTree(source, errors, { allowTrailingComma: true });
  const [error] = errors;
  if (root && !error) return convertNode(root, source);
  const lineNumber = source.slice(0, error?.offset).split('\n').length;
  throw new Error(`${error ? printParseErrorCode(error.error) : 'no value'} on line ${lineNumber}`);
}

/** Where an object has a list of servers, its other members are unrelated settings. */
function findEntries(value: unknown, name: string, depth: number): [name: string, entry: object][] {
  if (typeof value !== 'object' || value === null || depth > MAX_DEPTH) return [];
  const members = Object.entries(value);
  const lists = members.filter(([key]) => SERVER_LIST_KEY.test(key));
  if (lists.length === 0 && ENTRY_KEYS.some((key) => key in value) && !isServerList(name, members))
    return [[name, value]];
  return (lists.length > 0 && !isServerList(name, members) ? lists : members).flatMap(([key, member]) =>
    findEntries(member, Array.isArray(value) ? '' : key, depth + 1),
  );
}

/** A server in a list may itself be named `mcp` or `command`. */
function isServerList(name: string, members: readonly [string, unknown][]): boolean {
  return /servers$/i.test(name) && members.every(([, member]) => typeof member === 'object');
}

function getCommandLine({ command, args }: Entry): string[] {
  if (Array.isArray(command)) return [...command, ...(args ?? [])];
  if (command && typeof command === 'object') return [command.path, ...(command.args ?? [])];
  // A bare program name followed by plain words is a whole command line. A path may contain spaces.
  return !args?.length && /^[\w-]+ [^"']*$/.test(command ?? '')
    ? (command ?? '').split(/ +/)
    : [command ?? '', ...(args ?? [])];
}

function getOAuthFields({ oauth }: Entry): ServerForm['oauth'] {
  if (!oauth || oauth === true) return null;
  const fields = {
    client_id: oauth.clientId ?? '',
    client_secret: oauth.clientSecret ?? '',
    scope: oauth.scope ?? [oauth.scopes ?? []].flat().join(' '),
    redirect_port: oauth.callbackPort ?? '',
  };
  return Object.values(fields).some(Boolean) ? fields : null;
}

function createForm(entryName: string, entry: Entry): ServerForm {
  const url = entry.url ?? entry.serverUrl ?? entry.httpUrl ?? '';
  const [command = '', ...args] = getCommandLine(entry);
  const nestedEnv =
    entry.command && typeof entry.command === 'object' && 'env' in entry.command ? entry.command.env : null;
  const values = url
    ? (entry.headers ?? entry.http_headers ?? entry.requestInit?.headers)
    : (entry.env ?? entry.environment ?? nestedEnv);
  return {
    ...BLANK_FORM,
    name: (entry.name ?? entryName)
      .toLowerCase()
      .replace(/[^a-z0-9]+/g, '-')
      .replace(/^[^a-z]+/, '')
      .slice(0, 32)
      .replace(/-$/, ''),
    kind: url ? 'http' : 'stdio',
    command,
    args: args.join('\n'),
    cwd: entry.cwd ?? '',
    url,
    oauth: getOAuthFields(entry),
    settings: Object.entries(values ?? {}).flatMap(([name, value]) => {
      if (value === null) return [];
      const hasSecretPlaceholder = findPlaceholders(value).some((placeholder) =>
        isLikelySecret(placeholder, ''),
      );
      const secret =
        value.length >= SERVER_LIMITS.shortestSecret && (hasSecretPlaceholder || isLikelySecret(name, value));
      return { name, value, secret };
    }),
    unsupportedKeys: UNSUPPORTED_KEYS.filter((key) => entry[key]),
  };
}

/** The form for one entry of a parsed configuration. */
export function parseServerEntry(name: string, entry: unknown): ServerForm {
  return createForm(name, parseOrRefuse(entrySchema, entry, name || 'server'));
}

/** One form for each server in `pastedText`, which is JSON with comments or Codex's TOML. */
export function parseServerConfig(pastedText: string): ServerForm[] {
  if (pastedText.length > MAX_CHARACTERS)
    throw new Refusal(
      'too_large',
      'The configuration exceeds 1,000,000 characters. Paste only the entry of one server.',
    );
  let document: unknown;
  try {
    document = parseDocument(pastedText);
  } catch (error) {
    throw new Refusal('invalid_json', `The configuration cannot be parsed: ${getErrorMessage(error)}.`);
  }
  const forms = findEntries(document, '', 0).map(([name, entry]) => parseServerEntry(name, entry));
  if (forms.length > 0) return forms;
  throw new Refusal('invalid_input', 'The configuration has no entry with a "command" or a "url".');
}
