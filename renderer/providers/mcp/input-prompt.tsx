import { useState, type ReactNode } from 'react';
import {
  listInputFields,
  toInputContent,
  type FieldValue,
  type InputField,
} from '../../../shared/providers/mcp/input-form.ts';
import type { InputRequest } from '../../../shared/providers/mcp/input-requests.ts';
import { truncateToLine } from '../../../shared/text/arguments.ts';
import { markHiddenCharacters } from '../../../shared/text/hidden.ts';
import { createCodeRow } from '../../action/code-row.tsx';
import { useCall, useCommand } from '../../bridge.ts';
import {
  Button,
  Callout,
  Checkbox,
  Dialog,
  ErrorNote,
  KeyValues,
  Select,
  Text,
  TextField,
} from '../../ui/index.ts';

export function InputPrompt({ requests }: { readonly requests: readonly InputRequest[] }): ReactNode {
  // By id, so that the dialog closes when its request ends, and never shows the next one in its place.
  const [openId, setOpenId] = useState<string>();
  const openRequest = requests.find(({ id }) => id === openId);
  const [first] = requests;
  if (!first) return null;
  return (
    <>
      <Callout
        banner
        role="status"
        actions={
          <Button small onClick={() => setOpenId(first.id)}>
            Answer…
          </Button>
        }
      >
        <strong>{first.server}</strong> asks for input{requests.length > 1 && ` (1 of ${requests.length})`}:{' '}
        <Text>{truncateToLine(first.params.message)}</Text>
      </Callout>
      {openRequest && <InputDialog key={openId} request={openRequest} onClose={() => setOpenId(undefined)} />}
    </>
  );
}

function InputDialog({
  request: { id, server, params, execution_ids },
  onClose,
}: {
  readonly request: InputRequest;
  readonly onClose: () => void;
}): ReactNode {
  const [values, setValues] = useState<ReadonlyMap<string, FieldValue>>(new Map());
  const answer = useCommand('servers.answer-input-request', { onSuccess: onClose, inlineError: true });
  const fields = params.mode === 'url' ? [] : listInputFields(params.requestedSchema);
  const url = params.mode === 'url' ? new URL(params.url) : undefined;
  return (
    <Dialog
      wide
      title={`${server} asks for input`}
      onClose={onClose}
      onSubmit={() =>
        answer.mutate({ id, response: { action: 'accept', content: toInputContent(fields, values) } })
      }
      footer={
        <>
          <Button onClick={() => answer.mutate({ id, response: { action: 'decline' } })}>Decline</Button>
          <Button type="submit" variant="primary" busy={answer.isPending}>
            {url ? 'Open in the browser' : `Send to ${server}`}
          </Button>
        </>
      }
    >
      <div className="well">
        <Text block>{params.message}</Text>
      </div>
      <KeyValues
        rows={[
          [
            execution_ids.length > 1 ? 'During one of' : 'During',
            execution_ids.map((actionId) => <CallSummary key={actionId} id={actionId} />),
          ],
          ...(url ? [createCodeRow('Host', url.host), createCodeRow('Address', url.href)] : []),
        ]}
      />
      {fields.length > 0 && (
        <p className="small muted">
          The server can pass your response on to the agent. Do not enter a password or a key.
        </p>
      )}
      {fields.map((field) => (
        <FieldControl
          key={field.name}
          field={field}
          value={values.get(field.name) ?? field.initialValue}
          onChange={(value) => setValues(new Map(values).set(field.name, value))}
        />
      ))}
      <ErrorNote error={answer.error} />
    </Dialog>
  );
}

function CallSummary({ id }: { readonly id: string }): ReactNode {
  const action = useCall('actions.detail', { id }).data;
  return action && <Text block>{`${action.agent_name}: ${action.title}`}</Text>;
}

interface FieldControlProps {
  readonly field: InputField;
  readonly value: FieldValue;
  readonly onChange: (value: FieldValue) => void;
}

function FieldControl({ field, value, onChange }: FieldControlProps): ReactNode {
  const label = markHiddenCharacters(field.label);
  const hint = field.description && <Text>{field.description}</Text>;
  const options = field.options?.map((option) => ({ ...option, label: markHiddenCharacters(option.label) }));
  if (typeof value === 'boolean')
    return <Checkbox label={label} hint={hint} checked={value} onChange={onChange} />;
  if (typeof value === 'string') {
    const props = {
      label: field.isRequired ? `${label} (required)` : label,
      hint,
      value,
      onChange,
      required: field.isRequired,
    };
    return options ? (
      <Select {...props} options={[{ value: '', label: 'Not chosen' }, ...options]} />
    ) : (
      <TextField {...props} />
    );
  }
  return (
    <fieldset className="stack-tight">
      <legend className="field-label">{label}</legend>
      <div className="row wrap">
        {options?.map((option) => (
          <Checkbox
            key={option.value}
            label={option.label}
            checked={value.includes(option.value)}
            onChange={(isChecked) =>
              onChange(isChecked ? [...value, option.value] : value.filter((other) => other !== option.value))
            }
          />
        ))}
      </div>
      {hint && <p className="small muted">{hint}</p>}
    </fieldset>
  );
}
