/** How the principal has widened each project's sandbox. The records are sealed, like all authority. */
import { homedir } from 'node:os';
import { isAbsolute, resolve } from 'node:path';
import { z } from 'zod';
import { isWithin } from '../../shared/paths.ts';
import { hostType } from '../../shared/policy/constraints/host.ts';
import { digestJson } from '../../shared/protocol/digest.ts';
import { Refusal } from '../../shared/refusal.ts';
import { EMPTY_SANDBOX_SETTINGS, type ProjectSandbox, type SandboxSettings } from '../../shared/runs/run.ts';
import type { Vault } from '../custody/vault.ts';
import { FileSystemView } from '../providers/host/shell/file-system.ts';
import { resolveProject } from '../providers/host/shell/project.ts';
import { UnresolvedError } from '../providers/host/shell/syntax.ts';
import type { RecordSet } from '../providers/ports.ts';

export const SANDBOX_RECORD_KIND = 'project-sandbox';

const SETTING_NAMES = ['read_paths', 'write_paths', 'hosts', 'variables'] as const;

const storedSandboxSchema = z.object({
  project: z.string(),
  read_paths: z.array(z.string()),
  write_paths: z.array(z.string()),
  hosts: z.array(z.string()),
  variables: z.array(z.string()),
});

/** The path need not exist. Undefined if it has a symlink loop or is too long. */
function resolveSymlinks(path: string): string | undefined {
  try {
    return new FileSystemView().resolvePath(path, path);
  } catch (error) {
    if (error instanceof UnresolvedError) return undefined;
    throw error;
  }
}

function createSettingError(value: string, problem: string): Refusal {
  return new Refusal('invalid_input', `${JSON.stringify(value)} ${problem}.`);
}

function expandHome(path: string): string {
  return path.replace(/^~(?=\/|$)/, () => homedir());
}

function parseVariable(name: string): string {
  if (!/^[A-Za-z_]\w*$/.test(name))
    throw createSettingError(name.replace(/=.*/s, '=…'), 'is not the name of a variable. Give no value');
  if (name.startsWith('COUNTERSIGN_'))
    throw createSettingError(name, 'belongs to Countersign, so it cannot enter a sandbox');
  return name;
}

export class SandboxSettingsStore {
  /** By the digest of the project, since the custody log holds the names of records. */
  readonly #records: RecordSet<ProjectSandbox>;
  readonly #workspaceDirectory: string;

  constructor(vault: Pick<Vault, 'home' | 'openRecordSet'>) {
    this.#records = vault.openRecordSet(SANDBOX_RECORD_KIND, storedSandboxSchema);
    this.#workspaceDirectory = resolveSymlinks(resolve(vault.home)) ?? vault.home;
  }

  listSandboxes(): ProjectSandbox[] {
    return this.#records.all();
  }

  getSettings(project: string): SandboxSettings {
    return this.#records.get(digestJson(project)) ?? EMPTY_SANDBOX_SETTINGS;
  }

  /** Omits a path that has become a symlink since it was saved, because an earlier run may have made that link. */
  getLaunchSettings(directory: string): SandboxSettings {
    const { read_paths, write_paths, hosts, variables } = this.getSettings(this.requireProject(directory));
    const isUnchanged = (path: string): boolean => resolveSymlinks(path) === path;
    return {
      read_paths: read_paths.filter(isUnchanged),
      write_paths: write_paths.filter(isUnchanged),
      hosts,
      variables,
    };
  }

  /** Returns the root of the project that holds `directory`. */
  requireProject(directory: string): string {
    const root = resolveProject(directory)?.root;
    if (root !== undefined && !isWithin(root, this.#workspaceDirectory)) return root;
    throw createSettingError(
      directory,
      'is not a project. Use a repository or a directory of its own, and not your home directory, a shared or system directory, or the workspace',
    );
  }

  /** `checkWidening` is called, and may throw, if `written` has an entry that is not saved yet. */
  saveSandbox(written: ProjectSandbox, checkWidening: () => void): void {
    // A project that has been deleted or moved since can still be edited.
    const isSaved = this.#records.get(digestJson(written.project)) !== undefined;
    const project = isSaved ? written.project : this.requireProject(expandHome(written.project));
    const parsePaths = (paths: readonly string[]): string[] => [
      ...new Set(paths.map((path) => this.#parsePath(path))),
    ];
    const sandbox: ProjectSandbox = {
      project,
      read_paths: parsePaths(written.read_paths),
      write_paths: parsePaths(written.write_paths),
      hosts: hostType.parseConstraint([...written.hosts]),
      variables: [...new Set(written.variables.map(parseVariable))],
    };
    const saved = this.getSettings(project);
    if (SETTING_NAMES.some((name) => sandbox[name].some((entry) => !saved[name].includes(entry))))
      checkWidening();
    if (SETTING_NAMES.some((name) => sandbox[name].length > 0))
      this.#records.put(digestJson(project), sandbox);
    else this.#records.delete(digestJson(project));
  }

  #parsePath(written: string): string {
    const expanded = expandHome(written);
    const path = isAbsolute(expanded) && !/[\0*?[\]]/.test(expanded) && resolveSymlinks(expanded);
    if (!path)
      throw createSettingError(written, 'must be an absolute path, or start with ~/, without wildcards');
    // Compared in lower case, for file systems that ignore case.
    const [candidate, workspace] = [path.toLowerCase(), this.#workspaceDirectory.toLowerCase()];
    if (isWithin(candidate, workspace) || isWithin(workspace, candidate))
      throw createSettingError(written, 'would expose Countersign’s workspace. Give a narrower path');
    return path;
  }
}
