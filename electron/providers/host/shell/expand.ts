/** Brace, tilde, variable and pathname expansion, and field splitting, in bash's order. */
import { ANALYSIS_LIMITS } from '../../../../shared/providers/host/analysis.ts';
import type { FileSystemView } from './file-system.ts';
import { escapePattern, expandGlob, hasWildcard, unescapePattern } from './glob.ts';
import { UnresolvedError, type Segment, type Word } from './syntax.ts';

/** Marks text that is known only at run time. No command can contain these characters. */
export const UNKNOWN_TEXT = '\0';
/** The same where it is unquoted, so that it may become any number of arguments. */
export const UNKNOWN_FIELDS = '\x01';

export function isKnownText(text: string): boolean {
  return !text.includes(UNKNOWN_TEXT) && !text.includes(UNKNOWN_FIELDS);
}

export interface ExpansionContext {
  readonly cwd: string;
  readonly homeDirectory: string;
  readonly files: FileSystemView;
  readonly evaluateSegment: (segment: Exclude<Segment, { kind: 'text' }>) => string;
}

/** Only `literal` text takes part in brace and tilde expansion, and only an `expanded` value is split. */
interface Piece {
  readonly kind: 'literal' | 'quoted' | 'expanded';
  readonly text: string;
}

function checkSize(count: number, limit: number = ANALYSIS_LIMITS.argumentCount): void {
  if (count > limit) throw new UnresolvedError(`an expansion is larger than the limit of ${limit}`);
}

function evaluatePieces(word: Word, context: ExpansionContext): Piece[] {
  const pieces = word.segments.flatMap((segment): Piece | Piece[] => {
    if (segment.kind !== 'text')
      return { kind: segment.isQuoted ? 'quoted' : 'expanded', text: context.evaluateSegment(segment) };
    if (segment.isQuoted) return { kind: 'quoted', text: segment.text };
    return (segment.text.match(/[{},]|[^{},]+/g) ?? []).map((text) => ({ kind: 'literal', text }));
  });
  checkSize(countCharacters(pieces), ANALYSIS_LIMITS.commandCharacters);
  return pieces;
}

function countCharacters(pieces: readonly Piece[]): number {
  return pieces.reduce((sum, piece) => sum + piece.text.length, 0);
}

function expandSequence(pieces: readonly Piece[]): Piece[][] | undefined {
  if (!pieces.some(({ kind, text }) => kind === 'literal' && text.includes('..'))) return undefined;
  const match =
    pieces.length === 1 ? /^(0|[1-9]\d{0,8})\.\.(0|[1-9]\d{0,8})$/.exec(pieces[0]?.text ?? '') : null;
  if (!match) throw new UnresolvedError('it has a brace sequence that is not analysed');
  const [first, last] = [Number(match[1]), Number(match[2])];
  const length = Math.abs(last - first) + 1;
  checkSize(length);
  return Array.from({ length }, (_, index) => [
    { kind: 'quoted', text: String(first + index * Math.sign(last - first)) },
  ]);
}

/** Expands the first brace expression. Undefined if there is none. */
function expandFirstBraces(pieces: readonly Piece[]): Piece[][] | undefined {
  const tokens = pieces.map(({ kind, text }) => (kind === 'literal' ? text : ''));
  const start = tokens.indexOf('{');
  if (start < 0) return undefined;
  const alternatives: Piece[][] = [[]];
  let depth = 0;
  let end = start + 1;
  for (; end < pieces.length && (tokens[end] !== '}' || depth > 0); end += 1) {
    depth += Number(tokens[end] === '{') - Number(tokens[end] === '}');
    if (tokens[end] === ',' && depth === 0) alternatives.push([]);
    else alternatives.at(-1)?.push(pieces[end] as Piece);
  }
  const isClosed = end < pieces.length;
  const values = isClosed && (alternatives.length > 1 ? alternatives : expandSequence(alternatives.flat()));
  if (values) return values.map((value) => [...pieces.slice(0, start), ...value, ...pieces.slice(end + 1)]);
  // Shells differ on what follows literal braces, as in `{a},b}`.
  if (
    tokens.slice(start).some((token) => token === ',' || token.includes('..')) &&
    tokens.lastIndexOf('}') > end
  )
    if (tokens.includes(',') || !/^[^{}]*(?:\{[^{}.]*\}[^{}]*)*$/.test(tokens.join('')))
      throw new UnresolvedError('it has braces that are not analysed');
  if (!isClosed && tokens.includes('}')) throw new UnresolvedError('it has braces that are not analysed');
  return undefined;
}

function expandBraces(pieces: Piece[]): Piece[][] {
  const results: Piece[][] = [];
  const pending = [pieces];
  let characterCount = 0;
  checkSize(pieces.filter(({ kind }) => kind === 'literal').length, 500);
  for (let next = pending.pop(); next; next = pending.pop()) {
    const expanded = expandFirstBraces(next);
    if (expanded) pending.push(...expanded.reverse());
    else results.push(next);
    checkSize(results.length + pending.length);
    checkSize((characterCount += countCharacters(next)), 10 * ANALYSIS_LIMITS.commandCharacters);
  }
  return results;
}

function expandTilde(pieces: readonly Piece[], homeDirectory: string): readonly Piece[] {
  const [first, ...rest] = pieces;
  if (first?.kind !== 'literal') return pieces;
  if (first.text.startsWith('~/') || (first.text === '~' && rest.length === 0))
    return [{ kind: 'quoted', text: homeDirectory }, { kind: 'literal', text: first.text.slice(1) }, ...rest];
  // `~user`, `~+`, `name=~/x`, and zsh's `=program`.
  return /^(?:~|=[A-Za-z]|\w+=(?:.*:)?~)/.test(first.text)
    ? [{ kind: 'quoted', text: UNKNOWN_TEXT }]
    : pieces;
}

/** Gives each field as a glob pattern. */
function splitFields(pieces: readonly Piece[]): string[] {
  const fields: (string | undefined)[] = [undefined];
  for (const { kind, text } of pieces) {
    if (kind === 'expanded' && text.includes('\\'))
      throw new UnresolvedError('an unquoted expansion contains a backslash');
    const chunks =
      kind === 'expanded' ? text.replaceAll(UNKNOWN_TEXT, UNKNOWN_FIELDS).split(/[ \t\n]+/) : [text];
    for (const [index, chunk] of chunks.entries()) {
      if (index > 0) fields.push(undefined);
      if (kind === 'quoted') fields.push((fields.pop() ?? '') + escapePattern(chunk));
      else if (chunk) fields.push((fields.pop() ?? '') + chunk);
    }
  }
  return fields.filter((field) => field !== undefined);
}

export function expandWords(words: readonly Word[], context: ExpansionContext): string[] {
  const fields: string[] = [];
  for (const word of words) {
    for (const pieces of expandBraces(evaluatePieces(word, context))) {
      for (const pattern of splitFields(expandTilde(pieces, context.homeDirectory))) {
        const isGlob = isKnownText(pattern) && hasWildcard(pattern);
        const values = isGlob ? expandGlob(pattern, context.cwd, context.files) : [unescapePattern(pattern)];
        checkSize(fields.length + values.length);
        fields.push(...values);
      }
    }
  }
  return fields;
}

/** For an assignment or a here-document, where nothing is split or globbed. */
export function expandText(word: Word, context: ExpansionContext): string {
  const pieces = expandTilde(evaluatePieces(word, context), context.homeDirectory);
  return pieces
    .map(({ kind, text }) => (kind === 'literal' && text.includes(':~') ? UNKNOWN_TEXT : text))
    .join('');
}
