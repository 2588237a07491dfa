/**
 * The OpenAI Agents SDK pauses a run for approval and saves it as a string. Nothing stops two workers, or one
 * retried job, from resuming that string twice. The refund is made once, or twice with --unguarded.
 */
import { randomUUID } from 'node:crypto';
import { Agent, run, RunState, setTracingDisabled, tool } from '@openai/agents-core';
import { assistantMessage, functionCall, ScriptedModel } from '@openai/agents-core/testing';
import { z } from 'zod';
import { flags, guardedRefund, printCount, issueRefund } from './refunds.js';

setTracingDisabled(true);

const refundTool = tool({
  name: 'refund',
  description: 'Refund an order',
  parameters: z.object({ order: z.string(), cents: z.int() }),
  needsApproval: true,
  execute(input, _context, { toolCall }) {
    if (flags.unguarded) return issueRefund(input);
    // The call's id is in the saved state, so each resumption carries the same key.
    return guardedRefund(input, { idempotency_key: toolCall.callId, reason: 'The lamp arrived broken.' });
  },
});

const model = new ScriptedModel([
  [functionCall('refund', { order: 'A-1042', cents: 4900 }, { callId: `call-${randomUUID()}` })],
  [assistantMessage('Done.')],
  [assistantMessage('Done.')],
]);
const agent = new Agent({ name: 'Support', model, tools: [refundTool] });

const saved = (await run(agent, 'Refund order A-1042.')).state.toString();

for (const worker of ['First', 'Second']) {
  const state = await RunState.fromString(agent, saved);
  for (const interruption of state.getInterruptions()) state.approve(interruption);
  const { newItems } = await run(agent, state);
  console.log(`${worker} resumption:`, newItems.find((item) => item.type === 'tool_call_output_item').output);
}
printCount();
