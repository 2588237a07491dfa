import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { createCodexCall, DRIVERS } from './drivers.ts';
import type { ToolStep } from './scripted-model.ts';

/** Headless Codex never asks, so only an interactive run shows that the hook answers its prompts. */
export const CODEX_INTERACTIVE = {
  terminal: true,
  // The flag stands in for the user's `/hooks`.
  args: DRIVERS.codex.args.map((arg) => (arg === 'exec' ? '--dangerously-bypass-hook-trust' : arg)),
};

/** Writes the answer to Codex's first question in a new project. */
export function trustCodexProject(home: string, projectDirectory: string): void {
  const table = `\n[projects.${JSON.stringify(projectDirectory)}]\ntrust_level = "trusted"\n`;
  appendFileSync(join(home, '.codex/config.toml'), table);
}

export function createCodexStep(tool: string, input: object | string): ToolStep {
  const call = createCodexCall(tool, input);
  return { tool: call.name, input: call.input };
}

export function createPatchStep(...sections: string[]): ToolStep {
  return createCodexStep('apply_patch', ['*** Begin Patch', ...sections, '*** End Patch'].join('\n'));
}
