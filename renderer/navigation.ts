import type { Events, Screen } from '../shared/ipc/contract.ts';
import { createStore, useStore } from './store.ts';

export type Route = Events['navigate'];

const route = createStore<Route>({ screen: 'inbox' });

/** `id` names what to show there: an action, a mission, an agent or a tab. */
export function navigateTo(screen: Screen, id?: string): void {
  route.set({ screen, id });
}

export function useRoute(): Route {
  return useStore(route);
}
