/** Says what a command or an edit would do. It reads the file system and git's settings, and runs none of it. */
import { dirname, isAbsolute, resolve } from 'node:path';
import type {
  CommandAnalysis,
  CommandPart,
  EditAnalysis,
} from '../../../../shared/providers/host/analysis.ts';
import { withSandboxView } from './file-system.ts';
import { loadParser } from './grammar.ts';
import { ProjectScope, type AnalysisEnvironment } from './scope.ts';
import { UnresolvedError } from './syntax.ts';
import { ScriptWalker } from './walker.ts';

export interface CommandRequest {
  readonly command: string;
  readonly cwd: string;
  readonly shell?: 'powershell' | undefined;
}

function requireAbsolutePath(path: string, name: string): void {
  if (!isAbsolute(path) || path.includes('\0'))
    throw new UnresolvedError(`its ${name} is not an absolute path`);
}

export async function analyseCommand(
  { command, cwd, shell }: CommandRequest,
  environment: AnalysisEnvironment,
): Promise<CommandAnalysis> {
  let scope: ProjectScope | undefined;
  try {
    requireAbsolutePath(cwd, 'working directory');
    const parser = shell ? undefined : await loadParser();
    const { sandbox, homeDirectory } = environment;
    const projectScope = (scope = withSandboxView(sandbox, () => new ProjectScope(cwd, environment)));
    if (!parser) throw new UnresolvedError('PowerShell is not analysed');
    const collectParts = (): CommandPart[] =>
      withSandboxView(sandbox, () => {
        const directory = cwd.includes('..') ? projectScope.files.resolvePath(cwd, '.') : resolve(cwd);
        return new ScriptWalker(parser, projectScope, directory).collectParts(command);
      });
    let parts = collectParts();
    if (await scope.gitConfigs.loadRequested(homeDirectory)) parts = collectParts();
    return { project: scope.project, parts };
  } catch (error) {
    if (!(error instanceof UnresolvedError)) throw error;
    const part = {
      start: 0,
      end: command.length,
      argv: [],
      unresolved: error.message,
      incomplete: true,
    } as const;
    return { project: scope?.project ?? null, parts: [part] };
  }
}

interface EditRequest {
  readonly path: string;
  readonly cwd?: string | undefined;
}

/** Without `cwd`, the project is the repository that holds the file. */
export function analyseEdit(request: EditRequest, environment: AnalysisEnvironment): EditAnalysis {
  return withSandboxView(environment.sandbox, () => analyseEditPath(request, environment));
}

function analyseEditPath({ path, cwd }: EditRequest, environment: AnalysisEnvironment): EditAnalysis {
  try {
    const directory = cwd ?? dirname(path);
    requireAbsolutePath(directory, cwd ? 'working directory' : 'path');
    // An agent program may expand `~`, or remove `..` before the kernel follows symlinks.
    if (/^~|\0/.test(path)) throw new UnresolvedError('its path is not a plain path');
    const scope = new ProjectScope(directory, environment, { requireRepository: cwd === undefined });
    const { target, realPath, risks } = scope.inspectPath(directory, path, 'write');
    const isAmbiguous = scope.files.resolvePath(directory, resolve(directory, path)) !== realPath;
    return {
      project: scope.project,
      target,
      ...(risks.length > 0 && { risks }),
      ...(isAmbiguous && { unresolved: 'its path has `..` after a symlink' }),
    };
  } catch (error) {
    if (!(error instanceof UnresolvedError)) throw error;
    return { project: null, target: { path, access: 'write', outside: null }, unresolved: error.message };
  }
}
