/** What the profile's own checker decides, under its keywords. It looks at no signature: `chain.ts` does. */
import type * as z from 'zod';
import type { Json, JsonObject } from '../json.ts';
import { digestJson } from '../protocol/digest.ts';
import { jsonObjectSchema, PROFILE_SCHEMAS } from '../protocol/objects.ts';
import { DIGESTED_PARTS } from './agreement.ts';
import type { SchemaError } from './shape.ts';

type ProfileId = keyof typeof PROFILE_SCHEMAS;

/** The profile's names for its schema files, which its checker also takes. */
export const SHORT_NAMES: Readonly<Record<string, ProfileId>> = {
  action: 'mission-action/v1',
  'authority-interruption': 'mission-authority-interruption/v1',
  decision: 'mission-decision/v1',
  'decision-v2': 'mission-decision/v2',
  execution: 'mission-desktop-execution/v1',
  grant: 'mission-grant/v1',
  outcome: 'mission-outcome/v1',
  policy: 'mission-capability-policy/v1',
  'public-key-manifest': 'mission-public-key-manifest/v1',
  receipt: 'mission-execution-receipt/v2',
  signature: 'mission-receipt-signature/v1',
};

/** Finds a schema by its id, its short name, its file name or its `$id` address. */
export function findProfileSchema(reference: string): z.ZodType | null {
  const name = reference.replace(/^https:\/\/schemas\.gomission\.io\/|\.json$/g, '');
  const entry = Object.entries(SHORT_NAMES).find((names) => names.includes(name));
  return entry ? PROFILE_SCHEMAS[entry[1]] : null;
}

/** A field, the part in which it is reported, the part that it is compared with, and the keyword. */
const REFERENCES = [
  ['workspace_id', 'grant', 'action', 'cross_object_tenant'],
  ['workspace_id', 'decision', 'grant', 'cross_object_tenant'],
  ['workspace_id', 'receipt', 'action', 'cross_object_tenant'],
  ['grant_id', 'decision', 'grant', 'cross_object_reference'],
  ['grant_id', 'receipt', 'grant', 'cross_object_reference'],
  ['execution_id', 'receipt', 'action', 'cross_object_reference'],
  ['input_hash', 'grant', 'action', 'input_hash_mismatch'],
  ['input_hash', 'receipt', 'grant', 'input_hash_mismatch'],
  ['target', 'grant', 'action', 'target_mismatch'],
] as const;

function getMember(value: Json | undefined, name: string): Json | undefined {
  return jsonObjectSchema.validate(value) ? (value as JsonObject)[name] : undefined;
}

export function getChainErrors(chain: Json): SchemaError[] {
  const missing = [...DIGESTED_PARTS, 'receipt'].filter((name) => getMember(chain, name) === undefined);
  if (missing.length > 0) {
    return missing.map((name) => ({
      path: `/${name}`,
      keyword: 'required',
      message: `the chain has no ${name}`,
    }));
  }
  const getField = (part: string, name: string): Json | undefined => getMember(getMember(chain, part), name);
  const digestPart = (part: string): string => digestJson(getMember(chain, part) ?? null);
  const errors: SchemaError[] = [];

  const payload = digestPart('payload');
  for (const part of ['action', 'grant', 'decision', 'receipt']) {
    const inputHash = getField(part, 'input_hash');
    const unbound = inputHash === undefined && getField(part, 'schema') === 'mission-decision/v1';
    if (inputHash === payload || unbound) continue;
    const message = 'this is not the digest of the payload';
    errors.push({ path: `/${part}/input_hash`, keyword: 'payload_commitment_mismatch', message });
  }
  for (const part of DIGESTED_PARTS) {
    if (getMember(getField('receipt', 'digests'), part) === digestPart(part)) continue;
    const message = `this is not the digest of the ${part}`;
    errors.push({ path: `/receipt/digests/${part}`, keyword: 'digest_mismatch', message });
  }
  for (const [name, part, other, keyword] of REFERENCES) {
    if (getField(part, name) === getField(other, name)) continue;
    errors.push({ path: `/${part}/${name}`, keyword, message: `this differs from ${other}.${name}` });
  }
  return errors;
}
