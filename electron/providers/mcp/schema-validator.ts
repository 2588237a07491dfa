import type { JsonSchemaType } from '@modelcontextprotocol/client';
import { AjvJsonSchemaValidator } from '@modelcontextprotocol/client/validators/ajv';
import type { JsonObject } from '../../../shared/json.ts';

/** The validator returns an error message, or null. A schema that cannot be compiled is left to its server. */
export function createSchemaValidator(schema: object): (value: JsonObject) => string | null {
  try {
    const validate = new AjvJsonSchemaValidator().getValidator(schema as JsonSchemaType);
    return (value) => validate(value).errorMessage ?? null;
  } catch {
    return () => null;
  }
}
