import type { ReactNode } from 'react';
import { Button, Callout, CancelButton, Dialog, ErrorNote } from '../ui/index.ts';
import type { EditorProps } from './editor.ts';

interface Props extends Pick<EditorProps, 'draft' | 'isOrphaned' | 'busy' | 'onClose'> {
  readonly title: string;
  readonly error: unknown;
  readonly onSubmit: () => void;
  readonly children: ReactNode;
}

/** The frame that every editor shares. */
export function EditorFrame({ draft, isOrphaned, error, onSubmit, children, ...dialog }: Props): ReactNode {
  return (
    <Dialog
      {...dialog}
      wide
      drafted={draft !== undefined}
      onSubmit={isOrphaned ? undefined : onSubmit}
      footer={
        <>
          {isOrphaned && (
            <div className="grow">
              <Callout tone="warning" role="alert">
                This request no longer waits, so the edit cannot be saved. Copy what you need.
              </Callout>
            </div>
          )}
          <CancelButton />
          <Button type="submit" variant="primary" busy={dialog.busy} disabled={isOrphaned}>
            Save changes
          </Button>
        </>
      }
    >
      <ErrorNote error={error} />
      {children}
    </Dialog>
  );
}
