/**
 * Converts the grammar's tree to `Script`. The grammar is made for editors, and accepts text that bash reads
 * differently: it joins `ls⏎\rm x` into one command, and misses substitutions in here-documents. So a cursor must
 * account for each character by bash's lexical rules, and any disagreement makes the command unresolved.
 */
import type { Node, Parser } from 'web-tree-sitter';
import { ANALYSIS_LIMITS } from '../../../../shared/providers/host/analysis.ts';
import {
  createSyntaxError,
  UnresolvedError,
  type Command,
  type CommandBody,
  type List,
  type Pipeline,
  type Script,
  type Word,
} from './syntax.ts';
import { matchAt, WordReader } from './words.ts';

const BLANKS = /(?:[ \t]|\\\n)*/y;
const BLANK_LINES = /(?:[ \t\n]|\\\n|(?<=^|[ \t\n;&|(])#[^\n]*)*/y;
const REDIRECT = /(?:&>>?|<<<|\d?(?:>>|>\||[<>]&|[<>]))(?![(<>!])/y;
const HEREDOC = /<<(-?)[ \t]*(?:'([\w .-]+)'|"([\w .-]+)"|\\(\w+)|(\w[\w.-]*))(?=[ \t\n|&>])/y;
const ASSIGNMENT = /([A-Za-z_]\w*)=/y;
const UNSUPPORTED_FIRST_WORD =
  /^(?:\w+(?:\[|\+=)|(?:[!{}]|if|then|elif|else|fi|do|done|case|esac|for|while|until|select|function|coproc)$)/;
const CONTROL_CHARACTER = /[\0-\x08\x0b-\x1f\x7f]/;
const SIMPLE_TYPES = new Set(
  'command declaration_command unset_command test_command variable_assignment variable_assignments'.split(
    ' ',
  ),
);
/** The grammar's scanner is quadratic on some malformed input. */
const PARSE_TIMEOUT_MS = 1000;

export interface ParseResult {
  /** With `error`, only the simple commands that could be recovered, so that their risks are still shown. */
  readonly script: Script;
  readonly error?: string;
}

export function parseScript(parser: Parser, source: string): ParseResult {
  const { commandCharacters } = ANALYSIS_LIMITS;
  if (source.length > commandCharacters)
    return { script: [], error: `it is longer than ${commandCharacters} characters` };
  const deadline = performance.now() + PARSE_TIMEOUT_MS;
  const tree = parser.parse(source, null, { progressCallback: () => performance.now() > deadline });
  if (!tree) {
    parser.reset();
    return { script: [], error: `parsing it took more than ${PARSE_TIMEOUT_MS} ms` };
  }
  const converter = new TreeConverter(source, tree.rootNode);
  try {
    return { script: converter.convertProgram() };
  } catch (error) {
    if (!(error instanceof UnresolvedError)) throw error;
    return { script: converter.recoverCommands(), error: error.message };
  } finally {
    tree.delete();
  }
}

class TreeConverter {
  readonly #source: string;
  readonly #root: Node;
  readonly #substitutions = new Map<number, Node>();
  #cursor = 0;
  #depth = 0;
  #substitutionDepth = 0;

  constructor(source: string, root: Node) {
    this.#source = source;
    this.#root = root;
    // Inside a string, a node includes the whitespace before it.
    for (const node of root.descendantsOfType(['command_substitution', 'process_substitution']))
      this.#substitutions.set(node.startIndex + (node.firstChild?.text.search(/\S/) ?? 0), node);
  }

  convertProgram(): Script {
    if (CONTROL_CHARACTER.test(this.#source)) throw new UnresolvedError('it contains a control character');
    if (this.#root.hasError)
      throw createSyntaxError(
        this.#source,
        this.#root.children.find((node) => node.hasError)?.startIndex ?? 0,
      );
    const script = this.#convertStatements(this.#root.children);
    this.#skipPattern(BLANK_LINES);
    this.#requireSyntax(this.#cursor === this.#source.length);
    return script;
  }

  recoverCommands(): Script {
    const nodes = this.#root.descendantsOfType('command').slice(0, ANALYSIS_LIMITS.partCount);
    let recoveredEnd = 0;
    return nodes.flatMap((node) => {
      if (node.startIndex < recoveredEnd) return [];
      const command = this.#createSimpleCommand((this.#cursor = node.startIndex));
      this.#depth = 0;
      try {
        this.#readTokens(command, node.endIndex);
      } catch (error) {
        if (!(error instanceof UnresolvedError)) throw error;
      }
      recoveredEnd = command.end;
      return { pipelines: [{ operator: null, isNegated: false, commands: [command] }], isBackground: false };
    });
  }

  #convertStatements(nodes: readonly Node[]): List[] {
    if (++this.#depth > ANALYSIS_LIMITS.nestingDepth)
      throw new UnresolvedError(`it is nested more than ${ANALYSIS_LIMITS.nestingDepth} levels deep`);
    const lists: List[] = [];
    let isTerminated = true;
    for (const node of nodes) {
      if (node.type === 'comment') continue;
      if (node.type === ';' || node.type === '&') {
        const last = lists.at(-1);
        this.#requireSyntax(last !== undefined && !isTerminated);
        this.#consumeToken(node);
        if (last) last.isBackground = node.type === '&';
        isTerminated = true;
        continue;
      }
      this.#skipPattern(BLANKS);
      this.#requireSyntax(isTerminated || /[\n#]/.test(this.#source.charAt(this.#cursor)));
      const pipelines: Pipeline[] = [{ operator: null, isNegated: false, commands: [] }];
      this.#appendStatement(node, pipelines);
      lists.push({ pipelines, isBackground: false });
      isTerminated = false;
    }
    this.#depth -= 1;
    return lists;
  }

  /** Works in source order, since the grammar binds a redirection to a whole list where bash binds it to one command. */
  #appendStatement(statement: Node, pipelines: Pipeline[]): void {
    const pending = [statement];
    for (let node = pending.pop(); node; node = pending.pop()) {
      const pipeline = pipelines.at(-1) as Pipeline;
      switch (node.type) {
        case 'comment':
          break;
        case 'redirected_statement':
        case 'list':
        case 'pipeline':
        case 'negated_command':
          if (node.type === 'redirected_statement' && !node.childForFieldName('body')) {
            this.#skipPattern(BLANK_LINES);
            pipeline.commands.push(this.#createSimpleCommand(this.#cursor));
          }
          pending.push(...node.children.toReversed());
          break;
        case '&&':
        case '||':
          this.#consumeToken(node, BLANKS);
          pipelines.push({ operator: node.type, isNegated: false, commands: [] });
          break;
        case '|':
        case '|&':
          this.#consumeToken(node, BLANKS);
          break;
        case '!':
          this.#consumeToken(node);
          pipeline.isNegated = !pipeline.isNegated;
          break;
        case 'file_redirect':
        case 'herestring_redirect':
          this.#readTokens(pipeline.commands.at(-1) ?? this.#throwSyntaxError(), node.endIndex);
          break;
        case 'heredoc_redirect':
          this.#readHeredoc(node, pipelines);
          break;
        default:
          pipeline.commands.push(this.#convertCommand(node));
      }
    }
  }

  #convertCommand(node: Node): Command {
    this.#skipPattern(BLANK_LINES);
    const start = this.#cursor;
    if (!SIMPLE_TYPES.has(node.type))
      return { ...this.#convertCompound(node), start, end: node.endIndex, redirects: [] };
    const command = this.#createSimpleCommand(start);
    this.#readTokens(command, node.endIndex);
    return command;
  }

  #convertCompound(node: Node): CommandBody {
    const { children } = node;
    this.#requireSyntax(!this.#source.startsWith('((', this.#cursor));
    switch (node.type) {
      case 'subshell':
        return { kind: 'subshell', body: this.#convertDelimited(node) };
      case 'compound_statement':
        return { kind: 'group', body: this.#convertDelimited(node) };
      case 'function_definition': {
        const body = node.childForFieldName('body') ?? this.#throwSyntaxError();
        this.#cursor = body.startIndex;
        return { kind: 'function', body: this.#convertStatements([body]) };
      }
      case 'if_statement':
        return { kind: 'conditional', words: [], branches: this.#convertBranches(children) };
      case 'while_statement': {
        this.#consumeToken(children[0]);
        const condition = this.#convertStatements(children.slice(1, -1));
        return { kind: 'while', body: [...condition, ...this.#convertDelimited(children.at(-1))] };
      }
      case 'for_statement': {
        const [keyword, variable, inKeyword] = children;
        this.#requireSyntax(keyword?.type === 'for' && inKeyword?.type === 'in');
        for (const token of [keyword, variable, inKeyword]) this.#consumeToken(token);
        const words = this.#readWords(node.childrenForFieldName('value').at(-1)?.endIndex ?? 0);
        if (children.at(-2)?.type === ';') this.#consumeToken(children.at(-2));
        return {
          kind: 'for',
          name: variable?.text ?? '',
          words,
          body: this.#convertDelimited(children.at(-1)),
        };
      }
      case 'case_statement':
        return this.#convertCase(children);
      default:
        return this.#throwSyntaxError();
    }
  }

  /** The statements between a node's first and last token. */
  #convertDelimited(node: Node | undefined): Script {
    const children = node?.children ?? [];
    this.#consumeToken(children[0]);
    const script = this.#convertStatements(children.slice(1, -1));
    this.#consumeToken(children.at(-1));
    return script;
  }

  #convertBranches(children: readonly Node[]): Script[] {
    const branches: Script[] = [];
    let statements: Node[] = [];
    for (const node of children.flatMap((child) =>
      child.type.endsWith('_clause') ? child.children : child,
    )) {
      if (!['if', 'then', 'elif', 'else', 'fi'].includes(node.type)) {
        statements.push(node);
        continue;
      }
      branches.push(this.#convertStatements(statements));
      statements = [];
      this.#consumeToken(node);
    }
    return branches;
  }

  #convertCase(children: readonly Node[]): CommandBody {
    const words: Word[] = [];
    const branches: Script[] = [];
    for (const child of children.filter((node) => node.type !== 'comment')) {
      const nodes = child.type === 'case_item' ? child.children : [child];
      const bodyIndex = nodes.findIndex((node) => node.type === ')') + 1 || nodes.length;
      for (const node of nodes.slice(0, bodyIndex)) {
        this.#skipPattern(BLANK_LINES);
        if (node.isNamed) words.push(...this.#readWords(node.endIndex));
        else this.#consumeToken(node);
      }
      const terminator = nodes.find((node) => node.type === ';;');
      branches.push(this.#convertStatements(nodes.slice(bodyIndex).filter((node) => node !== terminator)));
      if (terminator) this.#consumeToken(terminator);
    }
    return { kind: 'conditional', words, branches };
  }

  /** Adds the assignments, words and redirections up to `end` to `command`. */
  #readTokens(command: Command, end: number): void {
    let isInTest = false;
    while (this.#cursor < end) {
      this.#skipPattern(BLANKS);
      const start = this.#cursor;
      if (isInTest && this.#skipPattern(/&&|\|\|/y)) continue;
      const operator = this.#skipPattern(REDIRECT);
      if (operator) {
        this.#skipPattern(BLANKS);
        const target = this.#readWord();
        command.redirects.push({ start, end: target.end, operator: operator.replace(/^\d/, ''), target });
        continue;
      }
      if (command.kind !== 'simple') this.#throwSyntaxError();
      const isFirst = command.words.length === 0;
      const name = isFirst && this.#skipPattern(ASSIGNMENT).slice(0, -1);
      if (name) command.assignments.push({ name, value: this.#readWord({ allowEmpty: true }) });
      else {
        const word = this.#readWord();
        this.#requireSyntax(!isFirst || !UNSUPPORTED_FIRST_WORD.test(this.#getText(word)));
        // `10>file` and `{name}>file` are redirections in bash, but not in every shell.
        this.#requireSyntax(!/^(?:\d+|\{\w+\})[<>]$/.test(this.#source.slice(start, word.end + 1)));
        command.words.push(word);
        isInTest = isFirst ? this.#getText(word) === '[[' : isInTest && !this.#getText(word).startsWith(']');
      }
      command.end = this.#cursor;
    }
  }

  #readHeredoc(node: Node, pipelines: Pipeline[]): void {
    const source = this.#source;
    const command = pipelines.at(-1)?.commands.at(-1) ?? this.#throwSyntaxError();
    this.#skipPattern(BLANKS);
    // The grammar omits a `-` argument that precedes a here-document, as in `git commit -F - <<EOF`.
    if (matchAt(/-[ \t]+<</y, source, this.#cursor)) {
      this.#readTokens(command, this.#cursor + 1);
      this.#skipPattern(BLANKS);
    }
    const start = this.#cursor;
    const [header, stripsTabs, ...names] = matchAt(HEREDOC, source, start) ?? this.#throwSyntaxError();
    const delimiter = names.find(Boolean) ?? '';
    this.#cursor += header.length;

    let isAfterOperator = false;
    for (const child of node.children) {
      if (child.endIndex <= this.#cursor || /^heredoc_(?:body|end)$/.test(child.type)) continue;
      isAfterOperator ||= ['pipeline', '&&', '||'].includes(child.type);
      if (isAfterOperator) this.#appendStatement(child, pipelines);
      else this.#readTokens(command, child.endIndex);
    }
    this.#requireSyntax(
      !source.slice(start, this.#cursor).includes('\n') && !!this.#skipPattern(/[ \t]*\n/y),
    );

    const bodyStart = this.#cursor;
    const indentation = stripsTabs ? /^\t*/ : /^/;
    const lines = source.slice(bodyStart, node.endIndex).split('\n');
    const lastLine = lines.pop() ?? '';
    const text = lines.map((line) => `${line.replace(indentation, '')}\n`).join('');
    this.#requireSyntax(
      lastLine.replace(indentation, '') === delimiter &&
        (source[node.endIndex] ?? '\n') === '\n' &&
        !lines.some((line) => line.trimStart().startsWith(delimiter)) &&
        (this.#substitutionDepth === 0 || !canEndSubstitution(text)),
    );
    const bodyEnd = node.endIndex - lastLine.length;
    let target: Word = { start: bodyStart, end: bodyEnd, segments: [{ kind: 'text', text, isQuoted: true }] };
    if (names.at(-1) && /[$`\\]/.test(text)) {
      this.#requireSyntax(!text.includes('\\\n') && !(stripsTabs && /^\t/m.test(lines.join('\n'))));
      target = this.#createWordReader(bodyStart).readHeredocBody(bodyEnd);
    }
    command.redirects.push({ start, end: node.endIndex, operator: '<<', target });
    this.#cursor = node.endIndex;
  }

  #readWords(end: number): Word[] {
    const words: Word[] = [];
    while (this.#cursor < end) {
      this.#skipPattern(BLANKS);
      words.push(this.#readWord());
    }
    return words;
  }

  #readWord({ allowEmpty = false } = {}): Word {
    const word = this.#createWordReader(this.#cursor).readWord();
    this.#requireSyntax(allowEmpty || (word.end > word.start && this.#source[word.start] !== '#'));
    this.#cursor = word.end;
    return word;
  }

  #createWordReader(start: number): WordReader {
    return new WordReader(this.#source, start, (index) => {
      this.#cursor = index;
      const node = this.#substitutions.get(index) ?? this.#throwSyntaxError();
      // Bash removes escapes between backticks, and ends them at the next backtick even in quotes or a comment.
      if (this.#source[index] === '`') this.#requireSyntax(/^`[^`\\]*`$/.test(node.text.trimStart()));
      this.#requireSyntax(!this.#source.startsWith('$((', index));
      this.#substitutionDepth += 1;
      const script = this.#convertDelimited(node);
      this.#substitutionDepth -= 1;
      return { script, end: this.#cursor };
    });
  }

  #createSimpleCommand(start: number): Command {
    return { kind: 'simple', start, end: start, assignments: [], words: [], redirects: [] };
  }

  #consumeToken(node: Node | undefined, separator = BLANK_LINES): void {
    const text = node?.text.trimStart() ?? this.#throwSyntaxError();
    this.#skipPattern(separator);
    this.#requireSyntax(this.#source.startsWith(text, this.#cursor));
    this.#cursor += text.length;
    this.#requireSyntax(this.#cursor === node?.endIndex);
    // A reserved word is one only if a metacharacter follows it.
    if (/[\w{}!]$/.test(text))
      this.#requireSyntax(/^[ \t\n;&|()<>`]?$/.test(this.#source.charAt(this.#cursor)));
  }

  /** Returns the text that was skipped. */
  #skipPattern(pattern: RegExp): string {
    const text = matchAt(pattern, this.#source, this.#cursor)?.[0] ?? '';
    this.#cursor += text.length;
    return text;
  }

  #getText(word: Word): string {
    return this.#source.slice(word.start, word.end).replaceAll('\\\n', '');
  }

  #requireSyntax(isValid: boolean): void {
    if (!isValid) this.#throwSyntaxError();
  }

  #throwSyntaxError(): never {
    throw createSyntaxError(this.#source, this.#cursor);
  }
}

/** Bash 3.2, which macOS has, finds the end of `$(…)` by counting parentheses, even inside a here-document. */
function canEndSubstitution(body: string): boolean {
  let depth = 0;
  for (const [token] of body.matchAll(/\\[^]|'[^']*'|"[^"]*"|`[^`]*`|[()]/g)) {
    if (token === '(') depth += 1;
    if (token === ')' && --depth < 0) return /[$`"]/.test(body);
  }
  return false;
}
