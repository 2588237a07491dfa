/** A server's request for input (an elicitation), and the response to it. */
import { z } from 'zod';
import type { JsonObject } from '../../json.ts';

export const inputResponseSchema = z.strictObject({
  action: z.enum(['accept', 'decline', 'cancel']),
  content: z
    .record(z.string(), z.union([z.string(), z.number(), z.boolean(), z.array(z.string())]))
    .optional(),
});
export type InputResponse = z.infer<typeof inputResponseSchema>;

export type InputParams = { readonly message: string } & (
  | { readonly mode?: 'form'; readonly requestedSchema: JsonObject }
  | { readonly mode: 'url'; readonly url: string }
);

export interface InputRequest {
  readonly id: string;
  readonly server: string;
  /** The calls that may have caused it. Before revision 2026-07-28 a server does not say which one did. */
  readonly execution_ids: readonly string[];
  readonly params: InputParams;
}
