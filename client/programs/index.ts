import type { Program } from '../../shared/setup/setup.ts';
import { claudeCode } from './claude-code.ts';
import { claudeDesktop } from './claude-desktop.ts';
import { codex } from './codex.ts';
import { copilotCli } from './copilot-cli.ts';
import { cursor } from './cursor.ts';
import type { ProgramDefinition } from './definition.ts';
import { geminiCli } from './gemini-cli.ts';
import { opencode } from './opencode.ts';
import { vscode } from './vscode.ts';

export const PROGRAM_DEFINITIONS: Record<Program, ProgramDefinition> = {
  'claude-code': claudeCode,
  'claude-desktop': claudeDesktop,
  codex,
  'copilot-cli': copilotCli,
  cursor,
  'gemini-cli': geminiCli,
  opencode,
  vscode,
  other: { createConfig: () => ({ patches: [], note: '' }) },
};

/** Programs that read one server entry, and so are one agent. Setting up either sets up both. */
export const SHARED_CONFIG_PROGRAMS: Partial<Record<Program, Program>> = {
  vscode: 'copilot-cli',
  'copilot-cli': 'vscode',
};
