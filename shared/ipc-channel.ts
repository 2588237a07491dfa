import type { z } from 'zod';

/** A request from the window: the schema that parses its parameters, and the type of its answer. */
export interface Channel<Params, Result> {
  readonly params: z.ZodType<Params>;
  /** Carries the type only. */
  readonly result?: Result;
}

export type Channels = Readonly<Record<string, Channel<unknown, unknown>>>;

/** `defineChannel(schema).withResult<Result>()` declares a channel. */
export function defineChannel<Params>(params: z.ZodType<Params>): {
  withResult<Result = void>(): Channel<Params, Result>;
} {
  return { withResult: () => ({ params }) };
}

export type ParamsOf<C> = C extends Channel<infer Params, unknown> ? Params : never;
export type ResultOf<C> = C extends Channel<unknown, infer Result> ? Result : never;

/**
 * `signal` aborts when the user cancels the call. A handler that waits for the network or a process passes it on, and
 * calls `signal.throwIfAborted()` before it stores anything.
 */
export type Handlers<C extends Channels> = {
  readonly [Name in keyof C]: (
    params: ParamsOf<C[Name]>,
    signal: AbortSignal,
  ) => ResultOf<C[Name]> | Promise<ResultOf<C[Name]>>;
};

export type Reply<Result> =
  | { readonly ok: true; readonly value: Result }
  | { readonly ok: false; readonly code: string; readonly message: string };
