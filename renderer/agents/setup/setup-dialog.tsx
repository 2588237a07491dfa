import { useState, type ReactNode } from 'react';
import { DEFAULT_GRANTS, ordinaryGrantsSchema } from '../../../shared/agents/agent.ts';
import { HOOK_PROGRAM_NAMES, PROGRAM_NAMES, type Program } from '../../../shared/setup/setup.ts';
import { GrantsEditor, ProviderGrants } from '../grants-editor.tsx';
import { useCall, useCommand } from '../../bridge.ts';
import { Button, Checkbox, Dialog, Disclosure, ErrorNote, formatPlural, TextField } from '../../ui/index.ts';
import { SetupChanges } from './setup-changes.tsx';

interface Props {
  readonly program: Program;
  readonly onBack: () => void;
  readonly onClose: () => void;
}

export function SetupDialog({ program, onBack, onClose }: Props): ReactNode {
  const [name, setName] = useState(program === 'other' ? 'MCP client' : PROGRAM_NAMES[program]);
  const [grants, setGrants] = useState(DEFAULT_GRANTS);
  const [hook, setHook] = useState(false);
  const apply = useCommand('setup.apply', { inlineError: true });
  const plan = useCall('setup.plan', { program, hook });
  const applying = apply.isPending || apply.isSuccess;

  return (
    <Dialog
      wide
      title={program === 'other' ? 'Set up another MCP client' : `Set up ${PROGRAM_NAMES[program]}`}
      onClose={onClose}
      onSubmit={() =>
        ordinaryGrantsSchema.safeParse(grants).success && apply.mutate({ program, hook, name, grants })
      }
      footer={
        <>
          <Button onClick={onBack}>Back</Button>
          <Button type="submit" variant="primary" disabled={!plan.isSuccess} busy={applying}>
            {program === 'other' ? 'Pair' : 'Pair and write'}
          </Button>
        </>
      }
    >
      <ErrorNote error={!applying && (apply.error ?? plan.error)} />
      <TextField required maxLength={80} label="Name in the Inbox" value={name} onChange={setName} />
      <ProviderGrants value={grants} onChange={setGrants} />
      <Disclosure
        title={`What it may ask for (${grants.capabilities.includes('*') ? 'any kind of action' : formatPlural(grants.capabilities.length, 'kind of action', 'kinds of action')})`}
      >
        <GrantsEditor hideProviderGrants value={grants} onChange={setGrants} />
      </Disclosure>
      {HOOK_PROGRAM_NAMES.some((name) => name === program) && (
        <Checkbox
          label="Also send its commands and file edits to the Inbox"
          hint="Its web fetches come too. All are then denied whenever Countersign is not running."
          checked={hook}
          onChange={setHook}
        />
      )}
      {plan.data && <SetupChanges plan={plan.data} />}
    </Dialog>
  );
}
