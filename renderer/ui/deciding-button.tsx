import './deciding-button.css';
import {
  createContext,
  use,
  useEffect,
  useId,
  useRef,
  useState,
  type KeyboardEvent,
  type MouseEvent,
  type ReactNode,
} from 'react';
import { ARMING_MS } from './arming.ts';
import { createStore, useStore } from '../store.ts';
import { Button, type ButtonProps } from './button.tsx';
import { Text } from './text.tsx';
import { toAriaShortcut, formatShortcut, useShortcut } from './shortcut.tsx';

const SHORTCUTS = { yes: 'Mod+Enter', always: 'Mod+Shift+Enter', no: 'Mod+Backspace' } as const;

export type PressSource = 'keyboard' | 'pointer';

/** The reason why keys must not decide. A click still does. */
export const DecisionKeyLock = createContext<string | null>(null);

/** The id of the element that names the target of the buttons in a `DecisionBar`. */
const TargetLabelId = createContext<string | undefined>(undefined);

interface Props extends Pick<ButtonProps, 'variant' | 'busy' | 'disabled' | 'children'> {
  /** Identifies the displayed content, such as an id with its digest. A change disarms the button. */
  readonly subject: string;
  readonly shortcut?: keyof typeof SHORTCUTS;
  /** The id of the element that says what it does. By default, the target of its `DecisionBar`. */
  readonly describedBy?: string;
  readonly onDecide: (source: PressSource) => void;
}

/** Counts visibility changes, each of which restarts the arming delay: content in a hidden window has not been seen. */
const visibilityChanges = createStore(0);
document.addEventListener('visibilitychange', () => visibilityChanges.set(visibilityChanges.get() + 1));

function useArmed(subject: string | null): boolean {
  const [armedFor, setArmedFor] = useState<string | null>(null);
  const visibilityChangeCount = useStore(visibilityChanges);
  useEffect(() => {
    const timer = setTimeout(() => setArmedFor(subject), ARMING_MS);
    return () => {
      clearTimeout(timer);
      setArmedFor(null);
    };
  }, [subject, visibilityChangeCount]);
  return subject !== null && armedFor === subject;
}

/** Calls `onDecide` only for a new press that began after `subject` had been visible for `ARMING_MS`. */
export function DecidingButton({
  subject,
  shortcut,
  describedBy,
  onDecide,
  busy,
  disabled,
  variant,
  children,
}: Props): ReactNode {
  const armed = useArmed(disabled ? null : subject) && !busy;
  const isKeyLocked = use(DecisionKeyLock) !== null;
  const press = useRef<{ armed: boolean; subject: string; source: PressSource } | null>(null);
  const keys = shortcut && SHORTCUTS[shortcut];
  useShortcut(armed && !isKeyLocked ? keys : undefined, () => onDecide('keyboard'));

  function beginPress(source: PressSource): void {
    press.current = { armed: armed && !(isKeyLocked && source === 'keyboard'), subject, source };
  }

  function onKeyDown(event: KeyboardEvent): void {
    if (event.key !== 'Enter' && event.key !== ' ') return;
    if (event.repeat) event.preventDefault();
    else beginPress('keyboard');
  }

  function onClick({ detail, currentTarget }: MouseEvent<HTMLElement>): void {
    // After a click with the pointer, Space is meant to scroll or to tick, and not to decide the next request.
    if (detail > 0) currentTarget.blur();
    // Assistive technology clicks without a press.
    const pressStart = press.current ?? { armed, subject, source: 'pointer' };
    press.current = null;
    if (armed && pressStart.armed && pressStart.subject === subject) onDecide(pressStart.source);
  }

  return (
    <Button
      data-deciding
      variant={variant}
      aria-disabled={!armed}
      aria-keyshortcuts={keys && toAriaShortcut(keys)}
      aria-describedby={describedBy ?? use(TargetLabelId)}
      onPointerDown={() => beginPress('pointer')}
      onKeyDown={onKeyDown}
      onClick={onClick}
    >
      {children}
      {keys && <span className="deciding-keys" data-keys={formatShortcut(keys)} aria-hidden />}
    </Button>
  );
}

interface DecisionBarProps {
  /** Names what the buttons decide. */
  readonly target?: string;
  readonly children: ReactNode;
}

/** The footer of a detail pane, which keeps its decision buttons visible. */
export function DecisionBar({ target, children }: DecisionBarProps): ReactNode {
  const labelId = useId();
  const keyLock = use(DecisionKeyLock);
  return (
    <div className="decision-bar">
      {keyLock && (
        <p className="decision-caption small toned" data-tone="warning" role="status">
          {keyLock}
        </p>
      )}
      {target && (
        <p id={labelId} className="decision-caption small muted truncate">
          <Text>{target}</Text>
        </p>
      )}
      <TargetLabelId value={target ? labelId : undefined}>{children}</TargetLabelId>
    </div>
  );
}
