import type { AccountInfo } from '../../shared/accounts/account.ts';
import type { ActionRecord, Flag } from '../../shared/actions/action.ts';
import type { OrdinaryGrants } from '../../shared/agents/agent.ts';
import type { Capability } from '../../shared/capabilities/capability.ts';
import type { Json, JsonObject } from '../../shared/json.ts';
import type { PolicyEffect, Rule } from '../../shared/policy/rule.ts';
import type { RunContext } from '../../shared/runs/run.ts';
import type { ActionLocation } from '../../shared/sessions/session.ts';
import type { Outcome } from '../../shared/protocol/objects.ts';
import type { DevicePrompt } from '../accounts/oauth/grant.ts';

export interface OpenAction {
  readonly id: string;
  readonly agent_id: string;
  readonly agent_name: string;
  readonly capability: string;
  readonly payload: JsonObject;
}

export interface Blobs {
  /** Returns the bytes stored under `digest`, verified against it. */
  readonly readBlob: (digest: string) => Uint8Array;
}

export interface PrepareContext extends Blobs {
  readonly execution_id: string;
  readonly agent_id: string;
  readonly grants: OrdinaryGrants;
  /** The account that the gate selected, whose name is also the input's `account`. Absent if none is connected. */
  readonly account?: AccountInfo;
  /** Present if a live sandboxed run proposes the action. Read no file that its `view` hides. */
  readonly run?: RunContext;
  /** Stores `bytes` as a blob, and returns the digest by which the payload refers to it. */
  readonly storeBlob: (bytes: Uint8Array) => string;
  /** Actions with this target that have not ended, oldest first. */
  readonly listOpenActions: (target: string) => OpenAction[];
  /** For a replacement, those that its agent asked for after the original. `listOpenActions` omits them. */
  readonly listLaterActions: (target: string) => OpenAction[];
  /** The constraints on `boundName` in the mission's clauses whose other bounds cover `payload`. */
  readonly listMissionConstraints: (boundName: string, payload: JsonObject) => Json[];
  /** The request that this one replaces, when it was edited or is being prepared again. */
  readonly replaced?: { readonly payload: JsonObject; readonly flags: readonly Flag[] };
}

export interface Prepared<Payload> {
  /** All that will be done, and all that the preview shows. It holds no credential of a connection. */
  readonly payload: Payload;
  readonly flags?: readonly Flag[];
  /** Text that the action writes and that only its blobs hold, for the gate to scan for secrets. */
  readonly blobContent?: Json;
}

/** Derived from the payload alone. The gate takes `title` and `target` from a copy whose secrets are masked. */
export interface Description {
  readonly title: string;
  readonly target: string;
  /** Equal for payloads with the same effect, whoever proposed them and whenever. The gate digests it. */
  readonly effect: Json;
  /** Writes in one lane run one at a time, in order of approval. */
  readonly lane?: string;
}

export interface SavedRules {
  /** The effect that the saved rules give this agent for another payload of the capability, or null if none matches. */
  readonly findRuleEffect: (payload: JsonObject) => PolicyEffect | null;
}

export interface ExecuteContext extends Blobs, SavedRules {
  /** As `readBlob`, for a large blob: it reads in time slices, and does not join the chunks. */
  readonly readBlobChunks: (digest: string) => Promise<readonly Uint8Array[]>;
  readonly execution_id: string;
  readonly admitted_at: string;
  /** What `saveProgress` last stored for this action. */
  readonly progress: JsonObject | null;
  /** Stores, durably, what `reconcile` would need after a crash. Call it before the step that has the effect. */
  readonly saveProgress: (progress: JsonObject) => void;
}

export interface Confirmed {
  readonly kind: 'confirmed';
  /** The receipt's `immediate_signal`, such as `email_sent`. */
  readonly signal: string;
  /** Signed into the receipt: the provider's ids and a `summary` sentence, never bodies. */
  readonly result: JsonObject;
  /** For the agent, and not in the receipt: what a read returned. */
  readonly output?: JsonObject;
}

export interface Unconfirmed {
  /** `no_effect` only when that is proven. `error` is an answer that reports a failure, perhaps after a partial effect. */
  readonly kind: 'no_effect' | 'error' | 'unknown';
  readonly code: string;
  readonly message: string;
  readonly output?: JsonObject;
}

export type Effect = Confirmed | Unconfirmed;

export interface WatchedAction<Payload> {
  readonly id: string;
  readonly payload: Payload;
  readonly result: JsonObject;
  readonly completed_at: string;
}

export interface Observation {
  readonly action_id: string;
  /** The deduplication key: a second observation with the same key is not recorded. */
  readonly key: string;
  readonly signal: Outcome['signal'];
  /** With a `summary` sentence. It holds no body. */
  readonly evidence: JsonObject;
  /** Nothing more can follow, so the watch ends. */
  readonly final?: boolean;
  /** Reports a source that could not be read. It is recorded only when the watch expires, instead of `no_response`. */
  readonly unseen?: boolean;
}

/** Implements one capability. It never retries a write. */
export interface Provider<Input = unknown, Payload extends JsonObject = JsonObject> {
  readonly capability: Capability<Input>;
  /** Its effect can be `error`, after which the same write needs a click. */
  readonly reportsErrors?: true;
  /** Its preview shows `blobContent` from the blobs, which are masked if the gate found a secret. */
  readonly showsBlobs?: true;
  /** The repository that the input names, checked against the agent's grants before anything is fetched. */
  getRepository?(input: Input): string;
  /** The accounts that could perform `input`. By default, all accounts of the descriptor's `connection`. Look inside an account only if `isGranted`. */
  listCandidateAccounts?(
    input: Input,
    isGranted: (account: AccountInfo) => boolean,
    grants: OrdinaryGrants,
  ): readonly AccountInfo[] | Promise<readonly AccountInfo[]>;
  /** Validates, normalises, and pins the account and live state. Throws a `Refusal`. It has no effect. */
  prepare(input: Input, context: PrepareContext): Prepared<Payload> | Promise<Prepared<Payload>>;
  /** Throws a `Refusal` if `grants`, which may have changed since `prepare`, no longer cover what `payload` names. */
  checkGrants?(payload: Payload, grants: OrdinaryGrants): void;
  describe(payload: Payload): Description;
  /** What History finds the action by, beyond its title, target and ids. */
  getSearchText(payload: Payload): string;
  /** The words of its output by which History finds it too, so that erasing a search's results reaches that output. */
  getOutputSearchText?(output: JsonObject): string;
  /** Where a refused proposal would have run. `input` has not been validated. */
  resolveInputLocation?(input: JsonObject): ActionLocation | null | undefined;
  /** For a provider without accounts: the credential or definition in force, or null. A change sends actions back for review. */
  getCredentialId?(): string | null;
  /** Throws `sign_in_expired`, which holds its actions, for a sign-in that is not an account. */
  checkSignIn?(): void;
  /** The policy rules that follow from the provider's own settings, or from what it pinned in `payload`. */
  listRules?(payload: Payload): readonly Rule[];
  /** The input that would give this payload. If present, the action can be edited before approval. */
  toEditableInput?(payload: Payload, blobs: Blobs): Json;
  /** The input of a host-run capability whose payload keeps part of that input in blobs. */
  restoreInput?(payload: Payload, blobs: Blobs): JsonObject;
  /** Absent for a host-run capability, which the agent claims, runs and reports. A throw counts as `unknown`. */
  execute?(payload: Payload, context: ExecuteContext): Effect | Promise<Effect>;
  /** Runs inside the transaction that completes the action, to update the provider's notes and records. */
  onCompleted?(payload: Payload, action: ActionRecord, rules: SavedRules): void;
  /** Looks for evidence after an unknown outcome. `result.evidence` says how the effect was proven. */
  reconcile?(payload: Payload, context: ExecuteContext): Promise<Effect>;
  /** Polls for later outcomes of completed actions. Throws if the poll fails. */
  observe?(watched: readonly WatchedAction<Payload>[]): Promise<Observation[]>;
  /** The HTTPS URL of the affected resource at the external service. */
  getLink?(payload: Payload, result: JsonObject): string | null;
}

/** The providers of one directory. The list may change, as when the principal adds an MCP server. */
export interface ProviderSource {
  listProviders(): readonly Provider[];
  /** Called once, before any proposal. A source that keeps files for its actions deletes those of all others. */
  onOpened?(openActions: readonly ActionRecord[]): void;
  /** Called after each committed change of any action, including its erasure. */
  onActionChanged?(action: ActionRecord): void;
  /** Signs in again as the account called `name`, which keeps its `credential_id`. For a source with OAuth accounts. */
  renewSignIn?(name: string, prompt: DevicePrompt): Promise<void>;
  close?(): Promise<void>;
}
