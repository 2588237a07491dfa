import type { z } from 'zod';
import { Refusal } from './refusal.ts';

const MAX_REPORTED_ISSUES = 5;
/** Dropping a null copies each object that contains it. */
const MAX_DROPPED_NULLS = 2000;

type Issue = z.core.$ZodIssue;

/** A schema of `zod` or of `zod/mini`. */
interface Parser<T> {
  parse(value: unknown): T;
  safeParse(value: unknown, context?: z.core.ParseContext<Issue>): z.core.util.SafeParseResult<NoInfer<T>>;
}

function formatIssueMessage(issue: z.core.$ZodRawIssue): string | undefined {
  if (issue.input === undefined) return 'is required';
  if (issue.code === 'too_big' && Array.isArray(issue.input))
    return `has ${issue.input.length} entries, and the limit is ${issue.maximum}`;
  const isTime = issue.code === 'invalid_format' && issue.format === 'datetime';
  return isTime ? 'expected a time such as 2027-01-31T09:00:00Z' : undefined;
}

/** A copy of the value without the member at `path`. */
function omitPath(value: unknown, [key, ...rest]: readonly PropertyKey[]): unknown {
  if (Array.isArray(value)) return value.with(Number(key), omitPath(value[Number(key)], rest));
  const { [String(key)]: member, ...others } = value as Record<string, unknown>;
  return rest.length === 0 ? others : { ...others, [String(key)]: omitPath(member, rest) };
}

function isNullMember({ input, path }: Issue): boolean {
  return input === null && typeof path.at(-1) === 'string';
}

/** A union reports only that no option matched. If one had the right type but exceeded a limit, this is that issue. */
export function unwrapUnionIssue(issue: Issue): Issue[] {
  if (issue.code !== 'invalid_union') return [issue];
  const exceeded = issue.errors
    .flat()
    .flatMap(unwrapUnionIssue)
    .find(({ code }) => code === 'too_big');
  return [exceeded ? { ...exceeded, path: [...issue.path, ...exceeded.path] } : issue];
}

/**
 * Parses untrusted `value`, or throws `invalid_input` naming the invalid fields under `root`. Many languages
 * serialise an absent field as null, so a null that `schema` rejects is treated as absent.
 */
export function parseOrRefuse<T>(schema: Parser<T>, value: unknown, root: string): T {
  const first = schema.safeParse(value);
  if (first.success) return first.data;
  const nulls = schema.safeParse(value, { reportInput: true }).error?.issues.filter(isNullMember) ?? [];
  const parsed = schema.safeParse(
    nulls.slice(0, MAX_DROPPED_NULLS).reduce((rest, { path }) => omitPath(rest, path), value),
    { error: formatIssueMessage },
  );
  if (parsed.success) return parsed.data;
  const messages = parsed.error.issues
    .flatMap(unwrapUnionIssue)
    .slice(0, MAX_REPORTED_ISSUES)
    .map((issue) => `${[root, ...issue.path.map(String)].join('.')}: ${issue.message}`);
  throw new Refusal('invalid_input', `${messages.join('; ')}. Correct this and try again.`);
}
