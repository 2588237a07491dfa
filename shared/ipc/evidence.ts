import * as z from 'zod';
import type { CustodyEvent } from '../custody/event.ts';
import { exportRequestSchema } from '../export/request.ts';
import type { KeyManifest } from '../protocol/objects.ts';
import type { SavedChain } from '../export/parts.ts';
import type { VerificationReport } from '../verify/report.ts';
import { defineChannel } from '../ipc-channel.ts';

const action = z.strictObject({ id: z.string() });
const path = z.string().min(1).max(4096);
/** Chosen by the window. `progress` events carry it, and `evidence.cancel` takes it. */
const job = z.string().min(1).max(100);

export interface CustodyVerdict {
  /** The events are in the log under its head, and the stored action is the one that they describe. */
  readonly ok: boolean;
  /** In plain words. */
  readonly message: string;
  /** Oldest first. */
  readonly events: readonly CustodyEvent[];
}

export interface ExportResult {
  readonly path: string;
  readonly count: number;
  /** Actions whose stored record was changed outside Countersign. The export names them, and will not verify. */
  readonly damaged: number;
  /** Actions whose content was left out because it holds a secret or a whole file. */
  readonly withheld: number;
  readonly fingerprint: string;
}

export const evidenceChannels = {
  /** Null for an action that has no receipt. */
  'evidence.chain': defineChannel(action).withResult<{ chain: SavedChain; manifest: KeyManifest } | null>(),
  'evidence.custody': defineChannel(action).withResult<CustodyVerdict>(),
  /** Saves the chain and the key manifest as one file. Null when cancelled. */
  'evidence.save-chain': defineChannel(
    action.extend({ include_secrets: z.boolean().optional() }),
  ).withResult<{
    path: string;
    withheld: boolean;
  } | null>(),
  /** Asks where to save, then writes. Null when cancelled. */
  'evidence.export': defineChannel(
    z.strictObject({ job, request: exportRequestSchema }),
  ).withResult<ExportResult | null>(),
  'evidence.choose-file': defineChannel(z.void()).withResult<string | null>(),
  /** `keys` and `since` are paths too. Null when cancelled. It works while the workspace is locked. */
  'evidence.verify': defineChannel(
    z.strictObject({
      job,
      path,
      keys: path.optional(),
      since: path.optional(),
      fingerprint: z.string().max(200).optional(),
      /** Trusts the open workspace's own keys. */
      own_keys: z.boolean().optional(),
    }),
  ).withResult<VerificationReport | null>(),
  'evidence.cancel': defineChannel(z.strictObject({ job })).withResult(),
};
