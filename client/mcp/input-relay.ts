/** Passes an upstream server's requests for input to the MCP client. The SDK sends them in the form of the client's revision. */
import type { ClientCapabilities, InputRequiredResult, ServerContext } from '@modelcontextprotocol/server';
import type { MinimalAnswer } from '../../shared/actions/proposal.ts';
import { inputResponseSchema, type InputParams } from '../../shared/providers/mcp/input-requests.ts';
import { Refusal } from '../../shared/refusal.ts';
import type { Client } from '../client.ts';

/** Where the wait continues once the client has responded. The app checks that the action is the caller's. */
export interface WaitState {
  readonly id: string;
  readonly sequence: number;
}

type Elicitation = ClientCapabilities['elicitation'];

/** An empty capability means the form mode only. */
function supportsMode(elicitation: NonNullable<Elicitation>, { mode }: InputParams): boolean {
  return mode === 'url' ? 'url' in elicitation : 'form' in elicitation || !('url' in elicitation);
}

/** Undefined if `answer` has no request that the client can show. Such a request is answered in the app's window. */
export function createInputRequiredResult(
  { updates = [] }: Pick<MinimalAnswer, 'updates'>,
  { id, sequence }: WaitState,
  elicitation: Elicitation,
): InputRequiredResult | undefined {
  const entries = updates.flatMap(({ input_request: request }) =>
    request && elicitation && supportsMode(elicitation, request.params as InputParams)
      ? [[request.id, { method: 'elicitation/create', params: request.params }] as const]
      : [],
  );
  if (entries.length === 0) return undefined;
  const inputRequests = Object.fromEntries(entries) as InputRequiredResult['inputRequests'];
  return { resultType: 'input_required', inputRequests, requestState: `${id} ${sequence}` };
}

/** Undefined unless the request continues an earlier one. */
export function readWaitState(request: ServerContext['mcpReq']): WaitState | undefined {
  const state: unknown = request.requestState();
  if (state === undefined) return undefined;
  const [, id, sequence] = /^(\S+) (\d+)$/.exec(typeof state === 'string' ? state : '') ?? [];
  if (id) return { id, sequence: Number(sequence) };
  throw new Refusal('invalid_input', 'requestState is not one that this server gave, so nothing was sent.');
}

/** A request whose response the app refuses has been answered already, or stays in the app's window. */
export async function sendInputResponses(
  client: Client<MinimalAnswer>,
  request: ServerContext['mcpReq'],
): Promise<void> {
  for (const [id, rawResponse] of Object.entries(request.inputResponses ?? {})) {
    const response = inputResponseSchema.strip().safeParse(rawResponse).data ?? { action: 'cancel' };
    await client.answerInputRequest(id, response).catch((error: unknown) => {
      if (!(error instanceof Refusal)) throw error;
    });
  }
}
