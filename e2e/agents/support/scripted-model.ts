import { randomUUID } from 'node:crypto';
import type { Call, Driver } from './drivers.ts';
import type { ToolCall } from './wire-formats.ts';

const PRACTICE_SERVER = 'countersign-practice';
export const FINAL_TEXT = 'The script has ended.';

/** One tool call: of a Countersign tool, of the program's shell tool, or of any of its own tools by name. */
export type ToolStep =
  | { readonly mcp: string; readonly input: object; readonly server?: string }
  | { readonly shell: string }
  | { readonly tool: string; readonly input: object | string };

/** A function receives the results of the earlier steps, and the program waits for it. */
export type Step = ToolStep | ((results: readonly string[]) => ToolStep | Promise<ToolStep>);

export interface ModelResponse {
  readonly status: number;
  readonly contentType: string;
  readonly body: string;
}

/** A model that makes one tool call for each step, whatever the results are, and then ends its turn. */
export class ScriptedModel {
  /** For each finished step, the text that the model received. */
  readonly results: string[] = [];
  /** The body of each request that offered tools. */
  readonly requests: unknown[] = [];
  readonly #driver: Driver;
  readonly #steps: readonly Step[];
  /** `next` is the step's own call, while `call` only loads its tool. */
  #pending: { call: ToolCall; next?: Call } | undefined;

  constructor(driver: Driver, steps: readonly Step[]) {
    this.#driver = driver;
    this.#steps = steps;
  }

  async handleRequest(url: string, body: string): Promise<ModelResponse> {
    const { wireFormat } = this.#driver;
    if (!wireFormat.turnUrl.test(url)) return { status: 404, contentType: 'application/json', body: '{}' };
    const request = JSON.parse(body);
    // A request without tools asks for a title or a summary.
    const turn = wireFormat.listToolNames(request).length > 0 ? await this.#takeTurn(request) : 'Scripted';
    return { status: 200, contentType: 'text/event-stream', body: wireFormat.encodeTurn(turn) };
  }

  async #takeTurn(request: unknown): Promise<ToolCall | string> {
    const driver = this.#driver;
    this.requests.push(request);
    if (this.#pending) {
      const result = driver.wireFormat.findResult(request, this.#pending.call);
      if (result === undefined) return this.#pending.call;
      const followUp = this.#pending.next ?? driver.createWaitCall?.(result);
      if (followUp) return this.#startCall(followUp);
      this.results.push(result);
      this.#pending = undefined;
    }
    const step = this.#steps[this.results.length];
    if (!step) return FINAL_TEXT;
    const call = this.#createCall(typeof step === 'function' ? await step(this.results) : step);
    const loadCall = driver.createLoadCall?.(call, driver.wireFormat.listToolNames(request));
    return loadCall ? this.#startCall(loadCall, call) : this.#startCall(call);
  }

  #createCall(step: ToolStep): Call {
    if ('shell' in step) return this.#driver.createShellCall(step.shell);
    if ('tool' in step) return { name: step.tool, input: step.input };
    return this.#driver.createMcpCall(step.server ?? PRACTICE_SERVER, step.mcp, step.input);
  }

  #startCall(call: Call, next?: Call): ToolCall {
    this.#pending = { call: { ...call, id: `toolu_${randomUUID().replaceAll('-', '')}` }, next };
    return this.#pending.call;
  }
}
