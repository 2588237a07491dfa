import { z } from 'zod';
import { accountNameSchema } from '../../accounts/account.ts';
import { EMAIL_LIMITS } from './capabilities.ts';
import type { HtmlInspection } from './html-inspection.ts';
import {
  mailSettingsSchema,
  mailSignInSchema,
  type DiscoveredSettings,
  type MailHealth,
  type MailStatus,
  type RecipientHistory,
} from './settings.ts';
import { defineChannel } from '../../ipc-channel.ts';

const byAccount = z.strictObject({ account: accountNameSchema });

export const mailChannels = {
  /** It never holds a password or a token. */
  'mail.accounts': defineChannel(z.void()).withResult<MailStatus[]>(),
  /** Logs in to both servers, and saves the settings only if that works. */
  'mail.connect': defineChannel(mailSettingsSchema).withResult(),
  /** As `mail.connect`, after a sign-in in the browser. A working sign-in is kept if its client and servers are unchanged. */
  'mail.sign-in': defineChannel(mailSignInSchema).withResult(),
  /** Null if the domain of `address` publishes no usable settings. */
  'mail.discover': defineChannel(
    z.strictObject({ address: z.string().max(320) }),
  ).withResult<DiscoveredSettings | null>(),
  'mail.disconnect': defineChannel(byAccount).withResult(),
  'mail.test': defineChannel(byAccount).withResult<MailHealth>(),
  /** As `mail.test`, unless there is a recent result. */
  'mail.health': defineChannel(byAccount).withResult<MailHealth>(),
  'mail.standings': defineChannel(
    z.strictObject({ addresses: z.array(z.string().max(320)).max(EMAIL_LIMITS.recipients) }),
  ).withResult<RecipientHistory[]>(),
  /** What the flags of a message with this HTML body were computed from. */
  'mail.inspect-html': defineChannel(
    z.strictObject({ html: z.string().max(2 * EMAIL_LIMITS.bodyCharacters) }),
  ).withResult<HtmlInspection>(),
  /** Asks where to save an attachment. Gives false when the principal cancels. */
  'mail.save-attachment': defineChannel(
    z.strictObject({ digest: z.string(), filename: z.string().max(255) }),
  ).withResult<boolean>(),
};
