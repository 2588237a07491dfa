/**
 * Anyone who can edit the database can also recompute a hash chain, so each row of the log carries two
 * HMAC-SHA256 seals under a key that only the keychain holds.
 *
 * The first covers the row. The second covers every record as it stood after that event, through their sum:
 * the XOR of one keyed term for each record. A sum changes in constant time, and neither it nor its terms are
 * ever stored, so nobody without the key can find another set of records that has the same one.
 */
import { createHmac, createSecretKey, type KeyObject } from 'node:crypto';
import { deriveKey } from '../keys/cipher.ts';
import type { LogRow } from './log-reader.ts';

const SEAL_BYTES = 16;

/** One saved version of a record. */
export type RecordVersion = { readonly position: number; readonly digest: string };

export class Seals {
  readonly #key: KeyObject;

  constructor(dataKey: Uint8Array) {
    this.#key = createSecretKey(deriveKey(dataKey, 'custody seals'));
  }

  computeRowSeal(row: Pick<LogRow, 'seq' | 'subject' | 'event' | 'nodes'>): Buffer {
    return this.#computeMac(
      `row ${row.seq} ${row.nodes.length} ${row.event.length} `,
      row.nodes,
      row.event + row.subject,
    );
  }

  computeRecordsSeal(rowSeal: Uint8Array, sum: bigint): Buffer {
    return this.#computeMac(`records ${sum} `, rowSeal);
  }

  computeRecordTerm(name: string, version: RecordVersion): bigint {
    return BigInt(
      `0x${this.#computeMac(`term ${version.position} ${version.digest} ${name}`).toString('hex')}`,
    );
  }

  computeRecordsSum(records: ReadonlyMap<string, RecordVersion>): bigint {
    let sum = 0n;
    for (const [name, version] of records) sum ^= this.computeRecordTerm(name, version);
    return sum;
  }

  isAuthentic(row: LogRow): boolean {
    return this.computeRowSeal(row).equals(row.seal);
  }

  coversRecords(row: LogRow, sum: bigint): boolean {
    return this.computeRecordsSeal(row.seal, sum).equals(row.records_seal);
  }

  #computeMac(...parts: (string | Uint8Array)[]): Buffer {
    const mac = createHmac('sha256', this.#key);
    for (const part of parts) mac.update(part);
    return mac.digest().subarray(0, SEAL_BYTES);
  }
}
