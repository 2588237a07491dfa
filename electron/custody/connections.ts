import { randomUUID } from 'node:crypto';
import { z } from 'zod';
import type { Json } from '../../shared/json.ts';
import { Refusal } from '../../shared/refusal.ts';
import { decryptText, encryptText } from '../keys/cipher.ts';
import type { Connection, ConnectionState, ConnectionSummary } from '../accounts/connection.ts';
import type { Database } from '../store/database.ts';
import { serialiseCanonicalJson } from '../../shared/protocol/canonical.ts';
import { parseStoredJson } from '../store/stored-json.ts';
import type { Records } from './records.ts';

const KIND = 'connection';

const storedConnectionSchema = z.object({
  account: z.string(),
  credential_id: z.string(),
  encrypted: z.string(),
  /** Earlier releases stored none. */
  name: z.string().optional(),
});
type StoredConnection = z.infer<typeof storedConnectionSchema>;

/** The connection `name`, then those called `name:SUFFIX`. */
export function listConnections(records: Records, name: string): ConnectionSummary[] {
  const stored = records.openRecordSet(KIND, storedConnectionSchema);
  const suffixed = stored.all().filter((record) => record.name?.startsWith(`${name}:`));
  return [stored.get(name) ?? [], suffixed]
    .flat()
    .map(({ account, credential_id, ...record }) => ({ name: record.name ?? name, account, credential_id }));
}

/** A connection is a record whose secret is encrypted, so it has a record's protection against edits as well. */
export function openConnection<Secret extends Json>(
  db: Database,
  records: Records,
  key: Uint8Array,
  name: string,
  secretSchema: z.ZodType<Secret>,
): Connection<Secret> {
  const stored = records.openRecordSet(KIND, storedConnectionSchema);

  function decryptSecret(record: StoredConnection | undefined): string | null {
    return record ? decryptText(key, name, record.encrypted) : null;
  }

  function getConnection(): ConnectionState<Secret> | undefined {
    const record = stored.get(name);
    const text = decryptSecret(record);
    if (!record || text === null) return undefined;
    return {
      account: record.account,
      credential_id: record.credential_id,
      secret: parseStoredJson(secretSchema, text, `The connection ${name}`),
    };
  }

  function writeSecret(account: string, secret: Secret, credential_id: string): void {
    const text = serialiseCanonicalJson(secret);
    parseStoredJson(secretSchema, text, `The new connection ${name}`);
    const previous = stored.get(name);
    // A new credential id sends pending actions back for review, which saving the same secret need not do.
    if (previous?.account === account && decryptSecret(previous) === text) return;
    db.transaction(() => {
      stored.put(name, { account, credential_id, encrypted: encryptText(key, name, text), name });
      if (decryptSecret(records.rereadRecord(KIND, name, storedConnectionSchema)) !== text) {
        throw new Refusal(
          'not_saved',
          'The credential did not read back intact, so it was not saved. Try again.',
        );
      }
    });
  }

  return {
    get: getConnection,
    save: (account, secret) => writeSecret(account, secret, `cred-${randomUUID()}`),
    refresh(secret) {
      const record = stored.get(name);
      if (!record) throw new Refusal('not_connected', `The connection ${name} has been removed.`);
      writeSecret(record.account, secret, record.credential_id);
    },
    remove: () => stored.delete(name),
  };
}
