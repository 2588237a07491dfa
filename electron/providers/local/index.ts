import { z } from 'zod';
import type { ActionRecord } from '../../../shared/actions/action.ts';
import {
  planPrepare,
  taskUpdate,
  type Plan,
  type PlanPayload,
  type Task,
  type TaskPayload,
} from '../../../shared/providers/local/capabilities.ts';
import type { JsonObject } from '../../../shared/json.ts';
import { findSecrets, maskJson } from '../../secrets/mask.ts';
import { removeNonce } from '../../secrets/nonce.ts';
import type { Ports } from '../ports.ts';
import type { Provider, ProviderSource } from '../provider.ts';

const noteSchema = z.object({ action_id: z.string(), agent_name: z.string(), updated_at: z.string() });
const storedPlanSchema: z.ZodType<Plan> = noteSchema.extend({
  title: z.string(),
  steps: z.array(z.string()),
});
const storedTaskSchema: z.ZodType<Task> = noteSchema.extend({
  task_id: z.string(),
  status: z.string(),
  title: z.string().optional(),
  note: z.string().optional(),
});

export interface LocalWork extends ProviderSource {
  /** The latest, newest first. */
  listLatest(limits: { readonly plans: number; readonly tasks: number }): { plans: Plan[]; tasks: Task[] };
}

function getProvenance(action: ActionRecord): Pick<Plan, 'action_id' | 'agent_name' | 'updated_at'> {
  return { action_id: action.id, agent_name: action.agent_name, updated_at: action.updated_at };
}

/** Notes appear in a list, so their secrets stay in the action's payload alone. Earlier versions stored them unmasked. */
function toNote<T extends JsonObject>(payload: T): T {
  return maskJson(removeNonce(payload), { known: findSecrets(payload) }) as T;
}

/** Plans and tasks. Each is stored in the transaction that signs its receipt, so neither exists without the other. */
export function createLocalWork(ports: Ports): LocalWork {
  const plans = ports.openNotes('plan', storedPlanSchema);
  const tasks = ports.openNotes('task', storedTaskSchema);

  const plan: Provider<PlanPayload, PlanPayload> = {
    capability: planPrepare,
    prepare: (payload) => ({ payload }),
    describe: (payload) => ({ title: `Plan: ${payload.title}`, target: 'plans', effect: payload }),
    getSearchText: (payload) => payload.steps.join('\n'),
    execute: ({ steps }) => ({
      kind: 'confirmed',
      signal: 'plan_stored',
      result: { steps: steps.length, summary: 'The plan is stored.' },
    }),
    onCompleted: (payload, action) => plans.set(action.id, { ...toNote(payload), ...getProvenance(action) }),
  };

  const task: Provider<TaskPayload, TaskPayload> = {
    capability: taskUpdate,
    prepare: (payload) => ({ payload }),
    describe: (payload) => ({
      title: `Task ${payload.title ?? payload.task_id}: ${payload.status.replaceAll('_', ' ')}`,
      target: `task:${payload.task_id}`,
      effect: payload,
    }),
    getSearchText: (payload) => payload.note ?? '',
    execute: ({ task_id, status }) => ({
      kind: 'confirmed',
      signal: 'task_updated',
      result: { task_id, status, summary: 'The task is updated.' },
    }),
    onCompleted(payload, action) {
      // Task ids are the agent's own, so one agent cannot move another's task.
      const key = `${action.agent_id} ${payload.task_id}`;
      const note = toNote(payload);
      tasks.set(key, { ...note, title: note.title ?? tasks.get(key)?.title, ...getProvenance(action) });
    },
  };

  const providers = [plan, task];
  return {
    listProviders: () => providers,
    listLatest: (limits) => ({
      plans: plans
        .entries(limits.plans)
        .map(([, value]) => toNote(value))
        .toArray(),
      tasks: tasks
        .entries(limits.tasks)
        .map(([, value]) => toNote(value))
        .toArray(),
    }),
  };
}
