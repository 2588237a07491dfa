/** What an export or a saved chain omits by default, because it holds a secret or a whole edited file. */
import { isDeepStrictEqual } from 'node:util';
import type { ActionRecord } from '../../shared/actions/action.ts';
import { hostFileEdit } from '../../shared/providers/host/capabilities.ts';
import type { JsonObject } from '../../shared/json.ts';
import type { Outcome } from '../../shared/protocol/objects.ts';
import { Refusal } from '../../shared/refusal.ts';
import { WITHHELD_HEADLINE, type Parts, type SavedChain, type Withheld } from '../../shared/export/parts.ts';
import { maskRecordText, mayHoldSecret, wasScanned } from './action-secrets.ts';
import { findSecrets, maskJson } from './mask.ts';

export interface Withholding {
  readonly withheld?: Withheld;
  /** The record, with its unsigned text masked. */
  readonly record: ActionRecord;
}

/** `payload` is undefined if the action has none, or if it was erased. */
export function planWithholding(
  record: ActionRecord,
  payload: JsonObject | undefined,
  outcomes: readonly Outcome[],
): Withholding {
  if (wasScanned(record))
    return { record, withheld: payload && mayHoldSecret(record) ? 'payload' : undefined };

  // Earlier versions signed whatever the payload or the provider said, and stored both files of an edit.
  const known = findSecrets(payload);
  const masked = maskRecordText(record, known);
  if (!record.authority) return { record: masked };
  const signedText = [
    record.target,
    record.authority.receipt?.result,
    ...outcomes.map(({ evidence }) => evidence),
  ].map((part) => part ?? null);
  // Erasure masks the record's own copies, since the payload that identified the secret is gone afterwards.
  const { title, target } = record.authority.action;
  const wasMaskedOnErasure = title !== record.title || target !== record.target;
  if (wasMaskedOnErasure || !isDeepStrictEqual(maskJson(signedText, { known }), signedText))
    return { record: masked, withheld: 'chain' };
  if (masked.title !== record.title) return { record: masked, withheld: 'headline' };
  const holdsWholeFiles = payload && record.capability === hostFileEdit.id;
  return { record: masked, withheld: holdsWholeFiles || !known.isEmpty ? 'payload' : undefined };
}

/** `parts` without what `withheld` names. Returns undefined if that is the whole chain. */
export function withholdParts<T extends Parts>(parts: T, withheld: Withheld | undefined): T | undefined {
  if (withheld === undefined) return parts;
  if (withheld === 'chain') return undefined;
  const action = withheld === 'headline' ? { ...parts.action, title: WITHHELD_HEADLINE } : parts.action;
  return { ...parts, action, payload: undefined };
}

/** The chain of `record` as it may be handed to someone else. */
export function withholdFromChain(record: ActionRecord, chain: SavedChain): SavedChain {
  const { withheld } = planWithholding(record, chain.payload as JsonObject | undefined, []);
  const remaining = withholdParts(chain, withheld);
  if (remaining && withheld !== 'chain') return withheld ? { ...remaining, withheld } : chain;
  throw new Refusal(
    'holds_secret',
    `The signed receipt of ${record.id} holds a secret, so its chain cannot be verified without it. Export the action instead, or ask for the chain with its secrets.`,
  );
}
