import {
  keepPreviousData,
  useInfiniteQuery,
  type InfiniteData,
  type UseInfiniteQueryResult,
} from '@tanstack/react-query';
import type { HistoryFilter, HistoryPage } from '../../shared/actions/history.ts';
import { callChannel } from '../bridge.ts';

export function useHistoryPages(
  filter: HistoryFilter,
  fold = false,
): UseInfiniteQueryResult<InfiniteData<HistoryPage>> {
  return useInfiniteQuery({
    queryKey: ['history.page', filter, fold],
    queryFn: ({ pageParam }) => callChannel('history.page', { filter, fold, before: pageParam }),
    initialPageParam: undefined as number | undefined,
    getNextPageParam: (page) => page.next,
    placeholderData: keepPreviousData,
  });
}
