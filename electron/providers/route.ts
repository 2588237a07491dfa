/** Agent API routes that a provider adds, for content that is too large for a JSON proposal or answer. */
import type { AccountInfo } from '../../shared/accounts/account.ts';
import type { ActionRecord } from '../../shared/actions/action.ts';
import type { MinimalAnswer, Proposal } from '../../shared/actions/proposal.ts';
import type { JsonObject } from '../../shared/json.ts';

/** One request of a paired agent. Each function acts as that agent, and refuses by throwing a `Refusal`. */
export interface ProviderRequest {
  readonly agentId: string;
  readonly query: Readonly<Record<string, string | undefined>>;
  /** The unread body. The route enforces its own size limit. */
  readonly bodyChunks: AsyncIterable<Uint8Array>;
  /** Aborted when the agent disconnects. */
  readonly signal: AbortSignal;
  /** Adds the mission of the agent's running hooked calls, if the proposal names none and that one lists its capability. */
  readonly inheritMission: (proposal: Proposal) => Proposal;
  /** Runs the checks that precede `prepare`, and resolves with the selected account. Call it before using a credential. */
  readonly precheckProposal: (proposal: Proposal) => Promise<AccountInfo | undefined>;
  readonly proposeAction: (proposal: Proposal, options: { readonly join: boolean }) => Promise<ActionRecord>;
  /** The agent's own action that the `:id` in the path names. */
  readonly requireAction: () => ActionRecord;
  readonly readPayload: (action: ActionRecord) => JsonObject;
  readonly waitForAnswer: (id: string, waitMs: number) => Promise<MinimalAnswer>;
}

export type ProviderReply =
  | { readonly json: object }
  | { readonly contentType: string; readonly stream: AsyncIterable<string | Uint8Array> };

export interface ProviderRoute<Source> {
  readonly method: 'GET' | 'POST';
  /** Follows `/v1/NAME`, where NAME is the provider's name in the registry. */
  readonly path: string;
  handleRequest(source: Source, request: ProviderRequest): Promise<ProviderReply>;
}
