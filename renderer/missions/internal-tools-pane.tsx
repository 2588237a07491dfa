import { useState, type ReactNode } from 'react';
import {
  INTERNAL_KINDS,
  type InternalKind,
  type InternalToolTable,
} from '../../shared/policy/workspace-policy.ts';
import { markHiddenCharacters } from '../../shared/text/hidden.ts';
import { useCall, useCommand } from '../bridge.ts';
import { Button, Callout, Loaded, Pane, Section, Select, Text } from '../ui/index.ts';

const KIND_WORDS: Readonly<Record<InternalKind, string>> = {
  memory: 'Memory',
  team_read: 'Team read',
  coordination: 'Coordination',
  computation: 'Pure computation',
};
const KINDS = INTERNAL_KINDS.map((value) => ({ value, label: KIND_WORDS[value] }));

function Table({ tools }: Pick<InternalToolTable, 'tools'>): ReactNode {
  const set = useCommand('missions.set-internal-tool');
  return (
    <table className="table">
      <thead>
        <tr>
          <th>Tool</th>
          <th>Kind</th>
          <th>
            <span className="visually-hidden">Change</span>
          </th>
        </tr>
      </thead>
      <tbody>
        {tools.map(({ capability, kind, built_in }) => (
          <tr key={capability}>
            <th scope="row">
              <Text mono>{capability}</Text>
            </th>
            <td>{KIND_WORDS[kind]}</td>
            <td>
              {built_in ? (
                <span className="muted">Built in</span>
              ) : (
                <Button
                  small
                  aria-label={`Remove ${markHiddenCharacters(capability)}`}
                  onClick={() => set.mutate({ capability, kind: null })}
                >
                  Remove
                </Button>
              )}
            </td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}

function AddTool({ candidates }: Pick<InternalToolTable, 'candidates'>): ReactNode {
  const [chosen, setChosen] = useState('');
  const [kind, setKind] = useState<InternalKind>('memory');
  const set = useCommand('missions.set-internal-tool', { onSuccess: () => setChosen('') });
  const options = candidates.map((value) => ({ value, label: markHiddenCharacters(value) }));
  return (
    <Section title="Add a tool">
      <p className="muted">
        MCP tools and the classes that agents run themselves can be added. Both are set up under Connections.
      </p>
      <div className="columns">
        <Select
          label="Tool"
          options={[{ value: '', label: 'Choose…' }, ...options]}
          value={chosen}
          onChange={setChosen}
        />
        <Select label="Kind" options={KINDS} value={kind} onChange={setKind} />
      </div>
      {chosen !== '' && (
        <Callout tone="warning">
          No contract bounds an internal tool, and no write limit counts it. Add only one that changes nothing
          outside the agents’ own work.
        </Callout>
      )}
      <div>
        <Button
          disabled={chosen === ''}
          busy={set.isPending}
          onClick={() => set.mutate({ capability: chosen, kind })}
        >
          Add to the table
        </Button>
      </div>
    </Section>
  );
}

export function InternalToolsPane(): ReactNode {
  return (
    <Pane label="Internal tools">
      <div className="stack-tight">
        <h2 className="headline">Internal tools</h2>
        <p className="muted">
          These work inside every mission, and outside one under Enforce. An agent still needs its ordinary
          grant for each, and a tool that asks still asks.
        </p>
      </div>
      <Loaded query={useCall('missions.internal-tools')}>
        {({ tools, candidates }) => (
          <>
            <Table tools={tools} />
            <AddTool candidates={candidates} />
          </>
        )}
      </Loaded>
    </Pane>
  );
}
