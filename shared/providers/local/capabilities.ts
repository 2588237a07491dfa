import { z } from 'zod';
import type { Capability } from '../../capabilities/capability.ts';

const planInput = z.strictObject({
  title: z.string().min(1).max(300),
  steps: z.array(z.string().min(1).max(4000)).min(1).max(500),
});
export type PlanPayload = z.infer<typeof planInput>;

export const planPrepare: Capability<PlanPayload> = {
  id: 'agent.plan.prepare',
  label: 'Prepare a plan',
  description:
    'Store a plan for the principal to read. It has no effect outside Countersign and runs at once.',
  effect: 'local',
  approval: 'allow',
  risk_class: 'plan_only',
  external_side_effects: 'none',
  input: planInput,
};

const taskInput = z.strictObject({
  task_id: z.string().min(1).max(200),
  status: z.string().min(1).max(40).describe('Such as todo, in_progress, blocked or done'),
  title: z.string().min(1).max(300).optional(),
  note: z.string().max(4000).optional(),
});
export type TaskPayload = z.infer<typeof taskInput>;

export const taskUpdate: Capability<TaskPayload> = {
  id: 'mission.task.update.local',
  label: 'Update a task',
  description:
    'Create or update one of your tasks on the board that the principal sees. It runs at once, and never counts as proof that a mission is complete.',
  effect: 'local',
  approval: 'allow',
  risk_class: 'local_state_move',
  external_side_effects: 'local_only',
  input: taskInput,
};

type Stored = { readonly action_id: string; readonly agent_name: string; readonly updated_at: string };
export type Plan = PlanPayload & Stored;
export type Task = TaskPayload & Stored;
