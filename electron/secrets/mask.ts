/** Finds and masks secrets in text and in JSON values. */
import { isUtf8 } from 'node:buffer';
import { setImmediate as yieldToEventLoop } from 'node:timers/promises';
import { runSteps, type Steps } from '../../shared/diff/steps.ts';
import type { Json, JsonObject } from '../../shared/json.ts';
import { isSecretFile } from '../../shared/secrets/files.ts';
import { runStepsAsync } from '../steps-async.ts';
import { findPatternMatches, findSecretFileValues, PATTERN_PASSES, WHOLE_TEXT_PASSES } from './patterns.ts';
import { mergeRanges, type SecretKind, type SecretRange } from './secret-range.ts';
import { listVendorPasses } from './secretlint.ts';
import { classifyAssignment } from './values.ts';

const MASK = '[secret]';
/** No pattern matches shorter text, or a digest. */
const UNSCANNED_TEXT = /^(?:.{0,8}|(?:sha256:)?[0-9a-f]{40,64})$/s;
/** Each known value costs one pass over a text. Further values are masked only where a pattern matches them. */
const MAX_KNOWN_VALUES = 128;
/** A known value is masked from this many characters on, since a message may quote it truncated. */
const MIN_PREFIX_CHARACTERS = 16;
/** A scan of more text than this yields to the event loop. */
const MAX_BLOCKING_CHARACTERS = 256 * 1024;
/** Each pass has a fixed cost, so shorter texts are first scanned together, up to this length in all. */
const MAX_BATCH_CHARACTERS = 16 * 1024;
/** A longer text is scanned in windows of this length, which bounds the time of one pass. */
const WINDOW_CHARACTERS = 2 ** 20;
/** A pass also sees this much before and after its window, which holds any match that starts inside. */
const WINDOW_MARGIN_CHARACTERS = 64 * 1024;
/** Ends a line and a word, and is not white space, so that no value continues into the next text. */
const TEXT_SEPARATOR = '\n\0\n';
const MAX_NAME_CHARACTERS = 100;
const MAX_NAMED_VALUE_CHARACTERS = 4096;

const PATH_FIELDS = ['path', 'file_path', 'filename', 'notebook_path'];
const FILE_TEXT_FIELDS = new Set([
  'content',
  'before',
  'after',
  'removed',
  'added',
  'old_string',
  'new_string',
]);

/** What a scan found. */
export class FoundSecrets {
  readonly kinds = new Set<SecretKind>();
  /** Values that are masked wherever they recur, whether or not a pattern matches there. */
  readonly values = new Set<string>();

  /** False if only a file's name is secret. */
  hasMaskedText = false;

  get isEmpty(): boolean {
    return this.kinds.size === 0;
  }

  add(kind: SecretKind, value = ''): void {
    this.kinds.add(kind);
    this.hasMaskedText ||= value !== '';
    if (this.values.size < MAX_KNOWN_VALUES && isDistinctive(value)) this.values.add(value);
  }
}

/** Masking every occurrence of a common word, an address or a path would hide what an action acts on. */
function isDistinctive(value: string): boolean {
  if (value.length < 6 || /^(?:[a-z]{6,7}|password|postgres)$/.test(value)) return false;
  return value.length > 100 || !/^(?:[\w.+-]+@)?[a-z0-9-]+(?:[./][a-z0-9-]+)*[./][a-z-]+$/.test(value);
}

/** Where a string occurs in a JSON value. */
interface TextContext {
  /** The member's name, or the flag before it in an argument list. */
  readonly name?: string;
  readonly isSecretFileText?: boolean;
}

/** Yields the ranges of one pass over one window at a time. */
function* generatePatternRanges(text: string): Generator<SecretRange[]> {
  if (UNSCANNED_TEXT.test(text)) return;
  for (let from = 0; from < text.length; from += WINDOW_CHARACTERS) {
    const offset = Math.max(from - WINDOW_MARGIN_CHARACTERS, 0);
    const window = text.slice(offset, from + WINDOW_CHARACTERS + WINDOW_MARGIN_CHARACTERS);
    for (const pass of [...PATTERN_PASSES, ...listVendorPasses(window)]) {
      if (WHOLE_TEXT_PASSES.has(pass)) yield from === 0 ? pass(text) : [];
      else
        yield pass(window)
          .map(({ kind, start, end }) => ({ kind, start: start + offset, end: end + offset }))
          .filter(({ start }) => start >= from && start < from + WINDOW_CHARACTERS);
    }
  }
}

function* findRanges(text: string, context: TextContext): Steps<SecretRange[]> {
  const ranges = [];
  for (const passRanges of generatePatternRanges(text)) {
    if (passRanges.length > 0) ranges.push(passRanges);
    if (text.length > MAX_BATCH_CHARACTERS) yield;
  }
  return [...ranges.flat(), ...findContextRanges(text, context)];
}

/** Finds the secrets that only the text's name or file shows to be such. */
function findContextRanges(text: string, { name, isSecretFileText }: TextContext): SecretRange[] {
  if (isSecretFileText) return findSecretFileValues(text);
  const ranges: SecretRange[] = [];
  if (!name || name.length > MAX_NAME_CHARACTERS || text.length > MAX_NAMED_VALUE_CHARACTERS) return ranges;
  if (/^(?:authorization|cookie)$/i.test(name)) {
    const offset = `${name}: `.length;
    for (const { kind, start, end } of findPatternMatches(`${name}: ${text}`))
      ranges.push({ kind, start: Math.max(start - offset, 0), end: end - offset });
  }
  const kind =
    !text.includes('\n') && classifyAssignment(name, text, /^-|^[A-Z\d_]+$/.test(name) ? 'shell' : 'string');
  return kind ? [...ranges, { kind, start: 0, end: text.length }] : ranges;
}

function findKnownValues(text: string, values: Iterable<string>): SecretRange[] {
  const ranges: SecretRange[] = [];
  for (const value of values) {
    // The start of a URL is shared with harmless URLs.
    const prefix = value.includes('://') ? value : value.slice(0, MIN_PREFIX_CHARACTERS);
    for (let start = text.indexOf(prefix); start >= 0;) {
      let length = prefix.length;
      while (length < value.length && text[start + length] === value[length]) length += 1;
      ranges.push({ kind: 'credential', start, end: start + length });
      start = text.indexOf(prefix, start + length);
    }
  }
  return ranges;
}

export interface MaskOptions {
  /** Secrets of the same action, from `findSecrets`. */
  readonly known?: FoundSecrets;
  /** Returns the text that replaces `secret`. The default is `[secret]`. */
  readonly formatMask?: (secret: string) => string;
}

function replaceSecrets(
  text: string,
  matches: readonly SecretRange[],
  { known, formatMask }: MaskOptions,
): string {
  const ranges = [...matches, ...findKnownValues(text, known?.values ?? [])];
  if (ranges.length === 0) return text;
  let [masked, index] = ['', 0];
  for (const { start, end } of mergeRanges(ranges)) {
    masked += text.slice(index, start) + (formatMask?.(text.slice(start, end)) ?? MASK);
    index = end;
  }
  return (masked + text.slice(index)).toWellFormed();
}

/** The bytes as text, or null if they are binary. Patterns are ASCII, so Latin-1 serves for any legacy encoding. */
export function decodeText(bytes: Uint8Array): string | null {
  const buffer = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  return buffer.includes(0) ? null : buffer.toString(isUtf8(buffer) ? 'utf8' : 'latin1');
}

/** Applies `mapText` to the text that `bytes` encode. Returns `bytes` itself if they are binary or nothing changes. */
export function mapBytes(bytes: Uint8Array, mapText: (text: string) => string): Uint8Array {
  const text = decodeText(bytes);
  const mapped = text === null ? null : mapText(text);
  return mapped === null || mapped === text ? bytes : Buffer.from(mapped, isUtf8(bytes) ? 'utf8' : 'latin1');
}

type MapText = (text: string, context: TextContext) => string;

/** Applies `mapText` to every string and member name. Text beside a path member is that file's text. */
function mapStrings(
  value: Json | undefined,
  mapText: MapText,
  context: TextContext = {},
  inSecretFile = false,
): Json | undefined {
  if (typeof value === 'string') return mapText(value, context);
  if (typeof value !== 'object' || value === null) return value;
  if (Array.isArray(value)) {
    return (value as readonly Json[]).map((item, index, items) => {
      const previous = items[index - 1];
      const isFlagValue = typeof previous === 'string' && previous.startsWith('--');
      return mapStrings(item, mapText, isFlagValue ? { name: previous } : context, inSecretFile) as Json;
    });
  }
  const object = value as JsonObject;
  const path = PATH_FIELDS.map((field) => object[field]).find((member) => typeof member === 'string');
  const isSecret = path === undefined ? inSecretFile : isSecretFile(path);
  const settingName = object['name'] ?? object['key'];
  const entries = Object.entries(object).map(([key, member]) => {
    const name = key === 'value' && typeof settingName === 'string' ? settingName : key;
    const memberContext = { name, isSecretFileText: isSecret && FILE_TEXT_FIELDS.has(key) };
    if (key !== 'content' || object['encoding'] !== 'base64' || typeof member !== 'string')
      return [mapText(key, {}), mapStrings(member, mapText, memberContext, isSecret)] as const;
    const bytes = Buffer.from(member, 'base64');
    // A binary file is not scanned, but its name may still make it secret.
    mapText('', memberContext);
    const mapped = mapBytes(bytes, (text) => mapText(text, memberContext));
    return [key, mapped === bytes ? member : Buffer.from(mapped).toString('base64')] as const;
  });
  // Copying an object is most of the time of a scan of many small values.
  return entries.every(([key, member]) => member !== undefined && member === object[key])
    ? object
    : Object.fromEntries(entries);
}

type LocatedText = readonly [text: string, context: TextContext];

/** False for most member names, which are most of the texts in a value. */
function mayBeSecret(text: string, { name, isSecretFileText }: TextContext): boolean {
  return name !== undefined || isSecretFileText === true || !UNSCANNED_TEXT.test(text);
}

function listTexts(value: Json | undefined, isListed = mayBeSecret): LocatedText[] {
  const texts: LocatedText[] = [];
  mapStrings(value, (text, context) => {
    if (isListed(text, context)) texts.push([text, context]);
    return text;
  });
  return texts;
}

function* generateBatches(texts: readonly LocatedText[]): Generator<LocatedText[]> {
  let batch: LocatedText[] = [];
  let characterCount = 0;
  for (const located of texts) {
    const length = located[0].length + TEXT_SEPARATOR.length;
    if (characterCount + length > MAX_BATCH_CHARACTERS) {
      yield batch;
      [batch, characterCount] = [[], 0];
    }
    batch.push(located);
    characterCount += length;
  }
  yield batch;
}

function mayMatchPattern(batch: readonly LocatedText[]): boolean {
  // A digest in the joined text would start every vendor's pass.
  const texts = batch.map(([text]) => text).filter((text) => !UNSCANNED_TEXT.test(text));
  if (texts.length < 2) return true;
  const joined = texts.join(TEXT_SEPARATOR);
  return generatePatternRanges(joined).some((ranges) => ranges.length > 0);
}

/** Calls `onScanned` for each of `texts`, in order. */
function* scanTexts(
  texts: readonly LocatedText[],
  onScanned: (located: LocatedText, ranges: SecretRange[]) => void,
): Steps {
  for (const batch of generateBatches(texts)) {
    const mayMatch = mayMatchPattern(batch);
    for (const located of batch)
      onScanned(located, mayMatch ? yield* findRanges(...located) : findContextRanges(...located));
    yield;
  }
}

function* collectSecrets(texts: readonly LocatedText[], found: FoundSecrets): Steps<FoundSecrets> {
  yield* scanTexts(texts, ([text, { isSecretFileText }], ranges) => {
    if (isSecretFileText) found.add('secret file');
    for (const { kind, start, end } of mergeRanges(ranges)) found.add(kind, text.slice(start, end));
  });
  return found;
}

/** Adds the secrets in `value` to `found`, and returns it. */
export function findSecrets(value: Json | undefined, found = new FoundSecrets()): FoundSecrets {
  return runSteps(collectSecrets(listTexts(value), found));
}

/** As `findSecrets`, but a large `value` does not block the event loop. */
export async function findSecretsAsync(
  value: Json | undefined,
  found = new FoundSecrets(),
): Promise<FoundSecrets> {
  const texts = listTexts(value);
  const characterCount = texts.reduce((sum, [text]) => sum + text.length, 0);
  if (characterCount <= MAX_BLOCKING_CHARACTERS) return runSteps(collectSecrets(texts, found));
  await runStepsAsync(collectSecrets(texts, found));
  // Storing a large value is the caller's next long task, which gets a turn of its own.
  return yieldToEventLoop(found);
}

export function maskText(text: string, options: MaskOptions = {}): string {
  return replaceSecrets(text, runSteps(findRanges(text, {})), options);
}

export function maskJson<T extends Json>(value: T, options: MaskOptions = {}): T {
  return mapStrings(value, (text, context) =>
    replaceSecrets(text, runSteps(findRanges(text, context)), options),
  ) as T;
}

/** `value` with its own secrets masked wherever they recur, or undefined if nothing in it is masked. */
export function* maskOwnSecrets<T extends Json>(
  value: T,
  formatMask: MaskOptions['formatMask'],
): Steps<T | undefined> {
  const texts = listTexts(value);
  yield;
  const known = yield* collectSecrets(texts, new FoundSecrets());
  if (!known.hasMaskedText) return undefined;
  const maskedTexts: string[] = [];
  yield* scanTexts(
    listTexts(value, () => true),
    ([text], ranges) => maskedTexts.push(replaceSecrets(text, ranges, { known, formatMask })),
  );
  // `mapStrings` visits the texts in the order in which it listed them.
  let index = 0;
  return mapStrings(value, () => maskedTexts[index++] ?? MASK) as T;
}
