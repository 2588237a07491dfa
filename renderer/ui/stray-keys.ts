/**
 * An action can be withdrawn while the principal types in its dialog. The dialog unmounts, and the next Space, Enter or
 * Mod+Backspace would decide the next selected action. Key events are therefore discarded until a click, Esc, Tab or a
 * menu shortcut.
 */
import { isTyping, isModifierHeld } from './shortcut.tsx';
import { showToast } from './toast.tsx';

/** The element that last received keyboard input; null once the principal has left it. */
let inputTarget: Element | null = null;
/** The dialog whose button was last pressed. It is expected to close, unless typing continues. */
let submittedDialog: Element | null = null;
let dismissNotice: (() => void) | undefined;

function trackInputTarget(event: Event): void {
  const { target } = event;
  if (!(target instanceof Element) || submittedDialog?.contains(target)) return;
  if (isTyping(event) || target.closest('dialog')) inputTarget = target;
}

function onTextInput(event: Event): void {
  submittedDialog = null;
  trackInputTarget(event);
}

function onDialogSubmit({ target }: Event): void {
  releaseKeys();
  submittedDialog = target instanceof Element ? target.closest('dialog') : null;
}

export function releaseKeys(): void {
  inputTarget = null;
  dismissNotice?.();
  dismissNotice = undefined;
}

function onKeyDown(event: KeyboardEvent): void {
  const { key } = event;
  const isCommand = isModifierHeld(event) && /^[\d,/efqw]$/.test(key);
  if (key === 'Escape' || key === 'Tab' || isCommand) return releaseKeys();
  if (!inputTarget || inputTarget.isConnected) return trackInputTarget(event);
  event.preventDefault();
  event.stopImmediatePropagation();
  dismissNotice ??= showToast('What you were typing in has closed', {
    tone: 'warning',
    detail: 'Keys do nothing until you press Esc or click.',
  });
}

export function interceptStrayKeys(): void {
  window.addEventListener('keydown', onKeyDown, true);
  window.addEventListener('focusin', trackInputTarget, true);
  window.addEventListener('input', onTextInput, true);
  window.addEventListener('pointerdown', releaseKeys, true);
  window.addEventListener('submit', onDialogSubmit, true);
  window.addEventListener(
    'click',
    (event) => (isTyping(event) ? onTextInput(event) : onDialogSubmit(event)),
    true,
  );
}
