import { Bot, Plus } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Agent } from '../../shared/agents/agent.ts';
import { PROGRAM_NAMES, programSchema } from '../../shared/setup/setup.ts';
import { useCall } from '../bridge.ts';
import { navigateTo, useRoute } from '../navigation.ts';
import { RunsCard } from '../runs/runs-card.tsx';
import { ConnectAgentDialog } from './setup/connect-agent.tsx';
import { describeProblem } from './setup/setup-problems.ts';
import {
  Button,
  Callout,
  Disclosure,
  EmptyState,
  formatPlural,
  Loaded,
  Page,
  Text,
  Time,
} from '../ui/index.ts';
import { AgentCard } from './agent-card.tsx';
import { SessionsCard } from './sessions-card.tsx';

function Pairings(): ReactNode {
  return useCall('pairing.list').data?.map(({ id, name, code }) => (
    <Callout
      key={id}
      actions={
        <Button small onClick={() => navigateTo('inbox', id)}>
          Review
        </Button>
      }
    >
      “<Text>{name}</Text>” asks to pair, with the code {code}.
    </Callout>
  ));
}

function SetupProblems(): ReactNode {
  return useCall('setup.list')
    .data?.filter(({ problem }) => problem)
    .map((state) => (
      <Callout
        key={state.program}
        tone="warning"
        title={PROGRAM_NAMES[state.program]}
        actions={
          <Button small onClick={() => navigateTo('agents', `connect/${state.program}`)}>
            {state.problem === 'revoked' ? 'Remove…' : 'Repair…'}
          </Button>
        }
      >
        {describeProblem(state)}
      </Callout>
    ));
}

function RevokedAgents({ agents }: { readonly agents: readonly Agent[] }): ReactNode {
  if (agents.length === 0) return null;
  return (
    <Disclosure title={formatPlural(agents.length, 'revoked agent')}>
      <ul>
        {agents.map(({ id, name, created_at }) => (
          <li key={id}>
            <Text>{name}</Text>, paired <Time value={created_at} />
          </li>
        ))}
      </ul>
    </Disclosure>
  );
}

export function AgentsScreen(): ReactNode {
  const [dialog, program] = useRoute().id?.split('/') ?? [];
  const agents = useCall('agents.list');
  return (
    <Page
      title="Agents"
      actions={
        <Button variant="primary" icon={Plus} onClick={() => navigateTo('agents', 'connect')}>
          Connect an agent…
        </Button>
      }
    >
      <Pairings />
      <SetupProblems />
      <RunsCard />
      <Loaded query={agents}>
        {(all) => {
          const activeAgents = all.filter(({ status }) => status !== 'revoked');
          return (
            <>
              {activeAgents.map((agent) => (
                <AgentCard key={agent.id} agent={agent} />
              ))}
              {activeAgents.length === 0 && (
                <EmptyState icon={Bot} title="No agent is connected">
                  Connect one above, or run <code>countersign pair</code> in a terminal and confirm its code
                  here.
                </EmptyState>
              )}
              <RevokedAgents agents={all.filter(({ status }) => status === 'revoked')} />
            </>
          );
        }}
      </Loaded>
      <SessionsCard />
      <Callout tone="neutral" title="Countersign covers only what goes through it">
        An agent that is not confined can use your shell, your browser and any credential that it finds, and
        nothing of that is recorded here. Start it with <code>countersign run</code>, and keep your
        credentials under Connections.
      </Callout>
      {dialog === 'connect' && (
        <ConnectAgentDialog
          initialProgram={programSchema.safeParse(program).data}
          onClose={() => navigateTo('agents')}
        />
      )}
    </Page>
  );
}
