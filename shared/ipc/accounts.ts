import { z } from 'zod';
import type { AccountGroup } from '../accounts/account.ts';
import { defineChannel } from '../ipc-channel.ts';

const byId = z.strictObject({ id: z.string() });

export const accountChannels = {
  /** One group for each provider that has accounts, even if none is connected. */
  'accounts.list': defineChannel(z.void()).withResult<AccountGroup[]>(),
  /** Refreshes the account's token if that is due, so that an expired sign-in shows before an approval. */
  'accounts.check-sign-in': defineChannel(byId).withResult(),
  /** Signs in again as the same user, in the browser. Nothing goes back for review. */
  'accounts.renew-sign-in': defineChannel(byId).withResult(),
};
