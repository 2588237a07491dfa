import { useEffect, type ReactNode } from 'react';
import { RejectionNote } from '../action/rejection-note.tsx';
import { Button, Callout, CopyButton, Text } from '../ui/index.ts';
import { dispatchInbox, useInbox } from './inbox-store.ts';
import { getNoteText, type InboxState } from './state.ts';

function getPlaceholder({ targetKeys, notes }: InboxState): string | undefined {
  if (targetKeys.length < 2) return undefined;
  return targetKeys.some((key) => notes.get(key)?.trim())
    ? 'Note for those without one'
    : 'Note to all, if you reject';
}

/** The rejection note of the Inbox's target. */
export function NoteField(): ReactNode {
  const state = useInbox();
  useEffect(() => () => dispatchInbox({ type: 'blur_note' }), []);
  return (
    <RejectionNote
      value={getNoteText(state)}
      placeholder={getPlaceholder(state)}
      onChange={(text) => dispatchInbox({ type: 'edit_note', text })}
      onFocus={() => dispatchInbox({ type: 'focus_note' })}
      // Switching to another window fires blur, but typing resumes in this field.
      onBlur={({ currentTarget }) =>
        document.activeElement === currentTarget || dispatchInbox({ type: 'blur_note' })
      }
    />
  );
}

export function UnsentNotes(): ReactNode {
  const notes = useInbox().unsentNotes.filter(({ text }) => text.trim());
  if (notes.length === 0) return null;
  return (
    <div className="inbox-unsent stack-tight">
      {notes.map(({ key, title, text }) => (
        <Callout
          key={key}
          tone="neutral"
          role="status"
          title="Your note was not sent"
          actions={
            <>
              <CopyButton text={text} label="Copy the note" />
              <Button small onClick={() => dispatchInbox({ type: 'dismiss_unsent_note', key })}>
                Discard
              </Button>
            </>
          }
        >
          <p className="small muted">
            No longer waiting: <Text>{title}</Text>
          </p>
          <Text block>{text}</Text>
        </Callout>
      ))}
    </div>
  );
}
