import { z } from 'zod';
import { agentNameSchema, ordinaryGrantsSchema, type Agent, type PairingRequest } from '../agents/agent.ts';
import { missingGrantSchema, type MissingGrantView } from '../agents/missing-grant.ts';
import { defineChannel } from '../ipc-channel.ts';

const byId = z.strictObject({ id: z.string() });

export const agentChannels = {
  'agents.list': defineChannel(z.void()).withResult<(Agent & { last_seen_at: string | null })[]>(),
  'agents.set-grants': defineChannel(byId.extend({ grants: ordinaryGrantsSchema })).withResult(),
  /** Revocation is final, and ends the agent's unexecuted actions. */
  'agents.set-status': defineChannel(
    byId.extend({ status: z.enum(['active', 'paused', 'revoked']) }),
  ).withResult(),
  /** What agents were last refused for, oldest first. */
  'agents.missing-grants': defineChannel(z.void()).withResult<MissingGrantView[]>(),
  'agents.add-missing-grant': defineChannel(missingGrantSchema).withResult(),
  'agents.dismiss-missing-grant': defineChannel(missingGrantSchema).withResult(),
  'pairing.list': defineChannel(z.void()).withResult<PairingRequest[]>(),
  'pairing.confirm': defineChannel(
    byId.extend({ name: agentNameSchema, grants: ordinaryGrantsSchema }),
  ).withResult(),
  'pairing.decline': defineChannel(byId).withResult(),
};
