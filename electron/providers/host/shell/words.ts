/** Quote removal. The grammar keeps quotes and escapes in its nodes, and its word boundaries are not always bash's. */
import { createSyntaxError, type Script, type Segment, type Word } from './syntax.ts';

/** Gives the substitution that the grammar found at `index`, and throws if it found none. */
export type SubstitutionReader = (index: number) => { readonly script: Script; readonly end: number };

const METACHARACTER = /[ \t\n|&;()<>]/;
const VARIABLE = /\$(?:([A-Za-z_]\w*|[\d?$!#@*-])|\{([A-Za-z_]\w*|[\d?]|PIPESTATUS\[\d\])\})/y;
/** After `$name`, zsh reads a subscript or a modifier, and braces or a line continuation can extend the name. */
const AMBIGUOUS_SUFFIX = /[[{]|:[A-Za-z&]|\\\n/y;
const ANSI_C_STRING = /\$'((?:[^'\\]|\\[ntr\\'"])*)'/y;
const ANSI_C_ESCAPES: Record<string, string> = { n: '\n', t: '\t', r: '\r' };

export function matchAt(pattern: RegExp, source: string, index: number): RegExpExecArray | null {
  pattern.lastIndex = index;
  return pattern.exec(source);
}

export class WordReader {
  readonly #source: string;
  readonly #readSubstitution: SubstitutionReader;
  readonly #start: number;
  readonly #segments: Segment[] = [];
  #index: number;

  constructor(source: string, start: number, readSubstitution: SubstitutionReader) {
    this.#source = source;
    this.#start = this.#index = start;
    this.#readSubstitution = readSubstitution;
  }

  /** Reads up to the first unquoted metacharacter. */
  readWord(): Word {
    const source = this.#source;
    while (this.#index < source.length) {
      const character = source.charAt(this.#index);
      if (/[<>]/.test(character) && source[this.#index + 1] === '(') this.#addSubstitution('process', true);
      else if (METACHARACTER.test(character)) break;
      else if (/\s/.test(character)) this.#throwSyntaxError();
      else if (character === "'") this.#readSingleQuoted();
      else if (character === '"') this.#readDoubleQuoted();
      else if (character === '\\') this.#readEscape(/[^]/);
      else this.#readCharacterOrExpansion(false);
    }
    return this.#createWord();
  }

  /** Reads the body of a here-document whose delimiter is unquoted. */
  readHeredocBody(end: number): Word {
    while (this.#index < end) {
      if (this.#source[this.#index] === '\\') this.#readEscape(/[$`\\]/);
      else this.#readCharacterOrExpansion(true);
    }
    if (this.#index !== end) this.#throwSyntaxError();
    return this.#createWord();
  }

  #readSingleQuoted(): void {
    const end = this.#source.indexOf("'", this.#index + 1);
    if (end < 0) this.#throwSyntaxError();
    this.#addText(this.#source.slice(this.#index + 1, end), true, end + 1 - this.#index);
  }

  #readDoubleQuoted(): void {
    this.#addText('', true, 1);
    while (this.#source[this.#index] !== '"') {
      if (this.#index >= this.#source.length) this.#throwSyntaxError();
      if (this.#source[this.#index] === '\\') this.#readEscape(/[$`"\\]/);
      else this.#readCharacterOrExpansion(true);
    }
    this.#index += 1;
  }

  #readEscape(escapable: RegExp): void {
    const next = this.#source[this.#index + 1] ?? this.#throwSyntaxError();
    if (next === '\n') this.#index += 2;
    else this.#addText(escapable.test(next) ? next : `\\${next}`, true, 2);
  }

  #readCharacterOrExpansion(isQuoted: boolean): void {
    const source = this.#source;
    const character = source.charAt(this.#index);
    const next = source.charAt(this.#index + 1);
    if (character === '`' || (character === '$' && next === '('))
      return this.#addSubstitution('substitution', isQuoted);
    if (character !== '$') return this.#addText(character, isQuoted, 1);

    const variable = matchAt(VARIABLE, source, this.#index);
    if (variable) {
      this.#segments.push({ kind: 'variable', name: variable[1] ?? variable[2] ?? '', isQuoted });
      this.#index += variable[0].length;
      const isInBraces = !isQuoted && /[,}]/.test(source.charAt(this.#index));
      if (variable[1] && (isInBraces || matchAt(AMBIGUOUS_SUFFIX, source, this.#index)))
        this.#throwSyntaxError();
      return;
    }
    const ansiString = !isQuoted && matchAt(ANSI_C_STRING, source, this.#index);
    if (ansiString) {
      const text = (ansiString[1] ?? '').replace(/\\(.)/g, (_, name: string) => ANSI_C_ESCAPES[name] ?? name);
      return this.#addText(text, true, ansiString[0].length);
    }
    const isContinued = source.startsWith('\\\n', this.#index + 1);
    if (isContinued || /[{[=~^+]/.test(next) || (!isQuoted && /['"]/.test(next))) this.#throwSyntaxError();
    // Bash does not split an expansion that a literal `$` follows, and braces can put a name after the `$`.
    if (!isQuoted && (/[,}]/.test(next) || this.#segments.some(({ kind }) => kind !== 'text')))
      this.#throwSyntaxError();
    this.#addText('$', isQuoted, 1);
  }

  #addSubstitution(kind: 'substitution' | 'process', isQuoted: boolean): void {
    const { script, end } = this.#readSubstitution(this.#index);
    this.#segments.push({ kind, script, isQuoted });
    this.#index = end;
  }

  #addText(text: string, isQuoted: boolean, sourceLength: number): void {
    const last = this.#segments.at(-1);
    if (last?.kind === 'text' && last.isQuoted === isQuoted)
      this.#segments[this.#segments.length - 1] = { ...last, text: last.text + text };
    else this.#segments.push({ kind: 'text', text, isQuoted });
    this.#index += sourceLength;
  }

  #createWord(): Word {
    return { start: this.#start, end: this.#index, segments: this.#segments };
  }

  #throwSyntaxError(): never {
    throw createSyntaxError(this.#source, this.#index);
  }
}
