import { navigateTo } from '../navigation.ts';

const PREFIX = 'session/';

/** The id of a session's pane in History. */
export function toSessionRouteId(key: string): string {
  return PREFIX + key;
}

export function parseSessionRouteId(id: string | undefined): string | undefined {
  return id?.startsWith(PREFIX) ? id.slice(PREFIX.length) : undefined;
}

export function showSession(key: string): void {
  navigateTo('history', toSessionRouteId(key));
}
