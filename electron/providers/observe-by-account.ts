import { getErrorMessage } from '../../shared/refusal.ts';
import type { Observation, WatchedAction } from './provider.ts';

/**
 * Polls each account for its own actions. An account that fails does not stop the others, and its actions are reported
 * as unseen, so that they never end as `no_response`. Throws if every account fails.
 */
export async function observeByAccount<Payload extends { readonly account: string }>(
  watched: readonly WatchedAction<Payload>[],
  observeAccount: (actions: readonly WatchedAction<Payload>[], account: string) => Promise<Observation[]>,
): Promise<Observation[]> {
  const accounts = [...new Set(watched.map(({ payload }) => payload.account))];
  const errors: unknown[] = [];
  const observations = await Promise.all(
    accounts.map(async (account) => {
      const actions = watched.filter(({ payload }) => payload.account === account);
      try {
        return await observeAccount(actions, account);
      } catch (error) {
        errors.push(error);
        const summary = `No response was seen, but ${account} could not be checked. ${getErrorMessage(error)}`;
        const evidence = { detector: 'account', summary };
        return actions.map(({ id }): Observation => ({
          action_id: id,
          key: 'unchecked',
          signal: 'unknown',
          evidence,
          unseen: true,
        }));
      }
    }),
  );
  if (errors.length > 0 && errors.length === accounts.length) throw errors[0];
  return observations.flat();
}
