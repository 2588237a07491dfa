import './field.css';
import { useId, type ComponentProps, type ReactNode } from 'react';

interface LabelProps {
  readonly label: ReactNode;
  readonly hideLabel?: boolean;
  readonly hint?: ReactNode;
  readonly error?: string | null;
}

type NativeProps<Tag extends 'input' | 'textarea' | 'select'> = Omit<
  ComponentProps<Tag>,
  'value' | 'onChange' | 'className' | 'id'
>;

interface EditableProps extends LabelProps {
  readonly value: string;
  readonly onChange: (value: string) => void;
  readonly mono?: boolean;
}

interface ControlAttributes {
  readonly id: string;
  readonly 'aria-describedby'?: string;
  readonly 'aria-invalid': boolean;
}

function Field({
  label,
  hideLabel,
  hint,
  error,
  children,
}: LabelProps & { readonly children: (controlAttributes: ControlAttributes) => ReactNode }): ReactNode {
  const id = useId();
  const note = error || hint;
  return (
    <div className="field">
      <label htmlFor={id} className={hideLabel ? 'visually-hidden' : 'field-label'}>
        {label}
      </label>
      {children({ id, 'aria-describedby': note ? `${id}-note` : undefined, 'aria-invalid': Boolean(error) })}
      {note && (
        <p
          id={`${id}-note`}
          className="small toned"
          data-tone={error ? 'danger' : 'neutral'}
          role={error ? 'alert' : undefined}
        >
          {note}
        </p>
      )}
    </div>
  );
}

export function TextField({
  label,
  hideLabel,
  hint,
  error,
  onChange,
  mono,
  ...rest
}: EditableProps & NativeProps<'input'>): ReactNode {
  return (
    <Field {...{ label, hideLabel, hint, error }}>
      {(controlAttributes) => (
        <input
          className={mono ? 'control mono' : 'control'}
          spellCheck={false}
          onChange={(event) => onChange(event.target.value)}
          {...controlAttributes}
          {...rest}
        />
      )}
    </Field>
  );
}

export function TextArea({
  label,
  hideLabel,
  hint,
  error,
  onChange,
  mono,
  ...rest
}: EditableProps & NativeProps<'textarea'>): ReactNode {
  return (
    <Field {...{ label, hideLabel, hint, error }}>
      {(controlAttributes) => (
        <textarea
          className={mono ? 'control mono' : 'control'}
          rows={3}
          onChange={(event) => onChange(event.target.value)}
          {...controlAttributes}
          {...rest}
        />
      )}
    </Field>
  );
}

export interface Choice<Value> {
  readonly value: Value;
  readonly label: string;
}

export interface ChoiceProps<Value> {
  readonly value: Value;
  readonly options: readonly Choice<Value>[];
  readonly onChange: (value: Value) => void;
}

export function Select<Value extends string | number>({
  label,
  hideLabel,
  hint,
  error,
  options,
  onChange,
  ...rest
}: LabelProps & ChoiceProps<Value> & NativeProps<'select'>): ReactNode {
  function selectOption(index: number): void {
    const option = options[index];
    if (option) onChange(option.value);
  }
  return (
    <Field {...{ label, hideLabel, hint, error }}>
      {(controlAttributes) => (
        <select
          className="control"
          onChange={(event) => selectOption(event.target.selectedIndex)}
          {...controlAttributes}
          {...rest}
        >
          {options.map((option) => (
            <option key={option.value} value={option.value}>
              {option.label}
            </option>
          ))}
        </select>
      )}
    </Field>
  );
}

interface ToggleProps extends Omit<LabelProps, 'error'> {
  readonly checked: boolean;
  readonly onChange: (checked: boolean) => void;
  readonly disabled?: boolean;
}

function Toggle({
  role,
  label,
  hideLabel,
  hint,
  onChange,
  ...rest
}: ToggleProps & { readonly role?: 'switch' }): ReactNode {
  const id = useId();
  return (
    <div className={role ?? 'checkbox'}>
      <input
        id={id}
        type="checkbox"
        role={role}
        aria-describedby={hint ? `${id}-hint` : undefined}
        onChange={(event) => onChange(event.target.checked)}
        {...rest}
      />
      <div className={hideLabel ? 'visually-hidden' : 'grow'}>
        <label htmlFor={id}>{label}</label>
        {hint && (
          <p id={`${id}-hint`} className="small muted">
            {hint}
          </p>
        )}
      </div>
    </div>
  );
}

/** A choice in a form that is saved later. */
export function Checkbox(props: ToggleProps): ReactNode {
  return <Toggle {...props} />;
}

/** A setting that takes effect at once. */
export function Switch(props: ToggleProps): ReactNode {
  return <Toggle role="switch" {...props} />;
}
