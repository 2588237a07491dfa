import { GitHubRefusal } from '../../../shared/providers/github/errors.ts';
import { formatIsoTimestamp, MINUTE_MS, SECOND_MS } from '../../../shared/time.ts';

const REDIRECT_STATUSES = new Set([301, 302, 307, 308]);
/** 4xx statuses that report a timeout, and so do not prove that the request had no effect. */
const TIMEOUT_STATUSES = new Set([408, 499]);

export interface HttpReply {
  readonly status: number;
  readonly headers: Readonly<Record<string, string | number | undefined>>;
}

/** A request to GitHub that failed or returned an invalid response. */
export class GitHubError extends GitHubRefusal {
  /** The status with which GitHub declined the call, which proves that it did nothing. Otherwise null. */
  readonly declinedStatus: number | null;

  constructor(
    code: ConstructorParameters<typeof GitHubRefusal>[0],
    message: string,
    declinedStatus: number | null,
  ) {
    super(code, message);
    this.declinedStatus = declinedStatus;
  }
}

export function createNoReplyError(cause: string): GitHubError {
  return new GitHubError('github_no_reply', `No reply came from GitHub: ${cause}.`, null);
}

export function createBadReplyError(defect: string): GitHubError {
  return new GitHubError('github_bad_reply', `GitHub's reply ${defect}.`, null);
}

export function createRateLimitError(resetAtMs: number): GitHubError {
  const message = `GitHub's rate limit has been reached. Try again after ${formatIsoTimestamp(resetAtMs)}.`;
  return new GitHubError('github_rate_limited', message, 429);
}

/** The rate limit's reset time in epoch milliseconds; null if the response reports no rate limit. */
export function getRateLimitResetMs(
  { status, headers }: HttpReply,
  message: string,
  now: number,
): number | null {
  if (status !== 403 && status !== 429) return null;
  const [retryAfter, reset] = [Number(headers['retry-after']), Number(headers['x-ratelimit-reset'])];
  if (retryAfter > 0) return now + retryAfter * SECOND_MS;
  if (headers['x-ratelimit-remaining'] === '0' && reset > 0) return reset * SECOND_MS;
  return status === 429 || /rate limit/i.test(message) ? now + MINUTE_MS : null;
}

export function createHttpError(status: number, message: string): GitHubError {
  const detail = `${status} (${message.slice(0, 500)})`;
  if (REDIRECT_STATUSES.has(status)) {
    const redirectMessage =
      'GitHub redirected the call, as it does for a renamed or moved repository. Use its new name.';
    return new GitHubError('github_redirected', redirectMessage, status);
  }
  if (status === 401) {
    const rejectionMessage =
      'GitHub does not accept the token. It may be mistyped, expired or revoked; a new one goes under Connections.';
    return new GitHubError('github_token_rejected', rejectionMessage, status);
  }
  return status >= 400 && status < 500 && !TIMEOUT_STATUSES.has(status)
    ? new GitHubError('github_declined', `GitHub declined with ${detail}.`, status)
    : new GitHubError('github_error', `GitHub answered ${detail}.`, null);
}

/** For `catch`: null when GitHub declined with one of these statuses. */
export function ignoreStatuses(...statuses: number[]): (error: unknown) => null {
  return (error) => {
    if (
      error instanceof GitHubError &&
      error.declinedStatus !== null &&
      statuses.includes(error.declinedStatus)
    )
      return null;
    throw error;
  };
}
