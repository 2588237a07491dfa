import './rejection-note.css';
import { useRef, type ComponentProps, type ReactNode } from 'react';
import { LIMITS } from '../../shared/limits.ts';
import { TextArea, useShortcut } from '../ui/index.ts';

interface Props extends Pick<ComponentProps<'textarea'>, 'placeholder' | 'onFocus' | 'onBlur'> {
  readonly value: string;
  readonly onChange: (note: string) => void;
}

/** The field beside Reject. */
export function RejectionNote({ placeholder = 'Note, if you reject', ...rest }: Props): ReactNode {
  const field = useRef<HTMLTextAreaElement>(null);
  useShortcut('n', () => field.current?.focus());
  return (
    <div className="rejection-note">
      <TextArea
        ref={field}
        hideLabel
        label="Note to the agent"
        placeholder={placeholder}
        rows={1}
        maxLength={LIMITS.noteCharacters}
        {...rest}
        onKeyDown={(event) => event.key === 'Escape' && event.currentTarget.blur()}
      />
    </div>
  );
}
