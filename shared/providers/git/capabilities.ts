import { z } from 'zod';
import type { Capability } from '../../capabilities/capability.ts';
import { GIT_LIMITS } from './limits.ts';

const urlSchema = z.string().min(1).max(2000).describe('The HTTPS URL of the repository');
const accountSchema = z.string().min(1).max(320).optional();
const objectIdSchema = z.string().regex(/^(?!0{40})[0-9a-f]{40}$/, 'Give a SHA-1 object id');

const fetchInputSchema = z.strictObject({ url: urlSchema, account: accountSchema });
export type FetchInput = z.infer<typeof fetchInputSchema>;

const refUpdateSchema = z.strictObject({
  ref: z.string().max(1000),
  old_oid: objectIdSchema.nullable(),
  new_oid: objectIdSchema.nullable(),
});
const pushInputSchema = fetchInputSchema.extend({
  updates: z.array(refUpdateSchema).max(GIT_LIMITS.refUpdates),
});
export type PushInput = z.infer<typeof pushInputSchema>;

export const gitFetch: Capability<FetchInput> = {
  id: 'git.repository.fetch',
  label: 'Fetch with git',
  description: 'Clone or fetch a repository. git proposes this itself for a countersign::URL remote.',
  effect: 'read',
  approval: 'allow',
  risk_class: 'read_only',
  external_side_effects: 'none',
  routine: true,
  input: fetchInputSchema,
};

export const gitPush: Capability<PushInput> = {
  id: 'git.ref.push',
  label: 'Push with git',
  description:
    'Push commits, branches and tags. git proposes this itself for a countersign::URL remote, under the mission in COUNTERSIGN_MISSION.',
  effect: 'write',
  approval: 'ask',
  risk_class: 'external_consequence',
  external_side_effects: 'git_push',
  input: pushInputSchema,
};
