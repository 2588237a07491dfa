/** Adds and removes entries in JSON that may have comments, leaving every other byte as it was. */
import {
  createScanner,
  findNodeAtLocation,
  getNodeValue,
  parseTree,
  printParseErrorCode,
  type Node,
  type ParseError,
} from 'jsonc-parser';
import type { Entry } from '../../client/programs/definition.ts';
import type { Json } from '../../shared/json.ts';
import { detectNewline, matchesMarker, type Format, type Insertion } from './format.ts';

export const jsonFormat: Format = {
  emptyDocument: '{}\n',
  parseData: (text) => getNodeValue(parseDocument(text)) as unknown,
  countToleratedErrors(text) {
    const errors: ParseError[] = [];
    parseTree(text, errors, { allowTrailingComma: false });
    return errors.length;
  },
  createInsertion(text, entry) {
    const indent = /^[ \t]+(?=")/m.exec(text)?.[0] ?? '  ';
    const layout = { indent, append: entry.append === true };
    const path = [...entry.path];
    const root = parseDocument(text);
    let parent = findNodeAtLocation(root, path);
    if (parent) {
      const item = JSON.stringify(entry.value, null, indent);
      return insertMember(text, requireType(parent, 'array', path), item, layout);
    }

    let value: Json = entry.marker ? [entry.value] : entry.value;
    let key = path.pop() ?? '';
    while (!(parent = findNodeAtLocation(root, path))) {
      value = { [key]: value };
      key = path.pop() ?? '';
    }
    const property = `${JSON.stringify(key)}: ${JSON.stringify(value, null, indent)}`;
    return insertMember(text, requireType(parent, 'object', path), property, layout);
  },
  removeEntry(text, entry) {
    const member = findMember(parseDocument(text), entry);
    return member ? removeMember(text, member) : text;
  },
};

function parseDocument(text: string): Node {
  const errors: ParseError[] = [];
  const root = parseTree(text, errors, { allowTrailingComma: true });
  const [first] = errors;
  if (root && !first) return root;
  const line = text.slice(0, first?.offset).split('\n').length;
  throw new Error(
    `it is not valid JSON (${first ? printParseErrorCode(first.error) : 'empty'} on line ${line})`,
  );
}

function requireType(node: Node, type: 'object' | 'array', path: readonly string[]): Node {
  if (node.type === type) return node;
  throw new Error(`${path.join('.') || 'its content'} is not an ${type}`);
}

function findMember(root: Node, entry: Entry): Node | undefined {
  const node = findNodeAtLocation(root, [...entry.path]);
  if (!entry.marker) return node?.parent;
  return node?.children?.find((item) => matchesMarker(getNodeValue(item), entry));
}

/** Removes a member, one comma and the line that this empties. The library's own removal also drops nearby comments. */
function removeMember(text: string, member: Node): string {
  const siblings = member.parent?.children ?? [];
  const previous = siblings[siblings.indexOf(member) - 1];
  const end = member.offset + member.length;
  const comma = findCommaAfter(text, member) ?? (previous && findCommaAfter(text, previous));
  const sliceWithoutComma = (from: number, to: number): string =>
    comma !== undefined && comma >= from && comma < to
      ? text.slice(from, comma) + text.slice(comma + 1, to)
      : text.slice(from, to);
  const [before, after] = [sliceWithoutComma(0, member.offset), sliceWithoutComma(end, text.length)];
  return (/^[ \t]*\r?\n/.test(after) ? before.replace(/\r?\n[ \t]*$/, '') : before) + after;
}

function findCommaAfter(text: string, { offset, length }: Node): number | undefined {
  const scanner = createScanner(text, true);
  scanner.setPosition(offset + length);
  scanner.scan();
  return text[scanner.getTokenOffset()] === ',' ? scanner.getTokenOffset() : undefined;
}

/** Inserts the first member unless `append` is set: the first needs no comma on a line of the user's. */
function insertMember(
  text: string,
  container: Node,
  member: string,
  { indent, append }: { readonly indent: string; readonly append: boolean },
): Insertion {
  const newline = detectNewline(text);
  const outerIndent = /^[ \t]*/.exec(text.slice(text.lastIndexOf('\n', container.offset) + 1))?.[0] ?? '';
  const lines = `\n${member}`.replaceAll('\n', newline + outerIndent + indent);
  const last = container.children?.at(-1);
  if (append && last) return { offset: last.offset + last.length, added: `,${lines}` };
  return { offset: container.offset + 1, added: lines + (last ? ',' : newline + outerIndent) };
}
