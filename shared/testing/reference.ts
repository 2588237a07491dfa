import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

/** Third-party schemas, fixtures and test vectors. They are stored beside the checkout, never in it. */
const REFERENCE = fileURLToPath(new URL('../../../shared/reference', import.meta.url));

/** For `describe.skipIf(referenceMissing)`. Read the data inside tests, not while they are collected. */
export const referenceMissing = !existsSync(REFERENCE);

if (referenceMissing) {
  const message = `The reference data is not at ${REFERENCE}`;
  if (process.env['CI']) throw new Error(`${message}, and CI must test against it.`);
  console.warn(`${message}, so the tests that need it are skipped.`);
}

export function getReferencePath(path: string): string {
  return join(REFERENCE, path);
}

export function readReferenceText(path: string): string {
  return readFileSync(getReferencePath(path), 'utf8');
}

export function readReferenceJson(path: string) {
  return JSON.parse(readReferenceText(path));
}

export function listReferenceFiles(directory: string): string[] {
  return readdirSync(getReferencePath(directory)).map((name) => `${directory}/${name}`);
}
