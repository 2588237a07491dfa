/** How long a tool call may wait before its MCP client gives up on it. Every early answer costs a model turn. */
import { MCP_WAIT_SECONDS } from '../../shared/timeouts.ts';

const DAY_SECONDS = 24 * 60 * 60;
/** Leaves time for the last request and for the answer. */
const MARGIN_SECONDS = 15;

interface CallTimeout {
  readonly seconds: number;
  /** The timeout of a call that receives progress notifications, if they extend it. */
  readonly withProgressSeconds?: number;
}

/** Each program's default, by the name in its `clientInfo`. */
const CALL_TIMEOUTS = new Map<string, CallTimeout>([
  ['claude-code', { seconds: 30 * 60, withProgressSeconds: DAY_SECONDS }],
  ['codex-mcp-client', { seconds: 300 }],
  ['gemini-cli-mcp-client', { seconds: 600 }],
  ['opencode', { seconds: 60, withProgressSeconds: DAY_SECONDS }],
]);

/** A progress token alone proves nothing: by default the MCP SDK does not reset its timeout on progress. */
export function getWaitSeconds(clientName: string | undefined, hasProgressToken: boolean): number {
  const timeout = CALL_TIMEOUTS.get(clientName ?? '');
  if (!timeout) return MCP_WAIT_SECONDS;
  return ((hasProgressToken ? timeout.withProgressSeconds : undefined) ?? timeout.seconds) - MARGIN_SECONDS;
}
