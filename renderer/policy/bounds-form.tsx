/** The form for the bounds of any capability, generated from its descriptor. */
import './bounds-form.css';
import type { ReactNode } from 'react';
import type { BoundDescriptor, FormField } from '../../shared/policy/bound.ts';
import { Checkbox, TextArea, TextField } from '../ui/index.ts';
import {
  findFieldError,
  listFormFields,
  type BoundsFormState,
  type FieldTexts,
} from './bounds-form-state.ts';
import { ConditionFields } from './condition-fields.tsx';
import { BLANK_CONDITION } from './condition-form.ts';
import { EditableList, type Editing } from './editable-list.tsx';

const MULTILINE_KINDS: ReadonlySet<FormField['kind']> = new Set([
  'content',
  'lines',
  'patterns',
  'paths',
  'commands',
]);
const COMMANDS_HINT = 'One on each line. A final * matches any further arguments.';

type FieldProps = Editing<string> & { readonly field: FormField };

function ChoicesField({ field: { label, options = [] }, value, onChange }: FieldProps): ReactNode {
  const selected = new Set(value.split('\n').filter(Boolean));
  return (
    <fieldset className="bounds-choices">
      <legend className="field-label">{label}</legend>
      {options.map((option) => (
        <Checkbox
          key={option.value}
          label={option.label}
          checked={selected.has(option.value)}
          onChange={() => onChange([...selected.symmetricDifference(new Set([option.value]))].join('\n'))}
        />
      ))}
    </fieldset>
  );
}

function TextBoundField({ field, value, onChange }: FieldProps): ReactNode {
  const { kind, label, placeholder, required } = field;
  const props = { label, placeholder, required, mono: true, value, onChange };
  if (!MULTILINE_KINDS.has(kind))
    return <TextField {...(kind === 'number' && { type: 'number', min: 0 })} {...props} />;
  const error = findFieldError(field, value);
  return (
    <TextArea
      // An invalid control prevents its form from being submitted.
      ref={(element) => element?.setCustomValidity(error ?? '')}
      data-kind={kind}
      rows={1}
      spellCheck={false}
      hint={kind === 'commands' && COMMANDS_HINT}
      error={error}
      {...props}
    />
  );
}

export function Fields({
  fields,
  value,
  onChange,
}: Editing<FieldTexts> & { readonly fields: readonly FormField[] }): ReactNode {
  return (
    <div className="columns bounds-fields">
      {fields.map((field) => {
        const View = field.kind === 'choices' ? ChoicesField : TextBoundField;
        return (
          <View
            key={field.name}
            field={field}
            value={value[field.name] ?? ''}
            onChange={(text) => onChange({ ...value, [field.name]: text })}
          />
        );
      })}
    </div>
  );
}

export function BoundsForm({
  bounds,
  value: state,
  onChange,
}: Editing<BoundsFormState> & { readonly bounds: readonly BoundDescriptor[] }): ReactNode {
  return (
    <>
      <Fields
        fields={bounds.flatMap(listFormFields)}
        value={state.fields}
        onChange={(fields) => onChange({ ...state, fields })}
      />
      {bounds.some(({ form }) => form?.kind === 'conditions') && (
        <EditableList
          noun="condition on an argument"
          newItem={BLANK_CONDITION}
          value={state.conditions ?? []}
          onChange={(conditions) => onChange({ ...state, conditions })}
        >
          {(editing) => <ConditionFields {...editing} />}
        </EditableList>
      )}
      {bounds.some(({ form }) => form?.kind === 'pins') && (
        <EditableList
          noun="pinned file"
          newItem={{ path: '', content: '' }}
          value={state.pins}
          onChange={(pins) => onChange({ ...state, pins })}
        >
          {({ value: pin, onChange: setPin }) => (
            <>
              <TextField
                label="File"
                mono
                required
                value={pin.path}
                onChange={(path) => setPin({ ...pin, path })}
              />
              <TextArea
                label="Exact content"
                mono
                value={pin.content}
                onChange={(content) => setPin({ ...pin, content })}
              />
            </>
          )}
        </EditableList>
      )}
    </>
  );
}
