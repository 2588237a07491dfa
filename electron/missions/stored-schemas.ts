/** The stored form of missions. A field that is added must be optional. */
import { z } from 'zod';
import { ENDED_STATUSES } from '../../shared/missions/mission.ts';
import { jsonObjectSchema, signatureSchema } from '../../shared/protocol/objects.ts';
import type { Bounds, Criterion } from '../../shared/providers/index.ts';
import { endingSchema } from '../store/action-schema.ts';

const text = z.string();
const nullableText = text.nullable();

/** The members of bounds and criteria belong to providers. The policy engine refuses a bound that none declares. */
function isObject(value: unknown): boolean {
  return jsonObjectSchema.safeParse(value).success;
}

const termsSchema = z.object({
  title: text,
  expires_at: text,
  capabilities: z.array(
    z.object({
      capability: text,
      approval: z.enum(['each', 'standing']),
      bounds: z.custom<Bounds>(isObject),
    }),
  ),
  limits: z.object({ writes: z.number().optional(), model_spend: z.number().optional() }),
  completion: z.array(z.custom<Criterion>(isObject)),
});

export const storedContractSchema = termsSchema.extend({
  schema: z.literal('countersign-mission-contract/v1'),
  workspace_id: text,
  mission_id: text,
  agent_id: text,
  parent: z.object({ mission_id: text, contract_digest: text }).nullable(),
  authorised_at: text,
  signature: signatureSchema,
});

export const storedStateSchema = z.object({
  mission_id: text,
  parent_id: nullableText,
  agent_id: text,
  reason: nullableText,
  proposed_by: nullableText,
  idempotency: z.object({ key: text, request_hash: text }).nullable(),
  created_at: text,
  stage: z.enum(['awaiting_authorisation', 'active', ...ENDED_STATUSES]),
  contained: z.boolean(),
  proposed: termsSchema.nullable(),
  texts: z.record(text, text),
  contract_digest: nullableText,
  credentials: z.record(text, text.optional()),
  usage: z.object({ writes: z.number(), model_spend: z.number(), model_reserved: z.number() }),
  reservations: z.record(text, z.number()),
  proofs: z.array(z.object({ action_id: text, at: text, holds: z.boolean() }).nullable()),
  ended_at: nullableText,
  ending: endingSchema.nullable(),
});
