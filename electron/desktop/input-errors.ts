/** Words a schema error for the window: the field's label on screen, the value and the limit. */
import type { z } from 'zod';
import { unwrapUnionIssue } from '../../shared/parse.ts';
import { Refusal } from '../../shared/refusal.ts';
import { formatCount } from '../../shared/text/format.ts';

const MAX_ISSUES = 3;
const MAX_VALUE_LENGTH = 60;

/** By parameter name. Only these fields have their value repeated, because another may hold a secret. */
const FIELD_LABELS: Readonly<Record<string, string>> = {
  address: 'Address',
  base: 'Base branches',
  branch: 'Branch',
  branches: 'Branches',
  capabilities: 'Kinds of action',
  expected_head_sha: 'Head commit',
  expires_at: 'Ends',
  head: 'From branches',
  host: 'Host',
  label: 'Label',
  model_spend: 'Model spend',
  name: 'Name',
  note: 'Note',
  number: 'Pull request number',
  path: 'File',
  paths: 'Files',
  port: 'Port',
  recipients: 'Recipients',
  ref: 'Branches, tags or commits',
  repositories: 'GitHub repositories',
  repository: 'Repository',
  required_checks: 'Checks that must pass',
  required_reviews: 'Approving reviews needed',
  title: 'Title',
  writes: 'Writes',
};

const UNITS: Readonly<Record<string, string>> = { string: 'characters', array: 'entries' };

type Issue = z.core.$ZodIssue;

function describeValue(input: unknown): string {
  if (typeof input === 'number') return String(input);
  if (typeof input !== 'string') return 'this';
  return `“${input.length > MAX_VALUE_LENGTH ? `${input.slice(0, MAX_VALUE_LENGTH).toWellFormed()}…` : input}”`;
}

function describeProblem(issue: Issue, value: string): string {
  const { input } = issue;
  if (input === undefined || input === '') return 'this is required.';
  if (issue.code !== 'too_big' && issue.code !== 'too_small')
    return `${value} is not accepted. ${issue.message.replace(/\.?$/, '.')}`;
  const limit =
    issue.code === 'too_big'
      ? `the maximum is ${formatCount(Number(issue.maximum))}`
      : `the minimum is ${formatCount(Number(issue.minimum))}`;
  const hasLength = typeof input === 'string' || Array.isArray(input);
  return hasLength
    ? `${value} has ${formatCount(input.length)} ${UNITS[issue.origin]}, and ${limit}.`
    : `${value} is out of range: ${limit}.`;
}

function describeIssue(issue: Issue): string {
  const field = issue.path.findLast((key) => typeof key === 'string') ?? 'input';
  const label = Object.hasOwn(FIELD_LABELS, field) ? FIELD_LABELS[field] : undefined;
  const fallbackLabel = field.charAt(0).toUpperCase() + field.slice(1).replaceAll('_', ' ');
  return `${label ?? fallbackLabel}: ${describeProblem(issue, label ? describeValue(issue.input) : 'this')}`;
}

/** Parses the parameters of a call from the window, or throws a `Refusal` with the code `invalid_input`. */
export function parseWindowParams<Params>(schema: z.ZodType<Params>, params: unknown): Params {
  const result = schema.safeParse(params, { reportInput: true });
  if (result.success) return result.data;
  const issues = result.error.issues.flatMap(unwrapUnionIssue).slice(0, MAX_ISSUES);
  throw new Refusal('invalid_input', issues.map(describeIssue).join(' '));
}
