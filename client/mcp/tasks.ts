/** The MCP tasks extension. A task is a view of an action or a mission in the app, so it outlives this process. */
import type { CreateTaskParams, DetailedTask, Task, TaskStore } from '@modelcontextprotocol/server/ext/tasks';
import type { MinimalAnswer } from '../../shared/actions/proposal.ts';
import { Refusal } from '../../shared/refusal.ts';
import { APP_CLOSED_MESSAGE, type Client } from '../client.ts';
import { ACTION, MISSION, type Operation, type OperationAnswer } from './operations.ts';

const POLL_INTERVAL_MS = 1000;
const OPERATIONS: readonly Operation<OperationAnswer>[] = [ACTION, MISSION];

export function createTask<Answer extends OperationAnswer>(
  operation: Operation<Answer>,
  answer: Answer,
): DetailedTask {
  const { created_at, updated_at } = operation.getTimes(answer);
  const task = {
    taskId: `${operation.kind}:${operation.getId(answer)}`,
    createdAt: created_at,
    lastUpdatedAt: updated_at,
    ttlMs: null,
    pollIntervalMs: POLL_INTERVAL_MS,
  };
  const statusMessage =
    answer.updates?.findLast(({ progress }) => progress)?.progress?.message ?? answer.message;
  if (operation.isPending(answer)) return { ...task, status: 'working', statusMessage };
  if (operation.isCancelled(answer)) return { ...task, status: 'cancelled' };
  return { ...task, status: 'completed', result: operation.toResult(answer) };
}

function parseTaskId(taskId: string): { operation: Operation<OperationAnswer>; id: string } | undefined {
  const operation = OPERATIONS.find(({ kind }) => taskId.startsWith(`${kind}:`));
  return operation && { operation, id: taskId.slice(operation.kind.length + 1) };
}

export class AppTaskStore implements TaskStore {
  readonly #client: Client<MinimalAnswer>;

  constructor(client: Client<MinimalAnswer>) {
    this.#client = client;
  }

  /** The app has already stored the operation: `context.task` is its `createTask`. */
  async create({ context }: CreateTaskParams): Promise<Task> {
    return context?.['task'] as Task;
  }

  async get(taskId: string): Promise<DetailedTask | undefined> {
    const parsed = parseTaskId(taskId);
    if (!parsed) return undefined;
    try {
      return createTask(
        parsed.operation,
        await parsed.operation.fetchAnswer(this.#client, parsed.id, { wait: 0, updatesAfter: 0 }),
      );
    } catch (error) {
      if (error instanceof Refusal && error.status === 404) return undefined;
      if (!(error instanceof Refusal) || error.status !== 503) throw error;
      // A request survives a restart of the app, so its task keeps working.
      const now = new Date().toISOString();
      return {
        taskId,
        status: 'working',
        statusMessage: APP_CLOSED_MESSAGE,
        createdAt: now,
        lastUpdatedAt: now,
        ttlMs: null,
      };
    }
  }

  /** No task requests input: decisions and a server's questions are answered in the app's window. */
  async update(taskId: string): Promise<boolean> {
    return (await this.get(taskId)) !== undefined;
  }

  /** Has no effect on an action that has started, or on a mission that has been authorised. */
  async cancel(taskId: string): Promise<boolean> {
    const parsed = parseTaskId(taskId);
    const task = await this.get(taskId);
    if (!parsed || !task) return false;
    try {
      if (task.status === 'working') await parsed.operation.cancel(this.#client, parsed.id);
    } catch (error) {
      if (!(error instanceof Refusal && error.code === 'too_late')) throw error;
    }
    return true;
  }
}
