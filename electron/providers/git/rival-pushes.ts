import type { Flag } from '../../../shared/flag.ts';
import { gitPush } from '../../../shared/providers/git/capabilities.ts';
import type { PushPayload } from '../../../shared/providers/git/payloads.ts';
import { formatRef } from '../../../shared/providers/git/review.ts';
import type { OpenAction } from '../provider.ts';

/** Flags the latest of `openActions` that moves one of the same refs, as when git timed out and the agent went on. */
export function createRivalFlags({ updates }: PushPayload, openActions: readonly OpenAction[]): Flag[] {
  const refs = new Set(updates.map(({ ref }) => ref));
  for (const { id, agent_name, capability, payload } of openActions.toReversed()) {
    if (capability !== gitPush.id) continue;
    const shared = (payload as PushPayload).updates.find(({ ref }) => refs.has(ref));
    if (!shared) continue;
    const message = `${agent_name} has another open push to ${formatRef(shared.ref)}. Whichever runs second will stop, since the remote will have moved.`;
    return [{ code: 'same_ref', level: 'warning', message, action_id: id }];
  }
  return [];
}
