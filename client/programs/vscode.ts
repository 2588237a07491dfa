import { createCopilotPatches } from './copilot-cli.ts';
import type { ProgramDefinition } from './definition.ts';

/** VS Code reads Copilot CLI's list of servers. It documents no call timeout, so the server keeps its default wait. */
export const vscode: ProgramDefinition = {
  directoryVariable: 'COPILOT_HOME',
  createConfig: (context) => ({
    patches: createCopilotPatches(context),
    note: 'When VS Code asks about a Countersign tool, always allow the server, so that you are asked once, here. Copilot CLI reads the same list of servers, and the permissionRequest hook does that for it.',
  }),
};
