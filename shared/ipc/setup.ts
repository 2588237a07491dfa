import { z } from 'zod';
import { agentNameSchema, ordinaryGrantsSchema } from '../agents/agent.ts';
import {
  programSchema,
  setupRequestSchema,
  type ProgramState,
  type Program,
  type SetupPlan,
  type TestRequestResult,
} from '../setup/setup.ts';
import type { ImportResult, ImportSource } from '../setup/server-import.ts';
import { defineChannel } from '../ipc-channel.ts';

const programParamsSchema = z.strictObject({ program: programSchema });

export const setupChannels = {
  'setup.list': defineChannel(z.void()).withResult<ProgramState[]>(),
  /** The programs whose configuration needs a repair. It is cheap enough to read on every screen. */
  'setup.stale': defineChannel(z.void()).withResult<Program[]>(),
  /** Changes nothing. */
  'setup.plan': defineChannel(setupRequestSchema).withResult<SetupPlan>(),
  'setup.apply': defineChannel(
    setupRequestSchema.extend({ name: agentNameSchema, grants: ordinaryGrantsSchema }),
  ).withResult(),
  /** Changes nothing. */
  'setup.plan-repair': defineChannel(programParamsSchema).withResult<SetupPlan>(),
  /** Replaces our entries with those that set-up would write now. */
  'setup.repair': defineChannel(programParamsSchema).withResult(),
  /** Starts the configured command as the program would, and has it store a plan. */
  'setup.test': defineChannel(programParamsSchema).withResult<TestRequestResult>(),
  /** The MCP servers in the configuration of each connected program. */
  'setup.list-servers': defineChannel(z.void()).withResult<ImportSource[]>(),
  /** Moves each server that answers into the app, with its tools set to `approval`. The others stay in their files. */
  'setup.import-servers': defineChannel(
    z.strictObject({
      entries: z.array(programParamsSchema.extend({ key: z.string(), fingerprint: z.string() })).max(200),
      approval: z.enum(['off', 'ask']),
    }),
  ).withResult<ImportResult[]>(),
  /** Puts the entries of these servers back into the files that they were imported from. */
  'setup.undo-import': defineChannel(z.strictObject({ names: z.array(z.string()) })).withResult(),
  /** Takes our entries out of its files, and revokes its agent. */
  'setup.undo': defineChannel(programParamsSchema).withResult(),
};
