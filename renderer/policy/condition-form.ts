/** Converts between a condition on an argument and the text in its form. */
import type { Json } from '../../shared/json.ts';
import type { ArgumentCondition } from '../../shared/policy/arguments.ts';

export interface ConditionForm {
  readonly name: string;
  readonly operator: 'equals' | 'matches' | 'range';
  /** One alternative on each line. */
  readonly values: string;
  readonly min: string;
  readonly max: string;
}

export const BLANK_CONDITION: ConditionForm = { name: '', operator: 'equals', values: '', min: '', max: '' };

/** A line that is not JSON is a string. */
function parseValue(line: string): Json {
  try {
    return JSON.parse(line) as Json;
  } catch {
    return line;
  }
}

function formatValue(value: Json): string {
  return typeof value === 'string' && /^\S(?:.*\S)?$/.test(value) && parseValue(value) === value
    ? value
    : JSON.stringify(value);
}

export function formatCondition({ name, equals, matches, min, max }: ArgumentCondition): ConditionForm {
  const operator = equals ? 'equals' : matches ? 'matches' : 'range';
  const values = (equals?.map(formatValue) ?? matches ?? []).join('\n');
  return { name, operator, values, min: String(min ?? ''), max: String(max ?? '') };
}

export function parseCondition({
  name: writtenName,
  operator,
  values,
  min,
  max,
}: ConditionForm): ArgumentCondition {
  const name = writtenName.trim();
  if (operator === 'range')
    return { name, ...(min.trim() && { min: Number(min) }), ...(max.trim() && { max: Number(max) }) };
  const lines = values.split('\n').flatMap((line) => line.trim() || []);
  return operator === 'equals' ? { name, equals: lines.map(parseValue) } : { name, matches: lines };
}
