/** The model APIs that the agent programs speak, reduced to what a script needs: tool calls, their results and text. */
import { randomUUID } from 'node:crypto';

export interface ToolCall {
  readonly id: string;
  readonly name: string;
  /** A string is the input of a free-form tool. */
  readonly input: object | string;
}

export interface WireFormat {
  /** Matches the URL of a streamed model turn. */
  readonly turnUrl: RegExp;
  listToolNames(request): string[];
  /** The text that the model would read as the result of `call`, or undefined if `request` has none. */
  findResult(request, call: ToolCall): string | undefined;
  /** The body of a `text/event-stream` response. A string is the model's final text. */
  encodeTurn(turn: ToolCall | string): string;
}

function encodeEvents(...events: { type: string; [field: string]: unknown }[]): string {
  return events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join('');
}

function joinText(content): string | undefined {
  if (!Array.isArray(content)) return content;
  return content.map((block) => block.text ?? JSON.stringify(block)).join('\n');
}

export const anthropicMessages: WireFormat = {
  turnUrl: /\/v1\/messages(\?|$)/,
  listToolNames: (request) => (request.tools ?? []).map(({ name }) => name),
  findResult(request, { id }) {
    const block = request.messages.flatMap(({ content }) => content).findLast((b) => b.tool_use_id === id);
    return block && (joinText(block.content) ?? '');
  },
  encodeTurn(turn) {
    const isText = typeof turn === 'string';
    const usage = { input_tokens: 1, output_tokens: 1 };
    const message = { id: `msg_${randomUUID()}`, type: 'message', role: 'assistant', model: 'scripted' };
    return encodeEvents(
      { type: 'message_start', message: { ...message, content: [], stop_reason: null, usage } },
      {
        type: 'content_block_start',
        index: 0,
        content_block: isText ? { type: 'text', text: '' } : { type: 'tool_use', ...turn, input: {} },
      },
      {
        type: 'content_block_delta',
        index: 0,
        delta: isText
          ? { type: 'text_delta', text: turn }
          : { type: 'input_json_delta', partial_json: JSON.stringify(turn.input) },
      },
      { type: 'content_block_stop', index: 0 },
      { type: 'message_delta', delta: { stop_reason: isText ? 'end_turn' : 'tool_use' }, usage },
      { type: 'message_stop' },
    );
  },
};

function toResponseItem(turn: ToolCall | string): object {
  if (typeof turn === 'string') {
    return { type: 'message', role: 'assistant', content: [{ type: 'output_text', text: turn }] };
  }
  const { id: call_id, name, input } = turn;
  return typeof input === 'string'
    ? { type: 'custom_tool_call', call_id, name, input }
    : { type: 'function_call', call_id, name, arguments: JSON.stringify(input) };
}

export const openaiResponses: WireFormat = {
  turnUrl: /\/v1\/responses$/,
  // Interactive Codex offers tools even when it asks for a title, which has an output format.
  listToolNames: (request) =>
    (request.text?.format ? [] : [request, ...request.input])
      .flatMap(({ tools }) => tools ?? [])
      .flatMap((tool) => tool.tools ?? tool)
      .map(({ name, type }) => name ?? type),
  findResult: (request, { id }) =>
    joinText(request.input.findLast((item) => item.call_id === id && 'output' in item)?.output),
  encodeTurn(turn) {
    const id = `resp_${randomUUID()}`;
    const usage = { input_tokens: 1, output_tokens: 1, total_tokens: 2 };
    return encodeEvents(
      { type: 'response.created', response: { id } },
      { type: 'response.output_item.done', item: toResponseItem(turn) },
      { type: 'response.completed', response: { id, usage } },
    );
  },
};

export const geminiContent: WireFormat = {
  turnUrl: /:streamGenerateContent/,
  listToolNames: (request) =>
    (request.tools ?? []).flatMap((tool) => tool.functionDeclarations ?? []).map(({ name }) => name),
  findResult(request, { id }) {
    const response = request.contents
      .flatMap(({ parts }) => parts)
      .findLast((part) => part.functionResponse?.id?.endsWith(id))?.functionResponse.response;
    return response && (response.output ?? response.error ?? JSON.stringify(response));
  },
  encodeTurn(turn) {
    const part =
      typeof turn === 'string'
        ? { text: turn }
        : { functionCall: { id: turn.id, name: turn.name, args: turn.input } };
    const candidates = [{ content: { role: 'model', parts: [part] }, finishReason: 'STOP' }];
    const usageMetadata = { promptTokenCount: 1, candidatesTokenCount: 1, totalTokenCount: 2 };
    return `data: ${JSON.stringify({ candidates, usageMetadata })}\n\n`;
  },
};
