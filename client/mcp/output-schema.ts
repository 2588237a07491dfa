/** A client rejects a result that does not match its tool's output schema, even one that only says "pending". */
import type { JsonSchemaType } from '@modelcontextprotocol/server';
import { AjvJsonSchemaValidator } from '@modelcontextprotocol/server/validators/ajv';
import type { JsonObject } from '../../shared/json.ts';

/** The member of `structuredContent` that holds the action's status. */
export const STATUS_KEY = 'countersign';

/** Root keywords that stay valid when `STATUS_KEY` is added to `properties`. */
const EXTENSIBLE_KEYWORD =
  /^(?:\$schema|\$defs|definitions|title|description|type|properties|required|additionalProperties|x-.*)$/;

let validator: AjvJsonSchemaValidator | undefined;

export interface OutputContract {
  readonly schema: JsonObject;
  readonly isValid: (structure: unknown) => boolean;
}

/**
 * The upstream server's schema, which also accepts `STATUS_KEY` in place of its required members. Undefined if it cannot
 * be extended or compiled: the tool is then listed without one.
 */
export function createOutputContract(upstreamSchema: JsonObject | undefined): OutputContract | undefined {
  if (upstreamSchema?.['type'] !== 'object') return undefined;
  const { required, ...keywords } = upstreamSchema;
  const properties = (keywords['properties'] ?? {}) as JsonObject;
  if (STATUS_KEY in properties || !Object.keys(keywords).every((key) => EXTENSIBLE_KEYWORD.test(key)))
    return undefined;
  const schema = {
    ...keywords,
    properties: { ...properties, [STATUS_KEY]: { type: 'object' } },
    ...(required && { anyOf: [{ required }, { required: [STATUS_KEY] }] }),
  };
  try {
    const validate = (validator ??= new AjvJsonSchemaValidator()).getValidator(schema as JsonSchemaType);
    return { schema, isValid: (structure) => validate(structure).valid };
  } catch {
    return undefined;
  }
}
