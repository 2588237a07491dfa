import '../../ui/tool-list.css';
import { Braces, Trash2 } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import {
  declaredCapabilitySchema,
  type DeclaredCapability,
} from '../../../shared/providers/host/capabilities.ts';
import { useCall, useCommand } from '../../bridge.ts';
import { Button, Card, FormDialog, IconButton, Select, Text, TextField } from '../../ui/index.ts';

const APPROVALS = [
  { value: 'ask', label: 'Ask each time' },
  { value: 'allow', label: 'Allow without asking' },
] as const;

/** Valid capability ids from recently refused proposals, offered as suggestions to declare. */
function useRequestedCapabilities(declared: readonly DeclaredCapability[]): string[] {
  const refused = useCall('history.page', { filter: { status: 'refused' } }).data?.actions ?? [];
  const names = refused
    .filter(({ ending }) => ending?.code === 'unknown_capability')
    .map(({ capability }) => capability);
  return [...new Set(names)].filter(
    (name) =>
      declaredCapabilitySchema.shape.id.safeParse(name).success && !declared.some(({ id }) => id === name),
  );
}

export function CapabilitiesCard(): ReactNode {
  const declared = useCall('classes.list').data ?? [];
  const requestedIds = useRequestedCapabilities(declared);
  const updateClass = useCommand('classes.update');
  const remove = useCommand('classes.remove');
  const [declaring, setDeclaring] = useState<string | null>(null);

  return (
    <Card
      title="Declared classes"
      icon={Braces}
      description="Functions that an agent runs itself once you agree. It can ask only for those declared here."
      actions={<Button onClick={() => setDeclaring('')}>Declare a class…</Button>}
    >
      {declared.length + requestedIds.length > 0 && (
        <ul className="plain-list tool-rows">
          {declared.map((one) => (
            <li key={one.id} className="row">
              <div className="grow">
                <Text>{one.label}</Text>
                <p className="mono muted">{one.id}</p>
              </div>
              <div className="tool-choice">
                <Select
                  hideLabel
                  label={`Approval for ${one.id}`}
                  value={one.approval}
                  options={APPROVALS}
                  onChange={(approval) => updateClass.mutate({ ...one, approval })}
                />
              </div>
              <IconButton
                icon={Trash2}
                label={`Remove ${one.id}`}
                onClick={() => remove.mutate({ id: one.id })}
              />
            </li>
          ))}
          {requestedIds.map((id) => (
            <li key={id} className="row">
              <p className="grow muted">
                An agent asked for <Text mono>{id}</Text> and was refused.
              </p>
              <Button small aria-label={`Declare ${id}`} onClick={() => setDeclaring(id)}>
                Declare…
              </Button>
            </li>
          ))}
        </ul>
      )}
      {declaring !== null && <DeclareDialog suggested={declaring} onClose={() => setDeclaring(null)} />}
    </Card>
  );
}

function suggestLabel(id: string): string {
  const words = id.slice(id.lastIndexOf('.') + 1).replaceAll('_', ' ');
  return words.charAt(0).toUpperCase() + words.slice(1);
}

function DeclareDialog({
  suggested,
  onClose,
}: {
  readonly suggested: string;
  readonly onClose: () => void;
}): ReactNode {
  const [id, setId] = useState(suggested);
  const [typedLabel, setLabel] = useState<string | null>(null);
  const [approval, setApproval] = useState<DeclaredCapability['approval']>('ask');
  const [validationError, setValidationError] = useState<string>();
  const declare = useCommand('classes.declare', { onSuccess: onClose, inlineError: true });
  const label = typedLabel ?? suggestLabel(id);

  function submitForm(): void {
    const { error } = declaredCapabilitySchema.shape.id.safeParse(id);
    setValidationError(error && `${error.issues[0]?.message}.`);
    if (!error) declare.mutate({ id, label, approval });
  }

  return (
    <FormDialog
      title="Declare a class"
      onClose={onClose}
      onSubmit={submitForm}
      submit="Declare"
      command={declare}
    >
      <TextField
        mono
        required
        label="Class"
        placeholder="billing.refund"
        hint="The name that the agent gives to guard()."
        error={validationError}
        value={id}
        onChange={setId}
      />
      <TextField
        required
        maxLength={80}
        label="Headline"
        placeholder="Refund an order"
        hint="What its requests are called in the Inbox."
        value={label}
        onChange={setLabel}
      />
      <Select label="Approval" value={approval} options={APPROVALS} onChange={setApproval} />
    </FormDialog>
  );
}
