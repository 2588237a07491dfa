import { basename } from 'node:path';
import {
  OMITTED_TOKEN,
  type CommandGroup,
  type CommandPart,
  type PathAccess,
  type Risk,
  type RiskCode,
} from '../../../../shared/providers/host/analysis.ts';
import { isKnownText } from './expand.ts';
import { getStats, type TreeFilter } from './file-system.ts';
import { isSecretPath } from './path-risks.ts';
import { isGitConfigWithCredentials, listAncestors } from './project.ts';
import { formatPath, type AccessMode, type ProjectScope } from './scope.ts';
import type { Span } from './syntax.ts';

/** The files whose names a program prints or passes on, as `find` does. */
export interface FileSet {
  readonly roots: readonly string[];
  readonly filter: TreeFilter;
}

/** Stands in an argument list for the files of `fileSet`. */
export const FILE_SET_TOKEN = '{}';

const STREAM_DEVICE = /^\/dev\/(?:null|stdin|stdout|stderr|tty|zero|u?random|fd\/[012])$/;
/** The argument that a process substitution becomes. */
export const PIPE_PATH = '/dev/fd/63';
const DISPOSABLE_FILE = /\.(?:log|out|tmp)$/;
const MAX_STORED_TOKEN_COUNT = 64;
const MAX_STORED_TOKEN_CHARACTERS = 256;
const MAX_STORED_PATH_COUNT = 100;
const MAX_RISK_COUNT_PER_CODE = 3;

export interface PartHost {
  readonly scope: ProjectScope;
  /** Analyses a command that `parent` starts, as a part of its own. */
  analyseChild(parent: PartBuilder, argv: readonly string[], fileSet?: FileSet): void;
  analyseChildScript(parent: PartBuilder, source: string): void;
  /** An earlier part creates links, so later paths cannot be resolved from the present file system. */
  hasPendingLinks: boolean;
  /** An earlier part moves or removes files, so a directory that exists now may be gone. */
  hasMovedFiles: boolean;
  /** An earlier part changes a `.gitignore`, so git may stage files that it ignores now. */
  hasChangedIgnoreRules: boolean;
  /** The real paths to which earlier parts move files. They hold content that is not on disk yet. */
  readonly moveTargets: Set<string>;
}

/** Collects what one simple command would do. The handler of its program fills it in. */
export class PartBuilder {
  readonly host: PartHost;
  readonly span: Span;
  readonly #fullArgv: readonly string[];
  argv: readonly string[];
  cwd: string;
  group: CommandGroup | undefined;
  prefixLength: number | undefined;
  runs: CommandPart['runs'];
  unresolved: string | undefined;
  /** The arguments that may have unknown values, since the program treats them as plain text. */
  textArguments: readonly string[] = [];
  /** Its standard input and output. `input` is undefined unless a pipe or a here-document gives it. */
  input: string | FileSet | undefined;
  output: string | FileSet | undefined;
  fileSet: FileSet | undefined;
  readonly assignments: [name: string, value: string][] = [];
  readonly risks: Risk[] = [];
  readonly #paths = new Map<string, PathAccess>();

  constructor(host: PartHost, span: Span, argv: readonly string[], cwd: string) {
    this.host = host;
    this.span = span;
    this.#fullArgv = this.argv = argv;
    this.cwd = cwd;
  }

  get program(): string {
    return basename(this.argv[0] ?? '');
  }

  get args(): readonly string[] {
    return this.argv.slice(1);
  }

  classifyAs(group: CommandGroup | undefined, prefixLength?: number): void {
    this.group = group;
    this.prefixLength = prefixLength;
    if (group === 'build') this.runs ??= 'project_code';
  }

  /** `effect` follows "It would". */
  addRisk(code: RiskCode, effect: string): void {
    this.#addRisks([{ code, message: `It would ${effect}.` }]);
  }

  markUnresolved(reason: string): void {
    this.unresolved ??= reason;
  }

  rejectOption(option: string | undefined): void {
    if (option) this.markUnresolved(`the option ${formatPath(option)} can run programs or reach other files`);
  }

  resolvePath(path: string): string {
    return this.host.scope.files.resolvePath(this.cwd, path);
  }

  isDirectory(path: string): boolean {
    return getStats(this.resolvePath(path))?.isDirectory() === true;
  }

  hasPath(path: string): boolean {
    return isKnownText(path) && getStats(this.resolvePath(path)) !== undefined;
  }

  accessPaths(mode: AccessMode, paths: readonly string[]): void {
    for (const path of paths) {
      if (path === FILE_SET_TOKEN && this.fileSet) this.#accessFileSet(mode, this.fileSet);
      else this.#accessPath(mode, path);
    }
  }

  /** Reads `paths` and every file under them. */
  readTrees(paths: readonly string[], filter: TreeFilter = {}): void {
    this.accessPaths('read', paths);
    for (const path of paths.filter(isKnownText)) {
      // A directory in a set of files is read whole, whatever the names inside it.
      const roots = path === FILE_SET_TOKEN && this.fileSet ? this.fileSet.roots : [this.resolvePath(path)];
      for (const root of roots) this.#scanTree(root, filter);
    }
  }

  /** Writes `path`, and loses what it holds. */
  overwritePath(path: string): void {
    this.accessPaths('write', [path]);
    if (!isKnownText(path) || isStreamDevice(path)) return;
    const realPath = this.resolvePath(path);
    const stats = getStats(realPath);
    const isMoveTarget = listAncestors(realPath).some((ancestor) => this.host.moveTargets.has(ancestor));
    if (isMoveTarget || (stats?.isFile() && stats.size > 0 && !DISPOSABLE_FILE.test(path)))
      this.addRisk('destructive', `replace all that ${formatPath(path)} holds`);
  }

  toPart(commandCwd: string): CommandPart {
    // Rules do not bound reads inside the project, so those are the paths to drop first.
    let paths = [...this.#paths.values()];
    if (paths.length > MAX_STORED_PATH_COUNT)
      paths = paths.filter(({ access, outside }) => access === 'write' || outside !== undefined);
    if (paths.length > MAX_STORED_PATH_COUNT)
      this.markUnresolved(`it writes or leaves the project at more than ${MAX_STORED_PATH_COUNT} paths`);
    const isClassified = this.risks.length === 0 && !this.unresolved && this.runs !== 'inline_code';
    return {
      start: this.span.start,
      end: this.span.end,
      argv: toStoredTokens(this.argv),
      ...(this.#fullArgv.join('\n') !== this.argv.join('\n') && {
        full_argv: toStoredTokens(this.#fullArgv),
      }),
      ...(this.cwd !== commandCwd && { cwd: this.cwd }),
      ...(isClassified && this.group && { group: this.group }),
      ...(isClassified && this.prefixLength && { prefix_length: this.prefixLength }),
      ...(this.runs && { runs: this.runs }),
      ...(this.unresolved && { unresolved: toDisplayText(this.unresolved) }),
      ...(this.risks.length > 0 && { risks: this.risks }),
      ...(paths.length > 0 && { paths: paths.slice(0, MAX_STORED_PATH_COUNT) }),
    };
  }

  #accessPath(mode: AccessMode, path: string): void {
    if (isStreamDevice(path)) return;
    if (!isKnownText(path)) return this.markUnresolved('a path is known only when it runs');
    if (/^\/dev\/(?:tcp|udp)\//.test(path)) return this.addRisk('outward', `connect to ${formatPath(path)}`);
    if (this.host.hasPendingLinks) this.markUnresolved('an earlier part creates a link that it may follow');
    const { target, risks } = this.host.scope.inspectPath(this.cwd, path, mode);
    if (target.access === 'write' && /(?:^|\/)-[^/]*$/.test(target.path))
      this.markUnresolved('it writes a file whose name a glob would turn into an option');
    if (target.access === 'write' && /(?:^|\/)HEAD$/.test(target.path))
      this.markUnresolved('it may create a bare repository, whose settings can name programs to run');
    if (target.access === 'write' && /(?:^|\/)\.gitignore$/i.test(target.path))
      this.host.hasChangedIgnoreRules = true;
    this.#paths.set(`${target.access} ${target.path}`, target);
    this.#addRisks(risks);
  }

  #accessFileSet(mode: AccessMode, { roots, filter }: FileSet): void {
    if (mode === 'write') this.markUnresolved('the files that it changes are known only when it runs');
    if (mode === 'list') this.accessPaths(mode, roots);
    else this.readTrees(roots, { ...filter, opensSymlinks: true });
  }

  #scanTree(root: string, filter: TreeFilter): void {
    const { scope } = this.host;
    if (!getStats(root)?.isDirectory()) return;
    this.#addRisks(scope.findTreeRisks(root));
    if (this.risks.length > 0) return;
    for (const [path, entry] of scope.files.walkTree(root, filter)) {
      const isSecret = isSecretPath(path) || isGitConfigWithCredentials(path);
      if (entry.isSymbolicLink() ? filter.followsSymlinks || filter.opensSymlinks : isSecret)
        this.#accessPath('read', path);
      if (this.risks.length > 0) return;
    }
  }

  #addRisks(risks: readonly Risk[]): void {
    for (const { code, message: text } of risks) {
      const message = toDisplayText(text);
      const similar = this.risks.filter((risk) => risk.code === code);
      if (similar.length < MAX_RISK_COUNT_PER_CODE && !similar.some((risk) => risk.message === message))
        this.risks.push({ code, message });
    }
  }
}

export function isStreamDevice(path: string): boolean {
  return path === '-' || path === PIPE_PATH || STREAM_DEVICE.test(path);
}

/** Up to three of `paths`, for a sentence. */
export function formatPaths(paths: readonly string[]): string {
  const names = paths
    .slice(0, 3)
    .map((path) => (path === FILE_SET_TOKEN ? 'the files found' : formatPath(path)));
  return names.join(', ') + (paths.length > 3 ? ` and ${paths.length - 3} more` : '') || 'files';
}

function toDisplayText(text: string): string {
  return text.replace(/[\0\x01]/g, OMITTED_TOKEN);
}

/** A token is stored whole or not at all, since a secret is masked only where it is whole. */
function toStoredTokens(argv: readonly string[]): string[] {
  const tokens = argv
    .slice(0, MAX_STORED_TOKEN_COUNT)
    .map((token) =>
      isKnownText(token) && token.length <= MAX_STORED_TOKEN_CHARACTERS ? token : OMITTED_TOKEN,
    );
  return argv.length > MAX_STORED_TOKEN_COUNT ? [...tokens, OMITTED_TOKEN] : tokens;
}
