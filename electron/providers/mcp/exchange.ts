/** One request, followed to its result through the server's requests for input and through a task. */
import {
  isInputRequiredResult,
  isSpecType,
  ProtocolError,
  UrlElicitationRequiredError,
  type CallToolResult,
  type Client,
  type RequestOptions,
  type Tool,
} from '@modelcontextprotocol/client';
import type { TasksClientExtension } from '@modelcontextprotocol/client/ext/tasks';
import { setTimeout as sleep } from 'node:timers/promises';
import { z } from 'zod';
import type { JsonObject } from '../../../shared/json.ts';
import type { InputParams, InputResponse } from '../../../shared/providers/mcp/input-requests.ts';
import { SERVER_LIMITS } from '../../../shared/providers/mcp/servers.ts';
import { DAY_MS, MINUTE_MS, SECOND_MS } from '../../../shared/time.ts';
import type { ActiveCall, Reply } from './active-call.ts';
import { LOCAL_ERROR_CODES } from './decoder.ts';
import { classifyCallError } from './failure.ts';
import { normaliseCallResult } from './normalise.ts';

const CALL_TIMEOUT_MS = 30 * MINUTE_MS;
const TASK_TIMEOUT_MS = DAY_MS;
const MIN_POLL_INTERVAL_MS = 100;

const anyResultSchema = z.looseObject({});
const legacyTaskSchema = z.looseObject({
  taskId: z.string(),
  statusMessage: z.string().optional().catch(undefined),
  pollInterval: z.number().optional().catch(undefined),
});

export type RequestInput = (
  params: InputParams,
  calls: readonly ActiveCall[],
  signal: AbortSignal,
) => Promise<InputResponse>;

function createInputError(message: string): ProtocolError {
  return new ProtocolError(LOCAL_ERROR_CODES.input_required, message);
}

function clampPollInterval(intervalMs = SECOND_MS): number {
  return Math.min(Math.max(intervalMs, MIN_POLL_INTERVAL_MS), MINUTE_MS);
}

export class Exchange {
  readonly #client: Client;
  readonly #call: ActiveCall;
  readonly #requestInput: RequestInput;
  /** The server has accepted the request, so a later refusal no longer proves that nothing ran. */
  #phase: 'initial' | 'continuation' | 'task' = 'initial';
  #statusMessage: string | undefined;
  #statusCount = 0;

  constructor(client: Client, call: ActiveCall, requestInput: RequestInput) {
    this.#client = client;
    this.#call = call;
    this.#requestInput = requestInput;
  }

  callTool(
    tasks: TasksClientExtension,
    { outputSchema: _unchecked, ...toolDefinition }: Tool,
    toolArguments: JsonObject,
  ): Promise<Reply<CallToolResult>> {
    const params = { name: toolDefinition.name, arguments: toolArguments };
    const isModern = this.#client.getProtocolEra() === 'modern';
    if (toolDefinition.execution?.taskSupport === 'required' && !isModern)
      return this.#toReply(this.#runLegacyTask(params));
    return this.#toReply(
      this.#sendWithInput(async (continuation, options) => {
        // Given the definition, the SDK never refreshes it and calls again.
        const callOptions = { ...options, toolDefinition };
        if (!isModern) return this.#client.callTool(params, callOptions);
        const outcome = await tasks.callTool({ ...params, ...continuation }, callOptions);
        return outcome.kind === 'task' ? this.#followTask(tasks, outcome.task.taskId) : outcome.result;
      }),
    );
  }

  sendRead(method: string, params: JsonObject): Promise<Reply<Record<string, unknown>>> {
    return this.#toReply(
      this.#sendWithInput((continuation, options) =>
        this.#client.request({ method, params: { ...params, ...continuation } }, anyResultSchema, options),
      ),
    );
  }

  #createOptions(): RequestOptions {
    const { signal, reportProgress } = this.#call;
    return { timeout: CALL_TIMEOUT_MS, signal, onprogress: reportProgress, allowInputRequired: true };
  }

  async #toReply<Result>(pendingResult: Promise<Result>): Promise<Reply<Result>> {
    try {
      return { kind: 'answered', result: await pendingResult };
    } catch (error) {
      if (error instanceof UrlElicitationRequiredError) return this.#showRequiredUrls(error);
      const failure = classifyCallError(error);
      if (failure.kind !== 'no_effect' || this.#phase === 'initial') return failure;
      const message = `The server had started the call, and then failed. ${failure.message}`;
      return { ...failure, message, kind: this.#phase === 'task' ? 'unknown' : 'error' };
    }
  }

  /** The server has ended the call with an error, so it is not sent again. */
  async #showRequiredUrls({ elicitations }: UrlElicitationRequiredError): Promise<Reply<never>> {
    const responses = await Promise.all(
      elicitations
        .filter((params) => isSpecType.ElicitRequestURLParams(params))
        .map((params) => this.#requestInput(params, [this.#call], this.#call.signal)),
    );
    const isOpened = responses.length > 0 && responses.every(({ action }) => action === 'accept');
    const message = `The server needs a step in the browser first, which the user ${isOpened ? 'has opened. Call again once it is done' : 'did not open'}.`;
    return { kind: 'error', code: 'input_required', message };
  }

  /** In revision 2026-07-28 a server asks for input in place of a result, and the request is continued with the responses. */
  async #sendWithInput<Result>(
    send: (continuation: object, options: RequestOptions) => Promise<Result>,
  ): Promise<Result> {
    let continuation = {};
    for (let round = 0; round <= SERVER_LIMITS.inputRounds; round += 1) {
      const result = await send(continuation, this.#createOptions());
      if (!isInputRequiredResult(result)) return result;
      this.#phase = 'continuation';
      const inputResponses = await this.#collectResponses(Object.entries(result.inputRequests ?? {}));
      continuation = { inputResponses, requestState: result.requestState };
    }
    throw createInputError(`The server asked for input more than ${SERVER_LIMITS.inputRounds} times.`);
  }

  async #collectResponses(requests: readonly [string, unknown][]): Promise<Record<string, InputResponse>> {
    const responses = requests.map(async ([key, request]) => {
      if (!isSpecType.ElicitRequest(request))
        throw createInputError('The server asked for sampling, for roots or for input in an invalid form.');
      return [
        key,
        await this.#requestInput(request.params as InputParams, [this.#call], this.#call.signal),
      ] as const;
    });
    return Object.fromEntries(await Promise.all(responses));
  }

  #reportStatus(message: string | undefined): void {
    if (message === undefined || message === this.#statusMessage) return;
    this.#statusMessage = message;
    this.#call.reportProgress({ progress: (this.#statusCount += 1), message });
  }

  /** The tasks extension of revision 2026-07-28. */
  async #followTask(tasks: TasksClientExtension, taskId: string): Promise<CallToolResult> {
    this.#phase = 'task';
    const signal = AbortSignal.any([this.#call.signal, AbortSignal.timeout(TASK_TIMEOUT_MS)]);
    const answeredKeys = new Set<string>();
    try {
      for (;;) {
        const task = await tasks.get(taskId, { signal });
        this.#reportStatus(task.statusMessage);
        if (task.status === 'completed') return normaliseCallResult(task.result, true) as CallToolResult;
        if (task.status === 'failed' || task.status === 'cancelled') {
          const text = `The task ended as ${task.status}. ${task.status === 'failed' ? task.error.message : ''}`;
          return { content: [{ type: 'text', text }], isError: true };
        }
        const requests = Object.entries(task.status === 'input_required' ? task.inputRequests : {}).filter(
          ([key]) => !answeredKeys.has(key),
        );
        for (const [key] of requests) answeredKeys.add(key);
        if (requests.length > 0)
          await tasks.update(taskId, await this.#collectResponses(requests), { signal });
        else await sleep(clampPollInterval(task.pollIntervalMs), undefined, { signal });
      }
    } catch (error) {
      tasks.cancel(taskId).catch(() => undefined);
      throw error;
    }
  }

  /** The tasks of revision 2025-11-25, whose `tasks/result` blocks until the end and carries the requests for input. */
  async #runLegacyTask(params: JsonObject): Promise<CallToolResult> {
    const client = this.#client;
    const request = { method: 'tools/call', params: { ...params, task: { ttl: TASK_TIMEOUT_MS } } };
    const created = await client.request(request, anyResultSchema, this.#createOptions());
    const task = legacyTaskSchema.safeParse(created['task']).data;
    if (!task) return created as CallToolResult;
    this.#phase = 'task';
    const taskParams = { taskId: task.taskId };
    const pollTimer = setInterval(() => {
      client
        .request({ method: 'tasks/get', params: taskParams }, legacyTaskSchema)
        .then(({ statusMessage }) => this.#reportStatus(statusMessage))
        .catch(() => undefined);
    }, clampPollInterval(task.pollInterval));
    try {
      const options = { timeout: TASK_TIMEOUT_MS, signal: this.#call.signal };
      const result = await client.request(
        { method: 'tasks/result', params: taskParams },
        anyResultSchema,
        options,
      );
      return result as CallToolResult;
    } catch (error) {
      client.request({ method: 'tasks/cancel', params: taskParams }, anyResultSchema).catch(() => undefined);
      throw error;
    } finally {
      clearInterval(pollTimer);
    }
  }
}
