import type { z } from 'zod';
import { Refusal } from '../../shared/refusal.ts';

/**
 * Parses `text`, or throws `store_altered` naming `subject` and the invalid field. The result is the stored value
 * itself, with its member order and unknown members, so its digest is unchanged; defaults and transforms do not apply.
 *
 * `schema` must accept everything that any release stored. It declares structure only: an input schema, whose limits
 * may tighten, is not suitable.
 */
export function parseStoredJson<T>(schema: z.ZodType<T>, text: string, subject: string): T {
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch {
    // The parser's message quotes the text, which may be secret.
    throw new Refusal('store_altered', `${subject} is not valid JSON, so it will not be used.`);
  }
  const { error } = schema.safeParse(value);
  if (!error) return value as T;
  const field = error.issues[0]?.path.join('.') || 'its root';
  throw new Refusal('store_altered', `${subject} has an invalid value at ${field}, so it will not be used.`);
}
