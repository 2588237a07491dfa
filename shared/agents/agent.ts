import { z } from 'zod';
import type { RunReference } from '../runs/run.ts';
import { accountGrantsSchema } from '../accounts/account.ts';
import { MAIL_READ_CAPABILITIES, mailGrantSchema } from './mail-grant.ts';

/** A wildcard stands for an owner only as a whole: `acme*` would also cover `acme-rivals/app`. */
export const REPOSITORY_GRANT = /^(\*|(?:[\w.-]+|\[::1\])(?::\d+)?\/(?:[\w.~-]+\/)*([\w.~-]+\*?|\*))$/;

/** What an agent may ask for. No mode or mission widens it. Entries are exact names or end in `*`. */
export const ordinaryGrantsSchema = z.strictObject({
  capabilities: z.array(z.string().min(1).max(200)).max(500),
  /** `owner/name`, `owner/*` or `*`. On a git host other than GitHub, `host/path` or a prefix of it and `*`. */
  repositories: z
    .array(z.string().max(200).regex(REPOSITORY_GRANT, 'Give owner/name, owner/*, host/path or *'))
    .max(500),
  accounts: accountGrantsSchema.optional(),
  /** The mail that it may search and read. By default, none. */
  read_mail: z.array(mailGrantSchema).max(100).optional(),
  /** May export the whole workspace's evidence. */
  audit: z.boolean(),
});
export type OrdinaryGrants = z.infer<typeof ordinaryGrantsSchema>;

/** Offered at pairing. GitHub reads need no click, so no repository is granted until the principal names it. */
export const DEFAULT_GRANTS: OrdinaryGrants = { capabilities: ['*'], repositories: [], audit: false };

export const agentNameSchema = z.string().trim().min(1).max(80);

export type Agent = {
  readonly id: string;
  readonly name: string;
  readonly grants: OrdinaryGrants;
  readonly status: 'active' | 'paused' | 'revoked';
  readonly created_at: string;
};

/** Who is calling. `mission_id` is set when the token is bound to a mission. */
export interface Caller {
  readonly agent: Agent;
  readonly mission_id: string | null;
  /** Set when the token is a sandboxed run's. */
  readonly run?: RunReference;
}

export interface PairingRequest {
  readonly id: string;
  readonly name: string;
  /** Shown in both the agent's terminal and the window, for the principal to compare. */
  readonly code: string;
  readonly grants: OrdinaryGrants;
  readonly expires_at: string;
}

function matchesGrantPattern(pattern: string, name: string): boolean {
  return pattern.endsWith('*') ? name.startsWith(pattern.slice(0, -1)) : pattern === name;
}

export function grantsCapability(grants: OrdinaryGrants, capability: string): boolean {
  if (MAIL_READ_CAPABILITIES.includes(capability)) return Boolean(grants.read_mail?.length);
  return grants.capabilities.some((pattern) => matchesGrantPattern(pattern, capability));
}

export function grantsRepository(grants: OrdinaryGrants, repository: string): boolean {
  return grants.repositories.some((pattern) =>
    matchesGrantPattern(pattern.toLowerCase(), repository.toLowerCase()),
  );
}
