/** The objects of Mission Gate 0.2. Each definition gives the type, the validator and the JSON Schema. */
import * as z from 'zod';
import type { JsonObject } from '../json.ts';

/** An object with any members. Parsing gives back the same object, so that no member is lost. */
export const jsonObjectSchema = z
  .custom<JsonObject>((value) => typeof value === 'object' && value !== null && !Array.isArray(value), {
    error: 'Invalid input: expected object',
  })
  .meta({ type: 'object' });

export const digestSchema = z.string().regex(/^sha256:[0-9a-f]{64}$/);
export const keyIdSchema = z.string().regex(/^wkspc-[0-9a-f]{12}:key-[0-9a-f]{12}$/);
export const timeSchema = z.iso.datetime({
  offset: true,
  error: 'expected a time such as 2027-03-31T09:00:00Z',
});

const name = z.string().min(1);
const optionalText = z.string().optional();

/** The members that tie an object to one exact action. */
const binding = { workspace_id: name, capability: name, target: z.string(), input_hash: digestSchema };

export const signatureSchema = z.strictObject({
  algorithm: z.literal('ed25519'),
  version: z.literal('v1'),
  key_id: keyIdSchema,
  value: name,
  signed_at: timeSchema,
});
export type Signature = z.infer<typeof signatureSchema>;

export const actionSchema = z.strictObject({
  schema: z.literal('mission-action/v1'),
  execution_id: name,
  ...binding,
  title: optionalText,
  item_id: optionalText,
});
export type Action = z.infer<typeof actionSchema>;

export const grantSchema = z.strictObject({
  schema: z.literal('mission-grant/v1'),
  grant_id: name,
  ...binding,
  lifetime: z.enum(['single_action']),
  max_executions: z.int().min(1),
  execution_count: z.int().min(0),
  created_at: timeSchema,
  expires_at: timeSchema,
  revocable: z.boolean(),
  revoked_at: optionalText,
  source: optionalText,
});
export type Grant = z.infer<typeof grantSchema>;

export const decisionSchema = z.strictObject({
  schema: z.literal('mission-decision/v2'),
  decision_id: name,
  outcome: z.enum(['approved', 'rejected']),
  grant_id: name,
  execution_id: name,
  ...binding,
  approval: name,
  principal: name,
  nonce: z.string().min(16),
  decided_at: timeSchema,
  expires_at: timeSchema,
  source: name,
  authentication: z.strictObject({
    method: name,
    credential_id: name,
    verified_at: timeSchema,
    proof_digest: digestSchema,
  }),
  signature: signatureSchema,
});
export type Decision = z.infer<typeof decisionSchema>;

/** The unsigned decision of the profile's first version. We read it and never write it. */
export const decisionV1Schema = z.strictObject({
  schema: z.literal('mission-decision/v1'),
  grant_id: name,
  execution_id: name,
  workspace_id: name,
  capability: name,
  approval: name,
  decided_at: timeSchema,
  source: optionalText,
});

export const policySchema = z.strictObject({
  schema: z.literal('mission-capability-policy/v1'),
  capability: name,
  max_executions: z.int().min(1),
  default_expiry_seconds: z.int().min(1),
  risk_class: optionalText,
  approval: optionalText,
  external_side_effects: optionalText,
});
export type Policy = z.infer<typeof policySchema>;

export const executionSchema = z.strictObject({
  schema: z.literal('mission-desktop-execution/v1'),
  execution_id: name,
  workspace_id: name,
  capability: name,
  item_id: optionalText,
  title: optionalText,
  status: z.enum([
    'awaiting_approval',
    'approved',
    'queued',
    'working',
    'completed',
    'failed',
    'failed_safe',
    'outcome_unknown',
    'revoked',
  ]),
  input: jsonObjectSchema,
  input_hash: digestSchema,
  idempotency_key: name,
  grant: grantSchema,
  created_at: timeSchema,
  updated_at: timeSchema,
  started_at: optionalText,
  completed_at: optionalText,
  error: optionalText,
  receipt_id: optionalText,
  result_preview: jsonObjectSchema.optional(),
  trace_context: z.strictObject({ trace_id: z.string(), enqueue_span_id: z.string() }).optional(),
});
export type Execution = z.infer<typeof executionSchema>;

export const receiptSchema = z.strictObject({
  schema: z.literal('mission-execution-receipt/v2'),
  receipt_id: name,
  execution_id: name,
  grant_id: name,
  ...binding,
  status: z.enum(['completed']),
  immediate_signal: name,
  result: jsonObjectSchema,
  digests: z.strictObject({
    action: digestSchema,
    grant: digestSchema,
    decision: digestSchema,
    policy: digestSchema,
    payload: digestSchema,
  }),
  trace_context: z.strictObject({
    trace_id: z.string(),
    enqueue_span_id: z.string(),
    process_span_id: z.string(),
  }),
  completed_at: timeSchema,
  signature: signatureSchema,
});
export type Receipt = z.infer<typeof receiptSchema>;

export const outcomeSchema = z.strictObject({
  schema: z.literal('mission-outcome/v1'),
  outcome_id: name,
  receipt_id: name,
  grant_id: name,
  workspace_id: name,
  observed_at: timeSchema,
  signal: z.enum([
    'next_step_scheduled',
    'responded',
    'bounced',
    'revoked_before_send',
    'no_response',
    'unknown',
  ]),
  evidence: jsonObjectSchema,
  observation_window_closed_at: timeSchema.optional(),
  superseded_by: name.optional(),
  signature: signatureSchema,
});
export type Outcome = z.infer<typeof outcomeSchema>;

export const interruptionSchema = z.strictObject({
  schema: z.literal('mission-authority-interruption/v1'),
  execution_id: name,
  grant_id: name,
  capability: name,
  target: z.string(),
  trace_id: optionalText,
  paused_at: timeSchema,
});
export type Interruption = z.infer<typeof interruptionSchema>;

const manifestKeySchema = z.strictObject({
  key_id: keyIdSchema,
  algorithm: z.literal('ed25519'),
  version: z.literal('v1'),
  public_key_base64: name,
  status: z.enum(['active', 'retired', 'revoked']),
  created_at: timeSchema,
  retired_at: optionalText,
  revoked_at: optionalText,
});
export type ManifestKey = z.infer<typeof manifestKeySchema>;

export const keyManifestSchema = z.strictObject({
  workspace_id: name,
  updated_at: timeSchema.optional(),
  keys: z.array(manifestKeySchema),
});
export type KeyManifest = z.infer<typeof keyManifestSchema>;

/** A receipt with the five snapshots that it digests. */
export const chainSchema = z.strictObject({
  action: actionSchema,
  grant: grantSchema,
  decision: decisionSchema,
  policy: policySchema,
  payload: jsonObjectSchema,
  receipt: receiptSchema,
});
export type Chain = z.infer<typeof chainSchema>;

/** Every object of the profile, by its id. */
export const PROFILE_SCHEMAS = {
  'mission-action/v1': actionSchema,
  'mission-grant/v1': grantSchema,
  'mission-decision/v1': decisionV1Schema,
  'mission-decision/v2': decisionSchema,
  'mission-capability-policy/v1': policySchema,
  'mission-desktop-execution/v1': executionSchema,
  'mission-execution-receipt/v2': receiptSchema,
  'mission-outcome/v1': outcomeSchema,
  'mission-authority-interruption/v1': interruptionSchema,
  'mission-receipt-signature/v1': signatureSchema,
  'mission-public-key-manifest/v1': keyManifestSchema,
} as const;
