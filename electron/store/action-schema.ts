/** The stored form of an action record. A field that is added must be optional. */
import { z } from 'zod';
import { ORIGINS, type ActionRecord, type DecidedBy, type Flag } from '../../shared/actions/action.ts';
import { ruleDefinitionSchema } from '../../shared/policy/rule-digest.ts';
import {
  executionSchema,
  type Action,
  type Decision,
  type Grant,
  type Policy,
  type Receipt,
} from '../../shared/protocol/objects.ts';
import { Refusal } from '../../shared/refusal.ts';
import { parseStoredJson } from './stored-json.ts';

const text = z.string();
const nullableText = text.nullable();

/** Checks only the `schema` tag of a protocol object. Digests and signatures cover its members, and the verifier reports them. */
export function createProtocolObjectSchema<T extends { schema: string }>(tag: T['schema']): z.ZodType<T> {
  return z.custom<T>((value) => (value as Partial<T> | null | undefined)?.schema === tag);
}

/** `values` is a record so that it fails to compile when `Value` gains a member. */
function createEnumSchema<Value extends string>(values: Record<Value, true>): z.ZodType<Value> {
  return z.enum(Object.keys(values) as Value[]);
}

export const endingSchema = z.object({ code: text, message: text });

const actionRecordSchema: z.ZodType<ActionRecord> = z.object({
  account: z.object({ id: text, name: text, provider: text }).optional(),
  admitted_at: nullableText,
  after: nullableText,
  agent_id: text,
  agent_name: text,
  asked_at: text,
  authority: z
    .object({
      action: createProtocolObjectSchema<Action>('mission-action/v1'),
      decision: createProtocolObjectSchema<Decision>('mission-decision/v2').nullable(),
      grant: createProtocolObjectSchema<Grant>('mission-grant/v1'),
      policy: createProtocolObjectSchema<Policy>('mission-capability-policy/v1'),
      receipt: createProtocolObjectSchema<Receipt>('mission-execution-receipt/v2').nullable(),
      rules: z.array(ruleDefinitionSchema).optional(),
    })
    .nullable(),
  background: z.literal(true).optional(),
  bytes: z.number(),
  capability: text,
  created_at: text,
  credential_id: nullableText,
  decided_by: createEnumSchema<DecidedBy>({ click: true, policy: true, mission: true }).nullable(),
  ending: endingSchema.nullable(),
  erased_at: text.optional(),
  expires_at: text,
  finding: z.object({ happened: z.boolean(), note: text, recorded_at: text }).nullable(),
  fingerprint: text,
  flags: z.array(
    z.object({
      action_id: text.optional(),
      code: text,
      level: createEnumSchema<Flag['level']>({ info: true, warning: true, danger: true }),
      message: text,
      principal_only: z.literal(true).optional(),
    }),
  ),
  hook: z.object({ deadline: text, session_id: nullableText }).optional(),
  id: text,
  idempotency_key: nullableText,
  input_hash: text,
  lane: nullableText,
  mission_id: nullableText,
  nonce: text.optional(),
  origin: z.enum(ORIGINS),
  reason: nullableText,
  repository: nullableText,
  request_hash: text,
  run: z.object({ id: text, project: text, session_id: text.optional() }).optional(),
  session_id: text.optional(),
  status: z.enum([...executionSchema.shape.status.options, 'refused']),
  superseded_by: nullableText,
  supersedes: nullableText,
  target: text,
  title: text,
  trace: z.object({ enqueue_span_id: text, trace_id: text }),
  updated_at: text,
});

/** Null if `record` could not be decrypted or does not match the schema. Callers treat both as a damaged row. */
export function parseActionRecord(record: string | null | undefined): ActionRecord | null {
  if (!record) return null;
  try {
    return parseStoredJson(actionRecordSchema, record, 'The action record');
  } catch (error) {
    if (error instanceof Refusal) return null;
    throw error;
  }
}
