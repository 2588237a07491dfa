import { readFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import type { Parser } from 'web-tree-sitter';
import { resolveBuiltFile } from '../../../../client/built-file.ts';

/** The build copies these into `dist/main`. */
export const GRAMMAR_FILES = {
  'web-tree-sitter.wasm': 'web-tree-sitter/web-tree-sitter.wasm',
  'tree-sitter-bash.wasm': 'tree-sitter-bash/tree-sitter-bash.wasm',
} as const;

function readWasm(name: keyof typeof GRAMMAR_FILES): Promise<Buffer> {
  const isSource = import.meta.url.endsWith('.ts');
  return readFile(
    isSource ? createRequire(import.meta.url).resolve(GRAMMAR_FILES[name]) : resolveBuiltFile(`main/${name}`),
  );
}

async function createParser(): Promise<Parser> {
  const [{ Language, Parser }, wasmBinary, grammar] = await Promise.all([
    import('web-tree-sitter'),
    readWasm('web-tree-sitter.wasm'),
    readWasm('tree-sitter-bash.wasm'),
  ]);
  await Parser.init({ wasmBinary });
  return new Parser().setLanguage(await Language.load(grammar));
}

let parser: Promise<Parser> | undefined;

/** Loads the grammar on first use. A failed load is tried again on the next call. */
export function loadParser(): Promise<Parser> {
  parser ??= createParser().catch((error: unknown) => {
    parser = undefined;
    throw error;
  });
  return parser;
}
