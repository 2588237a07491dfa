/** The capabilities that `countersign hook` proposes. None can be edited: the host would still run its own version. */
import { hostToolCall, type ToolCallPayload } from '../../../shared/providers/host/capabilities.ts';
import { formatCallHeadline, toSearchableText } from '../../../shared/text/arguments.ts';
import type { Provider } from '../provider.ts';
import { createCommandProvider } from './command.ts';
import { createFileEditProvider } from './file-edit.ts';
import { listSandboxRules } from './sandboxed.ts';
import { resolveProject } from './shell/project.ts';
import type { AnalysisEnvironment } from './shell/scope.ts';

type StoredToolCall = ToolCallPayload & { readonly analysis?: { readonly sandboxed: true } };

const toolCall: Provider<ToolCallPayload, StoredToolCall> = {
  capability: hostToolCall,
  // In a sandboxed run the connection asks for its host, so the fetch would be a second prompt.
  prepare: (input, { run }) => ({
    payload: run && input.tool === 'WebFetch' ? { ...input, analysis: { sandboxed: true } } : input,
  }),
  describe: ({ analysis: _analysis, ...payload }) => ({
    title: formatCallHeadline(`Use ${payload.tool}`, payload.arguments),
    target: payload.tool,
    effect: payload,
  }),
  getSearchText: (payload) => toSearchableText(payload.arguments),
  listRules: (payload) => listSandboxRules(hostToolCall.id, payload),
  restoreInput: ({ analysis: _analysis, ...input }) => input,
};

export function createBuiltInProviders(environment: AnalysisEnvironment): Provider[] {
  const resolveInputLocation: Provider['resolveInputLocation'] = ({ cwd }) => {
    if (typeof cwd !== 'string') return undefined;
    const project = resolveProject(cwd, environment.homeDirectory);
    return project && { project: project.root, branch: project.branch };
  };
  const providers: Provider[] = [
    createCommandProvider(environment),
    createFileEditProvider(environment),
    toolCall,
  ];
  return providers.map((provider) => ({ ...provider, resolveInputLocation }));
}
