/** Connecting an agent's program by writing its configuration. */
import { z } from 'zod';
import type { JsonObject } from '../json.ts';

export const PROGRAM_NAMES = {
  'claude-code': 'Claude Code',
  'claude-desktop': 'Claude Desktop',
  codex: 'Codex',
  'copilot-cli': 'Copilot CLI',
  cursor: 'Cursor',
  'gemini-cli': 'Gemini CLI',
  opencode: 'opencode',
  vscode: 'VS Code',
  other: 'Another MCP client',
} as const;
export type Program = keyof typeof PROGRAM_NAMES;
export const programSchema = z.enum(Object.keys(PROGRAM_NAMES) as Program[]);

/** The programs that can send their own commands, edits and web fetches through `countersign hook`. */
export const HOOK_PROGRAM_NAMES = [
  'claude-code',
  'codex',
  'copilot-cli',
  'cursor',
  'gemini-cli',
  'opencode',
] as const;
export type HookProgramName = (typeof HOOK_PROGRAM_NAMES)[number];

export const setupRequestSchema = z.strictObject({
  program: programSchema,
  /** For one of `HOOK_PROGRAM_NAMES`: also send its commands, edits and web fetches to the Inbox. */
  hook: z.boolean(),
});
export type SetupRequest = z.infer<typeof setupRequestSchema>;

export interface PlannedFile {
  readonly path: string;
  readonly exists: boolean;
  /** The new entries, as a document of their own. The rest of a file is never shown, since it may hold secrets. */
  readonly added: string;
  /** Entries that Countersign wrote earlier are removed. */
  readonly replaces: boolean;
}

export interface SetupPlan {
  readonly files: readonly PlannedFile[];
  readonly token_file: string;
  /** Explains the program's allow entry, or what the user must do in place of one. */
  readonly note: string;
  /** What the hook cannot enforce in this program, and what the user must do to activate it. */
  readonly hook_limits: readonly string[];
}

/**
 * Why a program's configuration does not work as a new one would. `command_missing`: the runtime or the CLI that it
 * names is gone. `outdated`: set-up would now write other entries. `entry_missing`: a file has lost an entry.
 */
export type SetupProblem = 'revoked' | 'token_missing' | 'command_missing' | 'outdated' | 'entry_missing';

export interface ProgramState {
  readonly program: Program;
  /** The agent that it was paired as; null while it is not set up. */
  readonly agent_id: string | null;
  /** The program whose set-up also serves this one. */
  readonly set_up_with: Program | null;
  readonly problem: SetupProblem | null;
  readonly hook: boolean;
  readonly files: readonly string[];
  /** For pasting into a client whose file we do not write. */
  readonly snippet: JsonObject;
}

export interface TestRequestResult {
  readonly execution_id: string;
  readonly tools: number;
}
