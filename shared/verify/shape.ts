import type * as z from 'zod';
import { formatFieldPath, createProblem, type Problem } from './problem.ts';

/** A validation error in JSON Schema's terms. A missing member is reported at the object that lacks it. */
export type SchemaError = { readonly path: string; readonly keyword: string; readonly message: string };

const MAX_ERRORS = 50;

function toJsonPointer(path: readonly PropertyKey[]): string {
  return path.map((key) => `/${String(key).replaceAll('~', '~0').replaceAll('/', '~1')}`).join('');
}

function getSchemaKeyword(issue: z.core.$ZodIssue): string {
  switch (issue.code) {
    case 'invalid_value':
      // The profile declares the single-valued `status` and `lifetime` as `enum`, and other literals as `const`.
      return issue.values.length > 1 || /^(status|lifetime)$/.test(String(issue.path.at(-1)))
        ? 'enum'
        : 'const';
    case 'invalid_format':
      return issue.format === 'regex' ? 'pattern' : 'format';
    case 'too_small':
      return issue.origin === 'string' ? 'minLength' : 'minimum';
    case 'too_big':
      return 'maximum';
    default:
      return 'type';
  }
}

function toSchemaErrors(issue: z.core.$ZodIssue): SchemaError[] {
  if (issue.code === 'unrecognized_keys') {
    return issue.keys.slice(0, MAX_ERRORS).map((key) => ({
      path: toJsonPointer([...issue.path, key]),
      keyword: 'additionalProperties',
      message: 'this field is not allowed',
    }));
  }
  if (issue.input === undefined) {
    const message = `the field ${String(issue.path.at(-1))} is missing`;
    return [{ path: toJsonPointer(issue.path.slice(0, -1)), keyword: 'required', message }];
  }
  return [{ path: toJsonPointer(issue.path), keyword: getSchemaKeyword(issue), message: issue.message }];
}

export function getSchemaErrors(schema: z.ZodType, value: unknown): SchemaError[] {
  const issues = schema.safeParse(value, { reportInput: true }).error?.issues ?? [];
  return issues.slice(0, MAX_ERRORS).flatMap(toSchemaErrors);
}

export function getShapeProblems(schema: z.ZodType, value: unknown): Problem[] {
  return getSchemaErrors(schema, value).map(({ path, message }) =>
    createProblem(
      'shape',
      'invalid_shape',
      path,
      `${formatFieldPath(path) || 'At the top level'}: ${message}.`,
    ),
  );
}
