import './toast.css';
import { X } from 'lucide-react';
import { useEffect, type ReactNode } from 'react';
import { getErrorMessage } from '../../shared/refusal.ts';
import { markHiddenCharacters } from '../../shared/text/hidden.ts';
import { useRoute } from '../navigation.ts';
import { createStore, useStore } from '../store.ts';
import { IconButton, LinkButton } from './button.tsx';
import { isDialogOpen, isTyping, useKeyDown } from './shortcut.tsx';
import { Text } from './text.tsx';
import { TONE_ICONS, type Tone } from './tone.ts';

const TOAST_DURATION_MS = 5000;
const MAX_VISIBLE_TOASTS = 4;

interface Options {
  readonly tone?: Tone;
  readonly detail?: string;
  /** The title of the action that the message is about. */
  readonly subject?: string;
  /** It has no timeout, whatever its tone. */
  readonly persistent?: boolean;
  readonly action?: { readonly label: string; readonly run: () => void };
}

type Toast = Options & {
  readonly id: number;
  readonly message: string;
  readonly tone: Tone;
  readonly at: number;
};

const toasts = createStore<readonly Toast[]>([]);
let lastId = 0;

function dismissToast(id: number): void {
  toasts.set(toasts.get().filter((visibleToasts) => visibleToasts.id !== id));
}

function isPersistentTone(tone: Tone): boolean {
  return tone === 'danger' || tone === 'warning';
}

function serialiseContent({ message, subject, detail }: Options & Pick<Toast, 'message'>): string {
  return JSON.stringify([message, subject, detail]);
}

/**
 * Shows a toast without taking the focus, replacing the previous transient one. A warning or error persists until it is
 * dismissed, or until the principal navigates after having had time to read it. Returns a function that dismisses it.
 */
export function showToast(message: string, { tone = 'success', ...options }: Options = {}): () => void {
  const id = ++lastId;
  const persistent = options.persistent ?? isPersistentTone(tone);
  const content = serialiseContent({ message, ...options });
  const retained = toasts.get().filter((other) => other.persistent && serialiseContent(other) !== content);
  toasts.set([
    ...retained.slice(1 - MAX_VISIBLE_TOASTS),
    { id, message, tone, at: Date.now(), ...options, persistent },
  ]);
  if (!persistent) setTimeout(() => dismissToast(id), TOAST_DURATION_MS);
  return () => dismissToast(id);
}

export function showErrorToast(error: unknown): void {
  showToast(getErrorMessage(error), { tone: 'danger' });
}

/** Publishes the height of the messages as `--toasts-height`, so that a list can end above them. */
function observeHeight(element: HTMLDivElement): () => void {
  const observer = new ResizeObserver(() =>
    document.documentElement.style.setProperty('--toasts-height', `${element.offsetHeight}px`),
  );
  observer.observe(element);
  return () => observer.disconnect();
}

export function Toasts(): ReactNode {
  const { screen } = useRoute();
  useEffect(() => toasts.set(toasts.get().filter(({ at }) => Date.now() - at < TOAST_DURATION_MS)), [screen]);
  useKeyDown((event) => {
    if (event.key === 'Escape' && !isTyping(event) && !isDialogOpen()) toasts.set([]);
  });
  return (
    <div ref={observeHeight} className="toasts" role="log" aria-label="Messages">
      {useStore(toasts).map(({ id, message, tone, subject, detail, action }) => {
        const Icon = TONE_ICONS[tone];
        return (
          <div key={id} className="toast" data-tone={tone}>
            <Icon aria-hidden />
            <div className="grow">
              <p className={(subject ?? detail) && 'medium'}>
                <Text>{message}</Text>
              </p>
              {subject && (
                <p className="toast-subject small" title={markHiddenCharacters(subject)}>
                  <Text>{subject}</Text>
                </p>
              )}
              {detail && (
                <p className="toast-detail small muted">
                  <Text>{detail}</Text>
                </p>
              )}
              {action && (
                <p className="small">
                  <LinkButton
                    onClick={() => {
                      dismissToast(id);
                      action.run();
                    }}
                  >
                    {action.label}
                  </LinkButton>
                </p>
              )}
            </div>
            <IconButton small icon={X} label="Dismiss" onClick={() => dismissToast(id)} />
          </div>
        );
      })}
    </div>
  );
}
