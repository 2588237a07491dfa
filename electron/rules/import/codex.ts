/** Converts Codex's execpolicy files. They are Starlark, which is parsed as Python and never evaluated. */
import { existsSync } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { parser } from '@lezer/python';
import { z } from 'zod';
import { parseOrRefuse } from '../../../shared/parse.ts';
import { CONSTRAINT_LIMITS } from '../../../shared/policy/constraint.ts';
import { RULE_LIMITS, type RuleDraft } from '../../../shared/policy/saved-rule.ts';
import { hostCommand } from '../../../shared/providers/host/capabilities.ts';
import {
  createFileError,
  createUnsupportedError,
  readRulesText,
  type ImportEntry,
  type ImportEnvironment,
  type ImportSource,
} from './entry.ts';

type SyntaxNode = ReturnType<typeof parser.parse>['topNode'];
type Literal = string | Literal[];

const EFFECTS = { allow: 'allow', prompt: 'ask', forbidden: 'deny' } as const;
const ESCAPES: Record<string, string> = { n: '\n', t: '\t', r: '\r', '\\': '\\', '"': '"', "'": "'" };
const IGNORED_NODES = new Set(['(', ')', '[', ']', ',', 'Comment']);
const POSITIONAL_PARAMETERS = ['pattern', 'decision'];

const prefixRuleSchema = z.strictObject({
  pattern: z.array(z.union([z.string(), z.array(z.string()).min(1)])).min(1),
  decision: z.enum(['allow', 'prompt', 'forbidden']).default('allow'),
  justification: z.string().optional(),
  match: z.unknown().optional(),
  not_match: z.unknown().optional(),
});

function listChildren(node: SyntaxNode | null): SyntaxNode[] {
  const children = [];
  for (let child = node?.firstChild; child; child = child.nextSibling) children.push(child);
  return children.filter(({ name }) => !IGNORED_NODES.has(name));
}

function parseLiteral(node: SyntaxNode | undefined, text: string): Literal {
  if (node?.name === 'ArrayExpression') return listChildren(node).map((child) => parseLiteral(child, text));
  const source = node?.name === 'String' ? text.slice(node.from, node.to) : '';
  const [, rawPrefix, , body] = /^(r?)("""|'''|"|')(.*)\2$/s.exec(source) ?? [];
  if (body === undefined)
    throw createUnsupportedError('It has an argument that is not a literal string or list.');
  if (rawPrefix) return body;
  return body.replace(/\\(.)/gs, (sequence, character: string) => {
    const replacement = ESCAPES[character];
    if (replacement === undefined) throw createUnsupportedError(`It has the escape sequence ${sequence}.`);
    return replacement;
  });
}

function parseArguments(call: SyntaxNode, text: string): Record<string, Literal> {
  const nodes = listChildren(call.getChild('ArgList'));
  const entries: [string, Literal][] = [];
  for (let index = 0, node; (node = nodes[index]); index += 1) {
    const isNamed = nodes[index + 1]?.name === 'AssignOp';
    const name = isNamed ? text.slice(node.from, node.to) : (POSITIONAL_PARAMETERS[entries.length] ?? '');
    if (isNamed) index += 2;
    entries.push([name, parseLiteral(nodes[index], text)]);
  }
  return Object.fromEntries(entries);
}

/** A list in `pattern` holds alternatives for one token. */
function expandAlternatives(pattern: readonly (string | string[])[]): string[][] {
  const alternatives = pattern.map((token) => [token].flat());
  if (alternatives.reduce((count, tokens) => count * tokens.length, 1) > CONSTRAINT_LIMITS.patterns)
    throw createUnsupportedError(`Its alternatives make more than ${CONSTRAINT_LIMITS.patterns} patterns.`);
  return alternatives.reduce<string[][]>(
    (prefixes, tokens) => prefixes.flatMap((prefix) => tokens.map((token) => [...prefix, token])),
    [[]],
  );
}

function convertStatement(statement: SyntaxNode, text: string): RuleDraft[] {
  const call = statement.name === 'ExpressionStatement' ? statement.getChild('CallExpression') : null;
  const callee = call?.firstChild;
  if (!call || !callee || text.slice(callee.from, callee.to) !== 'prefix_rule')
    throw createUnsupportedError('Only top-level prefix_rule calls are imported.');
  const rule = parseOrRefuse(prefixRuleSchema, parseArguments(call, text), 'prefix_rule');
  return [
    {
      effect: EFFECTS[rule.decision],
      capability: hostCommand.id,
      bounds: { commands: expandAlternatives(rule.pattern).map((tokens) => ({ tokens, prefix: true })) },
      note: rule.justification?.slice(0, RULE_LIMITS.noteCharacters).toWellFormed(),
    },
  ];
}

async function readPolicyFile(path: string): Promise<ImportEntry[]> {
  const text = (await readRulesText(path)).replace(/\r\n?/g, '\n');
  const tree = parser.parse(text);
  tree.iterate({
    enter({ type, from }) {
      if (type.isError)
        throw createFileError(
          path,
          `it has a syntax error on line ${text.slice(0, from).split('\n').length}.`,
        );
    },
  });
  return listChildren(tree.topNode).map((statement) => ({
    source: text.slice(statement.from, statement.to).trim(),
    toDrafts: () => convertStatement(statement, text),
  }));
}

export async function readCodexRules({ home, env }: ImportEnvironment): Promise<ImportSource> {
  const directory = join(env['CODEX_HOME'] || join(home, '.codex'), 'rules');
  const names = existsSync(directory) ? await readdir(directory) : [];
  const paths = names
    .filter((name) => name.endsWith('.rules'))
    .sort()
    .map((name) => join(directory, name));
  return { paths, entries: (await Promise.all(paths.map(readPolicyFile))).flat() };
}
