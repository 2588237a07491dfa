/** Writes `schemas/` and docs/errors.md from the definitions in `shared/`. */
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { ERROR_DOCS_URL, generateErrorDocs } from './error-docs.ts';
import { generateSchemaFiles } from './schema-files.ts';

const outputDirectory = new URL('../schemas/', import.meta.url);
rmSync(outputDirectory, { recursive: true, force: true });
mkdirSync(outputDirectory);
for (const [name, text] of Object.entries(generateSchemaFiles()))
  writeFileSync(new URL(name, outputDirectory), text);
writeFileSync(ERROR_DOCS_URL, await generateErrorDocs());
