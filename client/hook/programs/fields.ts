/** What the programs' event formats have in common. */
import * as z from 'zod/mini';
import type { JsonObject } from '../../../shared/json.ts';

export const identifierSchema = z.string().check(z.maxLength(150));
export const textSchema = z.string().check(z.minLength(1));
/** The event was parsed as JSON, so the members need no check. */
export const argumentsSchema = z.custom<JsonObject>(
  (value) => typeof value === 'object' && value !== null && !Array.isArray(value),
  'expected an object',
);

/** A subagent shares its parent's session id, and runs in parallel with it. */
export function joinSessionId(sessionId: string | undefined, subagentId?: string): string | undefined {
  return [sessionId, subagentId].filter(Boolean).join('/') || undefined;
}

/** Countersign's MCP tools are gated by the MCP server. `prefix` is what the program puts before a server's name. */
export function isCountersignTool(toolName: string, prefix: string, separator: string): boolean {
  return ['countersign', 'countersign-practice', 'countersign_practice'].some((server) =>
    toolName.startsWith(prefix + server + separator),
  );
}

/** The rest of an error message may quote the tool's output. */
export function getFirstLine(message: string | undefined): string {
  return message?.split('\n', 1)[0] || 'The tool failed.';
}

/** A tool's output can be any JSON, and `String` throws for an object with a `toString` member. */
export function getOutputText(output: unknown): string {
  return typeof output === 'string' ? output : '';
}
