/** Host-run capabilities, which the agent performs itself after approval. */
import { z } from 'zod';
import type { JsonObject } from '../../json.ts';
import { LIMITS } from '../../limits.ts';
import { jsonObjectSchema } from '../../protocol/objects.ts';
import type { Hunk } from '../../diff/changed-lines.ts';
import type { Capability } from '../../capabilities/capability.ts';
import type { CommandAnalysis, EditAnalysis } from './analysis.ts';

const HOST_RUN = {
  effect: 'write',
  approval: 'ask',
  risk_class: 'host_run',
  external_side_effects: 'reported_by_agent',
} as const;

const pathText = z.string().min(1).max(4096);

const commandInput = z.strictObject({
  command: z.string().min(1),
  cwd: pathText,
  shell: z.literal('powershell').optional().describe('Omit it for a POSIX shell'),
  options: jsonObjectSchema.optional().describe('Whatever else the host was given, such as a time limit'),
});
export type CommandInput = z.infer<typeof commandInput>;
/** Earlier versions stored no `analysis`. */
export type CommandPayload = CommandInput & { readonly analysis?: CommandAnalysis };

export const hostCommand: Capability<CommandInput> = {
  ...HOST_RUN,
  id: 'host.command.run',
  routine: true,
  label: 'Run a command',
  description: 'Ask to run a shell command yourself. Once it is approved, claim it, run it and report.',
  input: commandInput,
};

const fileEditInput = z.strictObject({
  path: pathText,
  cwd: pathText.optional().describe('Your working directory, which decides the project'),
  before: z.string().max(LIMITS.fileEditCharacters).nullable().describe('The whole file; null for a new one'),
  after: z.string().max(LIMITS.fileEditCharacters),
  encoding: z
    .enum(['windows-1252', 'utf-16le'])
    .optional()
    .describe('How the file was decoded; omit it for UTF-8'),
  cell: z
    .strictObject({
      operation: z.enum(['replace', 'insert', 'delete']),
      index: z.int().min(0),
      type: z.string().max(40),
    })
    .optional()
    .describe('For a notebook: before and after are then the source of this cell'),
});
export type FileEditInput = z.infer<typeof fileEditInput>;

export type FileEditPayload = Omit<FileEditInput, 'before' | 'after'> & {
  /** The digests of the blobs that hold `before` and `after` as UTF-8. */
  readonly before_digest: string | null;
  readonly after_digest: string;
  /** Null if the change is too large to store twice. */
  readonly hunks: readonly Hunk[] | null;
  /** Earlier versions stored none. */
  readonly analysis?: EditAnalysis;
};

export const hostFileEdit: Capability<FileEditInput> = {
  ...HOST_RUN,
  id: 'host.file.edit',
  label: 'Edit a file',
  description: 'Ask to change a file yourself. Once it is approved, claim it, write the file and report.',
  input: fileEditInput,
};

const toolCallInput = z.strictObject({
  tool: z.string().min(1).max(200),
  arguments: jsonObjectSchema,
  cwd: pathText,
});
export type ToolCallPayload = z.infer<typeof toolCallInput>;

export const hostToolCall: Capability<ToolCallPayload> = {
  ...HOST_RUN,
  id: 'host.tool.call',
  label: 'Use a tool of its own',
  description: 'Ask to use one of your own tools. Once it is approved, claim it, use the tool and report.',
  input: toolCallInput,
};

/** The id prefixes of built-in capabilities, which a declared capability may not use. */
const RESERVED_PREFIXES = ['agent', 'browser', 'email', 'github', 'gmail', 'host', 'mcp', 'mission'];

/** An agent-side function that the principal has declared as a capability. Its payload is its input. */
export const declaredCapabilitySchema = z.strictObject({
  id: z
    .string()
    .max(100)
    .regex(
      /^[a-z][a-z0-9_]*(\.[a-z][a-z0-9_]*)+$/,
      'Use lower-case words joined by dots, like billing.refund',
    )
    .refine((id) => !RESERVED_PREFIXES.some((word) => id.startsWith(`${word}.`)), {
      error: `Names that begin with ${RESERVED_PREFIXES.join(', ')} belong to Countersign`,
    }),
  label: z.string().trim().min(1).max(80),
  approval: z.enum(['ask', 'allow']),
});
export type DeclaredCapability = z.infer<typeof declaredCapabilitySchema>;

export function createDeclaredCapability(declared: DeclaredCapability): Capability<JsonObject> {
  return {
    ...HOST_RUN,
    ...declared,
    description: 'A function of your own. Once it is approved, claim it, run it and report.',
    input: jsonObjectSchema,
  };
}
