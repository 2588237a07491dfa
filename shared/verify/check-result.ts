/** The data that the per-record checks, on any thread, pass to the cross-record audit. */
import type { Decider } from '../actions/decider.ts';
import type * as z from 'zod';
import type { VerifierFactory } from '../crypto/ed25519.ts';
import type { CustodyEvent } from '../custody/event.ts';
import type { ExportRecord } from '../export/format.ts';
import type { Json } from '../json.ts';
import type { KeyManifest } from '../protocol/objects.ts';
import type { Omissions } from '../export/parts.ts';
import type { Problem } from './problem.ts';

/** All that a checker needs to know, as data that can be sent to a worker. */
export type CheckerSetup =
  | { readonly kind: 'chains'; readonly keys: KeyManifest | null; readonly fingerprint?: string | undefined }
  | { readonly kind: 'export'; readonly keys: KeyManifest; readonly withPayloads: boolean };

/** What the replay of the log needs of a custody event. */
export type Leaf = Pick<CustodyEvent, 'seq' | 'at' | 'prev'> & { readonly link: string };

export type ActionRecordSummary = {
  readonly type: 'action';
  readonly n: number;
  readonly prev: string;
  readonly result: string;
  /** Set when a mission's contract decided. */
  readonly standing?: { mission_id: string; contract: string; capability: string; at: string };
};

export interface RecordCheckResult {
  readonly problems: readonly Problem[];
  /** How many line breaks its text holds. */
  readonly lines: number;
  readonly id?: string;
  readonly grantId?: string | undefined;
  /** For a chain: the keys that signed it. */
  readonly fingerprints?: readonly string[];
  readonly omissions?: Omissions;
  readonly decider?: Decider | null;
  /** Set for a well-formed record of an export. An action is reduced to its `ActionRecordSummary`. */
  readonly record?: ActionRecordSummary | Exclude<ExportRecord, { type: 'action' }>;
  readonly digest?: string;
  readonly leaves?: readonly Leaf[];
}

export type CheckValue = (value: Json) => Omit<RecordCheckResult, 'lines'>;

/** Implementations with higher throughput but slower start-up, for bulk verification. */
export interface CheckerBackend {
  readonly createVerifier?: VerifierFactory;
  readonly compile?: typeof z.compile;
}
