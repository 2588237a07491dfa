/** The secret of a mail account as it is stored, and the checks on its settings. */
import { z } from 'zod';
import type { Json } from '../../../shared/json.ts';
import { serialiseCanonicalJson } from '../../../shared/protocol/canonical.ts';
import { MailRefusal } from '../../../shared/providers/mail/errors.ts';
import type { MailStatus } from '../../../shared/providers/mail/settings.ts';
import { oauthGrantSchema } from '../../accounts/oauth/grant.ts';
import { normaliseAddress, requirePlainName } from './address.ts';
import { isLoopback } from './server.ts';

const serverSchema = z.object({
  host: z.string(),
  port: z.number(),
  security: z.enum(['tls', 'starttls', 'none']),
});
const clientSchema = z.object({ client_id: z.string(), client_secret: z.string().optional() });

/** It has either a `password`, or an `oauth_client` and its grant. */
export const storedAccountSchema = z.object({
  address: z.string(),
  name: z.string(),
  aliases: z.array(z.string()),
  username: z.string(),
  password: z.string().optional(),
  oauth_client: z
    .discriminatedUnion('service', [
      clientSchema.extend({ service: z.literal('google') }),
      clientSchema.extend({ service: z.literal('microsoft'), tenant: z.string().optional() }),
      clientSchema.extend({ service: z.literal('custom'), issuer: z.string(), scope: z.string() }),
    ])
    .optional(),
  oauth: oauthGrantSchema.optional(),
  smtp: serverSchema,
  imap: serverSchema.nullable(),
  save_sent: z.boolean(),
});
export type StoredAccount = z.infer<typeof storedAccountSchema>;

/** Copies the fields by name, so that no secret is carried along. */
export function toStatus(account: MailStatus): MailStatus {
  const { address, name, aliases, username, smtp, imap, save_sent, oauth_client } = account;
  const status = { address, name, aliases, username, smtp, imap, save_sent };
  return oauth_client ? { ...status, oauth_client: { ...oauth_client, client_secret: undefined } } : status;
}

export function normaliseSettings(settings: MailStatus): MailStatus {
  for (const server of [settings.smtp, settings.imap]) {
    if (server?.security === 'none' && !isLoopback(server))
      throw new MailRefusal(
        'tls_required',
        `${server.host} is not on this computer, so it needs TLS or STARTTLS.`,
      );
  }
  return {
    ...settings,
    address: normaliseAddress(settings.address, 'Email address'),
    aliases: settings.aliases.map((alias) => normaliseAddress(alias, 'Aliases')),
    name: requirePlainName(settings.name, 'Name'),
  };
}

/** Unlike `isDeepStrictEqual`, it ignores a property whose value is undefined. */
export function isSameJson(left: Json, right: Json | undefined): boolean {
  return right !== undefined && serialiseCanonicalJson(left) === serialiseCanonicalJson(right);
}

export function hasSameLogin(left: MailStatus, right: MailStatus): boolean {
  return isSameJson([left.username, left.smtp, left.imap], [right.username, right.smtp, right.imap]);
}
