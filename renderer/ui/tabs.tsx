import './tabs.css';
import { useId, type KeyboardEvent, type ReactNode } from 'react';
import type { ChoiceProps } from './field.tsx';

type Props<Value> = ChoiceProps<Value> & { readonly label: string };

const STEPS: Readonly<Record<string, number>> = { ArrowLeft: -1, ArrowRight: 1 };

/** `children` is the panel of the chosen tab. */
export function Tabs<Value extends string>({
  label,
  value,
  options,
  onChange,
  children,
}: Props<Value> & { readonly children: ReactNode }): ReactNode {
  const id = useId();

  function onKeyDown(event: KeyboardEvent): void {
    const step = STEPS[event.key];
    const index = options.findIndex((option) => option.value === value);
    const next = step && options.at((index + step) % options.length);
    if (!next) return;
    onChange(next.value);
    document.getElementById(`${id}-${next.value}`)?.focus();
  }

  return (
    <div className="tabs">
      <div role="tablist" aria-label={label}>
        {options.map((option) => (
          <button
            key={option.value}
            id={`${id}-${option.value}`}
            type="button"
            role="tab"
            aria-selected={option.value === value}
            aria-controls={id}
            tabIndex={option.value === value ? 0 : -1}
            onKeyDown={onKeyDown}
            onClick={() => onChange(option.value)}
          >
            {option.label}
          </button>
        ))}
      </div>
      <div id={id} role="tabpanel" aria-labelledby={`${id}-${value}`}>
        {children}
      </div>
    </div>
  );
}

/** A small either-or choice, such as split or unified. */
export function Segmented<Value extends string>({
  label,
  value,
  options,
  onChange,
}: Props<Value>): ReactNode {
  const name = useId();
  return (
    <div className="segmented" role="radiogroup" aria-label={label}>
      {options.map((option) => (
        <label key={option.value}>
          <input
            type="radio"
            name={name}
            checked={option.value === value}
            onChange={() => onChange(option.value)}
          />
          {option.label}
        </label>
      ))}
    </div>
  );
}
