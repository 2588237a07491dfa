import type { JsonObject } from '../json.ts';
import { LIMITS } from '../limits.ts';
import { checkJsonSize } from '../protocol/json-size.ts';
import { INPUT_CHARACTER_LIMITS } from './index.ts';

/** Call it before `input` is hashed, validated or scanned, each of which blocks the main process in proportion to its size. */
export function checkInputSize(capability: string, input: JsonObject): void {
  const limit = INPUT_CHARACTER_LIMITS.get(capability);
  if (limit === null) return;
  const characters = limit ?? LIMITS.argumentCharacters;
  checkJsonSize(
    input,
    { depth: LIMITS.jsonDepth, values: LIMITS.jsonValues, characters },
    `The input of ${capability}`,
  );
}
