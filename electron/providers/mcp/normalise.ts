/** Rewrites what real servers send into what the SDK's strict schemas accept, so that one odd field loses nothing else. */
import { isSpecType } from '@modelcontextprotocol/client';
import { omitNullMembers, isRecord, type UnknownRecord } from './records.ts';

const EMPTY_SCHEMA = { type: 'object' };

function toTextBlock(value: unknown): UnknownRecord {
  return { type: 'text', text: typeof value === 'string' ? value : JSON.stringify(value) };
}

/** A block that the protocol cannot represent is kept as its JSON text. */
function normaliseBlock(rawBlock: unknown): unknown {
  if (!isRecord(rawBlock)) return toTextBlock(rawBlock);
  const block = omitNullMembers(rawBlock, 2);
  const { annotations: _annotations, _meta, ...requiredMembers } = block;
  return (
    [block, requiredMembers].find((candidate) => isSpecType.ContentBlock(candidate)) ?? toTextBlock(rawBlock)
  );
}

/** Before revision 2026-07-28 (`isModern`), `structuredContent` must be an object. */
export function normaliseCallResult(rawResult: unknown, isModern: boolean): UnknownRecord {
  const result = isRecord(rawResult) ? omitNullMembers(rawResult) : { content: rawResult ?? [] };
  const { content, structuredContent, isError, resultType: _resultType, _meta, ...otherMembers } = result;
  const blocks = [content ?? []].flat().filter((block) => block !== null);
  const isStructureValid = isModern || isRecord(structuredContent);
  if (structuredContent !== undefined && !isStructureValid) blocks.push(toTextBlock(structuredContent));
  // Such as `toolResult`, from before the first public revision.
  if (content === undefined && Object.keys(otherMembers).length > 0) blocks.push(toTextBlock(otherMembers));
  return {
    resultType: 'complete',
    content: blocks.map(normaliseBlock),
    isError: Boolean(isError) && isError !== 'false',
    ...(structuredContent !== undefined && isStructureValid && { structuredContent }),
  };
}

/** Null if the schema describes something other than an object, which no call's arguments can be. */
function normaliseInputSchema(rawSchema: unknown): UnknownRecord | null {
  if (!isRecord(rawSchema)) return EMPTY_SCHEMA;
  const { type = 'object', properties, required, ...keywords } = rawSchema;
  if (type !== null && ![type].flat().includes('object')) return null;
  if (typeof keywords['$schema'] !== 'string') delete keywords['$schema'];
  return {
    ...keywords,
    type: 'object',
    ...(isRecord(properties) && { properties }),
    ...(Array.isArray(required) && { required: required.filter((name) => typeof name === 'string') }),
  };
}

/** The tool without its invalid optional members, or a sentence that says why it is unusable. */
function normaliseTool(rawTool: unknown, isModern: boolean): UnknownRecord | string {
  if (!isRecord(rawTool) || typeof rawTool['name'] !== 'string' || rawTool['name'] === '')
    return 'A tool without a name is omitted.';
  const { name, inputSchema: rawSchema, ...optionalMembers } = rawTool;
  const inputSchema = normaliseInputSchema(rawSchema);
  if (!inputSchema || !isSpecType.Tool({ name, inputSchema }))
    return `The tool ${name} is omitted: its inputSchema does not describe an object.`;
  const validMembers = Object.entries(optionalMembers)
    .map(
      ([key, value]) =>
        [key, key === 'annotations' && isRecord(value) ? omitNullMembers(value) : value] as const,
    )
    .filter(([key, value]) => isSpecType.Tool({ name, inputSchema, [key]: value }))
    .filter(([key, value]) => key !== 'outputSchema' || isModern || isObjectSchema(value));
  return { ...Object.fromEntries(validMembers), name, inputSchema };
}

function isObjectSchema(schema: unknown): boolean {
  return isSpecType.Tool({ name: 'tool', inputSchema: schema });
}

export function normaliseToolList(
  result: UnknownRecord,
  isModern: boolean,
): { result: UnknownRecord; warnings: string[] } {
  const entries = [result['tools'] ?? []].flat().map((tool) => normaliseTool(tool, isModern));
  const { nextCursor } = result;
  return {
    result: {
      resultType: 'complete',
      ttlMs: 0,
      cacheScope: 'private',
      tools: entries.filter(isRecord),
      ...(typeof nextCursor === 'string' && nextCursor !== '' && { nextCursor }),
    },
    warnings: entries.filter((entry) => typeof entry === 'string'),
  };
}
