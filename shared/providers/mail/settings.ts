import { z } from 'zod';
import { clientIdSchema } from '../../accounts/oauth-client.ts';

export const mailServerSchema = z.strictObject({
  host: z
    .string()
    .trim()
    .toLowerCase()
    .regex(/^([\w.-]{1,253}|[\da-f]*:[\da-f]*:[\da-f:.]*)$/, 'Give a host name, such as smtp.example.org'),
  port: z.int().min(1).max(65_535),
  /** `none` is accepted only for a server on this computer. */
  security: z.enum(['tls', 'starttls', 'none']),
});
export type MailServer = z.infer<typeof mailServerSchema>;

const address = z.string().max(320);

export const mailSettingsSchema = z.strictObject({
  address,
  /** The name that recipients see. */
  name: z.string().trim().max(200),
  /** Other addresses that the account may send from. */
  aliases: z.array(address).max(100),
  username: z.string().trim().min(1).max(320),
  /** Left out to keep the stored one, which is possible only while the user name and servers stay the same. */
  password: z.string().min(1).max(10_000).optional(),
  smtp: mailServerSchema,
  /** Without it there are no drafts, no parent messages and no outcomes. */
  imap: mailServerSchema.nullable(),
  /** Puts a copy of each sent message in the Sent folder, for servers that do not. */
  save_sent: z.boolean(),
  /** The account whose settings these replace. Without it, a new address is added as another account. */
  replaces: address.optional(),
});
export type MailSettings = z.infer<typeof mailSettingsSchema>;

const client = { client_id: clientIdSchema, client_secret: z.string().trim().min(1).max(1000).optional() };
const oauthClientSchema = z.discriminatedUnion('service', [
  z.strictObject({ service: z.literal('google'), ...client }),
  z.strictObject({
    service: z.literal('microsoft'),
    ...client,
    /** For an app that is registered in one directory only. */
    tenant: z
      .string()
      .trim()
      .regex(/^[\dA-Za-z][\w.-]{0,252}$/, 'Give the id or the domain of the directory')
      .optional(),
  }),
  z.strictObject({
    service: z.literal('custom'),
    ...client,
    /** An OpenID Connect issuer, whose endpoints are discovered. */
    issuer: z.string().trim().min(1).max(500),
    scope: z.string().trim().min(1).max(2000),
  }),
]);
export type MailOAuthClient = z.infer<typeof oauthClientSchema>;

/** Without `client_secret`, the stored one is kept if the rest of `oauth_client` is unchanged. */
export const mailSignInSchema = mailSettingsSchema
  .omit({ password: true })
  .extend({ oauth_client: oauthClientSchema });
export type MailSignIn = z.infer<typeof mailSignInSchema>;

/** The settings that an address's domain publishes. Both servers use TLS. */
export type DiscoveredSettings = Pick<MailSettings, 'smtp' | 'imap' | 'username'> & {
  readonly source: 'autoconfig' | 'srv' | 'mx';
  /** The servers outside the address's domain, which the principal should recognise before typing a password. */
  readonly foreign_hosts: readonly string[];
};

/** What went wrong with each server at the last test; null where it worked. */
export type MailHealth = {
  readonly checked_at: string;
  readonly smtp: string | null;
  readonly imap: string | null;
};

export type MailStatus = Omit<MailSettings, 'password' | 'replaces'> & {
  /** For an account that signs in by OAuth. It never has the `client_secret`. */
  readonly oauth_client?: MailOAuthClient;
};

/** What is known about an address from the mail that has been sent through this workspace. */
export type RecipientHistory = {
  readonly address: string;
  /** With its domain in the domain's own script. */
  readonly unicode: string;
  readonly own: boolean;
  readonly sent: number;
  readonly last_sent_at: string | null;
  /** A known domain or address that this new one could be mistaken for. */
  readonly resembles: string | null;
  readonly mixed_script: boolean;
};
