import { useSyncExternalStore, type ReactNode } from 'react';
import { formatRelativeTime, formatTime } from './format.ts';

const TICK_MS = 10_000;

const listeners = new Set<() => void>();
function notifyListeners(): void {
  for (const listener of listeners) listener();
}
setInterval(notifyListeners, TICK_MS);
window.addEventListener('focus', notifyListeners);

function subscribeToClock(listener: () => void): () => void {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

/** The time in milliseconds. The component renders again every few seconds, and when the window is focused. */
export function useNow(): number {
  return useSyncExternalStore(subscribeToClock, () => Math.ceil(Date.now() / 1000) * 1000);
}

function Relative({ value }: { readonly value: string }): ReactNode {
  return formatRelativeTime(value, useNow());
}

/**
 * An ISO time as a local date and time, or with `relative` as "5 min ago" or "in 2 h". The tooltip is made on
 * demand, since loading the locale's date formats would slow start-up.
 */
export function Time({
  value,
  relative,
}: {
  readonly value: string;
  readonly relative?: boolean;
}): ReactNode {
  return (
    <time
      dateTime={value}
      onPointerEnter={({ currentTarget }) => (currentTarget.title = relative ? formatTime(value) : value)}
    >
      {relative ? <Relative value={value} /> : formatTime(value)}
    </time>
  );
}
