import { z } from 'zod';
import { jsonObjectSchema } from '../../../../shared/protocol/objects.ts';

/** The result of a sign-in. It is stored, so a field that is added must be optional. */
export const storedGrantSchema = z.object({
  /** The tokens are sent to no other address. */
  server_url: z.string(),
  authorization_server_url: z.string(),
  metadata: jsonObjectSchema.optional(),
  resource: z.string().optional(),
  client: jsonObjectSchema,
  scope: z.string().optional(),
  access_token: z.string(),
  refresh_token: z.string().optional(),
  /** When to refresh, which is shortly before the access token expires. */
  refresh_at_ms: z.number().optional(),
  is_expired: z.boolean().optional(),
  /** What the server asked for when it refused a call with `insufficient_scope`. */
  missing_scope: z.string().optional(),
});
export type StoredGrant = z.infer<typeof storedGrantSchema>;
