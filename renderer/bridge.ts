/** The screens' interface to the main process. */
import {
  keepPreviousData,
  QueryClient,
  skipToken,
  useIsFetching,
  useMutation,
  useQuery,
  type Query,
  type UseMutationResult,
  type UseQueryOptions,
  type UseQueryResult,
} from '@tanstack/react-query';
import { useEffect, useEffectEvent } from 'react';
import type { ActionDetail, ActionSummary } from '../shared/actions/action.ts';
import type { ChannelName, Events, Params, Result } from '../shared/ipc/contract.ts';
import { invokeChannel } from './invoke-channel.ts';
import { isCancellation, isCommandRunning, startCommand } from './ui/running-commands.ts';
import { showErrorToast } from './ui/toast.tsx';

/** The minimum interval between refetches of the active queries. */
const REFETCH_THROTTLE_MS = 200;
/** Nobody waits to see an action that ran without a click, so its refetch yields the processor to the agent's call. */
const UNATTENDED_DELAY_MS = 500;

export const queryClient = new QueryClient({
  defaultOptions: {
    // The default network mode would pause every call while the machine is offline.
    queries: { networkMode: 'always', retry: false, staleTime: Infinity, gcTime: 30_000 },
    // A mutation's parameters may contain a secret, so mutations are not cached.
    mutations: { networkMode: 'always', gcTime: 0 },
  },
});

type Arguments<Name extends ChannelName, Rest extends unknown[] = []> =
  undefined extends Params<Name> ? [params?: Params<Name>, ...Rest] : [params: Params<Name>, ...Rest];

/** Throws a `Refusal` when the main process refuses. */
export function callChannel<Name extends ChannelName>(
  name: Name,
  ...[params]: Arguments<Name>
): Promise<Result<Name>> {
  return invokeChannel(name, params);
}

interface ReadOptions {
  readonly enabled?: boolean;
  /** Never refetch: for content addressed by digest, and for calls that reach a provider. */
  readonly once?: boolean;
  /** With `once`: refetch on every mount, and at this interval while mounted. */
  readonly everyMs?: number;
  /** The result can show that an action would fail, so Approve is disabled until the first result arrives. */
  readonly blocksApproval?: boolean;
  /** Keep the previous result while the query loads with new parameters. */
  readonly keepPrevious?: boolean;
}

/** The query behind `useCall`, for reading several at once with `useQueries`. */
export function createChannelQuery<Name extends ChannelName>(
  name: Name,
  params: Params<Name> | undefined,
  options: ReadOptions = {},
): UseQueryOptions<Result<Name>> {
  return {
    queryKey: [name, params],
    queryFn: options.enabled === false ? skipToken : () => invokeChannel(name, params),
    meta: { once: options.once, blocksApproval: options.blocksApproval },
    ...(options.everyMs && { staleTime: 0, refetchInterval: options.everyMs }),
    placeholderData: options.keepPrevious ? keepPreviousData : undefined,
  };
}

/** Queries a channel, and refetches whenever the main process reports a change. */
export function useCall<Name extends ChannelName>(
  name: Name,
  ...[params, options]: Arguments<Name, [options?: ReadOptions]>
): UseQueryResult<Result<Name>> {
  return useQuery(createChannelQuery(name, params, options));
}

/** Whether a `blocksApproval` query for one of `ids` is still loading its first result. */
export function useIsCheckingApproval(ids: readonly string[]): boolean {
  const isBlockingQuery = ({ meta, queryKey, state }: Query): boolean =>
    Boolean(meta?.blocksApproval) &&
    state.dataUpdateCount + state.errorUpdateCount === 0 &&
    ids.includes((queryKey[1] as { id: string }).id);
  return useIsFetching({ predicate: isBlockingQuery }) > 0;
}

interface CommandOptions<Name extends ChannelName> {
  readonly onSuccess?: (result: Result<Name>, params: Params<Name>) => void;
  /** Replaces the toast that a failure raises. */
  readonly onError?: (error: Error) => void;
  /** The caller shows `error` itself, so a failure raises no toast. */
  readonly inlineError?: boolean;
}

/**
 * A mutation, after which all active queries are refetched. `mutate` ignores a duplicate of a call that is in progress,
 * and the user can cancel a slow call.
 */
export function useCommand<Name extends ChannelName>(
  name: Name,
  options: CommandOptions<Name> = {},
): UseMutationResult<Result<Name>, Error, Params<Name>> {
  const mutation = useMutation<Result<Name>, Error, Params<Name>>({
    mutationFn: (params: Params<Name>) =>
      startCommand(name, params, (callId) => invokeChannel(name, params, callId)),
    onSuccess: (result, params) => options.onSuccess?.(result, params),
    onError: (error) =>
      options.inlineError || isCancellation(error) || (options.onError ?? showErrorToast)(error),
    onSettled: () => scheduleRefetch(),
  });
  const mutate: typeof mutation.mutate = (...args) => {
    if (!isCommandRunning(name, args[0])) mutation.mutate(...args);
  };
  return { ...mutation, mutate };
}

export function useEvent<Name extends keyof Events>(
  name: Name,
  listener: (event: Events[Name]) => void,
): void {
  const onEvent = useEffectEvent(listener);
  useEffect(() => window.countersign.on(name, (event) => onEvent(event)), [name]);
}

const staleQueries = new Set<Query>();
let isThrottled = false;

function refetchStaleQueries(): void {
  isThrottled = staleQueries.size > 0;
  if (!isThrottled) return;
  setTimeout(refetchStaleQueries, REFETCH_THROTTLE_MS);
  // An in-flight fetch may predate the change. It is allowed to finish, and is repeated in the next interval.
  const idle = new Set([...staleQueries].filter((query) => query.state.fetchStatus === 'idle'));
  for (const query of idle) staleQueries.delete(query);
  void queryClient.invalidateQueries({ predicate: (query) => idle.has(query) });
}

function scheduleRefetch(isAffected: (query: Query) => boolean = () => true): void {
  for (const query of queryClient.getQueryCache().getAll()) {
    if (!query.meta?.once && isAffected(query)) staleQueries.add(query);
  }
  if (!isThrottled) refetchStaleQueries();
}

/** Payloads can be large, so a query for one action is refetched only if that action may have changed. */
function isAffectedByChanges({ queryKey, state }: Query, changed: readonly ActionSummary[]): boolean {
  const { id } = (queryKey[1] ?? {}) as { id?: string };
  const { hold, depends_on = [] } = (state.data ?? {}) as Partial<ActionDetail>;
  // A hold can be the result of another action, or of a dependency that ends.
  return (
    !id?.startsWith('exec-') ||
    Boolean(hold) ||
    changed.some((other) => other.id === id || depends_on.includes(other.id))
  );
}

function isUnattended({ decided_by, status }: ActionSummary): boolean {
  return decided_by !== null && decided_by !== 'click' && status !== 'outcome_unknown';
}

export function subscribeToChanges(): void {
  const deferred: ActionSummary[] = [];
  const refetchAffected = (changed: readonly ActionSummary[]): void =>
    scheduleRefetch((query) => isAffectedByChanges(query, changed));
  window.countersign.on('changed', () => scheduleRefetch());
  window.countersign.on('actions', (changed) => {
    if (!changed.every(isUnattended)) return refetchAffected(changed);
    if (deferred.length === 0) setTimeout(() => refetchAffected(deferred.splice(0)), UNATTENDED_DELAY_MS);
    for (const action of changed) deferred.push(action);
  });
}
