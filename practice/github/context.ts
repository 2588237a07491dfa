import type { Repository } from './git.ts';
import type { State } from './state.ts';

export const ACCOUNT = 'practice';
export const REPOSITORY = 'practice/ledger';

/** What every route works on. */
export interface ServerContext {
  readonly repository: Repository;
  readonly state: State;
  readonly persistState: () => void;
  /** By branch, the previous head (null if it is new) and how many more reads give it. */
  readonly staleHeads: Map<string, { readonly sha: string | null; remainingReads: number }>;
}

/** The head as a lagging replica serves it. */
export function readReplicatedHead({ staleHeads, repository }: ServerContext, branch: string): string | null {
  const stale = staleHeads.get(branch);
  if (!stale || stale.remainingReads === 0) return repository.getHead(branch);
  stale.remainingReads -= 1;
  return stale.sha;
}

export interface ApiRequest {
  readonly params: Readonly<Record<string, string | undefined>>;
  readonly query: URLSearchParams;
  readonly body: unknown;
}

export interface Route {
  readonly method: 'GET' | 'POST' | 'PUT' | 'PATCH';
  readonly path: string;
  /** By default 201 for a POST, and otherwise 200. */
  readonly status?: number;
  /** An account with the role `read` may call it, although it is a write. */
  readonly isOpenToReaders?: true;
  /** The reply's body. With the status 302, its headers. */
  handleRequest(site: ServerContext, request: ApiRequest): object;
}

export class ApiError extends Error {
  readonly status: number;

  constructor(status: number, message: string) {
    super(message);
    this.status = status;
  }
}

export function requireFound<T>(value: T | null | undefined): T {
  if (value === null || value === undefined) throw new ApiError(404, 'Not Found');
  return value;
}

export function getPage<T>(items: readonly T[], query: URLSearchParams): T[] {
  const size = Math.min(Number(query.get('per_page') ?? 30), 100);
  const start = (Number(query.get('page') ?? 1) - 1) * size;
  return items.slice(start, start + size);
}

/** Issues and pull requests share one sequence. */
export function getNextNumber({ issues, pulls }: State): number {
  return issues.length + pulls.length + 1;
}
