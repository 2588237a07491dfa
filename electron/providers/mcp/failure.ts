/** What a failed call proves: that no tool ran, that the tool answered, or nothing. */
import {
  ProtocolError,
  ProtocolErrorCode,
  SdkError,
  SdkErrorCode,
  SdkHttpError,
  SseError,
} from '@modelcontextprotocol/client';
import { getErrorMessage, Refusal } from '../../../shared/refusal.ts';
import type { Unconfirmed } from '../provider.ts';
import { LOCAL_ERROR_CODES } from './decoder.ts';

/** JSON-RPC errors that precede dispatch. The last three are a header, capability or version mismatch. */
const REJECTION_CODES = new Set<number>([
  ProtocolErrorCode.ParseError,
  ProtocolErrorCode.InvalidRequest,
  ProtocolErrorCode.MethodNotFound,
  ProtocolErrorCode.InvalidParams,
  -32_020,
  -32_021,
  -32_022,
]);
/** Some SDKs also use "invalid params" when they validate a result, after the tool has run. */
const OUTPUT_VALIDATION_MESSAGE = /output (?:validation|schema)|structured content|tools\/call result/i;
/** 4xx statuses that report a timeout, and so do not prove that no tool ran. */
const TIMEOUT_STATUSES = new Set([408, 499]);
const CONNECT_ERROR_CODE =
  /^(?:ECONNREFUSED|EPROXY|ENOTFOUND|EAI_AGAIN|UND_ERR_CONNECT_TIMEOUT)$|CERT|UNABLE_TO_VERIFY/;

function findRootCause(error: unknown): NodeJS.ErrnoException | undefined {
  if (!(error instanceof Error)) return undefined;
  return error.cause instanceof Error ? findRootCause(error.cause) : error;
}

export function getHttpStatus(error: unknown): number | undefined {
  if (error instanceof SdkHttpError) return error.status;
  if (error instanceof SseError) return error.code;
  // The HTTP+SSE transport throws a plain `Error` for a POST.
  const status =
    error instanceof ProtocolError
      ? undefined
      : /^Error POSTing to endpoint \(HTTP (\d+)\)/.exec(getErrorMessage(error))?.[1];
  return status === undefined ? undefined : Number(status);
}

function isUnsent(error: unknown): boolean {
  const status = getHttpStatus(error);
  if (status !== undefined) return status >= 400 && status < 500 && !TIMEOUT_STATUSES.has(status);
  if (error instanceof SdkError && error.code === SdkErrorCode.NotConnected) return true;
  const cause = findRootCause(error);
  return cause?.syscall === 'connect' || CONNECT_ERROR_CODE.test(String(cause?.code));
}

/** The message may quote the server's own output, secrets included. */
export function classifyCallError(error: unknown): Unconfirmed {
  const cause = findRootCause(error);
  // A sign-in refuses a request before it is sent, or after a 401 or 403.
  if (cause instanceof Refusal && cause.code.startsWith('sign_in_'))
    return { kind: 'no_effect', code: cause.code, message: cause.message };
  const message = describeError(error);
  if (!(error instanceof ProtocolError)) {
    return isUnsent(error)
      ? {
          kind: 'no_effect',
          code: 'server_unreachable',
          message: `The server did not accept the call: ${message}`,
        }
      : { kind: 'unknown', code: 'no_result', message: `The server gave no result: ${message}` };
  }
  const localCode = Object.entries(LOCAL_ERROR_CODES).find(([, code]) => code === error.code)?.[0];
  if (localCode) return { kind: localCode === 'no_result' ? 'unknown' : 'error', code: localCode, message };
  return REJECTION_CODES.has(error.code) && !OUTPUT_VALIDATION_MESSAGE.test(message)
    ? {
        kind: 'no_effect',
        code: 'call_rejected',
        message: `The server rejected the call with ${error.code}: ${message}`,
      }
    : {
        kind: 'error',
        code: 'tool_error',
        message: `The server answered with error ${error.code}: ${message}`,
      };
}

export function describeError(error: unknown): string {
  const cause = findRootCause(error);
  if (cause instanceof Refusal) return cause.message;
  if (cause?.code === 'ENOENT')
    return `The command ${cause.path} was not found on your login shell's PATH. Install it, or give its full path.`;
  const status = getHttpStatus(error);
  if (status === 401)
    return 'It answered HTTP 401: the credential is missing or invalid. Give a token in a header, such as Authorization, or choose “Sign in with OAuth”.';
  if (status !== undefined) {
    const text = error instanceof SdkHttpError ? error.data['text'] : getErrorMessage(error);
    // An HTML error page says nothing that the status does not.
    return `It answered HTTP ${status}${typeof text === 'string' && /^\s*[^<\s]/.test(text) ? `: ${text}` : '.'}`;
  }
  return cause === error || !cause ? getErrorMessage(error) : `${getErrorMessage(error)} (${cause.message})`;
}
