/** The bodies of the mission routes, as callers write them. `normalise.ts` turns a request into terms. */
import { z } from 'zod';
import { LIMITS } from '../limits.ts';
import { CONSTRAINT_LIMITS } from '../policy/constraint.ts';
import { PROVIDER_DESCRIPTORS, type BoundsRequest, type CriterionRequest } from '../providers/index.ts';

export const MISSION_LIMITS = {
  capabilities: 50,
  ...CONSTRAINT_LIMITS,
  patternsPerContract: 2000,
  /** The summed length of a contract's patterns that hold a wildcard, which bounds the cost of matching. */
  wildcardCharacters: 4000,
  /** All the content that one request pins as text. Larger files are pinned by digest. */
  pinnedCharacters: 200_000,
  criteria: 50,
  depth: 8,
  perAgentPerDay: 1000,
  pendingPerAgent: 100,
  tokensPerMission: 100,
  reservationsPerMission: 256,
  units: 1e15,
} as const;

const id = z.string().min(1).max(200);
const units = z.int().min(0).max(MISSION_LIMITS.units);

export const REQUEST_BOUNDS = [
  ...new Set(PROVIDER_DESCRIPTORS.flatMap((provider) => provider.requestBounds ?? [])),
];

// The two casts restore the types that the registry derives from the same descriptors.
const boundsRequestSchema = z.strictObject(
  Object.fromEntries(REQUEST_BOUNDS.map(({ name, schema }) => [name, schema.optional()])),
) as z.ZodType<BoundsRequest>;

const criterionRequestSchema = z.discriminatedUnion(
  'type',
  PROVIDER_DESCRIPTORS.flatMap((provider) => provider.criterionSchemas ?? []) as [z.ZodObject],
) as z.ZodType as z.ZodType<CriterionRequest>;

const APPROVAL_DESCRIPTION = [
  '"standing" runs inside the bounds with no click',
  ...PROVIDER_DESCRIPTORS.flatMap((provider) => provider.approvalNote ?? []),
].join('. ');

/** The body of `POST /v1/missions`. */
export const missionRequestSchema = z.strictObject({
  title: z.string().trim().min(1).max(300),
  reason: z.string().max(LIMITS.noteCharacters).optional().describe('Why, for the principal to read'),
  expires_at: z.iso.datetime({ offset: true }).describe('When the authority ends, as an ISO 8601 time'),
  parent_id: id.optional().describe('Makes a child, which can only narrow its parent and needs no click'),
  agent_id: id.optional().describe('For a child: the paired agent that will work in it. Defaults to you'),
  idempotency_key: id.optional(),
  capabilities: z
    .array(
      z.strictObject({
        capability: id,
        approval: z.enum(['each', 'standing']).describe(APPROVAL_DESCRIPTION),
        bounds: boundsRequestSchema.optional(),
      }),
    )
    .max(MISSION_LIMITS.capabilities)
    .describe('An empty list allows internal work only'),
  limits: z
    .strictObject({
      writes: units.optional().describe('Provider writes, shared by the whole tree'),
      model_spend: units.optional().describe('Model spend in whole units, shared by the whole tree'),
    })
    .optional(),
  completion: z
    .array(criterionRequestSchema)
    .max(MISSION_LIMITS.criteria)
    .optional()
    .describe('The mission completes once provider evidence has met all of these'),
});
export type MissionRequest = z.infer<typeof missionRequestSchema>;

/** The body of `POST /v1/missions/:id/spend/check`. */
export const spendCheckSchema = z.strictObject({
  reserve: units.min(1).optional().describe('The most that the round can cost, held until it is recorded'),
});
export type SpendCheck = z.infer<typeof spendCheckSchema>;

/** The body of `POST /v1/missions/:id/spend/record`. */
export const spendRecordSchema = z.strictObject({
  units: units.describe('What the round cost'),
  reservation_id: id.optional().describe('From the check, when it reserved'),
});
export type SpendRecord = z.infer<typeof spendRecordSchema>;
