import type { ReactNode } from 'react';
import { Select, TextArea, TextField } from '../ui/index.ts';
import type { ConditionForm } from './condition-form.ts';
import type { Editing } from './editable-list.tsx';

const OPERATORS = [
  { value: 'equals', label: 'Is one of' },
  { value: 'matches', label: 'Matches one of' },
  { value: 'range', label: 'Is a number between' },
] as const;

const VALUE_HINTS = {
  equals: 'One on each line. 5 is a number, and "5" is text.',
  matches: 'One glob on each line, such as docs/**',
};

export function ConditionFields({ value: condition, onChange }: Editing<ConditionForm>): ReactNode {
  const { name, operator, values, min, max } = condition;
  const updateCondition = (change: Partial<ConditionForm>): void => onChange({ ...condition, ...change });
  return (
    <div className="columns">
      <TextField
        label="Argument"
        mono
        required
        value={name}
        onChange={(text) => updateCondition({ name: text })}
      />
      <Select
        label="Test"
        options={OPERATORS}
        value={operator}
        onChange={(selected) => updateCondition({ operator: selected })}
      />
      {operator === 'range' ? (
        <div className="row">
          <TextField
            label="Minimum"
            type="number"
            step="any"
            value={min}
            onChange={(text) => updateCondition({ min: text })}
          />
          <TextField
            label="Maximum"
            type="number"
            step="any"
            value={max}
            onChange={(text) => updateCondition({ max: text })}
          />
        </div>
      ) : (
        <TextArea
          label="Values"
          mono
          required
          rows={1}
          spellCheck={false}
          hint={VALUE_HINTS[operator]}
          value={values}
          onChange={(text) => updateCondition({ values: text })}
        />
      )}
    </div>
  );
}
