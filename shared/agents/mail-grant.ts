import { z } from 'zod';

/** An address, or `*@domain`. */
export const SENDER_GRANT = /^(\*|[^\s*@<>,]+)@[\p{L}\p{M}\p{N}-]+(\.[\p{L}\p{M}\p{N}-]+)*$/u;

/** The capabilities that only a `MailGrant` confers. No entry of `capabilities` does. */
export const MAIL_READ_CAPABILITIES: readonly string[] = ['email.message.search', 'email.message.read'];

/** Lets an agent search and read one account's mail. A limit that is left out allows any value. */
export const mailGrantSchema = z.strictObject({
  /** The account's address, or `*` for each account that has no entry of its own. */
  account: z.string().min(1).max(320),
  /** Names, which may end in `*`. Case is ignored. */
  mailboxes: z.array(z.string().min(1).max(300)).min(1).max(100).optional(),
  senders: z
    .array(z.string().max(320).regex(SENDER_GRANT, 'Give an address, or *@example.org'))
    .min(1)
    .max(100)
    .optional(),
  max_age_days: z.int().min(1).max(36_500).optional(),
});
export type MailGrant = z.infer<typeof mailGrantSchema>;
export type MailLimits = Omit<MailGrant, 'account'>;

/** The limits under which `account` may be read, or undefined if it may not. */
export function findMailLimits(
  { read_mail: grants = [] }: { readonly read_mail?: readonly MailGrant[] },
  account: string,
): MailLimits | undefined {
  const grant =
    grants.find((entry) => entry.account.toLowerCase() === account.toLowerCase()) ??
    grants.find((entry) => entry.account === '*');
  if (!grant) return undefined;
  const { account: _account, ...limits } = grant;
  return limits;
}
