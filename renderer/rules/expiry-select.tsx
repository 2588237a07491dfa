import { useState, type ReactNode } from 'react';
import { DAY_MS, formatIsoTimestamp, HOUR_MS } from '../../shared/time.ts';
import type { Editing } from '../policy/editable-list.tsx';
import { formatTime, Select } from '../ui/index.ts';

const DURATION_OPTIONS = [
  { value: HOUR_MS, label: 'In 1 hour' },
  { value: 8 * HOUR_MS, label: 'In 8 hours' },
  { value: DAY_MS, label: 'In 1 day' },
  { value: 7 * DAY_MS, label: 'In 7 days' },
  { value: 30 * DAY_MS, label: 'In 30 days' },
];

/** `value` is an ISO timestamp, or null for no expiry. */
export function ExpirySelect({ value, onChange }: Editing<string | null>): ReactNode {
  const [initialValue] = useState(value);
  const [selected, setSelected] = useState<string | number>(value ?? 'never');

  function selectOption(option: string | number): void {
    setSelected(option);
    if (typeof option === 'number') onChange(formatIsoTimestamp(Date.now() + option));
    else onChange(option === 'never' ? null : option);
  }

  return (
    <Select<string | number>
      label="Expires"
      value={selected}
      options={[
        { value: 'never', label: 'Never' },
        ...(initialValue ? [{ value: initialValue, label: formatTime(initialValue) }] : []),
        ...DURATION_OPTIONS,
      ]}
      onChange={selectOption}
    />
  );
}
