import './json-view.css';
import { useMemo, useState, type ReactNode } from 'react';
import { formatCount } from '../../shared/text/format.ts';
import { Button } from './button.tsx';
import { CopyButton } from './copy.tsx';
import { Text } from './text.tsx';

/** Laying out megabytes of text at once would stall the window. */
const PAGE_CHARACTERS = 200_000;

/** The whole of a JSON value, wrapped. A very long one says how much more there is, and shows it on request. */
export function JsonView({ value, label }: { readonly value: unknown; readonly label: string }): ReactNode {
  const json = useMemo(() => JSON.stringify(value ?? null, null, 2), [value]);
  const [limit, setLimit] = useState(PAGE_CHARACTERS);
  const end = json.slice(0, limit).isWellFormed() ? limit : limit + 1;
  return (
    <div className="json-view well" role="group" aria-label={label}>
      <CopyButton text={json} label={`Copy ${label}`} />
      <Text block mono>
        {json.slice(0, end)}
      </Text>
      {json.length > end && (
        <Button small variant="primary" onClick={() => setLimit(limit * 2)}>
          Show more: {formatCount(json.length - end)} characters follow
        </Button>
      )}
    </div>
  );
}
