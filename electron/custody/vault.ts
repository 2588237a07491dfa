import type { z } from 'zod';
import type { CustodyEvent } from '../../shared/custody/event.ts';
import type { TreeHead } from '../../shared/custody/merkle.ts';
import type { Json, JsonObject } from '../../shared/json.ts';
import type { AccountStore } from '../accounts/account-store.ts';
import type { Signer } from '../keys/signer.ts';
import type { Connection, RecordSet } from '../providers/ports.ts';
import type { Database, Transactions } from '../store/database.ts';

export interface SignedHead extends TreeHead {
  /** The text of the checkpoint. */
  readonly note: string;
}

export interface CustodyLog {
  /**
   * Appends an event inside the caller's transaction. `type` is like `action.admitted`, `subject` is the id of
   * what changed, and `data` holds digests and codes, never bodies or secrets.
   */
  appendEvent(type: string, subject: string, data: JsonObject): void;
  /**
   * Returns the events about `subject`, oldest first. Returns none, and raises the hold, if one fails its seal or a
   * later one may have been removed. It verifies the log once from the subject's last event up to start-up, so call it
   * only for subjects that are still open.
   */
  readSubjectEvents(subject: string): CustodyEvent[];
  /** Whether `subject` has events, all of them authentic and included in the current Merkle tree. */
  isIntact(subject: string): boolean;
  /** Why execution is held, or null. An integrity finding lasts until the principal acknowledges it. */
  getHoldReason(): string | null;
  /** Signs the present head. Refuses during a hold. Not for use inside a transaction. */
  createCheckpoint(extensions?: readonly string[]): SignedHead;
}

/** An unlocked workspace's storage and keys: what the gate, missions and providers are built on. */
export interface Vault {
  readonly home: string;
  readonly practice: boolean;
  readonly db: Database;
  readonly signer: Signer;
  readonly custody: CustodyLog;
  readonly accounts: AccountStore;
  /** Milliseconds since the epoch. */
  readonly now: () => number;
  /** `schema` is checked at each read and write: see `parseStoredJson`. Without it, values are untyped. */
  openRecordSet(kind: string): RecordSet<Json>;
  openRecordSet<T extends Json>(kind: string, schema: z.ZodType<T>): RecordSet<T>;
  openConnection(name: string): Connection<Json>;
  openConnection<Secret extends Json>(name: string, schema: z.ZodType<Secret>): Connection<Secret>;
  /** Called after each change, with the kind of record, or with `connection`, `key` or `hold`. */
  onChange(listener: (kind: string) => void): void;
  close(): Promise<void>;
}

/** The named members of a `Vault`, and its transactions without the SQL. */
export type VaultPort<Name extends Exclude<keyof Vault, 'db'>> = Pick<Vault, Name> & {
  readonly db: Transactions;
};
