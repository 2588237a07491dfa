/** Runs the system's git on the app's own object directories. It never uses the network or sees a credential. */
import { spawn, type ChildProcessWithoutNullStreams } from 'node:child_process';
import { closeSync, mkdirSync, openSync, writeFileSync } from 'node:fs';
import { devNull } from 'node:os';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { GitRefusal } from '../../../shared/providers/git/errors.ts';
import { writesToOutputFile } from './commands.ts';

const MAX_STDERR_CHARACTERS = 4000;
const TIMEOUT_MS = 60 * 60_000;

/** These keep git's memory independent of the size of a pack. */
const SETTINGS = [
  'core.packedGitWindowSize=4m',
  'core.packedGitLimit=16m',
  'core.deltaBaseCacheLimit=16m',
  'pack.windowMemory=16m',
  'pack.deltaCacheSize=8m',
  'pack.threads=1',
  `core.attributesFile=${devNull}`,
];

/** No configuration, attributes or `GIT_*` variable of the user's takes effect. */
const ENVIRONMENT = {
  GIT_CONFIG_GLOBAL: devNull,
  GIT_CONFIG_NOSYSTEM: '1',
  GIT_ATTR_NOSYSTEM: '1',
  GIT_NO_REPLACE_OBJECTS: '1',
  GIT_LITERAL_PATHSPECS: '1',
  LC_ALL: 'C',
  // Otherwise `log` and `diff-tree` write each commit separately.
  GIT_FLUSH: '0',
  // Otherwise glibc returns zlib's buffers to the kernel after each object, a third of the time that indexing takes.
  MALLOC_TRIM_THRESHOLD_: String(2 ** 22),
};

export type GitInput = string | Uint8Array | AsyncIterable<Uint8Array>;

export interface GitProcess {
  readonly stdout: Readable;
  /** Rejects with `GitCommandError` unless git exits with 0 or was stopped. */
  readonly exited: Promise<void>;
  stopProcess(): void;
}

interface PrestartedGit {
  /** Its arguments, joined. */
  readonly command: string;
  /** Undefined until its turn to start. */
  child?: ChildProcessWithoutNullStreams;
}

export class GitCommandError extends Error {
  readonly exitCode: number | null;

  constructor(exitCode: number | null, stderr: string) {
    super(stderr.trim() || `git exited with ${exitCode}`);
    this.exitCode = exitCode;
  }
}

/** A bare repository with no refs, configuration or hooks. */
export class LocalRepository {
  readonly directory: string;
  readonly #prestarted = new Set<PrestartedGit>();

  constructor(directory: string) {
    this.directory = directory;
  }

  get packDirectory(): string {
    return join(this.directory, 'objects', 'pack');
  }

  /** Receives the output of a command for which `writesToOutputFile` is true. */
  get outputFile(): string {
    return join(this.directory, 'output');
  }

  /** Writes the minimum that git accepts as a repository, which saves a `git init` process. */
  createLayout(alternate?: LocalRepository): this {
    for (const name of ['objects/pack', 'objects/info', 'refs'])
      mkdirSync(join(this.directory, name), { recursive: true, mode: 0o700 });
    writeFileSync(join(this.directory, 'HEAD'), 'ref: refs/heads/main\n');
    if (alternate)
      writeFileSync(join(this.directory, 'objects/info/alternates'), join(alternate.directory, 'objects'));
    return this;
  }

  /**
   * Starting a process blocks Electron's main process for 10 ms or more, so this starts `commands` while it would be
   * idle, one at a time. `spawnGit` takes them. Each must do nothing until it has read its standard input.
   */
  async prestartGit(commands: readonly (readonly string[])[]): Promise<void> {
    const entries = new Map(
      commands.map((args): [PrestartedGit, readonly string[]] => [{ command: args.join(' ') }, args]),
    );
    for (const entry of entries.keys()) this.#prestarted.add(entry);
    for (const [entry, args] of entries) {
      await sleep(1);
      // If it cannot start, `spawnGit` starts another, which reports the error.
      if (this.#prestarted.has(entry)) entry.child = this.#spawnProcess(args).on('error', () => {});
    }
  }

  stopPrestarted(): void {
    for (const { child } of this.#prestarted) child?.kill();
    this.#prestarted.clear();
  }

  /** `args` may start with `-c NAME=VALUE`. */
  readonly spawnGit = (args: readonly string[]): ChildProcessWithoutNullStreams => {
    const entry = this.#prestarted.values().find(({ command }) => command === args.join(' '));
    if (entry) this.#prestarted.delete(entry);
    const child = entry?.child;
    const isWaiting = child?.pid !== undefined && child.exitCode === null && child.signalCode === null;
    return isWaiting ? child : this.#spawnProcess(args);
  };

  /** If `input` throws, `exited` rejects with that error. */
  startGit(args: readonly string[], input: GitInput = ''): GitProcess {
    const child = this.spawnGit(args);
    let stderr = '';
    let isStopped = false;
    let inputError: unknown;
    child.stderr.setEncoding('utf8').on('data', (text: string) => {
      stderr = (stderr + text).slice(-MAX_STDERR_CHARACTERS);
    });
    // A write fails if git exits early, and its exit code then gives the cause.
    child.stdin.on('error', () => {});
    if (typeof input === 'string' || input instanceof Uint8Array) child.stdin.end(input);
    else {
      const readInput = async function* (): AsyncIterable<Uint8Array> {
        try {
          yield* input;
        } catch (error) {
          if (!child.stdin.destroyed) inputError = error;
          throw error;
        }
      };
      pipeline(readInput, child.stdin).catch(() => {});
    }
    const exited = new Promise<void>((resolve, reject) => {
      child.on('error', (error) => {
        reject(
          new GitRefusal('git_unavailable', `Countersign cannot run git (${error.message}). Install it.`),
        );
      });
      child.on('close', (exitCode) => {
        if (exitCode === 0 || isStopped) resolve();
        else reject(inputError ?? new GitCommandError(exitCode, stderr));
      });
    });
    // A caller may read `stdout` to its end before it awaits `exited`.
    exited.catch(() => {});
    return {
      stdout: child.stdout,
      exited,
      stopProcess() {
        isStopped = true;
        child.stdout.destroy();
        child.kill();
      },
    };
  }

  async runGit(args: readonly string[], input?: GitInput): Promise<Buffer> {
    const { stdout, exited } = this.startGit(args, input);
    return (await Promise.all([buffer(stdout), exited]))[0];
  }

  #spawnProcess(args: readonly string[]): ChildProcessWithoutNullStreams {
    const output = writesToOutputFile(args) ? openSync(this.outputFile, 'w', 0o600) : 'pipe';
    try {
      const child = spawn('git', ['--bare', ...SETTINGS.flatMap((setting) => ['-c', setting]), ...args], {
        cwd: this.directory,
        env: { PATH: process.env['PATH'], SystemRoot: process.env['SystemRoot'], ...ENVIRONMENT },
        stdio: ['pipe', output, 'pipe'],
        timeout: TIMEOUT_MS,
        windowsHide: true,
      });
      child.stdout ??= Readable.from([]);
      return child as ChildProcessWithoutNullStreams;
    } finally {
      if (output !== 'pipe') closeSync(output);
    }
  }
}
