import type { Steps } from '../../shared/diff/steps.ts';
import type { Json, JsonObject } from '../../shared/json.ts';
import { digestBytesInSteps, digestJsonInSteps, runStepsAsyncIfLarge } from '../large-json.ts';

/** Writing a longer string as JSON takes several times as long as digesting it. */
const MAX_INLINE_CHARACTERS = 64 * 1024;
const DIGEST_MARKER = '\0';

function* digestLongStrings(value: Json | undefined): Steps<Json | undefined> {
  if (typeof value === 'string') {
    // A string that starts with `DIGEST_MARKER` is digested too, so that distinct inputs cannot collide.
    if (value.length <= MAX_INLINE_CHARACTERS && !value.startsWith(DIGEST_MARKER)) return value;
    yield;
    return DIGEST_MARKER + (yield* digestBytesInSteps(value));
  }
  if (typeof value !== 'object' || value === null) return value;
  const entries = Object.entries(value);
  for (const entry of entries) entry[1] = yield* digestLongStrings(entry[1]);
  yield;
  return Array.isArray(value) ? (entries.map(([, item]) => item) as Json) : Object.fromEntries(entries);
}

function* digestRequest(capability: string, input: JsonObject, mission_id: string | null): Steps<string> {
  return yield* digestJsonInSteps({ capability, input: yield* digestLongStrings(input), mission_id });
}

/** Equal for identical `capability`, `input` and `mission_id`. It is stored, so the algorithm must not change. */
export function computeRequestHash(
  capability: string,
  input: JsonObject,
  mission_id: string | null,
): string | Promise<string> {
  return runStepsAsyncIfLarge(input, digestRequest(capability, input, mission_id));
}
