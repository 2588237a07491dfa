import type { Succession } from '../../shared/custody/succession.ts';
import type { JsonObject } from '../../shared/json.ts';
import type { KeyManifest, Signature } from '../../shared/protocol/objects.ts';

export interface Signer {
  readonly workspace_id: string;
  /** When the active key was made. Nothing that it signs with an earlier date will verify. */
  readonly since: string;
  /** Now, or `since` if the clock is behind that. */
  getSigningTime(): string;
  /** Signs with the active key. */
  sign<T extends JsonObject>(unsigned: T): T & { signature: Signature };
  /** Whether `value` was signed by an unrevoked key of this workspace. */
  hasValidSignature(value: JsonObject & { readonly signature: Signature }): boolean;
  getManifest(): KeyManifest;
  /** Each retired key's statement that vouches for the next, oldest first. */
  listSuccessions(): Succession[];
}
