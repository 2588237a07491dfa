/** Answers Claude Code's hook events inside the bridge, as `countersign hook` does in a process of its own. */
import type { CallToolResult } from '@modelcontextprotocol/server';
import { z } from 'zod';
import type { Json, JsonObject } from '../../shared/json.ts';
import { parseOrRefuse } from '../../shared/parse.ts';
import { parseStrictJson } from '../../shared/protocol/strict-json.ts';
import { HOOK_WAIT_SECONDS } from '../../shared/timeouts.ts';
import type { Client } from '../client.ts';
import { answerEvent } from '../hook/answer.ts';
import { createDenialReply } from '../hook/denials.ts';
import { describeFailure } from '../hook/failure.ts';
import { claudeCode } from '../hook/programs/claude-code.ts';

const argumentsSchema = z.record(z.string(), z.string());

/** The inverse of `HOOK_TOOL_INPUT`. */
function restoreEvent(input: JsonObject): Json {
  const fields = Object.fromEntries(
    Object.entries(parseOrRefuse(argumentsSchema, input, 'hook')).filter(([, value]) => value !== ''),
  );
  return {
    ...fields,
    tool_input: parseStrictJson(fields['tool_input'] ?? 'null'),
    is_interrupt: fields['is_interrupt'] === 'true',
    tool_response: {
      interrupted: fields['interrupted'] === 'true',
      backgroundTaskId: fields['background_task_id'],
    },
  };
}

/** A failure is a reply that blocks and not a tool error, whose text Claude Code would hide from the model. */
function createFailureReply(error: unknown, hookEventName: string): JsonObject {
  const hasToolRun = hookEventName.startsWith('PostToolUse');
  const reason = describeFailure(error, hasToolRun);
  if (hasToolRun) return { decision: 'block', reason };
  return {
    hookSpecificOutput: { hookEventName, permissionDecision: 'deny', permissionDecisionReason: reason },
  };
}

export async function runHookTool(
  client: Client,
  input: JsonObject,
  signal: AbortSignal,
): Promise<CallToolResult> {
  const { hook_event_name: name } = input;
  const eventName = typeof name === 'string' ? name : 'PreToolUse';
  let reply: JsonObject | undefined;
  try {
    const event = claudeCode.parseEvent(restoreEvent(input));
    const mission = process.env['COUNTERSIGN_MISSION'];
    reply = await answerEvent(client, claudeCode, event, { wait: HOOK_WAIT_SECONDS, mission, signal });
    if (event.type === 'after') reply = createDenialReply('claude-code', () => eventName);
  } catch (error) {
    reply = createFailureReply(error, eventName);
  }
  return { content: [{ type: 'text', text: JSON.stringify(reply ?? {}) }] };
}
