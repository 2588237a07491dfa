import * as z from 'zod';
import { successionSchema } from '../custody/succession.ts';
import type { Json } from '../json.ts';
import { chainSchema, keyManifestSchema, timeSchema } from '../protocol/objects.ts';
import { ruleDefinitionSchema } from '../policy/rule-digest.ts';

/** The rules that allowed an action. They lie beside the profile's objects, which take no extra fields. */
const chainRulesSchema = z.array(ruleDefinitionSchema).min(1).readonly();

/** The profile lets another implementation's payload be any JSON. */
export const anyJsonSchema = z
  .custom<Json>((value) => value !== undefined)
  .meta({ description: 'Any JSON value' });

/** Why content is absent from a saved chain or an exported action. */
export const omissionFields = {
  /** When the principal, or a retention period, erased the content. */
  erased_at: timeSchema.optional(),
  /**
   * What was left out because it holds a secret. `headline` is the payload and `action.title`. `chain` is all but the
   * custody events, and so occurs only in an export.
   */
  withheld: z.enum(['payload', 'headline', 'chain']).optional(),
};
export type Omissions = z.infer<z.ZodObject<typeof omissionFields>>;

export type Withheld = NonNullable<Omissions['withheld']>;

/** The `action.title` of a chain whose headline is withheld. It is fixed, since no digest covers it. */
export const WITHHELD_HEADLINE = '[withheld]';

export function isPayloadOmitted({ erased_at, withheld }: Omissions): boolean {
  return erased_at !== undefined || withheld !== undefined;
}

/** As much of a chain as an action has: it may have ended early, and its payload may be withheld. */
export const partsSchema = chainSchema
  .extend({ payload: anyJsonSchema, rules: chainRulesSchema.optional() })
  .partial({ decision: true, payload: true, receipt: true });
export type Parts = z.infer<typeof partsSchema>;

/** A chain as it is saved to a file. One that the window saves includes its key manifest and key successions. */
export const savedChainSchema = chainSchema.extend({
  payload: anyJsonSchema.optional(),
  rules: chainRulesSchema.optional(),
  keys: keyManifestSchema.optional(),
  successions: z.array(successionSchema).optional(),
  ...omissionFields,
  withheld: omissionFields.withheld.unwrap().exclude(['chain']).optional(),
});
export type SavedChain = z.infer<typeof savedChainSchema>;
