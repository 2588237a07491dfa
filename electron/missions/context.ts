import type { ActionRecord, Ending } from '../../shared/actions/action.ts';
import type { Agent } from '../../shared/agents/agent.ts';
import type { VaultPort } from '../custody/vault.ts';
import type { Provider } from '../providers/provider.ts';
import type { ObservedCallStore } from '../store/observed-calls.ts';
import type { ActionStore } from '../store/actions.ts';
import type { InternalTools } from '../policy/internal-tools.ts';
import type { ModeSetting } from '../policy/mode.ts';
import type { MissionStore } from './store.ts';

/** The dependencies that the workspace provides to missions. */
export interface MissionPorts {
  readonly vault: VaultPort<
    'accounts' | 'signer' | 'custody' | 'now' | 'openRecordSet' | 'openConnection' | 'onChange'
  >;
  readonly observedCalls: ObservedCallStore;
  readonly actions: ActionStore;
  readonly agents: { get(id: string): Agent | undefined; list(): readonly Agent[] };
  readonly registry: {
    findProvider(capability: string): Provider | undefined;
    listProviders(): readonly Provider[];
  };
  /** Throws while the agent, or the whole workspace, is paused or on hold. */
  readonly checkNotHeld: (agent: Agent) => void;
  /** Ends the matching unexecuted actions, inside the transaction under way. */
  readonly revoke: (matches: (action: ActionRecord) => boolean, ending: Ending) => void;
  readonly attention: (attention: { kind: 'mission'; id: string; title: string; agent_name: string }) => void;
}

export interface MissionServices extends MissionPorts {
  readonly store: MissionStore;
  readonly internalTools: InternalTools;
  readonly mode: ModeSetting;
}

/** The services that one function or class uses. */
export type MissionContext<Name extends keyof MissionServices> = Pick<MissionServices, Name>;

export function getAgentName({ agents }: MissionContext<'agents'>, id: string): string {
  return agents.get(id)?.name ?? id;
}
