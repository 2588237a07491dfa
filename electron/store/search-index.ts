/**
 * Full-text search without text. The index maps a keyed token for each prefix of each word to the actions that
 * have it, with no positions or counts. An action's words are also stored under its own key, to check a phrase
 * against and to tell which tokens to delete.
 */
import { LRUCache } from 'lru-cache';
import { normaliseUnicode } from '../../shared/text/unicode.ts';
import { runSteps, type Steps } from '../../shared/diff/steps.ts';
import type { Database } from './database.ts';
import { PayloadStore } from './payload-store.ts';

const PREFIX_LENGTHS = [1, 2, 3, 4, 5, 6, 7, 8, 10, 12, 16, 24, 32];
/** Eight hexadecimal digits all but identify an id or a digest, so longer prefixes of one would waste space. */
const HEX_PREFIX = /^(?=\d{0,7}[a-f])[\da-f]{8}/;
/** To save more, four digits stand for five, six or seven. */
const PARTIAL_HEX_PREFIX = /^(?=\d*[a-f])[\da-f]{5,7}$/;
/** About the most that one document has. */
const CACHED_WORDS = 35_000;

/** Lower case, and without the diacritics of alphabetic scripts. */
function splitWords(text: string): string[] {
  const folded = normaliseUnicode(text.toLowerCase(), 'NFD')
    .replaceAll(/[\u0300-\u036f]/g, '')
    .replaceAll('ς', 'σ');
  return normaliseUnicode(folded, 'NFC').match(/[\p{L}\p{N}\p{M}\p{Co}]+/gu) ?? [];
}

/** Shortest first. */
function listIndexedPrefixes(word: string): string[] {
  const indexed = HEX_PREFIX.exec(word)?.[0] ?? word;
  return PREFIX_LENGTHS.filter((length) => length <= indexed.length)
    .map((length) => indexed.slice(0, length))
    .filter((prefix) => !PARTIAL_HEX_PREFIX.test(prefix));
}

export interface SearchDocument {
  /** Separated by spaces. */
  readonly words: string;
  readonly tokens: ReadonlySet<string>;
}

export interface SearchQuery {
  /** An FTS5 expression that every match satisfies. */
  readonly expression: string;
  /** What the tokens cannot decide: runs of words, the last of which may be unfinished. */
  readonly phrases: readonly string[];
}

export class SearchIndex {
  readonly #db: Database;
  readonly #payloads: PayloadStore;
  readonly #tokensByWord = new LRUCache<string, string[]>({ max: CACHED_WORDS });

  constructor(db: Database) {
    this.#db = db;
    this.#payloads = new PayloadStore(db);
  }

  /** The action's indexed words, separated by spaces. */
  readWords(seq: number): string {
    return this.#payloads.readPayload(seq, 'words') ?? '';
  }

  /** Does most of the CPU work of `writeDocument`, in steps. */
  *prepareDocument(text: string): Steps<SearchDocument> {
    const words = splitWords(text);
    return { words: words.join(' '), tokens: yield* this.#collectTokens(words) };
  }

  /** Makes the action findable by the words of `text`, and no longer by the other words of `previous`. */
  writeDocument(seq: number, text: string | SearchDocument, previous = this.readWords(seq)): void {
    const { words, tokens: after } = typeof text === 'string' ? runSteps(this.prepareDocument(text)) : text;
    if (words === this.readWords(seq)) return;
    const before = runSteps(this.#collectTokens(previous.split(' ')));
    const removed = [...before.difference(after)].join(' ');
    if (removed)
      this.#db.run(`INSERT INTO search (search, rowid, tokens) VALUES ('delete', ?, ?)`, seq, removed);
    // Also when it adds no token: FTS5 counts a row out at each delete, and takes a negative count for corruption.
    this.#db.run(
      'INSERT INTO search (rowid, tokens) VALUES (?, ?)',
      seq,
      [...after.difference(before)].join(' '),
    );
    this.#payloads.writePayload(seq, 'words', words);
  }

  /** Each term must match. Null if the terms hold no word. */
  parseQuery(terms: readonly string[]): SearchQuery | null {
    const tokens = new Set<string>();
    const phrases: string[] = [];
    for (const words of terms.map(splitWords).filter(({ length }) => length > 0)) {
      const prefixes = words.map((word) => listIndexedPrefixes(word).at(-1) ?? word);
      for (const prefix of prefixes) tokens.add(`"${this.#db.cipher.computeSearchToken(prefix)}"`);
      if (words.length > 1 || prefixes[0] !== words[0]) phrases.push(` ${words.join(' ')}`);
    }
    return tokens.size > 0 ? { expression: [...tokens].join(' AND '), phrases } : null;
  }

  matchesPhrases(seq: number, { phrases }: SearchQuery): boolean {
    if (phrases.length === 0) return true;
    const words = ` ${this.readWords(seq)}`;
    return phrases.every((phrase) => words.includes(phrase));
  }

  *#collectTokens(words: readonly string[]): Steps<Set<string>> {
    const tokens = new Set<string>();
    for (const word of new Set(words)) {
      for (const token of this.#getTokens(word)) tokens.add(token);
      yield;
    }
    return tokens;
  }

  #getTokens(word: string): string[] {
    const cached = this.#tokensByWord.get(word);
    if (cached) return cached;
    const tokens = listIndexedPrefixes(word).map((prefix) => this.#db.cipher.computeSearchToken(prefix));
    // A substring keeps its whole document in memory, so the key is a copy.
    if (word.length <= 32) this.#tokensByWord.set(Buffer.from(word).toString(), tokens);
    return tokens;
  }
}
