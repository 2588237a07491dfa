/** Classifies paths against one project. Commands and edits share it. */
import { dirname, join, relative, resolve, sep } from 'node:path';
import { isWithin } from '../../../../shared/paths.ts';
import type { PathAccess, Project, Risk } from '../../../../shared/providers/host/analysis.ts';
import type { SandboxView } from '../../../../shared/runs/run.ts';
import { FileSystemView, getStats } from './file-system.ts';
import { GitConfigCache } from './git-config.ts';
import {
  CI_WORKFLOW,
  describeDeferredCode,
  isInSecretDirectory,
  isSecretPath,
  isSystemPath,
} from './path-risks.ts';
import { isGitConfigWithCredentials, ProjectLocator } from './project.ts';

export interface AnalysisEnvironment {
  readonly homeDirectory: string;
  readonly workspaceDirectory: string;
  /** Present for an action of a sandboxed run. */
  readonly sandbox?: SandboxView | undefined;
}

/** `list` sees names and metadata, but no content. */
export type AccessMode = 'list' | 'read' | 'write' | 'create_directory';

const MAX_DISPLAY_CHARACTERS = 200;

export function formatPath(path: string): string {
  return path.length > MAX_DISPLAY_CHARACTERS ? 'a very long path' : path;
}

export class ProjectScope {
  readonly files = new FileSystemView();
  readonly locator: ProjectLocator;
  readonly project: Project | null;
  /** As the shell expands `~`. */
  readonly homeDirectory: string;
  readonly isSandboxed: boolean;
  readonly gitConfigs = new GitConfigCache();
  readonly #realHomeDirectory: string;
  readonly #workspaceDirectory: string;

  /** With `requireRepository`, a `directory` outside a repository has no project. */
  constructor(directory: string, environment: AnalysisEnvironment, { requireRepository = false } = {}) {
    this.homeDirectory = environment.homeDirectory;
    this.isSandboxed = environment.sandbox !== undefined;
    this.#realHomeDirectory = this.files.resolvePath(directory, environment.homeDirectory);
    this.#workspaceDirectory = this.files.resolvePath(directory, resolve(environment.workspaceDirectory));
    this.locator = new ProjectLocator(this.files, this.#realHomeDirectory);
    const realDirectory = this.files.resolvePath(directory, '.');
    this.project = requireRepository
      ? this.locator.findRepository(realDirectory)
      : this.locator.findProject(realDirectory);
  }

  inspectPath(
    cwd: string,
    path: string,
    mode: AccessMode,
  ): { target: PathAccess; realPath: string; risks: Risk[] } {
    const realPath = this.files.resolvePath(cwd, path);
    const access = mode === 'list' || mode === 'read' ? 'read' : 'write';
    const worktree = this.project && this.locator.findWorktree(this.project, realPath);
    const target: PathAccess = worktree
      ? { path: relative(worktree, realPath).replaceAll(sep, '/') || '.', access }
      : { path: realPath, access, ...this.#findGrantableDirectory(realPath) };

    // A symlink can have a sensitive name, or point to one. An unmatched glob is judged by its literal part.
    const names = [realPath, resolve(cwd, path), realPath.replace(/[*?]/g, '')];
    const name = formatPath(target.path);
    const risks: Risk[] = [];
    if (this.#isInWorkspace(realPath)) {
      const message = `It would ${access === 'write' ? 'change' : 'read'} ${name}, in Countersign's own workspace.`;
      risks.push({ code: 'countersign_workspace', message });
    }
    if (
      names.some(mode === 'list' ? isInSecretDirectory : isSecretPath) ||
      (mode === 'read' && isGitConfigWithCredentials(realPath))
    ) {
      const verb = { list: 'list', read: 'read', write: 'read or change', create_directory: 'create' }[mode];
      risks.push({ code: 'secret_file', message: `It would ${verb} ${name}, which holds secrets.` });
    }
    if (access === 'write') {
      // An empty directory runs nothing, but one named `.git` changes where a project starts.
      const isInert = mode === 'create_directory' && !/\.git(?:[\\/]|$)/i.test(realPath);
      const isProgram = isWithin(realPath, join(this.#realHomeDirectory, 'bin'));
      const kind = isProgram
        ? 'a program on your PATH'
        : !isInert && names.map(describeDeferredCode).find(Boolean);
      // A workflow runs only after a push, and the gate reviews every push from a sandbox.
      const isReviewedLater = this.isSandboxed && kind === CI_WORKFLOW;
      if (kind && !isReviewedLater)
        risks.push({ code: 'runs_later', message: `It would change ${name}: ${kind}.` });
      if (!worktree && isSystemPath(realPath))
        risks.push({ code: 'privileged', message: `It would change ${name}, which belongs to the system.` });
    }
    return { target, realPath, risks };
  }

  /** The risks of reading all of `directory` that are known without listing it. */
  findTreeRisks(directory: string): Risk[] {
    const reach = `It would reach every file under ${formatPath(directory)}`;
    if (isWithin(this.#realHomeDirectory, directory))
      return [{ code: 'secret_file', message: `${reach}, with the secrets in your home directory.` }];
    if (isWithin(this.#workspaceDirectory, directory))
      return [{ code: 'countersign_workspace', message: `${reach}, with Countersign's own workspace.` }];
    return [];
  }

  #isInWorkspace(path: string): boolean {
    return isWithin(path.toLowerCase(), this.#workspaceDirectory.toLowerCase());
  }

  /** The repository that holds `path`, or else its directory. A file directly in /tmp stands for itself. */
  #findGrantableDirectory(path: string): Pick<PathAccess, 'outside' | 'in_repository'> {
    const repository = this.locator.findRepository(path);
    if (repository) return { outside: repository.worktree, in_repository: true };
    const stats = getStats(path);
    const isFile = stats ? !stats.isDirectory() : /\.\w+$/.test(path);
    const directory = isFile && !/^(?:\/private)?\/tmp$/.test(dirname(path)) ? dirname(path) : path;
    return { outside: this.locator.findProject(directory)?.root ?? null };
  }
}
