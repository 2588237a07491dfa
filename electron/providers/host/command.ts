import type { Flag } from '../../../shared/actions/action.ts';
import { omitContainedReasons, type CommandPart } from '../../../shared/providers/host/analysis.ts';
import {
  hostCommand,
  type CommandInput,
  type CommandPayload,
} from '../../../shared/providers/host/capabilities.ts';
import { truncateToLine } from '../../../shared/text/arguments.ts';
import type { Provider } from '../provider.ts';
import { createAnalysisFlags } from './analysis-flags.ts';
import { checkVisible, createDeniedWriteFlags, listSandboxRules } from './sandboxed.ts';
import type { AnalysisEnvironment } from './shell/scope.ts';

const UNSANDBOXED_FLAG: Flag = {
  code: 'unsandboxed',
  level: 'warning',
  message: "It asks to run outside the agent's sandbox.",
};

/** No bound applies to reads inside the project, so they are not stored. */
function removeProjectReads({ paths = [], ...part }: CommandPart): CommandPart {
  const storedPaths = paths.filter(({ access, outside }) => access === 'write' || outside !== undefined);
  return storedPaths.length > 0 ? { ...part, paths: storedPaths } : part;
}

export function createCommandProvider(
  environment: AnalysisEnvironment,
): Provider<CommandInput, CommandPayload> {
  return {
    capability: hostCommand,
    async prepare(input, { run }) {
      const analyseCommand = await (await import('./shell/analysis-worker.ts')).loadCommandAnalyser();
      const { project, parts: allParts } = await analyseCommand(input, {
        ...environment,
        sandbox: run?.view,
      });
      const analysis = { project, parts: allParts.map(removeProjectReads) };
      // No option of the agent program leaves Countersign's sandbox.
      if (run) {
        const paths = analysis.parts.flatMap((part) => part.paths ?? []);
        checkVisible(run.view, paths);
        return {
          payload: { ...input, analysis: { ...analysis, sandboxed: true } },
          flags: [
            ...createAnalysisFlags(analysis.parts.map(omitContainedReasons)),
            ...createDeniedWriteFlags(run.view, paths),
          ],
        };
      }
      const flags = createAnalysisFlags(analysis.parts);
      if (input.options?.['dangerouslyDisableSandbox'] !== true)
        return { payload: { ...input, analysis }, flags };
      const parts = analysis.parts.map((part) => ({ unresolved: "it leaves the agent's sandbox", ...part }));
      return { payload: { ...input, analysis: { ...analysis, parts } }, flags: [...flags, UNSANDBOXED_FLAG] };
    },
    describe: ({ command, cwd }) => ({
      title: `Run ${truncateToLine(command)}`,
      target: cwd,
      effect: [cwd, command],
    }),
    listRules: (payload) => listSandboxRules(hostCommand.id, payload),
    getSearchText: (payload) => payload.command,
    restoreInput: ({ analysis: _analysis, ...input }) => input,
  };
}
