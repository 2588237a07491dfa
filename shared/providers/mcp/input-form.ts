/** The fields of a request for input, and the conversion of their values into a response. */
import { z } from 'zod';
import type { JsonObject } from '../../json.ts';
import type { InputResponse } from './input-requests.ts';

const titledOptions = z.array(z.object({ const: z.string(), title: z.string().optional() })).optional();
const choicesSchema = z.object({
  enum: z.array(z.string()).optional(),
  enumNames: z.array(z.string()).optional(),
  oneOf: titledOptions,
  anyOf: titledOptions,
});
const formSchema = z.object({
  required: z.array(z.string()).default([]),
  properties: z.record(
    z.string(),
    choicesSchema.extend({
      type: z.string(),
      title: z.string().optional(),
      description: z.string().optional(),
      default: z.union([z.string(), z.number(), z.boolean(), z.array(z.string())]).optional(),
      items: choicesSchema.optional(),
    }),
  ),
});

/** A number is edited as text. */
export type FieldValue = string | boolean | readonly string[];

export interface InputField {
  readonly name: string;
  readonly type: string;
  readonly label: string;
  readonly description: string | undefined;
  readonly isRequired: boolean;
  readonly options: readonly { readonly value: string; readonly label: string }[] | undefined;
  readonly initialValue: FieldValue;
}

function listOptions({
  enum: values,
  enumNames,
  oneOf,
  anyOf,
}: z.infer<typeof choicesSchema>): InputField['options'] {
  return (
    values?.map((value, index) => ({ value, label: enumNames?.[index] ?? value })) ??
    (oneOf ?? anyOf)?.map((option) => ({ value: option.const, label: option.title ?? option.const }))
  );
}

export function listInputFields(requestedSchema: JsonObject): InputField[] {
  const { properties = {}, required = [] } = formSchema.safeParse(requestedSchema).data ?? {};
  return Object.entries(properties).map(([name, property]) => {
    const { type, title = name, description } = property;
    const value = property.default ?? (type === 'boolean' ? false : type === 'array' ? [] : '');
    return {
      name,
      type,
      label: title,
      description,
      isRequired: required.some((requiredName) => requiredName === name),
      options: listOptions(property.items ?? property),
      initialValue: typeof value === 'number' ? String(value) : value,
    };
  });
}

/** An optional field that is empty is left out. Text that is not a number stays text, which validation then reports. */
export function toInputContent(
  fields: readonly InputField[],
  values: ReadonlyMap<string, FieldValue>,
): InputResponse['content'] {
  const entries = fields.flatMap(({ name, type, isRequired, initialValue }) => {
    const value = values.get(name) ?? initialValue;
    if (typeof value !== 'boolean' && value.length === 0 && !isRequired) return [];
    const isNumber =
      (type === 'number' || type === 'integer') &&
      String(value).trim() !== '' &&
      Number.isFinite(Number(value));
    return [[name, isNumber ? Number(value) : value] as const];
  });
  return Object.fromEntries(entries) as InputResponse['content'];
}
