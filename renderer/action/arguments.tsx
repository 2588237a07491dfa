import '../ui/tool-list.css';
import type { ReactNode } from 'react';
import type { Json, JsonObject } from '../../shared/json.ts';
import { sortArgumentsByLength } from '../../shared/text/arguments.ts';
import { JsonView, MarkedText, Text } from '../ui/index.ts';

/** A longer string is rendered by the paginated JSON view. */
const MAX_INLINE_CHARACTERS = 200_000;

/** Renders a string as plain lines, and any other value as JSON. */
export function Value({
  value,
  label,
}: {
  readonly value: Json | undefined;
  readonly label: string;
}): ReactNode {
  if (typeof value !== 'string' || value.length > MAX_INLINE_CHARACTERS)
    return <JsonView value={value} label={label} />;
  return (
    <div className="well">
      <MarkedText mono text={value} />
    </div>
  );
}

/** Returns the type of `value`, to distinguish "5" from 5, or the line count of a multi-line string. */
export function describeValueType(value: Json | undefined): string {
  if (typeof value !== 'string')
    return Array.isArray(value) ? 'list' : value === null ? 'null' : typeof value;
  const lines = value.trimEnd().split('\n').length;
  return value === '' ? 'empty text' : lines > 1 ? `${lines} lines` : 'text';
}

interface ArgumentsProps {
  readonly given: JsonObject;
  /** The declared arguments, in order. Any others follow them. */
  readonly schema?: readonly { readonly name: string; readonly description?: string }[];
}

/** Renders every argument in full. */
export function Arguments({ given, schema = [] }: ArgumentsProps): ReactNode {
  const declared = new Map(schema.map(({ name, description }, index) => [name, { description, index }]));
  const getIndex = (name: string): number => declared.get(name)?.index ?? schema.length;
  const entries = sortArgumentsByLength(given).toSorted(([a], [b]) => getIndex(a) - getIndex(b));
  if (entries.length === 0) return <p className="muted">No arguments.</p>;
  return (
    <dl className="tool-arguments stack">
      {entries.map(([name, value]) => (
        <div key={name} className="stack-tight">
          <dt className="small">
            <Text mono>{name}</Text> · {describeValueType(value)}
            {declared.get(name)?.description && <Text>{` · ${declared.get(name)?.description}`}</Text>}
          </dt>
          <dd>
            <Value value={value} label="argument" />
          </dd>
        </div>
      ))}
    </dl>
  );
}
