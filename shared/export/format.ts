/**
 * An export is JSON Lines: a signed header, records, and a signed seal. Each line after the header holds its number
 * and the digest of the line before it, so the seal covers them all. Digests are of canonical JSON, not of the
 * file's bytes. docs/formats.md describes it for other implementations.
 */
import * as z from 'zod';
import { custodyEventSchema } from '../custody/event.ts';
import { successionSchema } from '../custody/succession.ts';
import {
  digestSchema,
  executionSchema,
  keyManifestSchema,
  outcomeSchema,
  signatureSchema,
  timeSchema,
} from '../protocol/objects.ts';
import { anyJsonSchema, omissionFields, partsSchema } from './parts.ts';
import { scopeSchema } from './request.ts';

export const EXPORT_SCHEMA = 'countersign-export/v1' as const;

const text = z.string();
const count = z.int().min(0);

export const headerSchema = z.strictObject({
  schema: z.literal(EXPORT_SCHEMA),
  type: z.literal('header'),
  workspace_id: text,
  practice: z.boolean(),
  created_at: timeSchema,
  scope: scopeSchema,
  payloads: z.enum(['included', 'withheld']),
  /** How many actions follow. */
  count,
  /** The signed head of the custody log. */
  checkpoint: text,
  keys: keyManifestSchema,
  successions: z.array(successionSchema),
  signature: signatureSchema,
});
export type Header = z.infer<typeof headerSchema>;

const link = { n: count, prev: digestSchema };

/** Anything that was proposed, however it ended. */
const actionRecordSchema = z.strictObject({
  type: z.literal('action'),
  ...link,
  id: text,
  status: z.enum([...executionSchema.shape.status.options, 'refused']),
  capability: text,
  title: text,
  target: text,
  agent_id: text,
  agent_name: text,
  mission_id: text.nullable(),
  created_at: timeSchema,
  decided_by: z.enum(['click', 'policy', 'mission']).nullable(),
  /** Free text is withheld with the payloads: `reason`, `message` and `note`. */
  reason: text.optional(),
  ending: z.strictObject({ code: text, message: text.optional() }).optional(),
  finding: z
    .strictObject({ happened: z.boolean(), recorded_at: timeSchema, note: text.optional() })
    .optional(),
  supersedes: text.optional(),
  superseded_by: text.optional(),
  /** Absent for a refused proposal. */
  chain: partsSchema.optional(),
  ...omissionFields,
  outcomes: z.array(outcomeSchema),
  events: z.array(custodyEventSchema).min(1),
});
export type ExportedAction = z.infer<typeof actionRecordSchema>;

/** What the verifier reads of a signed mission contract. The rest of it is covered by its signature and digest. */
const contractSchema = z
  .object({
    schema: z.literal('countersign-mission-contract/v1'),
    workspace_id: text,
    mission_id: text,
    parent: z.strictObject({ mission_id: text, contract_digest: digestSchema }).nullable(),
    capabilities: z.array(z.object({ capability: text, approval: text }).catchall(anyJsonSchema)),
    authorised_at: timeSchema,
    expires_at: timeSchema,
    signature: signatureSchema,
  })
  .catchall(anyJsonSchema);
export type ExportedContract = z.infer<typeof contractSchema>;

export const recordSchema = z.discriminatedUnion('type', [
  actionRecordSchema,
  /** An action whose stored record is gone, or is not the one that the custody log last saw. */
  z.strictObject({
    type: z.literal('damaged'),
    ...link,
    id: text,
    events: z.array(custodyEventSchema).min(1),
  }),
  /** A custody event that belongs to no action of the export, such as a change of policy, credential or key. */
  z.strictObject({ type: z.literal('event'), ...link, event: custodyEventSchema }),
  /** The events from `start` up to `end`, undisclosed: the roots of the fewest subtrees that cover them. */
  z.strictObject({ type: z.literal('gap'), ...link, start: count, end: count, roots: z.array(digestSchema) }),
  /** It comes before the actions and the contracts that name it. */
  z.strictObject({ type: z.literal('contract'), ...link, contract: contractSchema }),
  /** An RFC 3161 response for the text of an earlier checkpoint. */
  z.strictObject({
    type: z.literal('timestamp'),
    ...link,
    checkpoint: text,
    authority: text,
    time: text,
    response_base64: text,
  }),
  z.strictObject({ type: z.literal('seal'), ...link, workspace_id: text, signature: signatureSchema }),
]);
export type ExportRecord = z.infer<typeof recordSchema>;
export type RecordOfType<Type> = Extract<ExportRecord, { type: Type }>;

type WithoutLink<Record> = Record extends unknown ? Omit<Record, 'n' | 'prev'> : never;

/** What the writer numbers, links and seals. */
export type Entry = WithoutLink<Exclude<ExportRecord, { type: 'seal' }>>;

/** Whether a custody event is the first of an action. */
export function opensAction(eventType: string): boolean {
  return eventType === 'action.proposed' || eventType === 'action.refused';
}

/**
 * The event by which the principal acknowledges integrity findings. Every export discloses these, whatever its scope.
 */
export const LOG_ACCEPTED = 'custody.acknowledged';

/** The action's status, or its ending code if it was revoked. */
export function getActionResultCode({ status, ending }: ExportedAction): string {
  return (status === 'revoked' && ending?.code) || status;
}
