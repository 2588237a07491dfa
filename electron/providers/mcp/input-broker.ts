/** Holds servers' requests for input until they are answered, or their calls end. */
import { generateId } from '../../../shared/protocol/ids.ts';
import type {
  InputParams,
  InputRequest,
  InputResponse,
} from '../../../shared/providers/mcp/input-requests.ts';
import type { JsonObject } from '../../../shared/json.ts';
import { Refusal } from '../../../shared/refusal.ts';
import {
  SERVER_LIMITS,
  isSecureAddress,
  type ServerFeatures,
} from '../../../shared/providers/mcp/servers.ts';
import type { Ports } from '../ports.ts';
import type { ActiveCall } from './active-call.ts';

interface PendingInput {
  readonly request: InputRequest;
  readonly calls: Set<ActiveCall>;
  /** The agent of its only call may answer it. */
  readonly isRelayed: boolean;
  readonly resolve: (response: InputResponse) => void;
}

type Responder = 'principal' | 'agent';

export class InputBroker {
  readonly #ports: Pick<Ports, 'notifyChanged' | 'reportUpdate' | 'requestAttention'>;
  readonly #pending = new Map<string, PendingInput>();

  constructor(ports: Pick<Ports, 'notifyChanged' | 'reportUpdate' | 'requestAttention'>) {
    this.#ports = ports;
  }

  listRequests(): InputRequest[] {
    return [...this.#pending.values()].map(({ request }) => request);
  }

  /** Declines at once if `mode` is `off`, no call is under way, or the request is past a limit. */
  async requestInput(
    server: string,
    mode: ServerFeatures['input'],
    params: InputParams,
    calls: readonly ActiveCall[],
    signal: AbortSignal,
  ): Promise<InputResponse> {
    const [firstCall] = calls;
    if (mode === 'off' || !firstCall || signal.aborted || !this.#isAcceptable(server, params))
      return { action: 'decline' };
    const id = generateId('input');
    const { promise, resolve } = Promise.withResolvers<InputResponse>();
    const request = { id, server, params, execution_ids: calls.map((call) => call.execution_id) };
    // With several calls under way, relaying could show one agent's question to another.
    const isRelayed = mode === 'relay' && calls.length === 1;
    this.#pending.set(id, { request, calls: new Set(calls), isRelayed, resolve });
    const cancelRequest = (): void => resolve({ action: 'cancel' });
    signal.addEventListener('abort', cancelRequest);
    if (isRelayed) this.#ports.reportUpdate(firstCall.execution_id, { input_request: { id, params } });
    this.#ports.requestAttention(firstCall.execution_id, `${server} asks for input`);
    this.#ports.notifyChanged();
    try {
      return await promise;
    } finally {
      signal.removeEventListener('abort', cancelRequest);
      this.#pending.delete(id);
      this.#ports.notifyChanged();
    }
  }

  /** Throws `not_found` unless the request is pending and `responder` may answer it. */
  requireRequest(id: string, responder: Responder): InputRequest {
    return this.#requirePending(id, responder).request;
  }

  /** Throws `invalid_input`, and keeps the request, if accepted `content` does not match the requested schema. */
  async answerRequest(id: string, response: InputResponse, responder: Responder): Promise<void> {
    const { createSchemaValidator } = await import('./schema-validator.ts');
    const { request, calls, resolve } = this.#requirePending(id, responder);
    const { action, content = {} } = response;
    const schema = action === 'accept' && request.params.mode !== 'url' && request.params.requestedSchema;
    const validationError = schema && createSchemaValidator(schema)(content as JsonObject);
    if (validationError)
      throw new Refusal(
        'invalid_input',
        `The response does not match the requested schema: ${validationError}.`,
      );
    for (const call of calls) call.inputResponses.push({ action, by: responder });
    this.#pending.delete(id);
    resolve(schema ? { action, content } : { action });
  }

  /** Cancels each request that has no other call left. */
  releaseCall(call: ActiveCall): void {
    for (const { calls, resolve } of this.#pending.values())
      if (calls.delete(call) && calls.size === 0) resolve({ action: 'cancel' });
  }

  #requirePending(id: string, responder: Responder): PendingInput {
    const pending = this.#pending.get(id);
    if (pending && (responder === 'principal' || pending.isRelayed)) return pending;
    throw new Refusal('not_found', 'The request for input has been answered, or its call has ended.');
  }

  #isAcceptable(server: string, params: InputParams): boolean {
    return (
      this.listRequests().filter((request) => request.server === server).length <
        SERVER_LIMITS.inputRequests &&
      JSON.stringify(params).length <= SERVER_LIMITS.definitionCharacters &&
      (params.mode !== 'url' || isSecureAddress(params.url))
    );
  }
}
