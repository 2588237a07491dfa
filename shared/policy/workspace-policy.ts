/** The two workspace-wide choices around missions: the mode for calls outside one, and what counts as internal. */
import type { Origin } from '../origin.ts';
import type { OrdinaryGrants } from '../agents/agent.ts';

export const MODES = ['legacy', 'observe', 'enforce'] as const;
export type Mode = (typeof MODES)[number];

export const INTERNAL_KINDS = ['memory', 'team_read', 'coordination', 'computation'] as const;
export type InternalKind = (typeof INTERNAL_KINDS)[number];

export type InternalTool = {
  readonly capability: string;
  readonly kind: InternalKind;
  readonly built_in: boolean;
};

export type InternalToolTable = {
  readonly tools: readonly InternalTool[];
  /** The user-added and host-run classes that could be added. */
  readonly candidates: readonly string[];
};

/** Calls of one sort that Observe let through and Enforce would have refused. */
export type ObservedCalls = {
  readonly agent_id: string;
  readonly agent_name: string;
  readonly origin: Origin;
  readonly capability: string;
  readonly calls: number;
  readonly last_at: string;
};

export type EnforcePreview = {
  readonly days: number;
  readonly observed: readonly ObservedCalls[];
  /** Waiting actions that could no longer be approved. */
  readonly pending: number;
};

export type CoverageRow = {
  readonly capability: string;
  readonly label: string;
  readonly outside: 'allowed' | 'recorded' | 'refused';
  /** `bounded` works where a contract covers it. */
  readonly inside: 'internal' | 'bounded' | 'refused';
};

export type AgentCoverage = {
  readonly agent_id: string;
  readonly agent_name: string;
  readonly grants: OrdinaryGrants;
  readonly rows: readonly CoverageRow[];
};
