import type { DecidedBy } from '../../actions/action.ts';
import type { MinimalAnswer } from '../../actions/proposal.ts';
import type { PushReview } from './review.ts';

/** A remote repository, and the account that reaches it. */
export type RemotePayload = {
  readonly account: string;
  /** Normalised, with no user name, query or trailing slash. */
  readonly url: string;
  /** The name that grants and bounds match: `owner/name` on GitHub, otherwise `host/path`. */
  readonly repository: string;
};

export type RefUpdate = {
  /** The full name, under `refs/heads/` or `refs/tags/`. */
  readonly ref: string;
  /** Where the remote ref must still be. Null creates it. */
  readonly old_oid: string | null;
  /** Null deletes it. */
  readonly new_oid: string | null;
};

export type PushPayload = RemotePayload & {
  /** Sorted by `ref`. */
  readonly updates: readonly RefUpdate[];
  readonly review: PushReview;
  /** The pack that approval sends. Null if every update is a deletion. */
  readonly pack: { readonly id: string; readonly sha256: string; readonly bytes: number } | null;
};

/** Signed into the receipt. */
export type PushResult = Pick<RemotePayload, 'account' | 'repository'> & {
  readonly summary: string;
  /** The updates that the remote applied. */
  readonly updates: readonly RefUpdate[];
};

/** The server's answer to a push, whether or not it succeeded. */
export type PushOutput = {
  /** What git prints after `remote:`. */
  readonly server_messages: string;
  readonly refused_refs: readonly { readonly ref: string; readonly reason: string }[];
};

/** The answer of `POST /v1/git/push`. `decided_by` is null while the push waits for a click. */
export type PushAnswer = MinimalAnswer & { readonly decided_by: DecidedBy | null };

/** What the remote helper needs in order to continue a fetch. */
export type FetchOutput = {
  /** The capabilities of protocol version 2, or null if the server speaks only version 0. */
  readonly capabilities: readonly string[] | null;
};

/** The answer of `GET /v1/git/refs`. */
export type RefList = {
  /** Object ids by full name, for branches and tags. */
  readonly refs: Readonly<Record<string, string>>;
  /** The server can apply several updates as one transaction. */
  readonly atomic: boolean;
};
