/**
 * The fast way to read JSON that is about to be digested. Text as `JSON.stringify` writes it already spells every
 * string and number canonically, so each object's canonical form can be cut from it rather than written again.
 */
import type { Json, JsonObject } from '../json.ts';
import { clearCanonicalCache, cacheCanonicalJson } from './canonical.ts';
import { findStringEnd, parseStrictJson, type JsonLimits } from './strict-json.ts';

/** Longer text is measured by the strict parser before anything is built from it. */
const MAX_CHARACTERS = 1024 * 1024;
/** Members are sorted by insertion, which suits only small objects. */
const MAX_MOVES = 64;

const [QUOTE, COMMA, COLON] = [0x22, 0x2c, 0x3a];
const [OPEN_LIST, CLOSE_LIST, OPEN_OBJECT, CLOSE_OBJECT] = [0x5b, 0x5d, 0x7b, 0x7d];

class NotCompact extends Error {}

/**
 * Walks a parsed value and its text side by side. It passes one member of the text for each of the value, so a
 * repeated key leaves text over, and a rounded number does not match. Each step gives the canonical form of what it
 * passed, or null if that is the text itself.
 */
class CompactJsonWalker {
  readonly #text: string;
  #offset = 0;

  constructor(text: string) {
    this.#text = text;
  }

  readValue(value: Json | undefined, remainingDepth: number): string | null {
    if (typeof value === 'string') this.#readString();
    else if (typeof value !== 'object' || value === null) this.#readLiteral(String(value));
    else if (remainingDepth === 0) throw new NotCompact();
    else if (Array.isArray(value)) return this.#readArray(value as Json[], remainingDepth - 1);
    else return this.#readObject(value as JsonObject, remainingDepth - 1);
    return null;
  }

  get rest(): string {
    return this.#text.slice(this.#offset);
  }

  #consumeCharacter(code: number): void {
    if (this.#text.charCodeAt(this.#offset++) !== code) throw new NotCompact();
  }

  #readLiteral(text: string): void {
    if (!this.#text.startsWith(text, this.#offset)) throw new NotCompact();
    this.#offset += text.length;
  }

  #readString(): void {
    this.#consumeCharacter(QUOTE);
    this.#offset = findStringEnd(this.#text, this.#offset - 1) + 1;
  }

  #readArray(items: readonly Json[], remainingDepth: number): string | null {
    this.#consumeCharacter(OPEN_LIST);
    let asWritten = true;
    const texts = items.map((item, index) => {
      if (index > 0) this.#consumeCharacter(COMMA);
      const start = this.#offset;
      const rewritten = this.readValue(item, remainingDepth);
      asWritten &&= rewritten === null;
      return rewritten ?? this.#text.slice(start, this.#offset);
    });
    this.#consumeCharacter(CLOSE_LIST);
    return asWritten ? null : `[${texts.join(',')}]`;
  }

  #readObject(object: JsonObject, remainingDepth: number): string | null {
    const start = this.#offset;
    this.#consumeCharacter(OPEN_OBJECT);
    const keys: string[] = [];
    const members: string[] = [];
    let asWritten = true;
    for (const key in object) {
      if (keys.length > 0) this.#consumeCharacter(COMMA);
      const from = this.#offset;
      this.#readString();
      if (this.#text.slice(from + 1, this.#offset - 1) !== key) throw new NotCompact();
      this.#consumeCharacter(COLON);
      const rewritten = this.readValue(object[key], remainingDepth);
      const member = rewritten === null ? this.#text.slice(from, this.#offset) : `"${key}":${rewritten}`;
      let insertIndex = keys.length;
      for (; insertIndex > 0 && (keys[insertIndex - 1] as string) > key; insertIndex -= 1) {
        keys[insertIndex] = keys[insertIndex - 1] as string;
        members[insertIndex] = members[insertIndex - 1] as string;
      }
      if (keys.length - insertIndex > MAX_MOVES) throw new NotCompact();
      asWritten &&= rewritten === null && insertIndex === keys.length;
      keys[insertIndex] = key;
      members[insertIndex] = member;
    }
    this.#consumeCharacter(CLOSE_OBJECT);
    const rewritten = asWritten ? null : `{${members.join(',')}}`;
    cacheCanonicalJson(object, rewritten ?? this.#text.slice(start, this.#offset));
    return rewritten;
  }
}

/** Gives and refuses exactly what `parseStrictJson` does. The value must not be changed afterwards. */
export function parseForDigests(text: string, limits: JsonLimits): Json {
  clearCanonicalCache();
  // Only these two escapes can spell a character in a second way.
  if (
    text.length <= MAX_CHARACTERS &&
    text.isWellFormed() &&
    !text.includes('\\u') &&
    !text.includes('\\/')
  ) {
    try {
      const value = JSON.parse(text) as Json;
      const walker = new CompactJsonWalker(text);
      walker.readValue(value, limits.depth);
      if (walker.rest.trim() === '') return value;
    } catch (error) {
      if (!(error instanceof NotCompact || error instanceof SyntaxError)) throw error;
    }
  }
  return parseStrictJson(text, limits);
}
