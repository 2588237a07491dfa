import { z } from 'zod';
import type { UserCode } from '../../../shared/accounts/oauth-client.ts';

/** The tokens of one sign-in, and all that is needed to refresh them. It is the `oauth` field of an account's secret. */
export const oauthGrantSchema = z.object({
  token_endpoint: z.string(),
  client_id: z.string(),
  client_secret: z.string().optional(),
  /** The `sub` of the ID token, where the server issues one. */
  subject: z.string().optional(),
  access_token: z.string(),
  refresh_token: z.string().optional(),
  /** Shortly before `access_token` expires. Absent if the server gave no lifetime. */
  refresh_at_ms: z.number().optional(),
  /** The server refused to refresh it, so only a new sign-in helps. */
  is_expired: z.literal(true).optional(),
});
export type OAuthGrant = z.infer<typeof oauthGrantSchema>;

/** How a sign-in reaches the principal. */
export interface SignInPrompt {
  readonly openBrowser: (url: string) => Promise<void>;
  readonly signal?: AbortSignal;
}

export interface DevicePrompt extends SignInPrompt {
  readonly showUserCode: (code: UserCode) => void;
}
