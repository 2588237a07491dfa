import { z } from 'zod';
import { defineChannel } from '../ipc-channel.ts';
import type { ProjectSandbox, RunSummary } from '../runs/run.ts';
import { projectSandboxSchema } from '../runs/schemas.ts';
import { stepUpProofSchema } from './actions.ts';

export const runChannels = {
  /** The live runs, oldest first. */
  'runs.list': defineChannel(z.void()).withResult<RunSummary[]>(),
  /** By agent id: its latest proposal from outside any run, since the app started. */
  'runs.unconfined-times': defineChannel(z.void()).withResult<Record<string, string>>(),
  /** Ends the run's token and its unexecuted actions, and makes its launcher end the process tree. */
  'runs.stop': defineChannel(z.strictObject({ id: z.string() })).withResult(),
  'sandboxes.list': defineChannel(z.void()).withResult<ProjectSandbox[]>(),
  /** Adding an entry needs step-up if any class does. With every list empty, the project has the default sandbox. */
  'sandboxes.save': defineChannel(
    projectSandboxSchema.extend({ step_up: stepUpProofSchema.optional() }),
  ).withResult(),
};
