import type { HookProgramName } from '../../../shared/setup/setup.ts';
import type { HookProgram } from '../event.ts';

/** By the value of `countersign hook --program`. A hook's process loads one, since building schemas takes time. */
export const HOOK_PROGRAM_LOADERS: Readonly<Record<HookProgramName, () => Promise<HookProgram>>> = {
  'claude-code': async () => (await import('./claude-code.ts')).claudeCode,
  codex: async () => (await import('./codex.ts')).codex,
  'copilot-cli': async () => (await import('./copilot-cli.ts')).copilotCli,
  cursor: async () => (await import('./cursor.ts')).cursor,
  'gemini-cli': async () => (await import('./gemini-cli.ts')).geminiCli,
  opencode: async () => (await import('./opencode.ts')).opencode,
};

export function isHookProgramName(name: string): name is HookProgramName {
  return Object.hasOwn(HOOK_PROGRAM_LOADERS, name);
}
