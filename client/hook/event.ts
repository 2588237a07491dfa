/** What the hook needs from an agent program, independent of that program's wire format. */
import type { Json, JsonObject } from '../../shared/json.ts';

/**
 * The part of a tool call that becomes one action. Every program's tools are translated to Claude Code's names and
 * arguments (`Bash`, `Write`, `Edit`, `WebFetch`), so that one rule covers all programs.
 */
export interface Operation {
  readonly tool: string;
  readonly input: JsonObject;
  readonly cwd: string;
  /** The event gave a relative directory, so `cwd` was resolved against that of this process. */
  readonly dependsOnProcessCwd?: true;
}

/** Equal in all the events of one tool call. */
export interface HookedCall {
  /** Identifies a sequence of calls that normally run one at a time. */
  readonly sessionId: string | undefined;
  /** The idempotency key, where all events carry a unique call id. `call-key.ts` derives one for other calls. */
  readonly callKey?: string;
  /** One for each file of a patch, and otherwise one. */
  readonly operations: readonly Operation[];
}

/** A tool call that the program is about to make. */
export interface BeforeEvent extends HookedCall {
  readonly type: 'before';
  /** The program sends no event after this call. */
  readonly isUnreported?: boolean;
  /** The untranslated arguments, for a reply that must repeat them. */
  readonly toolInput?: JsonObject;
}

/** The program is about to show its own permission prompt. */
export interface PermissionEvent extends HookedCall {
  readonly type: 'permission';
}

export type CallResult =
  | { readonly type: 'succeeded' | 'backgrounded' | 'interrupted' }
  | { readonly type: 'exited'; readonly exitCode: number }
  | { readonly type: 'failed'; readonly message: string };

export interface AfterEvent extends HookedCall {
  readonly type: 'after';
  readonly result: CallResult;
}

/** `ignored` is another program's event, or a call of a tool that reaches the gate through MCP. */
export type HookEvent = BeforeEvent | PermissionEvent | AfterEvent | { readonly type: 'ignored' };

export interface Approval {
  readonly event: BeforeEvent | PermissionEvent;
  readonly reason: string;
  /** The value of `--mark`. */
  readonly mark: string | undefined;
}

/** One program's wire format. Every program blocks a call on exit code 2, with the reason on standard error. */
export interface HookProgram {
  /** Throws a `Refusal` if `json` is not an event of this program. */
  parseEvent(json: Json): HookEvent;
  /** The standard output that allows the call, or undefined for none. */
  createAllowReply(approval: Approval): JsonObject | undefined;
  /** For a program that takes the reason for a denial from standard output. */
  createDenyReply?(reason: string): JsonObject;
}
