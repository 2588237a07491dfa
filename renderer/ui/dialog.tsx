import './dialog.css';
import { X } from 'lucide-react';
import {
  createContext,
  use,
  useId,
  useLayoutEffect,
  useRef,
  useState,
  type KeyboardEvent,
  type ReactNode,
  type SyntheticEvent,
} from 'react';
import { cancelCommands } from './running-commands.ts';
import { Button, IconButton } from './button.tsx';
import { registerDialog } from './dialog-stack.ts';

export interface DialogProps {
  readonly title: ReactNode;
  readonly onClose: () => void;
  /** Called for Enter in a field, and for a footer button with `type="submit"`. */
  readonly onSubmit?: () => void;
  readonly footer?: ReactNode;
  readonly wide?: boolean;
  /** Its command is in progress. Esc then cancels the command, and Cancel also closes the dialog. */
  readonly busy?: boolean;
  /** The dialog contains input from an earlier step, which a single Esc must not discard. */
  readonly drafted?: boolean;
  readonly children: ReactNode;
}

const TEXT_INPUT_SELECTOR = 'textarea, input:not([type=checkbox], [type=radio], [type=password])';

const CloseContext = createContext<(() => void) | undefined>(undefined);

/** For a dialog's footer. */
export function CancelButton(): ReactNode {
  return <Button onClick={use(CloseContext)}>Cancel</Button>;
}

/**
 * A modal that is open for as long as it is rendered. It starts on the field marked `data-first`, or else on its
 * first, and gives the focus back.
 */
export function Dialog({
  title,
  onClose,
  onSubmit,
  footer,
  wide,
  busy,
  drafted,
  children,
}: DialogProps): ReactNode {
  const ref = useRef<HTMLDialogElement>(null);
  const titleId = useId();
  const [writing, setWriting] = useState<'none' | 'begun' | 'at stake'>('none');

  useLayoutEffect(() => {
    const dialog = ref.current;
    if (!dialog) return;
    dialog.showModal();
    const unregister = registerDialog(dialog);
    const first = dialog.querySelector('[data-first]') ?? dialog.querySelector('.control:enabled');
    if (first instanceof HTMLElement) first.focus();
    // Removing the focused control would leave the focus on the body, where keys act on the screen behind.
    const observer = new MutationObserver(() => {
      if (document.activeElement === document.body)
        dialog.querySelector<HTMLElement>('.dialog-body')?.focus({ preventScroll: true });
    });
    observer.observe(dialog, { childList: true, subtree: true });
    return () => {
      observer.disconnect();
      unregister();
      dialog.close();
    };
  }, []);

  function createEventHandler(callback?: () => void): (event: SyntheticEvent) => void {
    return (event) => {
      event.preventDefault();
      event.stopPropagation();
      callback?.();
    };
  }

  function cancelAndClose(): void {
    cancelCommands(ref.current);
    onClose();
  }

  function onEscape(): void {
    if ((writing === 'none' && !drafted) || (writing === 'at stake' && !busy)) return cancelAndClose();
    cancelCommands(ref.current);
    setWriting('at stake');
  }

  /** Handles Esc directly, since the browser closes a dialog on a second Esc even if `cancel` is prevented. */
  function onKeyDown(event: KeyboardEvent): void {
    if (event.key === 'Escape' && !event.nativeEvent.isComposing)
      createEventHandler(event.repeat ? undefined : onEscape)(event);
  }

  return (
    <dialog
      ref={ref}
      className="dialog"
      data-wide={wide || undefined}
      aria-labelledby={titleId}
      onCancel={(event) => createEventHandler(onEscape)(event)}
      onKeyDown={onKeyDown}
      onInput={({ target }) =>
        target instanceof Element && target.matches(TEXT_INPUT_SELECTOR) && setWriting('begun')
      }
    >
      <form onSubmit={createEventHandler(onSubmit)}>
        <div className="dialog-header">
          <h2 id={titleId} className="grow">
            {title}
          </h2>
          <IconButton icon={X} label="Close" small onClick={cancelAndClose} />
        </div>
        <div className="dialog-body stack" tabIndex={0}>
          {children}
        </div>
        {footer && (
          <div className="dialog-footer">
            {writing === 'at stake' && (
              <span className="dialog-caution small" role="alert">
                Press Esc again to discard what you wrote.
              </span>
            )}
            <CloseContext value={cancelAndClose}>{footer}</CloseContext>
          </div>
        )}
      </form>
    </dialog>
  );
}
