/** Converts between the text in a bounds form and the written form of the bounds. */
import type { BoundDescriptor, FormField } from '../../shared/policy/bound.ts';
import type { ArgumentCondition } from '../../shared/policy/arguments.ts';
import type { ArgvPattern } from '../../shared/policy/constraints/argv.ts';
import { getErrorMessage } from '../../shared/refusal.ts';
import { formatCommandPatterns, parseCommandPatterns } from './command-patterns.ts';
import { formatCondition, parseCondition, type ConditionForm } from './condition-form.ts';
import { formatPatternList, parsePatternList } from './pattern-list.ts';

/** The text of each field, by name. */
export type FieldTexts = Readonly<Record<string, string | undefined>>;
type WrittenValues = Readonly<Record<string, unknown>>;

export interface BoundsFormState {
  readonly fields: FieldTexts;
  readonly pins: readonly { readonly path: string; readonly content: string }[];
  readonly conditions?: readonly ConditionForm[];
}

export function listFormFields({ name, form, required }: BoundDescriptor): readonly FormField[] {
  if (!form || form.kind === 'pins' || form.kind === 'conditions') return [];
  return form.kind === 'group' ? form.fields : [{ ...form, name, required }];
}

export function formatBounds(bounds: readonly BoundDescriptor[], written: WrittenValues): BoundsFormState {
  const entries = bounds.flatMap((bound) => {
    const values =
      bound.form?.kind === 'group' ? (written[bound.name] as WrittenValues | undefined) : written;
    return listFormFields(bound).map(
      (field) => [field.name, formatField(field, values?.[field.name])] as const,
    );
  });
  const conditions = bounds
    .filter(({ form }) => form?.kind === 'conditions')
    .flatMap(({ name }) => (written[name] ?? []) as ArgumentCondition[]);
  return { fields: Object.fromEntries(entries), pins: [], conditions: conditions.map(formatCondition) };
}

function formatField({ kind }: FormField, value: unknown): string {
  if (kind === 'commands') return formatCommandPatterns((value ?? []) as ArgvPattern[]);
  const entries = [value ?? []].flat().map(String);
  return kind === 'patterns' || kind === 'paths'
    ? formatPatternList(entries, kind === 'paths')
    : entries.join('\n');
}

/** Omits each bound whose field is empty. */
export function parseBounds(
  bounds: readonly BoundDescriptor[],
  { fields, pins, conditions = [] }: BoundsFormState,
): WrittenValues {
  const entries = bounds.flatMap((bound): (readonly [string, unknown])[] => {
    if (bound.form?.kind === 'pins') return pins.length > 0 ? [[bound.name, pins] as const] : [];
    if (bound.form?.kind === 'conditions')
      return conditions.length > 0 ? [[bound.name, conditions.map(parseCondition)] as const] : [];
    const values = parseFields(listFormFields(bound), fields);
    return bound.form?.kind === 'group' ? [[bound.name, values] as const] : Object.entries(values);
  });
  return Object.fromEntries(entries);
}

export function parseFields(fields: readonly FormField[], texts: FieldTexts): WrittenValues {
  const entries = fields.map((field) => [field.name, parseField(field, texts[field.name] ?? '')] as const);
  return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
}

export function parseNumber(text: string): number | undefined {
  return text.trim() === '' ? undefined : Number(text);
}

/** Why `text` cannot be parsed as the value of `field`, or null. */
export function findFieldError(field: FormField, text: string): string | null {
  try {
    parseField(field, text);
    return null;
  } catch (error) {
    return getErrorMessage(error);
  }
}

function parseEntries(kind: FormField['kind'], text: string): readonly unknown[] {
  if (kind === 'commands') return parseCommandPatterns(text);
  if (kind === 'lines' || kind === 'choices') return text.split('\n').flatMap((line) => line.trim() || []);
  return parsePatternList(text, kind === 'paths');
}

function parseField({ kind }: FormField, text: string): string | number | readonly unknown[] | undefined {
  if (kind === 'verbatim' || kind === 'content') return text;
  if (kind === 'text') return text.trim() || undefined;
  if (kind === 'number') return parseNumber(text);
  const entries = parseEntries(kind, text);
  return entries.length > 0 ? entries : undefined;
}
