import '../../ui/tool-list.css';
import { useState, type ReactNode } from 'react';
import { PROGRAM_NAMES, type Program, type ProgramState } from '../../../shared/setup/setup.ts';
import { useCall } from '../../bridge.ts';
import { Badge, Button, Dialog, Loaded } from '../../ui/index.ts';
import { ConnectedDialog } from './connected-dialog.tsx';
import { SetupDialog } from './setup-dialog.tsx';

interface Props {
  readonly initialProgram?: Program;
  readonly onClose: () => void;
}

/** Choose a program, see what would be written, then test, repair or undo it. */
export function ConnectAgentDialog({ initialProgram, onClose }: Props): ReactNode {
  const programs = useCall('setup.list');
  const [chosen, choose] = useState(initialProgram ?? null);
  const state = programs.data?.find(({ program }) => program === chosen);
  const steps = { onClose, onBack: () => choose(null) };
  if (state?.agent_id) return <ConnectedDialog state={state} {...steps} />;
  if (state) return <SetupDialog program={state.program} {...steps} />;

  return (
    <Dialog title="Connect an agent" onClose={onClose}>
      <p className="muted">You see each change to a program’s configuration first, and can undo it here.</p>
      <Loaded query={programs}>
        {(states) => (
          <ul className="plain-list tool-rows">
            {states.map((row) => (
              <ProgramRow key={row.program} state={row} onChoose={choose} />
            ))}
          </ul>
        )}
      </Loaded>
      <p className="small muted">
        For a script or an agent of your own, run <code>countersign pair</code> and confirm its code here. An
        agent that holds credentials of its own can still go around Countersign.
      </p>
    </Dialog>
  );
}

function ProgramRow({
  state,
  onChoose,
}: {
  readonly state: ProgramState;
  readonly onChoose: (program: Program) => void;
}): ReactNode {
  const { program, set_up_with } = state;
  const { action, badge } = describeState(state);
  return (
    <li className="row">
      <span className="grow medium">{PROGRAM_NAMES[program]}</span>
      {badge}
      <Button
        small
        aria-label={`${action} ${PROGRAM_NAMES[program]}`}
        onClick={() => onChoose(set_up_with ?? program)}
      >
        {action}…
      </Button>
    </li>
  );
}

function describeState({ agent_id, set_up_with, problem }: ProgramState): {
  action: string;
  badge?: ReactNode;
} {
  if (set_up_with) return { action: 'Show', badge: <Badge>Same as {PROGRAM_NAMES[set_up_with]}</Badge> };
  if (problem === 'revoked') return { action: 'Remove', badge: <Badge tone="danger">Revoked</Badge> };
  if (problem) return { action: 'Repair', badge: <Badge tone="warning">Out of date</Badge> };
  return agent_id
    ? { action: 'Test or undo', badge: <Badge tone="success">Set up</Badge> }
    : { action: 'Set up' };
}
