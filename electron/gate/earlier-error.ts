import type { Flag } from '../../shared/actions/action.ts';
import type { Provider } from '../providers/provider.ts';
import type { GateContext } from './context.ts';

const MAX_DUPLICATES_READ = 50;

/**
 * A write that was answered with an error may have taken effect in part, so repeating it needs a click. Returns a flag
 * that quotes the error, unless a later action with the same `fingerprint` has completed.
 */
export function findEarlierErrorFlags(
  { actions }: GateContext<'actions'>,
  provider: Provider,
  fingerprint: string,
): Flag[] {
  if (!provider.reportsErrors || provider.capability.effect !== 'write') return [];
  const latest = actions
    .listByFingerprint(fingerprint, MAX_DUPLICATES_READ)
    .find(({ status }) => status === 'completed' || status === 'failed');
  if (latest?.status !== 'failed') return [];
  const message = `The same call failed before, and may have changed something. ${latest.ending?.message ?? ''}`;
  return [{ code: 'failed_before', level: 'warning', message, action_id: latest.id }];
}
