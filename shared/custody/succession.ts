import * as z from 'zod';
import { keyIdSchema, signatureSchema, timeSchema, type ManifestKey } from '../protocol/objects.ts';
import { signObject, type SigningKey } from '../protocol/signing.ts';

/** A statement by which a key signs its successor, so that trust in the old key extends to the new one. */
export const successionSchema = z.strictObject({
  schema: z.literal('countersign-key-succession/v1'),
  workspace_id: z.string().min(1),
  /** The key that signs this statement. */
  previous_key_id: keyIdSchema,
  key_id: keyIdSchema,
  public_key_base64: z.string().min(1),
  created_at: timeSchema,
  /** Present only if the previous key signed something dated after `created_at`, under a clock that was ahead. */
  previous_retired_at: timeSchema.optional(),
  signature: signatureSchema,
});
export type Succession = z.infer<typeof successionSchema>;

/** `retiredAt` is a time no earlier than all that `previous` has signed. */
export function signSuccession(
  workspaceId: string,
  next: ManifestKey,
  previous: SigningKey,
  retiredAt = next.created_at,
): Succession {
  const statement = {
    schema: 'countersign-key-succession/v1',
    workspace_id: workspaceId,
    previous_key_id: previous.keyId,
    key_id: next.key_id,
    public_key_base64: next.public_key_base64,
    created_at: next.created_at,
    ...(retiredAt > next.created_at && { previous_retired_at: retiredAt }),
  } as const;
  return signObject(statement, previous, next.created_at);
}
