/** A server's settings as the window edits them. Secrets stay in the main process, and are restored on save. */
import { McpRefusal } from '../../../shared/providers/mcp/errors.ts';
import { SECRET_MASK, type Launch, type OAuthSettings } from '../../../shared/providers/mcp/servers.ts';
import { createRedactor } from './secrets.ts';

function mapClientSecret(
  { oauth }: Extract<Launch, { kind: 'http' }>,
  mapSecret: (secret: string) => string,
): { oauth?: OAuthSettings } {
  return oauth?.client_secret ? { oauth: { ...oauth, client_secret: mapSecret(oauth.client_secret) } } : {};
}

export function maskLaunch(launch: Launch): Launch {
  const redactText = createRedactor(launch);
  const settings = launch.settings.map((setting) => ({
    ...setting,
    value: setting.secret ? SECRET_MASK : redactText(setting.value),
  }));
  return launch.kind === 'http'
    ? { ...launch, settings, url: redactText(launch.url), ...mapClientSecret(launch, () => SECRET_MASK) }
    : { ...launch, settings, args: launch.args.map((argument) => redactText(argument)) };
}

/** Maps each value of a launch. `context` is its label, with the flag before an argument or a setting's secrecy. */
function mapValues(launch: Launch, mapValue: (value: string, context: string) => string): Launch {
  const settings = launch.settings.map((setting) => ({
    ...setting,
    value: mapValue(setting.value, `${setting.name}${setting.secret ? '' : ' (not marked secret)'}`),
  }));
  if (launch.kind === 'http')
    return {
      ...launch,
      settings,
      url: mapValue(launch.url, 'Address'),
      ...mapClientSecret(launch, (secret) => mapValue(secret, 'Client secret')),
    };
  const args = launch.args.map((argument, index) =>
    mapValue(
      argument,
      argument === SECRET_MASK
        ? `the argument after ${launch.args[index - 1] ?? 'the command'}`
        : 'Arguments',
    ),
  );
  return { ...launch, settings, args };
}

function listValues(launch: Launch): { value: string; context: string }[] {
  const values: { value: string; context: string }[] = [];
  mapValues(launch, (value, context) => (values.push({ value, context }), value));
  return values;
}

function getDestination(launch: Launch): string {
  return launch.kind === 'http' ? (URL.parse(launch.url)?.origin ?? '') : launch.kind;
}

/** Restores each masked value that `edited` leaves unchanged. A stored secret is never sent to another origin. */
export function restoreSecrets(edited: Launch, stored: Launch | undefined): Launch {
  const isSameDestination = stored && getDestination(stored) === getDestination(edited);
  const storedValues = isSameDestination ? listValues(stored) : [];
  const candidates = (isSameDestination ? listValues(maskLaunch(stored)) : []).map((masked, index) => ({
    ...masked,
    original: storedValues[index]?.value,
  }));
  return mapValues(edited, (value, context) => {
    if (!value.includes(SECRET_MASK)) return value;
    const index = candidates.findIndex((masked) => masked.value === value && masked.context === context);
    const original = index === -1 ? undefined : candidates.splice(index, 1)[0]?.original;
    if (original !== undefined) return original;
    throw new McpRefusal(
      'secret_required',
      `Enter the secret in ${context} again. A stored one is kept only if that value and the server's origin are unchanged.`,
    );
  });
}
