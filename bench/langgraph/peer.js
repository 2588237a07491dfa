// LangGraph's durable interrupt and resume. Each message asks for that many rounds, and gets their times back.
import { on } from 'node:events';
import { join } from 'node:path';
import { Annotation, Command, END, interrupt, START, StateGraph } from '@langchain/langgraph';
import { SqliteSaver } from '@langchain/langgraph-checkpoint-sqlite';

const [directory, text] = process.argv.slice(2);
const checkpointer = SqliteSaver.fromConnString(join(directory, 'langgraph.db'));
checkpointer.db.pragma('journal_mode = WAL');
checkpointer.db.pragma('synchronous = FULL');

let effectCount = 0;
const graph = new StateGraph(Annotation.Root({ text: Annotation(), sent: Annotation() }))
  .addNode('send', (state) => ({ sent: interrupt({ text: state.text }) === 'approved' && ++effectCount }))
  .addEdge(START, 'send')
  .addEdge('send', END)
  .compile({ checkpointer });

async function measureRound() {
  const thread = effectCount + 1;
  const config = { configurable: { thread_id: `${thread}` }, durability: 'sync' };
  const start = performance.now();
  await graph.invoke({ text: `${thread} ${text}` }, config);
  const { sent } = await graph.invoke(new Command({ resume: 'approved' }), config);
  if (sent !== thread) throw new Error('The effect did not run exactly once');
  return performance.now() - start;
}

for await (const [rounds] of on(process, 'message')) {
  const times = [];
  while (times.length < rounds) times.push(await measureRound());
  process.send(times);
}
