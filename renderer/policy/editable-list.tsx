import './editable-list.css';
import { Plus, X } from 'lucide-react';
import type { ReactNode } from 'react';
import { Button, IconButton } from '../ui/index.ts';

export interface Editing<Value> {
  readonly value: Value;
  readonly onChange: (value: Value) => void;
}

interface EditableListProps<Item> extends Editing<readonly Item[]> {
  readonly noun: string;
  readonly newItem: Item;
  readonly children: (editing: Editing<Item>) => ReactNode;
}

/** A list whose entries can be added, edited and removed. */
export function EditableList<Item>({
  value: items,
  onChange,
  noun,
  newItem,
  children,
}: EditableListProps<Item>): ReactNode {
  return (
    <>
      {items.map((item, index) => (
        <fieldset key={index} className="well editable-list-item" aria-label={`${noun} ${index + 1}`}>
          <div className="stack grow">
            {children({ value: item, onChange: (next) => onChange(items.with(index, next)) })}
          </div>
          <IconButton
            small
            icon={X}
            label={`Remove ${noun} ${index + 1}`}
            onClick={() => onChange(items.toSpliced(index, 1))}
          />
        </fieldset>
      ))}
      <div>
        <Button small icon={Plus} onClick={() => onChange([...items, newItem])}>
          Add a {noun}
        </Button>
      </div>
    </>
  );
}
