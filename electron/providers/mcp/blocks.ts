import { isDeepStrictEqual } from 'node:util';
import type { CallToolResult } from '@modelcontextprotocol/client';

/** Appends `structuredContent` to `content` as JSON text, unless a block already repeats it. */
export function toContentBlocks({
  content,
  structuredContent: structure,
}: CallToolResult): CallToolResult['content'] {
  if (structure === undefined) return content;
  // Frameworks wrap a non-object result in an object with one member.
  const members: unknown[] = Object.values(structure ?? {});
  const forms = members.length === 1 ? [structure, ...members] : [structure];
  const texts = content.flatMap((block) => (block.type === 'text' ? block.text : []));
  const equalsStructure = (value: unknown): boolean => forms.some((form) => isDeepStrictEqual(form, value));
  if (
    equalsStructure(content) ||
    texts.some((text) => equalsStructure(text) || equalsStructure(tryParseJson(text)))
  )
    return content;
  return [...content, { type: 'text', text: JSON.stringify(structure) }];
}

function tryParseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
