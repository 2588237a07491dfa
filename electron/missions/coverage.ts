/** What works where, from each agent's actual grants, and what Enforce would stop. */
import { grantsCapability } from '../../shared/agents/agent.ts';
import type { CapabilityInfo } from '../../shared/capabilities/capability.ts';
import type { AgentCoverage, CoverageRow, EnforcePreview } from '../../shared/policy/workspace-policy.ts';
import { findContractCapability, findProviderDescriptor } from '../../shared/providers/index.ts';
import { getAgentName, type MissionContext } from './context.ts';

type CoverageContext = MissionContext<'actions' | 'agents' | 'internalTools' | 'mode' | 'registry'>;

const PREVIEW_DAYS = 30;
const OUTSIDE = { legacy: 'allowed', observe: 'recorded', enforce: 'refused' } as const;

export function listCoverage(context: CoverageContext): AgentCoverage[] {
  const rows = context.registry
    .listProviders()
    .map(({ capability }) => createCoverageRow(context, capability));
  return context.agents
    .list()
    .filter((agent) => agent.status !== 'revoked')
    .map(({ id, name, grants }) => ({
      agent_id: id,
      agent_name: name,
      grants,
      rows: rows
        .filter(({ capability }) => grantsCapability(grants, capability))
        .filter(({ capability }) => findProviderDescriptor(capability)?.isUsableWith?.(grants) ?? true),
    }));
}

function createCoverageRow(
  { internalTools, mode }: MissionContext<'internalTools' | 'mode'>,
  { id, label }: CapabilityInfo,
): CoverageRow {
  if (internalTools.has(id)) return { capability: id, label, outside: 'allowed', inside: 'internal' };
  return {
    capability: id,
    label,
    outside: OUTSIDE[mode.get()],
    inside: findContractCapability(id) ? 'bounded' : 'refused',
  };
}

export function previewEnforceMode(context: CoverageContext): EnforcePreview {
  const { mode, internalTools, actions, agents } = context;
  const wouldBeRefused = ({ agent_id, capability }: { agent_id: string; capability: string }): boolean =>
    !internalTools.has(capability) && agents.get(agent_id)?.status !== 'revoked';
  return {
    days: PREVIEW_DAYS,
    observed: mode
      .listObservedCalls(PREVIEW_DAYS)
      .filter(wouldBeRefused)
      .map((calls) => ({ ...calls, agent_name: getAgentName(context, calls.agent_id) })),
    pending: actions
      .listUnsettled()
      .filter((action) => action.mission_id === null && action.admitted_at === null && wouldBeRefused(action))
      .length,
  };
}
