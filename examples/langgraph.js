/**
 * LangGraph runs a node again from its top when the process dies before the node's checkpoint is saved, and its
 * approval still stands. Run this with --crash, then without: the refund is made once, or twice with --unguarded.
 */
import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { AIMessage } from '@langchain/core/messages';
import { fakeModel } from '@langchain/core/testing';
import { tool } from '@langchain/core/tools';
import { Command, interrupt, MessagesAnnotation, START, StateGraph } from '@langchain/langgraph';
import { ToolNode, toolsCondition } from '@langchain/langgraph/prebuilt';
import { z } from 'zod';
import { FileSaver } from './file-saver.js';
import { flags, guardedRefund, printCount, issueRefund } from './refunds.js';

const refundTool = tool(
  async (input, { toolCall }) => {
    let result;
    if (flags.unguarded) {
      result = interrupt(input) === 'approve' ? issueRefund(input) : 'Rejected.';
    } else {
      // The tool call's id is in the checkpoint, so a repeat of the node carries the same key.
      result = await guardedRefund(input, {
        idempotency_key: toolCall.id,
        reason: 'The lamp arrived broken.',
      });
    }
    if (flags.crash) process.kill(process.pid, 'SIGKILL');
    return result;
  },
  { name: 'refund', description: 'Refund an order', schema: z.object({ order: z.string(), cents: z.int() }) },
);

function getScriptedReply(messages) {
  const last = messages.at(-1);
  if (last.type === 'tool') return new AIMessage(last.text);
  const call = { id: `call-${randomUUID()}`, name: 'refund', args: { order: 'A-1042', cents: 4900 } };
  return new AIMessage({ content: '', tool_calls: [call] });
}
const model = fakeModel().respond(getScriptedReply).respond(getScriptedReply);

const graph = new StateGraph(MessagesAnnotation)
  .addNode('model', async ({ messages }) => ({ messages: [await model.invoke(messages)] }))
  .addNode('tools', new ToolNode([refundTool]))
  .addEdge(START, 'model')
  .addConditionalEdges('model', toolsCondition)
  .addEdge('tools', 'model')
  .compile({ checkpointer: new FileSaver(join(flags.dir, 'checkpoints')) });

const config = { configurable: { thread_id: 'support' }, durability: 'sync' };
const unfinished = (await graph.getState(config)).next.length > 0;
let state = await graph.invoke(unfinished ? null : { messages: ['Refund order A-1042.'] }, config);
if (state.__interrupt__) state = await graph.invoke(new Command({ resume: 'approve' }), config);

console.log(state.messages.at(-1).text);
printCount();
