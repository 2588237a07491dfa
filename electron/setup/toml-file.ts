/** Adds and removes a table in TOML, leaving every other byte as it was. */
import { isDeepStrictEqual } from 'node:util';
import { parse, stringify, TomlError } from 'smol-toml';
import { getStaticTOMLValue, parseTOML, type AST } from 'toml-eslint-parser';
import type { Json } from '../../shared/json.ts';
import { detectNewline, type Format } from './format.ts';

/** A table header with its keys, or a key with its value, and its full key path. */
type Definition = { readonly node: AST.TOMLTable | AST.TOMLKeyValue; readonly path: readonly unknown[] };

export const tomlFormat: Format = {
  emptyDocument: '',
  parseData(text) {
    try {
      return parse(text, { integersAsBigInt: 'asNeeded' });
    } catch (error) {
      // The parser's own message quotes the file, which may hold secrets.
      if (error instanceof TomlError) throw new Error(`it is not valid TOML (line ${error.line})`);
      throw error;
    }
  },
  createInsertion(text, { path, value }) {
    const parentPath = path.slice(0, -1);
    const parent = listDefinitions(text).find((other) => isDeepStrictEqual(other.path, parentPath))?.node;
    if (parent?.type !== 'TOMLKeyValue') {
      const table = stringify(path.reduceRight((inner, key): Json => ({ [key]: inner }), value));
      const added = `${text && '\n'}${table.trim()}\n`.replaceAll('\n', detectNewline(text));
      return { offset: text.length, added };
    }
    // TOML forbids a header that extends an inline table, so the entry goes between its braces.
    if (parent.value.type !== 'TOMLInlineTable') throw new Error(`${parentPath.join('.')} is not a table`);
    const separator = parent.value.body.length > 0 ? ',' : ' ';
    const added = ` ${formatKeyValue(path.at(-1) ?? '', value)}${separator}`;
    return { offset: parent.value.range[0] + 1, added };
  },
  removeEntry(text, entry) {
    // The outermost definition, and one at a time, since each removal moves the offsets.
    const definition = listDefinitions(text).find(({ path }) =>
      entry.path.every((key, index) => path[index] === key),
    );
    return definition ? tomlFormat.removeEntry(removeDefinition(text, definition), entry) : text;
  },
};

/** In document order, each before those that it contains. */
function listDefinitions(text: string): Definition[] {
  const visitNode = (node: Definition['node'], parentPath: Definition['path']): Definition[] => {
    const isTable = node.type === 'TOMLTable';
    const path = isTable ? node.resolvedKey : [...parentPath, ...getStaticTOMLValue(node.key)];
    const children = isTable ? node.body : node.value.type === 'TOMLInlineTable' ? node.value.body : [];
    return [{ node, path }, ...children.flatMap((child) => visitNode(child, path))];
  };
  return parseTOML(text, { tomlVersion: '1.1' }).body[0].body.flatMap((node) => visitNode(node, []));
}

/** Removes the node with the rest of its line or, in an inline table, with one comma. */
function removeDefinition(text: string, { node }: Definition): string {
  const [before, after] = [text.slice(0, node.range[0]), text.slice(node.range[1])];
  if (node.parent.type !== 'TOMLInlineTable')
    return before.slice(0, before.lastIndexOf('\n') + 1) + after.replace(/^[^\n]*\n?/, '');
  const followingComma = /^\s*,[ \t]*/;
  return followingComma.test(after)
    ? before + after.replace(followingComma, '')
    : before.replace(/,\s*$/, '') + after;
}

/** `key = value` on one line. The library writes a nested table only with a header. */
function formatKeyValue(key: string, value: Json | undefined): string {
  if (typeof value !== 'object' || value === null || Array.isArray(value))
    return stringify({ [key]: value }).trim();
  const members = Object.entries(value).map(([name, member]) => formatKeyValue(name, member));
  const assignment = formatKeyValue(key, '').replace(/""$/, '');
  return `${assignment}{ ${members.join(', ')} }`;
}
