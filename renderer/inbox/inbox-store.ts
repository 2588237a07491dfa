/** Connects the Inbox's state machine to the window. */
import { useLayoutEffect } from 'react';
import { useRoute } from '../navigation.ts';
import { createStore, useStore } from '../store.ts';
import {
  canRelease,
  INITIAL_STATE,
  reduceInbox,
  resolveDecision,
  type DecisionRequest,
  type InboxEvent,
  type InboxState,
} from './state.ts';
import { useWaiting } from './use-waiting.ts';

const store = createStore(INITIAL_STATE);

export function dispatchInbox(event: InboxEvent): void {
  store.set(reduceInbox(store.get(), event, performance.now()));
}

export function useInbox(): InboxState {
  return useStore(store);
}

/** Marks `keys` as decided while `send` runs, so that their notes are not reported as unsent when they leave. */
export async function submitDecision(keys: readonly string[], send: () => Promise<unknown>): Promise<void> {
  dispatchInbox({ type: 'submit', keys });
  try {
    await send();
  } catch (error) {
    dispatchInbox({ type: 'submit_failed', keys });
    throw error;
  }
}

/** The note for each request, or null if the user may not decide them now. */
export function requestDecision(request: DecisionRequest): Map<string, string> | null {
  return resolveDecision(store.get(), request, performance.now());
}

export function requestRelease(keys: readonly string[]): boolean {
  return canRelease(store.get(), keys, performance.now());
}

/** Feeds arrivals, departures and navigation to the state machine, whichever screen is shown. */
export function InboxSync(): null {
  const { waiting } = useWaiting();
  const route = useRoute();
  useLayoutEffect(() => dispatchInbox({ type: 'sync', waiting }), [waiting]);
  useLayoutEffect(() => {
    if (route.screen === 'inbox' && route.id) dispatchInbox({ type: 'reveal', id: route.id });
  }, [route]);
  return null;
}
