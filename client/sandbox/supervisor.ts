/** Runs the sandbox's process, and passes signals to the command in it. `start-script.ts` is the other end. */
import { spawn, spawnSync, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { constants } from 'node:os';
import { createInterface } from 'node:readline';
import type { Duplex } from 'node:stream';
import { Refusal } from '../../shared/refusal.ts';

/** A terminal sends these to the whole foreground process group. */
const GROUP_SIGNALS = ['SIGINT', 'SIGQUIT', 'SIGHUP'] as const;
const PROCESS_SIGNALS = ['SIGTERM', 'SIGUSR1', 'SIGUSR2'] as const;

export interface SandboxProcess {
  /** The command's exit code, or 128 plus the number of the signal that ended it. */
  readonly exitCode: Promise<number>;
  killProcessTree(): void;
  requestTunnel(port: number): void;
}

function runStty(setting: string): string {
  return spawnSync('/bin/stty', [setting], { stdio: [0, 'pipe', 'ignore'], encoding: 'utf8' }).stdout.trim();
}

/** Returns when the shell resumes the launcher, or at once if there is no shell with job control. */
function suspendLauncher(): void {
  const listeners = process.listeners('SIGTSTP');
  process.removeAllListeners('SIGTSTP');
  process.kill(process.pid, 'SIGTSTP');
  for (const listener of listeners) process.on('SIGTSTP', listener);
}

/** macOS has no process namespace that would end with its first process. */
function listDescendants(rootPid: number): number[] {
  const { stdout } = spawnSync('/bin/ps', ['-axo', 'pid=,ppid='], { encoding: 'utf8' });
  const children = Map.groupBy(stdout.matchAll(/(\d+) +(\d+)/g), ([, , parentPid]) => Number(parentPid));
  const listTree = (pid: number): number[] => [
    pid,
    ...(children.get(pid) ?? []).flatMap(([, childPid]) => listTree(Number(childPid))),
  ];
  return listTree(rootPid);
}

/** On macOS the command stays in the terminal's process group, which receives the terminal's signals by itself. */
function forwardSignalsDirectly(child: ChildProcess): void {
  for (const signal of [...GROUP_SIGNALS, ...PROCESS_SIGNALS])
    process.on(signal, () => (signal === 'SIGINT' && process.stdin.isTTY) || child.kill(signal));
}

export function startSandboxProcess(
  commandLine: string,
  options: { readonly cwd: string; readonly env: NodeJS.ProcessEnv; readonly hasTerminal: boolean },
): SandboxProcess {
  const { cwd, env, hasTerminal } = options;
  const isLinux = process.platform === 'linux';
  const terminalSettings = hasTerminal ? runStty('-g') : '';
  // `exec` makes the launcher bubblewrap's parent, so that the sandbox dies with the launcher.
  const child = spawn('/bin/sh', ['-c', `exec ${commandLine}`], {
    cwd,
    env,
    detached: isLinux,
    stdio: [0, 1, 2, 'pipe'],
  });
  const channel = (child.stdio[3] as Duplex).on('error', () => {});
  const started = Promise.withResolvers<{ command: string; terminal: string }>();
  let hasStarted = false;
  let wasKilled = false;

  function sendSignal(signal: string, target: 'command' | 'group' | 'terminal'): void {
    void started.promise.then((pids) =>
      channel.write(`${signal} ${target === 'group' ? `-${pids.command}` : pids[target]}\n`),
    );
  }

  createInterface({ input: channel })
    .on('error', () => {})
    .on('line', (line) => {
      const [event, command = '', terminal = ''] = line.split(' ');
      if (event === 'started') {
        hasStarted = true;
        started.resolve({ command, terminal });
      } else if (event === 'suspended' && hasTerminal) {
        const rawSettings = runStty('-g');
        runStty(terminalSettings);
        suspendLauncher();
        runStty(rawSettings);
        sendSignal('SIGCONT', 'terminal');
        sendSignal('SIGWINCH', 'terminal');
      }
    });

  if (isLinux) {
    for (const signal of GROUP_SIGNALS) process.on(signal, () => sendSignal(signal, 'group'));
    for (const signal of PROCESS_SIGNALS) process.on(signal, () => sendSignal(signal, 'command'));
    process.on('SIGWINCH', () => sendSignal('SIGWINCH', hasTerminal ? 'terminal' : 'group'));
    process.on('SIGTSTP', () => {
      sendSignal(hasTerminal ? 'SIGTSTP' : 'SIGSTOP', 'group');
      if (hasTerminal) return;
      setImmediate(() => {
        suspendLauncher();
        sendSignal('SIGCONT', 'group');
      });
    });
  } else forwardSignalsDirectly(child);

  async function waitForExitCode(): Promise<number> {
    await once(child, 'close');
    if (hasTerminal && wasKilled) runStty(terminalSettings);
    if (!hasStarted && !wasKilled) {
      throw new Refusal(
        'unsupported_platform',
        'The sandbox did not start, so the command was not run. bubblewrap needs unprivileged user namespaces, which Ubuntu 24.04 and later, and most containers, restrict: see docs/sandbox.md.',
      );
    }
    return child.exitCode ?? 128 + constants.signals[child.signalCode ?? 'SIGKILL'];
  }

  return {
    exitCode: waitForExitCode(),
    requestTunnel: (port) => void channel.write(`tunnel ${port}\n`),
    killProcessTree() {
      wasKilled = true;
      if (!isLinux && child.pid) spawnSync('/bin/kill', ['-KILL', ...listDescendants(child.pid).map(String)]);
      child.kill('SIGKILL');
    },
  };
}
