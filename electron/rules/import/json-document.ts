import { parse, printParseErrorCode, visit, type ParseError } from 'jsonc-parser';
import type { z } from 'zod';
import { parseOrRefuse } from '../../../shared/parse.ts';
import { getErrorMessage } from '../../../shared/refusal.ts';
import { createFileError, readRulesText } from './entry.ts';

const MAX_DEPTH = 64;

/** A repeated key could hide a bound from someone who reads the file. */
function checkStructure(text: string): void {
  const scopes: Set<string>[] = [];
  const enterScope = (): void => {
    if (scopes.push(new Set()) > MAX_DEPTH) throw new Error(`it is nested more than ${MAX_DEPTH} deep.`);
  };
  const leaveScope = (): void => void scopes.pop();
  visit(text, {
    onObjectBegin: enterScope,
    onArrayBegin: enterScope,
    onObjectEnd: leaveScope,
    onArrayEnd: leaveScope,
    onObjectProperty(key, _offset, _length, lineIndex) {
      if (key === '__proto__' || scopes.at(-1)?.has(key))
        throw new Error(`the key ${JSON.stringify(key)} on line ${lineIndex + 1} is repeated or reserved.`);
      scopes.at(-1)?.add(key);
    },
  });
}

/** Reads JSON that may have comments and trailing commas. Throws `invalid_rules_file`. */
export async function readJsonDocument<T>(path: string, schema: z.ZodType<T>): Promise<T> {
  const text = await readRulesText(path);
  try {
    checkStructure(text);
    const errors: ParseError[] = [];
    const value: unknown = parse(text, errors, { allowTrailingComma: true });
    const [error] = errors;
    if (!error) return parseOrRefuse(schema, value, 'file');
    const line = text.slice(0, error.offset).split(/\r\n?|\n/).length;
    throw new Error(`it is not JSON (${printParseErrorCode(error.error)} on line ${line}).`);
  } catch (error) {
    throw createFileError(path, getErrorMessage(error));
  }
}
