import { spawn, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { dirname, join } from 'node:path';
import { quoteWords } from '../../../shared/text/shell-quote.ts';
import { MODEL_PORT, type Driver } from './drivers.ts';
import { ScriptedModel, type Step } from './scripted-model.ts';

const SYSTEM_PATH = '/usr/bin:/bin:/usr/sbin:/sbin';
const UNSHARE_FLAGS = process.getuid?.() === 0 ? ['--net'] : ['--net', '--map-root-user'];

export interface RunOptions {
  /** Replaces the driver's headless arguments. */
  readonly args?: readonly string[];
  readonly env?: Readonly<Record<string, string>>;
  /** Replaces the project directory. */
  readonly cwd?: string;
  /** Runs the program in a pseudo-terminal, which `typeText` writes to. */
  readonly terminal?: boolean;
  /** Returns the command that starts the program's `argv`, such as `countersign run`. */
  readonly wrapCommand?: (argv: readonly string[]) => string[];
}

export interface RunDirectories {
  readonly modulesDirectory: string;
  readonly home: string;
  readonly projectDirectory: string;
}

function wrapInTerminal(argv: readonly string[]): string[] {
  const commandLine = quoteWords(...argv);
  return ['script', '-qefc', `stty cols 160 rows 50; exec ${commandLine}`, '/dev/null'];
}

/** One run of a real program, with a temporary home, no inherited environment and no network but loopback. */
export class ProgramRun {
  readonly model: ScriptedModel;
  /** Standard output and standard error so far. */
  output = '';
  readonly exitCode: Promise<number | null>;
  readonly #child: ChildProcess;

  constructor(driver: Driver, steps: readonly Step[], directories: RunDirectories, options: RunOptions = {}) {
    const { modulesDirectory, home, projectDirectory } = directories;
    const argv = [join(modulesDirectory, driver.executable), ...(options.args ?? driver.args)];
    const main = [process.execPath, join(import.meta.dirname, 'namespace-main.ts'), String(MODEL_PORT)];
    const PATH = `${SYSTEM_PATH}:${dirname(process.execPath)}`;
    if (driver.executable.endsWith('.js')) argv.unshift(process.execPath);
    const command = options.wrapCommand?.(argv) ?? argv;
    this.model = new ScriptedModel(driver, steps);
    this.#child = spawn(
      'unshare',
      [...UNSHARE_FLAGS, ...main, ...(options.terminal ? wrapInTerminal(command) : command)],
      {
        cwd: options.cwd ?? projectDirectory,
        env: { HOME: home, PATH, TERM: 'xterm-256color', ...driver.env, ...options.env },
        stdio: [options.terminal ? 'pipe' : 'ignore', 'pipe', 'pipe', 'ipc'],
        detached: true,
      },
    );
    for (const stream of [this.#child.stdout, this.#child.stderr])
      stream?.setEncoding('utf8').on('data', (chunk) => (this.output += chunk));
    this.#child.on('message', ({ index, url, body }: { index: number; url: string; body: string }) => {
      void this.model
        .handleRequest(url, body)
        .then((response) => this.#child.connected && this.#child.send({ index, ...response }));
    });
    this.exitCode = once(this.#child, 'exit').then(([code]) => code);
  }

  /** For each finished step, the text that the model received. */
  get results(): readonly string[] {
    return this.model.results;
  }

  typeText(text: string): void {
    this.#child.stdin?.write(text);
  }

  /** The signal reaches the program alone, not its children. */
  sendSignal(signal: 'SIGINT' | 'SIGTERM'): void {
    this.#child.kill(signal);
  }

  async killProcessGroup(): Promise<void> {
    try {
      process.kill(-this.#child.pid!, 'SIGKILL');
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'ESRCH') throw error;
    }
    await this.exitCode;
  }
}
