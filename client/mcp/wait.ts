import {
  isInputRequiredResult,
  type ClientCapabilities,
  type InputRequiredResult,
  type ServerContext,
} from '@modelcontextprotocol/server';
import type { TasksExtension } from '@modelcontextprotocol/server/ext/tasks';
import type { MinimalAnswer } from '../../shared/actions/proposal.ts';
import { getLastKnownAnswer, type Client, type WaitOptions } from '../client.ts';
import { createInputRequiredResult, readWaitState, sendInputResponses } from './input-relay.ts';
import type { Operation, OperationAnswer } from './operations.ts';
import { ProgressReporter } from './progress.ts';
import { createTask } from './tasks.ts';
import type { ToolCall } from './tool.ts';

const PROGRESS_INTERVAL_SECONDS = 5;
/** An operation that takes longer becomes a task, for a client that supports them. */
const TASK_THRESHOLD_SECONDS = 1;

export interface WaitPolicy {
  readonly waitSeconds: number;
  readonly elicitation?: ClientCapabilities['elicitation'];
}

/**
 * Sends the first request, then waits while the operation is pending. A cancelled call stops waiting and leaves its
 * action alone: a client also cancels when it merely times out.
 */
export async function waitForAnswer<Answer extends OperationAnswer>(
  client: Client<MinimalAnswer>,
  { mcpReq }: ServerContext,
  { waitSeconds, elicitation }: WaitPolicy,
  operation: Operation<Answer>,
  sendRequest: (waitOptions: WaitOptions) => Promise<Answer>,
): Promise<Answer | InputRequiredResult> {
  const startedAtMs = performance.now();
  const getElapsedSeconds = (): number => Math.round((performance.now() - startedAtMs) / 1000);
  const reporter = new ProgressReporter(mcpReq);
  const resumed = readWaitState(mcpReq);
  const acceptsUpdates = elicitation !== undefined || mcpReq._meta?.progressToken !== undefined;
  let sequence = resumed?.sequence ?? 0;
  const createWaitOptions = (): WaitOptions => ({
    wait: Math.max(0, Math.min(PROGRESS_INTERVAL_SECONDS, waitSeconds - getElapsedSeconds())),
    updatesAfter: acceptsUpdates ? sequence : undefined,
  });

  if (resumed) await sendInputResponses(client, mcpReq);
  // Most calls end with the first answer, and listening for cancellation would only slow them.
  let answer = await (resumed
    ? operation.fetchAnswer(client, resumed.id, createWaitOptions())
    : sendRequest(createWaitOptions()));
  try {
    for (;;) {
      for (const update of answer.updates ?? []) {
        sequence = update.sequence;
        if (update.progress) await reporter.relayProgress(update.progress);
      }
      if (!operation.isPending(answer)) return answer;
      const id = operation.getId(answer);
      const inputRequired = createInputRequiredResult(answer, { id, sequence }, elicitation);
      if (inputRequired) return inputRequired;
      if (getElapsedSeconds() >= waitSeconds) return answer;
      if (!answer.updates)
        await reporter.sendHeartbeat({
          progress: getElapsedSeconds(),
          total: waitSeconds,
          message: answer.message,
        });
      answer = await operation.fetchAnswer(client, id, { ...createWaitOptions(), signal: mcpReq.signal });
    }
  } catch (error) {
    return getLastKnownAnswer(answer, error);
  }
}

/** `tasks` is set if this request declared the tasks extension. */
export function createResultWaiter(
  client: Client<MinimalAnswer>,
  context: ServerContext,
  { tasks, ...policy }: WaitPolicy & { readonly tasks: TasksExtension | undefined },
): ToolCall['waitForResult'] {
  return async (operation, sendRequest) => {
    const answer = tasks
      ? await sendRequest({ wait: Math.min(TASK_THRESHOLD_SECONDS, policy.waitSeconds) })
      : await waitForAnswer(client, context, policy, operation, sendRequest);
    if (isInputRequiredResult(answer)) return answer;
    return tasks && operation.isPending(answer)
      ? tasks.create(context, { context: { task: createTask(operation, answer) } })
      : operation.toResult(answer);
  };
}
