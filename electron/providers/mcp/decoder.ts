/** Turns a server's raw messages into valid JSON-RPC messages, for every transport. */
import {
  ProtocolErrorCode,
  type JSONRPCMessage,
  type RequestId,
  type Transport,
} from '@modelcontextprotocol/client';
import { RESULT_JSON, checkJsonSize } from '../../../shared/protocol/json-size.ts';
import { getErrorMessage } from '../../../shared/refusal.ts';
import { SERVER_LIMITS } from '../../../shared/providers/mcp/servers.ts';
import type { Line } from './lines.ts';
import { normaliseCallResult, normaliseToolList } from './normalise.ts';
import { isRecord, omitNullMembers, type UnknownRecord } from './records.ts';

/** A response has only `jsonrpc`, `id` and its result, so the id is at one end or the other. */
const LEADING_ID =
  /^\s*(?:data:\s*)?\{\s*(?:"jsonrpc"\s*:\s*"2\.0"\s*,\s*)?"id"\s*:\s*(\d+)(?!\d*\s*,\s*"method")/;
const TRAILING_ID = /"id"\s*:\s*(\d+)\s*(?:,\s*"jsonrpc"\s*:\s*"2\.0"\s*)?\}\s*$/;

/** Recorded in place of `tools/call` for a call that asks for a task, as revision 2025-11-25 does. */
const TASK_CALL = 'tools/call as a task';

/** JSON-RPC error codes for failures that arise on this side. They are outside the range that the protocol reserves. */
export const LOCAL_ERROR_CODES = {
  no_result: -710_001,
  result_too_large: -710_002,
  input_required: -710_003,
} as const;

export function createLocalError(
  id: RequestId,
  code: keyof typeof LOCAL_ERROR_CODES,
  message: string,
): JSONRPCMessage {
  return { jsonrpc: '2.0', id, error: { code: LOCAL_ERROR_CODES[code], message } };
}

export function createOversizeError(id: RequestId): JSONRPCMessage {
  const message = `The result exceeds the limit of ${SERVER_LIMITS.resultBytes / 2 ** 20} MiB, and was discarded. Request less at once.`;
  return createLocalError(id, 'result_too_large', message);
}

export class MessageDecoder {
  /** Names the tools that were omitted from listings. The caller empties it. */
  readonly warnings = new Set<string>();
  /** The method of each request that awaits its response. */
  readonly #methods = new Map<RequestId, string>();
  readonly #isModern: () => boolean;

  constructor(isModern: () => boolean) {
    this.#isModern = isModern;
  }

  /** Records the requests that `transport` sends, since a result's shape depends on its request's method. */
  observeRequests<T extends Transport>(transport: T): T {
    const send = transport.send.bind(transport);
    transport.send = (message, options) => {
      if ('method' in message && 'id' in message)
        this.#methods.set(message.id, message.params?.['task'] ? TASK_CALL : message.method);
      return send(message, options);
    };
    return transport;
  }

  /** Empty if `line` holds no message, as when a server logs to its standard output. */
  decodeLine(line: Line): JSONRPCMessage[] {
    if (line.text === undefined) {
      const id = (LEADING_ID.exec(line.head) ?? TRAILING_ID.exec(line.tail))?.[1];
      return id !== undefined && this.#methods.delete(Number(id)) ? [createOversizeError(Number(id))] : [];
    }
    let parsed: unknown;
    try {
      parsed = JSON.parse(line.text.trim());
    } catch {
      return [];
    }
    return [parsed]
      .flat()
      .filter(isRecord)
      .flatMap((message) => this.#decodeMessage(message));
  }

  #decodeMessage(message: UnknownRecord): JSONRPCMessage[] {
    const { id: rawId, method, params, result, error } = omitNullMembers(message);
    if (typeof method === 'string')
      return [
        omitNullMembers({
          jsonrpc: '2.0',
          id: rawId ?? null,
          method,
          params: params ?? null,
        }) as JSONRPCMessage,
      ];
    // Some servers echo a numeric id as a string.
    const id = [rawId, Number(rawId)].find((candidate) => this.#methods.has(candidate as RequestId)) as
      RequestId | undefined;
    if (id === undefined || !('result' in message || error !== undefined)) return [];
    const requestMethod = this.#methods.get(id);
    this.#methods.delete(id);
    return [error === undefined ? this.#decodeResult(id, requestMethod, result) : decodeError(id, error)];
  }

  #decodeResult(id: RequestId, method: string | undefined, rawResult: unknown): JSONRPCMessage {
    const result = isRecord(rawResult) ? rawResult : {};
    if (method === 'tools/list') {
      const list = normaliseToolList(result, this.#isModern());
      for (const warning of list.warnings) this.warnings.add(warning);
      return { jsonrpc: '2.0', id, result: list.result };
    }
    try {
      checkJsonSize(rawResult, RESULT_JSON, 'The result');
    } catch (error) {
      return createLocalError(id, 'result_too_large', getErrorMessage(error));
    }
    const isModern = this.#isModern();
    if (result['resultType'] === 'input_required' && !isModern)
      return createLocalError(
        id,
        'input_required',
        'The server asked for input in a form that its protocol revision lacks.',
      );
    const isIntermediate = isModern
      ? result['resultType'] === 'input_required' || result['resultType'] === 'task'
      : method === TASK_CALL && isRecord(result['task']);
    // In a task, null is a value.
    if (isIntermediate || method === 'tasks/get') return { jsonrpc: '2.0', id, result };
    const isCallResult = method === 'tools/call' || method === TASK_CALL || method === 'tasks/result';
    return {
      jsonrpc: '2.0',
      id,
      result: isCallResult ? normaliseCallResult(rawResult, isModern) : omitNullMembers(result, 4),
    };
  }
}

function decodeError(id: RequestId, rawError: unknown): JSONRPCMessage {
  const { code, message, data } = isRecord(rawError)
    ? omitNullMembers(rawError)
    : ({ message: rawError } as UnknownRecord);
  return {
    jsonrpc: '2.0',
    id,
    error: {
      code: Number.isSafeInteger(code) ? (code as number) : ProtocolErrorCode.InternalError,
      message: typeof message === 'string' ? message : JSON.stringify(rawError),
      data,
    },
  };
}
