import type { ReactNode } from 'react';
import { Button } from './button.tsx';
import { ErrorNote } from './callout.tsx';
import { CancelButton, Dialog, type DialogProps } from './dialog.tsx';

interface Props extends Omit<DialogProps, 'footer' | 'onSubmit' | 'busy'> {
  /** The submit button's label. */
  readonly submit: string;
  readonly onSubmit: () => void;
  /** What `onSubmit` starts, such as a `useCommand` with `inlineError`. */
  readonly command: { readonly isPending: boolean; readonly error: unknown };
  readonly disabled?: boolean;
  readonly danger?: boolean;
}

/** A dialog with Cancel and a submit button, which shows the command's error inline. */
export function FormDialog({ submit, command, disabled, danger, children, ...dialog }: Props): ReactNode {
  return (
    <Dialog
      {...dialog}
      busy={command.isPending}
      footer={
        <>
          <CancelButton />
          <Button
            type="submit"
            variant={danger ? 'danger' : 'primary'}
            busy={command.isPending}
            disabled={disabled}
          >
            {submit}
          </Button>
        </>
      }
    >
      {children}
      <ErrorNote error={command.error} />
    </Dialog>
  );
}
