/**
 * `workspace.json`: the workspace's identity, signed by its active key. It holds no secret. Its existence distinguishes
 * a locked keychain from a first run.
 */
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { writeFileSync } from 'atomically';
import * as z from 'zod';
import { successionSchema } from '../../shared/custody/succession.ts';
import { decodePublicKey, deriveKeyId } from '../../shared/protocol/keys.ts';
import { keyIdSchema, type ManifestKey, signatureSchema, timeSchema } from '../../shared/protocol/objects.ts';
import { OWNER_ONLY, readWorkspaceFile } from './files.ts';

export const IDENTITY_FILE = 'workspace.json';

const revocationSchema = z.strictObject({
  schema: z.literal('countersign-key-revocation/v1'),
  key_id: keyIdSchema,
  revoked_at: timeSchema,
  signature: signatureSchema,
});

const publicKeySchema = z
  .string()
  .refine((key) => decodePublicKey(key) !== null, 'expected an Ed25519 public key');

/** Each is signed by the key that was active before it. */
export const keyChangeSchema = z.discriminatedUnion('schema', [
  successionSchema.extend({ public_key_base64: publicKeySchema }),
  revocationSchema,
]);
export type KeyChange = z.infer<typeof keyChangeSchema>;

export const identitySchema = z.strictObject({
  schema: z.literal('countersign-workspace/v1'),
  workspace_id: z.string().regex(/^wkspc-[0-9a-f]{12}$/),
  practice: z.boolean(),
  key_store: z.enum(['keychain', 'passphrase']),
  created_at: timeSchema,
  first_public_key_base64: publicKeySchema,
  key_changes: z.array(keyChangeSchema),
  signature: signatureSchema,
});
export type Identity = z.infer<typeof identitySchema>;
export type UnsignedIdentity = Omit<Identity, 'signature'>;

/** Returns null if `home` has no workspace. The content is unverified until the keyring is unlocked. */
export function readIdentity(home: string): Identity | null {
  return existsSync(join(home, IDENTITY_FILE))
    ? readWorkspaceFile(home, IDENTITY_FILE, identitySchema)
    : null;
}

export function writeIdentity(home: string, identity: Identity): void {
  writeFileSync(join(home, IDENTITY_FILE), `${JSON.stringify(identity, null, 2)}\n`, OWNER_ONLY);
}

/** Returns null if `home` has no workspace. A real workspace whose `practice` field was edited fails to unlock. */
export function isPracticeHome(home: string): boolean | null {
  try {
    return readIdentity(home)?.practice ?? null;
  } catch {
    return false;
  }
}

export function createManifestKey(
  workspaceId: string,
  publicKeyBase64: string,
  createdAt: string,
): ManifestKey {
  return {
    key_id: deriveKeyId(workspaceId, publicKeyBase64),
    algorithm: 'ed25519',
    version: 'v1',
    public_key_base64: publicKeyBase64,
    status: 'active',
    created_at: createdAt,
  };
}

/** Every key that the workspace has had, oldest first. The last is the active one. */
export function listIdentityKeys(identity: UnsignedIdentity): ManifestKey[] {
  const { workspace_id, first_public_key_base64, created_at } = identity;
  let keys = [createManifestKey(workspace_id, first_public_key_base64, created_at)];
  const updateKey = (keyId: string, fields: Partial<ManifestKey>): ManifestKey[] =>
    keys.map((key) => (key.key_id === keyId ? { ...key, ...fields } : key));
  for (const change of identity.key_changes) {
    keys =
      change.schema === 'countersign-key-revocation/v1'
        ? updateKey(change.key_id, { status: 'revoked', revoked_at: change.revoked_at })
        : [
            ...updateKey(change.previous_key_id, {
              status: 'retired',
              retired_at: change.previous_retired_at ?? change.created_at,
            }),
            createManifestKey(workspace_id, change.public_key_base64, change.created_at),
          ];
  }
  return keys;
}

export function getActiveKey(identity: UnsignedIdentity): ManifestKey {
  return listIdentityKeys(identity).at(-1) as ManifestKey;
}
