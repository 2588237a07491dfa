import './shortcut.css';
import { useEffect, useEffectEvent, type ReactNode } from 'react';

/** A shortcut is written `e`, `?` or `Mod+Enter`. `Mod` is Command on macOS and Control elsewhere. */
const IS_MAC = navigator.userAgent.includes('Macintosh');

const SYMBOLS: Readonly<Record<string, string>> = {
  Mod: IS_MAC ? '⌘' : 'Ctrl',
  Shift: '⇧',
  Enter: '↵',
  Backspace: '⌫',
  Escape: 'Esc',
  ArrowUp: '↑',
  ArrowDown: '↓',
};

export function isModifierHeld(event: { readonly metaKey: boolean; readonly ctrlKey: boolean }): boolean {
  return IS_MAC ? event.metaKey : event.ctrlKey;
}

export function isDialogOpen(): boolean {
  return document.querySelector('dialog[open]') !== null;
}

export function isTyping({ target }: Event): boolean {
  return (
    target instanceof Element && target.matches('textarea, select, input:not([type=checkbox], [type=radio])')
  );
}

function matchesShortcut(keys: string, event: KeyboardEvent): boolean {
  if (event.altKey || (IS_MAC ? event.ctrlKey : event.metaKey)) return false;
  // Caps Lock makes a capital with no Shift.
  const key = event.key.length === 1 && !event.shiftKey ? event.key.toLowerCase() : event.key;
  // A character already reflects Shift, unlike a named key.
  const shift = event.shiftKey && key.length > 1 ? 'Shift+' : '';
  return keys === `${isModifierHeld(event) ? 'Mod+' : ''}${shift}${key}`;
}

export function useKeyDown(callback: (event: KeyboardEvent) => void): void {
  const onKeyDown = useEffectEvent(callback);
  useEffect(() => {
    const handleKeyDown = (event: KeyboardEvent): void => onKeyDown(event);
    window.addEventListener('keydown', handleKeyDown);
    return () => window.removeEventListener('keydown', handleKeyDown);
  }, []);
}

/** A shortcut for the whole window. It never fires in a field, behind a dialog or from a held key. */
export function useShortcut(keys: string | undefined, callback: () => void): void {
  useKeyDown((event) => {
    if (!keys || !matchesShortcut(keys, event) || isTyping(event) || isDialogOpen()) return;
    event.preventDefault();
    if (!event.repeat) callback();
  });
}

export function toAriaShortcut(keys: string): string {
  return keys.replace('Mod', IS_MAC ? 'Meta' : 'Control');
}

export function formatShortcut(keys: string): string {
  return keys
    .split('+')
    .map((key) => SYMBOLS[key] ?? (key.length === 1 ? key.toUpperCase() : key))
    .join(' ');
}

export function Keys({ keys }: { readonly keys: string }): ReactNode {
  return <kbd className="keys">{formatShortcut(keys)}</kbd>;
}
