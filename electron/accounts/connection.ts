import type { z } from 'zod';
import type { Json } from '../../shared/json.ts';

export interface ConnectionState<Secret extends Json> {
  /** What the principal sees, and what payloads pin. */
  readonly account: string;
  /** Changes whenever `save` changes the secret, and says nothing about it. */
  readonly credential_id: string;
  readonly secret: Secret;
}

/** One provider credential, encrypted on disk under the data key. */
export interface Connection<Secret extends Json> {
  get(): ConnectionState<Secret> | undefined;
  /** Returns only once the secret has been read back from disk intact. */
  save(account: string, secret: Secret): void;
  /** As `save`, but it keeps `account` and `credential_id`. Throws `not_connected` if nothing is saved. */
  refresh(secret: Secret): void;
  remove(): void;
}

export interface ConnectionSummary {
  readonly name: string;
  readonly account: string;
  readonly credential_id: string;
}

export interface ConnectionStorage {
  /** The connection `name`, then those called `name:SUFFIX` in the order of their creation. It decrypts nothing. */
  listConnections(name: string): ConnectionSummary[];
  openConnection<Secret extends Json>(name: string, schema: z.ZodType<Secret>): Connection<Secret>;
}
