import type { ReactNode } from 'react';
import type { AgentCoverage, CoverageRow } from '../../shared/policy/workspace-policy.ts';
import { useCall } from '../bridge.ts';
import { Badge, Callout, Loaded, Pane, Section, Text, type Tone } from '../ui/index.ts';

const WORDS: Readonly<Record<CoverageRow['inside' | 'outside'], readonly [label: string, tone: Tone]>> = {
  allowed: ['Works', 'success'],
  recorded: ['Works, noted', 'success'],
  internal: ['Works, internal', 'success'],
  bounded: ['Within bounds', 'info'],
  refused: ['Refused', 'neutral'],
};

function AgentTable({ agent_name, grants: { repositories }, rows }: AgentCoverage): ReactNode {
  return (
    <Section title={<Text>{agent_name}</Text>}>
      {repositories.length > 0 && (
        <p className="muted">
          Repositories: {repositories.includes('*') ? 'any' : <Text mono>{repositories.join(', ')}</Text>}
        </p>
      )}
      {rows.length === 0 ? (
        <p className="muted">It has no grants.</p>
      ) : (
        <table className="table mission-coverage">
          <thead>
            <tr>
              <th>Granted</th>
              <th>Outside a mission</th>
              <th>Inside a mission</th>
            </tr>
          </thead>
          <tbody>
            {rows.map(({ capability, label, outside, inside }) => (
              <tr key={capability}>
                <th scope="row">
                  <Text>{label}</Text>
                </th>
                {[WORDS[outside], WORDS[inside]].map(([words, tone], index) => (
                  <td key={index}>
                    <Badge tone={tone}>{words}</Badge>
                  </td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      )}
    </Section>
  );
}

export function CoveragePane(): ReactNode {
  return (
    <Pane label="Coverage">
      <div className="stack-tight">
        <h2 className="headline">Coverage</h2>
        <p className="muted">
          Where each agent’s actual grants work. What works may still ask for your click.
        </p>
      </div>
      <Callout tone="neutral">
        Only calls made through Countersign are covered. An agent that holds a credential of its own can go
        around it.
      </Callout>
      <Loaded query={useCall('missions.coverage')}>
        {(agents) =>
          agents.length === 0 ? (
            <p className="muted">No agent is paired yet.</p>
          ) : (
            agents.map((agent) => <AgentTable key={agent.agent_id} {...agent} />)
          )
        }
      </Loaded>
    </Pane>
  );
}
