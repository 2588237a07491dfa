/** A payload's digest is exported even when the payload is not, so a nonce keeps a short payload from being guessed. */
import type { JsonObject } from '../../shared/json.ts';
import { generateRandomHex } from '../../shared/protocol/ids.ts';
import { Refusal } from '../../shared/refusal.ts';

const NONCE_FIELD = 'countersign_nonce';
const NONCE_BYTES = 16;

export function createNonce(): string {
  return generateRandomHex(NONCE_BYTES);
}

export function addNonce(payload: JsonObject): JsonObject {
  if (!Object.hasOwn(payload, NONCE_FIELD)) return { ...payload, [NONCE_FIELD]: createNonce() };
  throw new Refusal('invalid_input', `input.${NONCE_FIELD} is reserved. Remove or rename it.`);
}

/** The payload as its provider prepared it. */
export function removeNonce({ [NONCE_FIELD]: _nonce, ...payload }: JsonObject): JsonObject {
  return payload;
}
