/** Follows a script's control flow with its working directory and variables, and collects its parts. */
import { resolve } from 'node:path';
import type { Parser } from 'web-tree-sitter';
import { ANALYSIS_LIMITS, type CommandPart } from '../../../../shared/providers/host/analysis.ts';
import { analyseBuiltin, assignVariable } from './builtins.ts';
import { isPublicVariable, isSecretVariable } from './environment.ts';
import { expandText, expandWords, isKnownText, UNKNOWN_TEXT, type ExpansionContext } from './expand.ts';
import { replaceMergeBases } from './merge-base.ts';
import { parseScript } from './parse.ts';
import { isStreamDevice, PartBuilder, PIPE_PATH, type FileSet, type PartHost } from './part.ts';
import { analyseInvocation } from './programs/index.ts';
import { formatPath, type ProjectScope } from './scope.ts';
import { isSameState, mergeStates, type Outcome, type ShellState } from './state.ts';
import {
  UnresolvedError,
  type Command,
  type List,
  type Pipeline,
  type Redirect,
  type Script,
  type Span,
} from './syntax.ts';

type Stream = PartBuilder['output'];
type SimpleCommand = Extract<Command, { kind: 'simple' }>;

const MAX_UNROLLED_ITERATION_COUNT = 100;
const MAX_LOOP_PASS_COUNT = 4;
const MAX_STEP_COUNT = 20 * ANALYSIS_LIMITS.partCount;

export class ScriptWalker implements PartHost {
  readonly scope: ProjectScope;
  hasPendingLinks = false;
  hasMovedFiles = false;
  hasChangedIgnoreRules = false;
  readonly moveTargets = new Set<string>();
  readonly #parser: Parser;
  readonly #cwd: string;
  readonly #parts = new Map<string, CommandPart>();
  /** Replaces the spans of a script that is an argument of another command. */
  #outerSpan: Span | undefined;
  /** The states at each `break` and `continue` so far. */
  readonly #jumpStates: ShellState[] = [];
  #depth = 0;
  #stepCount = 0;

  constructor(parser: Parser, scope: ProjectScope, cwd: string) {
    this.#parser = parser;
    this.scope = scope;
    this.#cwd = cwd;
  }

  collectParts(source: string): CommandPart[] {
    const span = { start: 0, end: source.length };
    const parts: CommandPart[] = [];
    try {
      this.#walkSource(source, span, this.#cwd);
    } catch (error) {
      if (!(error instanceof UnresolvedError)) throw error;
      parts.push({ ...span, argv: [], unresolved: error.message, incomplete: true });
    }
    parts.push(...this.#parts.values());
    if (parts.length === 0) return [{ ...span, argv: [], group: 'read' }];
    return parts.sort((left, right) => left.start - right.start);
  }

  analyseChild(parent: PartBuilder, argv: readonly string[], fileSet?: FileSet): void {
    const part = new PartBuilder(this, parent.span, argv, parent.cwd);
    part.fileSet = fileSet;
    this.#runNested(() => this.#addPart(part, () => analyseInvocation(part)));
  }

  analyseChildScript(parent: PartBuilder, source: string): void {
    const outerSpan = this.#outerSpan;
    this.#outerSpan = parent.span;
    try {
      this.#runNested(() => this.#walkSource(source, parent.span, parent.cwd));
    } finally {
      this.#outerSpan = outerSpan;
    }
  }

  #runNested(run: () => void): void {
    if (this.#depth >= ANALYSIS_LIMITS.nestingDepth)
      throw new UnresolvedError(`it is nested more than ${ANALYSIS_LIMITS.nestingDepth} levels deep`);
    this.#depth += 1;
    try {
      run();
    } finally {
      this.#depth -= 1;
    }
  }

  #walkSource(source: string, span: Span, cwd: string): void {
    const { script, error } = parseScript(this.#parser, source);
    const state = { directories: [cwd], variables: new Map() };
    if (error) this.#addPart(this.#createPart(span, [], cwd), (part) => part.markUnresolved(error));
    this.#walkScript(script, state);
  }

  #walkScript(script: Script, initial: ShellState): Outcome {
    let outcome: Outcome = { success: initial, failure: initial };
    let state = initial;
    for (const list of script) {
      outcome = this.#walkList(list, state);
      if (list.isBackground) outcome = { success: state, failure: state };
      state = mergeStates(outcome.success, outcome.failure) ?? state;
    }
    return script.length === 1 ? outcome : { ...outcome, output: undefined };
  }

  #walkList({ pipelines }: List, initial: ShellState): Outcome {
    let outcome: Outcome = { success: initial };
    for (const pipeline of pipelines) {
      const { success, failure } = outcome;
      // A pipeline that seems unreachable is analysed all the same.
      const state = (pipeline.operator === '||' ? (failure ?? success) : (success ?? failure)) ?? initial;
      const next = this.#walkPipeline(pipeline, state);
      if (pipeline.operator === null) outcome = next;
      else if (pipeline.operator === '&&')
        outcome = { success: next.success, failure: mergeStates(failure, next.failure) };
      else outcome = { success: mergeStates(success, next.success), failure: next.failure };
    }
    return outcome;
  }

  #walkPipeline({ commands, isNegated }: Pipeline, state: ShellState): Outcome {
    let outcome: Outcome = {};
    for (const [index, command] of commands.entries())
      outcome = this.#walkCommand(command, state, index === 0 ? undefined : (outcome.output ?? UNKNOWN_TEXT));
    if (commands.length > 1) {
      // The last command runs in a subshell in bash, and in the current shell in zsh.
      const merged = mergeStates(state, outcome.success, outcome.failure);
      return { success: merged, failure: merged };
    }
    return isNegated ? { success: outcome.failure, failure: outcome.success } : outcome;
  }

  #walkCommand(command: Command, state: ShellState, pipedInput: Stream): Outcome {
    this.#countStep();
    const outcomes = state.directories.map((cwd): Outcome => {
      const branch = { ...state, directories: [cwd] };
      const { input, canFail } = this.#walkRedirects(command, branch, pipedInput);
      const outcome = this.#walkBody(command, branch, input);
      if (!canFail) return outcome;
      // Discarding a stream can only shrink a set of files, but it changes text.
      const isSubset = typeof outcome.output === 'object' && command.redirects.every(isDiscard);
      const output = isSubset ? outcome.output : undefined;
      return { success: outcome.success, failure: mergeStates(outcome.failure, branch), output };
    });
    return {
      success: mergeStates(...outcomes.map((outcome) => outcome.success)),
      failure: mergeStates(...outcomes.map((outcome) => outcome.failure)),
      output: outcomes.length === 1 ? outcomes[0]?.output : undefined,
    };
  }

  /** `state` has one directory. */
  #walkBody(command: Command, state: ShellState, input: Stream): Outcome {
    let after: ShellState | undefined = state;
    switch (command.kind) {
      case 'simple':
        return this.#walkSimpleCommand(command, state, input);
      case 'group':
        return this.#walkScript(command.body, state);
      case 'function':
        this.#addPart(this.#createPart(command, [], getDirectory(state)), (part) =>
          part.markUnresolved('it defines a function, which can replace any program'),
        );
        this.#walkScript(command.body, state);
        break;
      case 'subshell':
        this.#walkScript(command.body, state);
        break;
      case 'conditional':
        this.#expandHeader(command, state);
        for (const branch of command.branches) after = this.#walkOptional(branch, after);
        break;
      case 'while':
        after = this.#walkLoop(command.body, state);
        break;
      case 'for':
        after = this.#walkFor(command, state);
    }
    return { success: after, failure: after };
  }

  #walkOptional(script: Script, state: ShellState): ShellState {
    // The condition of a `while` loop is part of `script`, and the loop can end after any list.
    let current = state;
    let merged = state;
    const jumpCount = this.#jumpStates.length;
    for (const list of script) {
      const { success, failure } = this.#walkScript([list], current);
      current = mergeStates(success, failure) ?? current;
      merged = mergeStates(merged, current) ?? merged;
    }
    return mergeStates(merged, ...this.#jumpStates.slice(jumpCount)) ?? merged;
  }

  #walkLoop(body: Script, initial: ShellState): ShellState {
    let state = initial;
    for (let passCount = 0; passCount < MAX_LOOP_PASS_COUNT; passCount += 1) {
      const next = this.#walkOptional(body, state);
      if (isSameState(next, state)) return state;
      state = next;
    }
    throw new UnresolvedError('a loop keeps changing the working directory or variables');
  }

  #walkFor(command: Extract<Command, { kind: 'for' }>, initial: ShellState): ShellState {
    const values = this.#expandHeader(command, initial);
    const isUnrolled =
      values.length > 0 && values.length <= MAX_UNROLLED_ITERATION_COUNT && values.every(isKnownText);
    let state = initial;
    for (const value of isUnrolled ? values : [UNKNOWN_TEXT]) {
      const header = this.#createPart(command, ['for'], getDirectory(initial));
      const entry = assignVariable(header, state, command.name, value);
      if (header.unresolved) this.#addPart(header);
      const next = isUnrolled ? this.#walkOptional(command.body, entry) : this.#walkLoop(command.body, entry);
      state = mergeStates(state, next) ?? next;
    }
    return state;
  }

  #expandHeader(command: Extract<Command, { kind: 'for' | 'conditional' }>, state: ShellState): string[] {
    const part = this.#createPart(command, [command.kind === 'for' ? 'for' : 'case'], getDirectory(state));
    const values = expandWords(command.words, this.#createContext(part, state));
    if (part.unresolved || part.risks.length > 0) this.#addPart(part);
    return values;
  }

  #walkSimpleCommand(command: SimpleCommand, state: ShellState, input: Stream): Outcome {
    let outcome: Outcome = { success: state, failure: state };
    if (command.words.length + command.assignments.length === 0) return outcome;
    const cwd = getDirectory(state);
    const expansion = this.#createPart(command, [], cwd);
    const words = replaceMergeBases(command.words, (script) => this.#walkScript(script, state));
    const argv = expandWords(words, this.#createContext(expansion, state));
    const part = this.#createPart(command, argv, cwd);
    part.input = input;
    part.unresolved = expansion.unresolved;
    part.risks.push(...expansion.risks);

    this.#addPart(part, () => {
      let assigned = state;
      for (const { name, value: word } of command.assignments) {
        const value = expandText(word, this.#createContext(part, assigned));
        if (argv.length > 0) part.assignments.push([name, value]);
        assigned = assignVariable(part, assigned, name, value);
      }
      if (argv.length === 0) {
        part.classifyAs('read');
        outcome = { success: assigned, failure: assigned };
        return;
      }
      if (argv[0] === 'break' || argv[0] === 'continue') this.#jumpStates.push(state);
      const builtinOutcome = analyseBuiltin(part, state);
      if (!builtinOutcome) analyseInvocation(part);
      // In a POSIX shell, an assignment before a special builtin persists.
      const after = mergeStates(state, assigned);
      outcome = builtinOutcome ?? { success: after, failure: after, output: part.output };
    });
    return outcome;
  }

  /** A redirection to or from a file is a part of its own, so that a rule for a program does not grant writes. */
  #walkRedirects(
    command: Command,
    state: ShellState,
    pipedInput: Stream,
  ): { input: Stream; canFail: boolean } {
    let input = pipedInput;
    let canFail = false;
    const cwd = getDirectory(state);
    for (const { operator, target, ...span } of command.redirects) {
      const expansion = this.#createPart(span, [operator], cwd);
      const context = this.#createContext(expansion, state);
      const isText = operator.startsWith('<<');
      const paths = isText ? [] : expandWords([target], context);
      if (operator.startsWith('<')) input = isText ? expandText(target, context) : undefined;
      if (expansion.unresolved || expansion.risks.length > 0) this.#addPart(expansion);
      canFail ||= !isText;
      for (const path of paths) {
        if (operator.endsWith('&') ? /^(?:\d|-)$/.test(path) : path !== '-' && isStreamDevice(path)) continue;
        this.#addPart(this.#createPart(span, [operator, path], cwd), (part) =>
          analyseRedirect(part, operator, path === '-' ? './-' : path, command),
        );
      }
    }
    return { input, canFail };
  }

  #createContext(part: PartBuilder, state: ShellState): ExpansionContext {
    const { files, homeDirectory } = this.scope;
    const cwd = getDirectory(state);
    return {
      cwd,
      files,
      homeDirectory,
      evaluateSegment: (segment) => {
        if (segment.kind !== 'variable') {
          const { output } = this.#walkScript(segment.script, state);
          if (segment.kind === 'process') return PIPE_PATH;
          return typeof output === 'string' ? output.replace(/(?<!\n)\n+$/, '') : UNKNOWN_TEXT;
        }
        const { name } = segment;
        const value =
          state.variables.get(name) ?? (name === 'HOME' ? homeDirectory : name === 'PWD' ? cwd : null);
        if (value !== null) return value;
        if (isSecretVariable(name)) part.addRisk('secret_file', `use the secret in $${formatPath(name)}`);
        else if (!isPublicVariable(name)) part.markUnresolved(`the value of $${formatPath(name)} is unknown`);
        return UNKNOWN_TEXT;
      },
    };
  }

  #createPart(span: Span, argv: readonly string[], cwd: string): PartBuilder {
    return new PartBuilder(this, this.#outerSpan ?? span, argv, resolve(cwd));
  }

  #addPart(builder: PartBuilder, analyse?: (part: PartBuilder) => void): void {
    this.#countStep();
    try {
      analyse?.(builder);
    } catch (error) {
      if (!(error instanceof UnresolvedError)) throw error;
      builder.markUnresolved(error.message);
    }
    const part = builder.toPart(this.#cwd);
    if (this.#parts.size >= ANALYSIS_LIMITS.partCount)
      throw new UnresolvedError(`it has more than ${ANALYSIS_LIMITS.partCount} parts`);
    this.#parts.set(JSON.stringify(part), part);
  }

  #countStep(): void {
    if (++this.#stepCount > MAX_STEP_COUNT)
      throw new UnresolvedError(`its loops expand to more than ${MAX_STEP_COUNT} steps`);
  }
}

function isDiscard({ target: { segments } }: Redirect): boolean {
  return segments.length === 1 && segments[0]?.kind === 'text' && segments[0].text === '/dev/null';
}

function getDirectory(state: ShellState): string {
  return state.directories[0] as string;
}

function analyseRedirect(part: PartBuilder, operator: string, path: string, command: Command): void {
  const isRead = operator.startsWith('<');
  part.classifyAs(isRead ? 'read' : 'edit');
  if (isRead || operator.endsWith('>>')) return part.accessPaths(isRead ? 'read' : 'write', [path]);
  part.overwritePath(path);
  if (command.kind !== 'simple' || part.risks.length > 0) return;
  const text = command.words
    .map(({ segments }) => segments.map((segment) => (segment.kind === 'text' ? segment.text : '$')).join(''))
    .join(' ');
  if (/^(?::|true|cat \/dev\/null|(?:echo|printf)(?: -n)? ?)?$/.test(text))
    part.addRisk('destructive', `empty ${formatPath(path)}`);
}
