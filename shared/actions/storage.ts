/** Erasure, retention and disk usage. */
import * as z from 'zod';
import { isOpen, type ActionSummary } from './action.ts';
import { isNotReported } from './host-call.ts';

/** The custody event of an erasure. Its data holds `cause`, `status` and the digest of the remaining `record`. */
export const ACTION_ERASED = 'action.erased';

/** Only an action that has ended can be erased. */
export function hasEnded(action: ActionSummary): boolean {
  return isNotReported(action) || !(isOpen(action.status) || action.status === 'outcome_unknown');
}

export type ErasureCause = 'principal' | 'retention';

export type ErasureResult = {
  readonly erased: number;
  /** Actions that are open, have an unknown outcome, or whose stored record does not match the custody log. */
  readonly skipped: number;
};

export const MAX_RETENTION_DAYS = 36_500;
export const retentionDaysSchema = z.int().min(1).max(MAX_RETENTION_DAYS);

/** The content of a `capability` action is erased `days` after the action was proposed, once it has ended. */
export type RetentionRule = { readonly capability: string; readonly days: number };

export type CapabilityUsage = {
  readonly capability: string;
  readonly action_count: number;
  readonly erased_count: number;
  /** Payloads, outputs and files as stored. A file that several actions share counts once. */
  readonly content_bytes: number;
};

/** A `replaced-*` directory, which holds the workspace that a restore replaced. */
export type ReplacedWorkspace = {
  readonly name: string;
  readonly bytes: number;
  /** It is encrypted, and erasures reach it. False if it is damaged or of another workspace. */
  readonly is_maintained: boolean;
};

export type StorageUsage = {
  /** The database and its write-ahead log. What is not content is receipts, the custody log and indexes. */
  readonly total_bytes: number;
  /** Largest `content_bytes` first. */
  readonly capabilities: readonly CapabilityUsage[];
};
