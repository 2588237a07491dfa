/** The server dialog's fields, and their conversion to and from a `Launch`. */
import { parseOrRefuse } from '../../parse.ts';
import { Refusal } from '../../refusal.ts';
import { launchSchema, type Launch, type OAuthSettings, type ServerSetting } from './servers.ts';

/** `${input:key}` and `{env:KEY}`, which other clients expand, and a README's `<token>` or `YOUR_API_KEY`. */
const PLACEHOLDER =
  /\$\{[^{}\n]+\}|\{(?:env|file):[^{}\n]+\}|<[A-Za-z][\w -]*>|\byour[_-][\w-]{0,100}(?:key|token|secret|password|id|here)\b/gi;

export interface ServerForm {
  readonly name: string;
  readonly kind: Launch['kind'];
  readonly command: string;
  /** One on each line. */
  readonly args: string;
  readonly cwd: string;
  readonly url: string;
  readonly settings: readonly ServerSetting[];
  /** Null unless the sign-in is configured. An empty field is left out. */
  readonly oauth: Readonly<Record<keyof OAuthSettings, string>> | null;
  /** What replaces each placeholder. */
  readonly placeholderValues: Readonly<Record<string, string>>;
  /** Keys of a pasted configuration that have no field. */
  readonly unsupportedKeys: readonly string[];
}

export const BLANK_FORM: ServerForm = {
  name: '',
  kind: 'stdio',
  command: '',
  args: '',
  cwd: '',
  url: '',
  settings: [],
  oauth: null,
  placeholderValues: {},
  unsupportedKeys: [],
};

export function toOAuthFields({
  client_id = '',
  client_secret = '',
  scope = '',
  redirect_port,
}: OAuthSettings): NonNullable<ServerForm['oauth']> {
  return { client_id, client_secret, scope, redirect_port: String(redirect_port ?? '') };
}

export function findPlaceholders(text: string): string[] {
  return text.match(PLACEHOLDER) ?? [];
}

/** The distinct placeholders in the fields that apply to `form.kind`. */
export function listFormPlaceholders({
  kind,
  command,
  args,
  cwd,
  url,
  settings,
  oauth,
}: ServerForm): string[] {
  const texts = [
    ...(kind === 'http' ? [url, ...Object.values(oauth ?? {})] : [command, args, cwd]),
    ...settings.map(({ value }) => value),
  ];
  return [...new Set(texts.flatMap(findPlaceholders))];
}

/** Refuses a form that has a placeholder with no value. */
export function toLaunch(form: ServerForm): Launch {
  const fillPlaceholders = (text: string): string =>
    text.replace(PLACEHOLDER, (placeholder) => {
      const value = form.placeholderValues[placeholder];
      if (value) return value;
      throw new Refusal('placeholder_missing', `Enter a value for the placeholder ${placeholder}.`);
    });
  const { kind } = form;
  const settings = form.settings
    .filter(({ name, value }) => name !== '' || value !== '')
    .map((setting) => ({ ...setting, value: fillPlaceholders(setting.value) }));
  if (kind === 'http') {
    const oauthEntries = Object.entries(form.oauth ?? {})
      .map(([key, text]) => [key, fillPlaceholders(text.trim())] as const)
      .filter(([, text]) => text !== '')
      .map(([key, text]) => [key, key === 'redirect_port' ? Number(text) : text] as const);
    const oauth = form.oauth && { oauth: Object.fromEntries(oauthEntries) };
    return parseOrRefuse(
      launchSchema,
      { kind, url: fillPlaceholders(form.url.trim()), settings, ...oauth },
      'server',
    );
  }
  const args = form.args
    .split('\n')
    .filter((line) => line.trim() !== '')
    .map(fillPlaceholders);
  const cwd = fillPlaceholders(form.cwd.trim());
  return parseOrRefuse(
    launchSchema,
    { kind, command: fillPlaceholders(form.command), args, settings, ...(cwd && { cwd }) },
    'server',
  );
}

/** Values in a saved launch are literal, so any text that resembles a placeholder maps to itself. */
export function toForm(name: string, launch: Launch): ServerForm {
  const fields =
    launch.kind === 'http'
      ? { ...launch, oauth: launch.oauth ? toOAuthFields(launch.oauth) : null }
      : { ...launch, args: launch.args.join('\n'), cwd: launch.cwd ?? '' };
  const form = { ...BLANK_FORM, ...fields, name };
  return {
    ...form,
    placeholderValues: Object.fromEntries(listFormPlaceholders(form).map((text) => [text, text])),
  };
}
