import { z } from 'zod';

export const clientIdSchema = z
  .string()
  .trim()
  .regex(/^[!-~]{1,300}$/, 'Give the client id, which has no spaces');

/** The code of a device flow, and the address at which to enter it. */
export type UserCode = { readonly user_code: string; readonly verification_uri: string };

/**
 * A distributor that has registered OAuth clients lists them here, and the dialogs then fill them in. The secret of a
 * Google desktop client is not confidential. `github` is for github.com only.
 */
export const BUILT_IN_CLIENTS: Partial<
  Record<'google' | 'microsoft' | 'github', { readonly client_id: string; readonly client_secret?: string }>
> = {};
