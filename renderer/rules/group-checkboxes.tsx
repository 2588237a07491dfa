import type { ReactNode } from 'react';
import type { CommandGroup } from '../../shared/providers/host/analysis.ts';
import { GROUP_DESCRIPTIONS } from '../../shared/providers/host/offer.ts';
import type { Editing } from '../policy/editable-list.tsx';
import { Checkbox } from '../ui/index.ts';

interface Props<Group> extends Editing<readonly Group[]> {
  readonly legend: string;
  readonly groups: readonly Group[];
  /** These cannot be unticked. */
  readonly required?: readonly Group[];
}

export function GroupCheckboxes<Group extends CommandGroup>({
  legend,
  groups,
  required = [],
  value,
  onChange,
}: Props<Group>): ReactNode {
  return (
    <fieldset className="stack-tight">
      <legend className="field-label">{legend}</legend>
      {groups.map((group) => (
        <Checkbox
          key={group}
          label={GROUP_DESCRIPTIONS[group]}
          checked={value.includes(group)}
          disabled={required.includes(group)}
          onChange={(isChecked) =>
            onChange(groups.filter((other) => (other === group ? isChecked : value.includes(other))))
          }
        />
      ))}
    </fieldset>
  );
}
