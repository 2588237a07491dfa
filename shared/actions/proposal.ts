import { z } from 'zod';
import type { JsonObject } from '../json.ts';
import { LIMITS } from '../limits.ts';
import { jsonObjectSchema, type Execution, type Interruption, type Receipt } from '../protocol/objects.ts';
import { MAX_HOOK_WAIT_SECONDS } from '../timeouts.ts';
import { ORIGINS, type Ending, type Finding, type Flag } from './action.ts';

export const sessionIdSchema = z.string().min(1).max(400);

/** The body of `POST /v1/actions`. */
export const proposalSchema = z.strictObject({
  capability: z.string().min(1).max(200),
  input: jsonObjectSchema,
  idempotency_key: z.string().min(1).max(200).optional(),
  reason: z.string().max(LIMITS.noteCharacters).optional(),
  mission_id: z.string().min(1).max(200).optional(),
  origin: z.enum(ORIGINS).optional(),
  /** The conversation in the agent program. Pausing that session stops the action. */
  session_id: sessionIdSchema.optional(),
  /** For host-run classes: the proposer waits for at most `wait_seconds`, and the action ends if it disconnects. */
  hook: z
    .strictObject({
      wait_seconds: z.int().min(0).max(MAX_HOOK_WAIT_SECONDS),
      session_id: sessionIdSchema.optional(),
    })
    .optional(),
});
export type Proposal = z.infer<typeof proposalSchema>;

/** The body of `POST /v1/actions/:id/report`: the result of a host-run action, as the agent reports it. */
export const reportSchema = z.discriminatedUnion('status', [
  z.strictObject({
    status: z.literal('completed'),
    output: jsonObjectSchema.optional(),
    /** The agent started the work and did not wait for its end. */
    background: z.boolean().optional(),
  }),
  z.strictObject({
    status: z.enum(['failed_safe', 'outcome_unknown']),
    message: z.string().max(LIMITS.noteCharacters),
  }),
]);
export type Report = z.infer<typeof reportSchema>;

export type ProgressUpdate = {
  readonly progress: number;
  readonly total?: number;
  readonly message?: string;
};

/** What a provider reports while its call is under way. It is neither stored nor signed. */
export interface ActionUpdate {
  readonly progress?: ProgressUpdate;
  /** A question that the agent's program may put to its user. */
  readonly input_request?: { readonly id: string; readonly params: JsonObject };
}

export type NumberedUpdate = ActionUpdate & { readonly sequence: number };

/** What every action route answers. `execution.result_preview` holds the result and what a read returned. */
export interface ActionAnswer {
  readonly execution: Execution;
  readonly interruption?: Interruption;
  readonly receipt?: Receipt;
  /** In plain words: what has and has not happened, and what to do next. */
  readonly message: string;
  readonly warnings: readonly Flag[];
  readonly ending?: Ending;
  readonly finding?: Finding;
  /** Set when the action asked about was superseded: `execution` is then its latest replacement. */
  readonly replaces?: string;
  /** Set when a proposal joined an action that had already ended, so that nothing ran for it. */
  readonly repeated?: true;
  /** For a request with `updates_after`: the updates with a higher `sequence`, if there are any. */
  readonly updates?: readonly NumberedUpdate[];
  /** Set by the client library when the app closed during a wait: the rest is the last answer before that. */
  readonly disconnected?: true;
}

/** The answer to a request with `Prefer: return=minimal`. The input comes back only if it was replaced. */
export interface MinimalAnswer extends Omit<ActionAnswer, 'execution'> {
  readonly execution: Omit<Execution, 'input'> & { readonly input?: JsonObject };
}
