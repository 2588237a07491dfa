/** What History keeps of a refused proposal's input, so that the principal can see and search what was asked. */
import type { Json, JsonObject } from '../../shared/json.ts';
import { maskJson, type FoundSecrets } from '../secrets/mask.ts';

const MAX_TOTAL_CHARACTERS = 64_000;
/** Below the total, so that one attachment does not displace the recipients. */
const MAX_STRING_CHARACTERS = 16_000;
/** Charged for each value, so that many empty ones are bounded too. */
const VALUE_OVERHEAD_CHARACTERS = 8;

function truncateJson(value: Json | undefined, budget: { remaining: number }): Json {
  budget.remaining -= VALUE_OVERHEAD_CHARACTERS;
  if (typeof value === 'string') {
    const length = Math.max(0, Math.min(value.length, MAX_STRING_CHARACTERS, budget.remaining));
    budget.remaining -= length;
    return length < value.length ? `${value.slice(0, length).toWellFormed()}…` : value;
  }
  if (typeof value !== 'object' || value === null) return value ?? null;
  const entries: [string, Json][] = [];
  for (const [key, member] of Object.entries(value)) {
    if (budget.remaining <= 0) break;
    entries.push([truncateJson(key, budget) as string, truncateJson(member as Json, budget)]);
  }
  return Array.isArray(value) ? entries.map(([, member]) => member) : Object.fromEntries(entries);
}

/** `input` with its secrets masked, then truncated. A refused proposal never runs, so nobody needs them shown. */
export function createRefusedInput(input: JsonObject, known: FoundSecrets): JsonObject {
  const masked = known.isEmpty ? input : maskJson(input, { known });
  return truncateJson(masked, { remaining: MAX_TOTAL_CHARACTERS }) as JsonObject;
}
