import type { ErrorCode } from '../error-codes.ts';
import { LIMITS } from '../limits.ts';
import { Refusal } from '../refusal.ts';

export interface JsonSizeLimits {
  readonly depth: number;
  readonly values: number;
  /** Of all keys and strings together. */
  readonly characters: number;
}

/** Limits on an external server's response. Its size in bytes is limited as it is read. */
export const RESULT_JSON: JsonSizeLimits = { depth: LIMITS.jsonDepth, values: 500_000, characters: Infinity };

/** Refuses a parsed value as soon as it exceeds one of `limits`. `subject` starts the message. */
export function checkJsonSize(root: unknown, limits: JsonSizeLimits, subject: string): void {
  let [valueCount, characterCount] = [0, 0];

  function throwRefusal(code: ErrorCode, limit: number, unit: string): never {
    const message = `${subject} exceeds the limit of ${limit.toLocaleString('en')} ${unit}. Split it, or pass the data in a file.`;
    throw new Refusal(code, message);
  }

  function visitValue(value: unknown, depth: number): void {
    if ((valueCount += 1) > limits.values) throwRefusal('too_many_values', limits.values, 'values');
    if (typeof value === 'string') characterCount += value.length;
    if (characterCount > limits.characters) throwRefusal('too_large', limits.characters, 'characters');
    if (typeof value !== 'object' || value === null) return;
    if (depth === limits.depth) throwRefusal('too_deep', limits.depth, 'levels of nesting');
    if (Array.isArray(value)) return value.forEach((item) => visitValue(item, depth + 1));
    for (const key of Object.keys(value)) {
      characterCount += key.length;
      visitValue((value as Record<string, unknown>)[key], depth + 1);
    }
  }

  visitValue(root, 0);
}
