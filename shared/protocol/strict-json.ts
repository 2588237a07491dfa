import type { ErrorCode } from '../error-codes.ts';
import type { Json } from '../json.ts';
import { LIMITS } from '../limits.ts';
import { getErrorMessage, Refusal } from '../refusal.ts';

/** Each value costs far more memory than its text, so their number is bounded as well as the size. */
export type JsonLimits = { readonly depth: number; readonly values: number };

export const REQUEST_JSON: JsonLimits = { depth: LIMITS.jsonDepth, values: LIMITS.jsonValues };
/** A record wraps a request's payload, so whatever was accepted must fit with room to spare. Earlier versions accepted 2,000,000 values. */
export const RECORD_JSON: JsonLimits = { depth: 2 * REQUEST_JSON.depth, values: 4_000_000 };

const MAX_NAME_CHARACTERS = 80;
/** Every decimal of up to 15 digits survives a double. */
const EXACT_DIGITS = 15;

const [QUOTE, BACKSLASH, COMMA, MINUS, ZERO, NINE] = [0x22, 0x5c, 0x2c, 0x2d, 0x30, 0x39];
const [OPEN_LIST, CLOSE_LIST, OPEN_OBJECT, CLOSE_OBJECT] = [0x5b, 0x5d, 0x7b, 0x7d];
const NUMBER = /[-+.\deE]+/y;
const SURROGATE_ESCAPE = /\\u[dD][89a-fA-F]/;

/** An object or a list that is still open. `at` is the member or the index being read. */
interface Level {
  readonly keys: Set<string> | null;
  at: string | number;
}

/**
 * Parses JSON from outside, and refuses what `JSON.parse` would silently change or what two parsers could read
 * differently: a repeated key, a lone surrogate, an integer that would round. `__proto__` is an ordinary member.
 */
export function parseStrictJson(text: string, limits: JsonLimits = REQUEST_JSON): Json {
  try {
    scanJson(text, limits);
    return JSON.parse(text) as Json;
  } catch (error) {
    if (!(error instanceof SyntaxError)) throw error;
    throw new Refusal('invalid_json', `This is not valid JSON: ${getErrorMessage(error).toWellFormed()}.`);
  }
}

/** One pass over the text. Grammar is left to `JSON.parse`. */
function scanJson(text: string, { depth: maxDepth, values: maxValues }: JsonLimits): void {
  const levels: Level[] = [];
  const checkStrings = !text.isWellFormed() || (text.includes('\\u') && SURROGATE_ESCAPE.test(text));
  let level: Level | undefined;
  let expectsKey = false;
  let values = 0;

  for (let index = 0; index < text.length; index += 1) {
    const code = text.charCodeAt(index);
    if (code === QUOTE) {
      const end = findStringEnd(text, index);
      if (end < 0) return;
      if (expectsKey && level?.keys) addKey(levels, level, level.keys, readStringLiteral(text, index, end));
      if (checkStrings) checkString(levels, text.slice(index, end + 1));
      expectsKey = false;
      index = end;
    } else if (code === COMMA) {
      if ((values += 1) > maxValues) refuseValueCount(levels, maxValues);
      if (typeof level?.at === 'number') level.at += 1;
      else expectsKey = true;
    } else if (code === OPEN_OBJECT || code === OPEN_LIST) {
      if ((values += 1) > maxValues) refuseValueCount(levels, maxValues);
      if (levels.length === maxDepth) {
        refuseField('too_deep', levels.slice(0, 3), `nests more than ${maxDepth} levels deep. Flatten it`);
      }
      expectsKey = code === OPEN_OBJECT;
      level = expectsKey ? { keys: new Set(), at: '' } : { keys: null, at: 0 };
      levels.push(level);
    } else if (code === CLOSE_OBJECT || code === CLOSE_LIST) {
      levels.pop();
      level = levels.at(-1);
      expectsKey = false;
    } else if (code === MINUS || (code >= ZERO && code <= NINE)) {
      NUMBER.lastIndex = index;
      NUMBER.test(text);
      checkNumber(levels, text.slice(index, NUMBER.lastIndex));
      index = NUMBER.lastIndex - 1;
    }
  }
}

function refuseValueCount(levels: readonly Level[], maxValues: number): never {
  refuseField(
    'too_many_values',
    levels.slice(0, 2),
    `exceeds the limit of ${maxValues} JSON values. Split the request`,
  );
}

/** The index of the closing quote, or -1. */
export function findStringEnd(text: string, start: number): number {
  let end = text.indexOf('"', start + 1);
  for (;;) {
    let backslashes = 0;
    while (text.charCodeAt(end - 1 - backslashes) === BACKSLASH) backslashes += 1;
    if (backslashes % 2 === 0) return end;
    end = text.indexOf('"', end + 1);
  }
}

function readStringLiteral(text: string, start: number, end: number): string {
  const raw = text.slice(start + 1, end);
  return raw.includes('\\') ? (JSON.parse(`"${raw}"`) as string) : raw;
}

function addKey(levels: readonly Level[], level: Level, keys: Set<string>, key: string): void {
  level.at = key;
  if (keys.size === keys.add(key).size)
    refuseField('duplicate_key', levels, 'is given twice. Give each key once');
}

function checkString(levels: readonly Level[], literal: string): void {
  if (readStringLiteral(literal, 0, literal.length - 1).isWellFormed()) return;
  refuseField(
    'lone_surrogate',
    levels,
    'holds a lone surrogate, which is half of a character. Send whole characters',
  );
}

function checkNumber(levels: readonly Level[], literal: string): void {
  const value = Math.abs(Number(literal));
  if (Number.isNaN(value) || value < 10 ** EXACT_DIGITS) return;
  if (value < 2 ** 53 && /[.eE]/.test(literal)) return;
  if (value < Infinity && getSignificantDigits(literal) === getSignificantDigits(String(value))) return;
  refuseField('unsafe_number', levels, 'is a number that would be rounded: send it as a string');
}

function getSignificantDigits(literal: string): string {
  const digits = literal.replace(/[eE].*|[-.]/g, '');
  let end = digits.length;
  while (digits[end - 1] === '0') end -= 1;
  return digits.slice(digits.search(/[1-9]/), end);
}

function refuseField(code: ErrorCode, levels: readonly Level[], reason: string): never {
  const names = levels.map(({ at }) => String(at).slice(0, MAX_NAME_CHARACTERS).toWellFormed());
  throw new Refusal(code, `${names.length > 0 ? `The field ${names.join('.')}` : 'The value'} ${reason}.`);
}
