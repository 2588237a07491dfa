/** The subset of shell syntax whose meaning the analysis knows. */

export interface Span {
  readonly start: number;
  readonly end: number;
}

export type Segment = { readonly isQuoted: boolean } & (
  | { readonly kind: 'text'; readonly text: string }
  | { readonly kind: 'variable'; readonly name: string }
  | { readonly kind: 'substitution' | 'process'; readonly script: Script }
);

export interface Word extends Span {
  readonly segments: readonly Segment[];
}

/** For a here-document, `operator` is `<<` and `target` is its body. */
export interface Redirect extends Span {
  readonly operator: string;
  readonly target: Word;
}

export interface SimpleCommand {
  readonly kind: 'simple';
  readonly assignments: { readonly name: string; readonly value: Word }[];
  readonly words: Word[];
}

export type CommandBody =
  | SimpleCommand
  | { readonly kind: 'group' | 'subshell' | 'function'; readonly body: Script }
  /** `if` and `case`. Each of `branches` may or may not run. */
  | { readonly kind: 'conditional'; readonly words: readonly Word[]; readonly branches: readonly Script[] }
  | { readonly kind: 'while'; readonly body: Script }
  | { readonly kind: 'for'; readonly name: string; readonly words: readonly Word[]; readonly body: Script };

export type Command = CommandBody & { readonly start: number; end: number; readonly redirects: Redirect[] };

export interface Pipeline {
  /** What joins it to the previous pipeline of its list. */
  readonly operator: '&&' | '||' | null;
  isNegated: boolean;
  readonly commands: Command[];
}

export interface List {
  readonly pipelines: readonly Pipeline[];
  isBackground: boolean;
}

export type Script = readonly List[];

/** The command cannot be analysed. `message` follows "because". */
export class UnresolvedError extends Error {}

export function createSyntaxError(source: string, index: number): UnresolvedError {
  const line = source.slice(0, index).split('\n').length;
  return new UnresolvedError(`line ${line} has shell syntax that is invalid or is not analysed`);
}
