import { readdirSync, readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { readReferenceJson, referenceMissing } from '../shared/testing/reference.ts';
import { SHORT_NAMES } from '../shared/verify/conform.ts';
import { getSchemaFileName, generateSchemaFiles } from './schema-files.ts';

const schemaDirectory = new URL('../schemas/', import.meta.url);

test('schemas/ is up to date; if not, run `npm run schemas`', () => {
  const stored = readdirSync(schemaDirectory).map((name) => [
    name,
    readFileSync(new URL(name, schemaDirectory), 'utf8'),
  ]);
  expect(Object.fromEntries(stored)).toEqual(generateSchemaFiles());
});

/** What a schema demands, without its prose and with references and equivalent spellings resolved. */
function extractConstraints(schema) {
  if (schema.$ref) {
    const [name] = Object.entries(SHORT_NAMES).find(([, id]) => schema.$ref.endsWith(`/${id}.json`))!;
    return extractConstraints(readReferenceJson(`mission-gate-0.2/schemas/${name}.json`));
  }
  const { type, pattern, format, minLength, minimum, additionalProperties, required, properties, items } =
    schema;
  const values = schema.enum ?? (schema.const && [schema.const]);
  if (values) return values;
  return {
    ...{ type, pattern, format, minLength, minimum, additionalProperties },
    required: required?.toSorted(),
    properties:
      properties &&
      Object.fromEntries(Object.entries(properties).map(([key, item]) => [key, extractConstraints(item)])),
    items: items && extractConstraints(items),
  };
}

describe.skipIf(referenceMissing)('against the profile', () => {
  test.each(Object.entries(SHORT_NAMES))('our %s schema demands exactly what theirs does', (name, id) => {
    const actual = JSON.parse(generateSchemaFiles()[getSchemaFileName(id)]!);
    expect(extractConstraints(actual)).toEqual(
      extractConstraints(readReferenceJson(`mission-gate-0.2/schemas/${name}.json`)),
    );
  });
});
