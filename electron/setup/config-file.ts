/** Reversible changes to one configuration file of another program. */
import { isUtf8 } from 'node:buffer';
import { existsSync, readFileSync, rmSync } from 'node:fs';
import { isDeepStrictEqual } from 'node:util';
import { writeFileSync } from 'atomically';
import { applyPatch, createPatch } from 'diff';
import type { Entry } from '../../client/programs/definition.ts';
import { getErrorMessage, Refusal } from '../../shared/refusal.ts';
import { findEntryValue, hasEntry, listOtherValues, type Format } from './format.ts';
import { jsonFormat } from './json-file.ts';
import { ownedFileFormat } from './owned-file.ts';
import { tomlFormat } from './toml-file.ts';

const BOM = '\ufeff';

/** All that undoing needs. It is stored, and holds nothing of the file but our own text. */
export type Change = {
  readonly path: string;
  readonly existed: boolean;
  /** The file was missing or empty. */
  readonly blank: boolean;
  /** `added` is empty where the inserted text included the user's edits. */
  readonly insertions: readonly { readonly entry: Entry; readonly added: string }[];
  /** Optional entries that the file already had. */
  readonly preexisting?: readonly Entry[];
};

/** A configuration file, edited in memory until `saveFile`. Every failure is a `config_unusable` refusal. */
export class ConfigFile {
  readonly path: string;
  readonly #format: Format;
  readonly #bom: string;
  readonly #savedText: string | null;
  /** Null for a file that does not exist. */
  #text: string | null;

  constructor(path: string) {
    this.path = path;
    this.#format = selectFormat(path);
    const content = this.#refuseOnError(() => (existsSync(path) ? readUtf8(path) : null));
    this.#bom = content?.startsWith(BOM) ? BOM : '';
    this.#text = this.#savedText = content?.slice(this.#bom.length) ?? null;
  }

  get exists(): boolean {
    return this.#savedText !== null;
  }

  get #isBlank(): boolean {
    return !this.#text?.trim();
  }

  get #document(): string {
    return this.#text?.trim() ? this.#text : this.#format.emptyDocument;
  }

  parseData(): unknown {
    return this.#refuseOnError(() => this.#format.parseData(this.#document));
  }

  /** `mergeEdits` returns the entry to write in place of the one that is recorded. */
  addEntries(entries: readonly Entry[], mergeEdits: (entry: Entry) => Entry): Change {
    const original = { path: this.path, existed: this.#text !== null, blank: this.#isBlank };
    const data = this.parseData();
    const preexisting = entries.filter((entry) => entry.optional && hasEntry(data, entry));
    const insertions = entries
      .filter((entry) => !preexisting.includes(entry))
      .map((entry) => {
        const merged = mergeEdits(entry);
        const added = this.#refuseOnError(() => this.#insertEntry(merged, data));
        return { entry, added: merged === entry ? added : '' };
      });
    const result = this.parseData();
    this.#refuseOnError(() => {
      const hidden = entries.find((entry) => !hasEntry(result, entry));
      if (hidden) throw new Error(`it repeats a key in the path ${hidden.path.join('.')}`);
    });
    return { ...original, insertions, preexisting };
  }

  /** A file that nobody else has edited since the change comes back byte for byte. */
  revertChange({ existed, blank, insertions }: Change): void {
    if (this.#isBlank) return;
    for (const { entry, added } of insertions.toReversed()) this.removeEntry(entry, added);
    if (blank && this.#text === this.#format.emptyDocument) this.#text = existed ? '' : null;
  }

  /** Removes the text `added` or, where the file has been rewritten, the entry. No other value may change. */
  removeEntry(entry: Entry, added = ''): void {
    const data = this.parseData();
    if (!hasEntry(data, entry)) return;
    const format = this.#format;
    const otherValues = listOtherValues(data, entry);
    const countErrors = (text: string): number => format.countToleratedErrors?.(text) ?? 0;
    const isExactRemoval = (text: string): boolean => {
      if (countErrors(text) > countErrors(this.#document)) return false;
      try {
        const remaining = format.parseData(text);
        return (
          !hasEntry(remaining, entry) && isDeepStrictEqual(listOtherValues(remaining, entry), otherValues)
        );
      } catch {
        return false;
      }
    };
    this.#text = this.#refuseOnError(() => {
      const candidates = [this.#document.replace(added, ''), format.removeEntry(this.#document, entry)];
      const text = candidates.find(isExactRemoval);
      if (text !== undefined) return text;
      throw new Error(`${entry.path.join('.')} cannot be removed without changing other values`);
    });
  }

  /** Removes the value at `path`, and returns the unified diff with which `restoreValue` puts its text back. */
  extractValue(path: readonly string[]): string {
    const original = this.#document;
    this.removeEntry({ path, value: null });
    return createPatch('configuration', this.#document, original);
  }

  /** Applies `patch` if that adds `entry` and changes nothing else. Otherwise it writes `entry` anew. */
  restoreValue(entry: Entry, patch: string): void {
    const data = this.parseData();
    const hasEntryValue = (other: unknown): boolean => isSameJson(findEntryValue(other, entry), entry.value);
    if (hasEntryValue(data)) return;
    const patched = !hasEntry(data, entry) && applyPatch(this.#document, patch);
    const isExactRestoration = (text: string): boolean => {
      try {
        const restored = this.#format.parseData(text);
        return (
          hasEntryValue(restored) &&
          isDeepStrictEqual(listOtherValues(restored, entry), listOtherValues(data, entry))
        );
      } catch {
        return false;
      }
    };
    if (patched && isExactRestoration(patched)) this.#text = patched;
    else this.addEntries([entry], (unchanged) => unchanged);
  }

  /** Follows a symbolic link, and keeps the mode and owner of an existing file. */
  saveFile(): void {
    if (this.#text === this.#savedText) return;
    this.#refuseOnError(() => {
      if (this.#text === null) rmSync(this.path);
      else writeFileSync(this.path, this.#bom + this.#text, this.exists ? {} : { mode: 0o600 });
    });
  }

  #insertEntry(entry: Entry, data: unknown): string {
    if (hasEntry(data, entry))
      throw new Error(
        `it already has an entry at ${entry.path.join('.')}, which this workspace did not write`,
      );
    const { text, added } = insertEntry(this.#format, this.#document, entry);
    this.#text = text;
    return added;
  }

  #refuseOnError<T>(operation: () => T): T {
    try {
      return operation();
    } catch (error) {
      throw new Refusal(
        'config_unusable',
        `${this.path} was not changed: ${getErrorMessage(error)}. Correct the file and try again.`,
      );
    }
  }
}

/** The data of the file at `path`, or undefined if it cannot be read or parsed. */
export function readConfigData(path: string): unknown {
  try {
    return new ConfigFile(path).parseData();
  } catch (error) {
    if (error instanceof Refusal) return undefined;
    throw error;
  }
}

/** A document, in the syntax of the file at `path`, that holds only `entries`. */
export function formatEntries(path: string, entries: readonly Entry[]): string {
  if (entries.length === 0) return '';
  const format = selectFormat(path);
  return entries
    .reduce((text, entry) => insertEntry(format, text, { ...entry, append: true }).text, format.emptyDocument)
    .trimEnd();
}

/** Ignores key order and prototypes, which differ between the parsers and the store. */
export function isSameJson(first: unknown, second: unknown): boolean {
  return (
    first !== undefined &&
    isDeepStrictEqual(JSON.parse(JSON.stringify(first)), JSON.parse(JSON.stringify(second)))
  );
}

function insertEntry(format: Format, text: string, entry: Entry): { text: string; added: string } {
  const { offset, added } = format.createInsertion(text, entry);
  return { text: text.slice(0, offset) + added + text.slice(offset), added };
}

function selectFormat(path: string): Format {
  if (/[\\/](?:plugins|policies)[\\/]countersign[\w-]*\.(?:js|toml)$/.test(path)) return ownedFileFormat;
  return path.endsWith('.toml') ? tomlFormat : jsonFormat;
}

function readUtf8(path: string): string {
  const bytes = readFileSync(path);
  if (!isUtf8(bytes)) throw new Error('it is not saved as UTF-8');
  return bytes.toString();
}
