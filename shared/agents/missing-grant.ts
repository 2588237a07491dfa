import { z } from 'zod';

/** One capability id, `owner/name` or `PROVIDER:ACCOUNT` that an agent was refused for. It is never a pattern. */
export const missingGrantSchema = z.strictObject({
  agent_id: z.string(),
  list: z.enum(['capabilities', 'repositories', 'accounts']),
  name: z.string(),
});
export type MissingGrant = z.infer<typeof missingGrantSchema>;

export type MissingGrantView = MissingGrant & {
  readonly agent_name: string;
  /** The principal has closed its banner. It stays on the agent's card. */
  readonly dismissed: boolean;
};
