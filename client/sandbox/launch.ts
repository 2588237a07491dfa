/** `countersign run`: opens a run in the app, builds its sandbox, and supervises the command until it ends. */
import { hash } from 'node:crypto';
import { existsSync, mkdirSync, rmSync, writeFileSync, writeSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, join, resolve } from 'node:path';
import { isatty } from 'node:tty';
import { SandboxManager } from '@anthropic-ai/sandbox-runtime';
import { getErrorMessage, Refusal } from '../../shared/refusal.ts';
import { GIT_PLACEHOLDER_MARKER, type SandboxSettings } from '../../shared/runs/run.ts';
import type { HookProgramName } from '../../shared/setup/setup.ts';
import { markHiddenCharacters } from '../../shared/text/hidden.ts';
import { quoteWords } from '../../shared/text/shell-quote.ts';
import { resolveHome } from '../home.ts';
import { RUN_FILE_NAME, RUN_VARIABLE, type RunEndpoint } from '../run-endpoint.ts';
import { openRun, type Run } from '../runs/open-run.ts';
import { createEndpointReader, type ConnectOptions } from '../transport.ts';
import { createDenialLog, describeDeniedWrite, describeHiddenPaths } from './denials.ts';
import { createCacheVariables, filterEnvironment } from './environment.ts';
import { checkWritablePath, createFileView, type FileView } from './file-view.ts';
import { startGateRelay } from './gate-relay.ts';
import { createGitVariables } from './git.ts';
import { createGuard } from './guard.ts';
import { findLocalServers, type LocalServer } from './local-servers.ts';
import { findModelAccess, type ModelAccess } from './model.ts';
import { disableNewGitCode } from './new-repositories.ts';
import { resolveRealPath } from './paths.ts';
import { createPlaceholders } from './placeholders.ts';
import { findProgram, SANDBOX_PROGRAMS, type ProgramFiles } from './programs.ts';
import { createProjectView, type ProjectView } from './project.ts';
import { PublishedPorts } from './published-ports.ts';
import {
  createRunDirectory,
  getRunGitConfigPath,
  writeCommandWrappers,
  writeSocatWrapper,
} from './run-directory.ts';
import { createRuntimeConfig } from './runtime-config.ts';
import { formatStartScripts, LINUX_PROXY_PORT } from './start-script.ts';
import { startSandboxProcess } from './supervisor.ts';
import { findTools, requireSupportedPlatform, type Tools } from './tools.ts';

export interface LaunchOptions extends ConnectOptions {
  readonly mission?: string;
  /** Ports of servers in the sandbox that this machine may connect to. */
  readonly publish?: readonly number[];
  /** For a command whose name does not say which program it starts. */
  readonly program?: HookProgramName;
}

interface RunPaths {
  readonly home: string;
  readonly workspace: string;
  readonly project: string;
  readonly runDirectory: string;
}

interface Plan extends RunPaths {
  readonly command: readonly string[];
  readonly tools: Tools;
  readonly view: FileView;
  readonly projectView: ProjectView;
  readonly programFiles: ProgramFiles;
  readonly model: ModelAccess;
  readonly localServers: readonly LocalServer[];
  readonly announcementHost: string | undefined;
  readonly env: NodeJS.ProcessEnv;
  readonly variables: Record<string, string>;
}

const START_UP_DURATION_MS = 30_000;
const GUARD_INTERVAL_MS = 250;
const MAX_FINAL_MESSAGES = 10;
const isLinux = process.platform === 'linux';

function printMessage(message: string): void {
  // Unlike `process.stderr`, this leaves the descriptor that the command shares in blocking mode.
  try {
    writeSync(2, `countersign: ${message}\n`);
  } catch {
    // The reader has gone, or is not reading.
  }
}

function getStateDirectory(home: string): string {
  return join(home, '.cache/countersign/sandbox');
}

function createPlan(
  words: readonly string[],
  paths: RunPaths,
  options: LaunchOptions,
  settings: SandboxSettings,
): Plan {
  const { home, workspace, project, runDirectory } = paths;
  const { env } = process;
  const program = options.program && SANDBOX_PROGRAMS[options.program];
  const programIndex = findProgram(words)?.index;
  const leadingArguments = (programIndex !== undefined && program?.leadingArguments) || [];
  const command = words.toSpliced((programIndex ?? 0) + 1, 0, ...leadingArguments);
  const programFiles = program?.listFiles(home, env, project) ?? { stateDirectories: [], settings: [] };
  const model = findModelAccess(program, command, programFiles.settings, env);
  const keptNames = [...model.credentialNames, ...settings.variables];
  const tools = findTools(env, [project, ...settings.write_paths]);
  const projectView = createProjectView(project, home, tools.git, settings.write_paths);
  const cacheDirectory = join(getStateDirectory(home), 'caches', hash('sha256', project).slice(0, 16));
  mkdirSync(cacheDirectory, { recursive: true, mode: 0o700 });
  const tempDirectory = join(runDirectory, 'tmp');
  const view = createFileView({
    ...paths,
    projectView,
    programFiles,
    extraWritablePaths: [tempDirectory, cacheDirectory, ...settings.write_paths],
    extraReadablePaths: settings.read_paths.map(resolveRealPath),
    tokenFile: options.tokenFile && resolve(options.tokenFile),
    keptNames,
    command,
    env,
  });
  const variables = {
    ...createCacheVariables(cacheDirectory, home, env),
    ...program?.variables,
    ...(env['SHELL'] && { SHELL: env['SHELL'] }),
    ...(options.mission && { COUNTERSIGN_MISSION: options.mission }),
    [RUN_VARIABLE]: runDirectory,
    COUNTERSIGN_HOME: workspace,
    HOME: home,
    PATH: [join(runDirectory, 'bin'), env['PATH']].join(delimiter),
    BASH_ENV: join(runDirectory, 'bash-env.sh'),
    TMPDIR: tempDirectory,
    CLAUDE_CODE_TMPDIR: tempDirectory,
    NODE_USE_ENV_PROXY: '1',
    // The runtime also exempts private networks from the proxy, which would fail without a request in the Inbox.
    NO_PROXY: 'localhost,127.0.0.1,::1',
    no_proxy: 'localhost,127.0.0.1,::1',
  };
  return {
    ...paths,
    command,
    tools,
    view,
    projectView,
    programFiles,
    model,
    localServers: [
      ...model.loopbackPorts.map((port) => ({ host: 'localhost', port })),
      ...findLocalServers(settings.hosts, paths, env),
    ],
    announcementHost: program?.announcementHost,
    variables,
    env: filterEnvironment(env, keptNames),
  };
}

/** Starts the runtime's proxy, and returns the shell command that starts the sandbox. */
async function prepareSandbox(
  plan: Plan,
  run: Run,
  hasTerminal: boolean,
  logDenial: (message?: string) => void,
): Promise<string> {
  const { runDirectory, view, model } = plan;
  const tools = isLinux ? { ...plan.tools, socat: writeSocatWrapper(runDirectory, plan.tools) } : plan.tools;
  // The runtime keeps its sockets in TMPDIR, and mounts devices on names in the current directory, which breaks git.
  process.env['TMPDIR'] = join(runDirectory, 'runtime');
  if (isLinux) process.chdir(join(runDirectory, 'empty'));
  const config = createRuntimeConfig(view, model.hosts, join(runDirectory, 'gate.sock'), tools);
  let announcementDeadlineMs = hasTerminal ? performance.now() + START_UP_DURATION_MS : 0;
  await SandboxManager.initialize(
    config,
    async ({ host, port = 443 }) => {
      if (host === plan.announcementHost && performance.now() < announcementDeadlineMs) {
        announcementDeadlineMs = 0;
        return {
          allow: false,
          reason: 'The first connection to this host at start-up is denied. Try again.',
        };
      }
      const { allowed, message } = await run.requestConnection(host, port);
      if (!allowed) logDenial(`The sandbox denied a connection to ${host}:${port}. ${message}`);
      return allowed || { allow: false, reason: message };
    },
    true,
  );
  SandboxManager.getSandboxViolationStore().subscribe((violations) =>
    logDenial(describeDeniedWrite(violations.at(-1)?.line ?? '', view)),
  );

  // Root would keep its capabilities in the sandbox's user namespace, and with them ignore permissions.
  const isRoot = isLinux && process.geteuid?.() === 0;
  const prefix = isRoot ? [tools.setpriv, '--bounding-set=-all', '--inh-caps=-all'] : [];
  const startCommand = `exec ${quoteWords(...prefix, tools.bash, join(runDirectory, 'start.sh'))}`;
  // This also chooses the masks, which the start script needs.
  const commandLine = await SandboxManager.wrapWithSandbox(startCommand, tools.bash);
  const masks = [...SandboxManager.getSentinelRegistry().entries()];
  const helperPath = join(runDirectory, 'bin/git-remote-countersign');
  const includedPath = getRunGitConfigPath(runDirectory);
  const variables = {
    ...createGitVariables(plan.projectView.gitConfig, { helperPath, includedPath }, masks),
    ...plan.variables,
  };
  const proxyCredentials = `srt:${SandboxManager.getProxyAuthToken()}`;
  const proxyPort = isLinux ? LINUX_PROXY_PORT : (SandboxManager.getProxyPort() ?? 0);
  const endpoint: RunEndpoint = { proxyPort, proxyCredentials, token: run.token };
  const scripts = formatStartScripts({ ...plan, variables, proxyCredentials, hasTerminal });
  for (const [name, text] of Object.entries({ ...scripts, [RUN_FILE_NAME]: JSON.stringify(endpoint) }))
    writeFileSync(join(runDirectory, name), text);
  writeCommandWrappers(runDirectory, tools);
  return commandLine;
}

async function superviseCommand(plan: Plan, run: Run, publishedPorts: PublishedPorts): Promise<number> {
  const hasTerminal = isLinux && isatty(0) && isatty(1);
  // A message on the terminal would corrupt a full-screen program, so there it waits for the end of the run.
  const finalMessages: string[] = [];
  const logDenial = createDenialLog(plan.runDirectory, (message) =>
    isatty(2) ? finalMessages.push(message) : printMessage(message),
  );
  const startTimeMs = Date.now();
  const checkProtection = createGuard(isLinux ? plan.view.protectedPaths : [], plan.tools.git);
  const commandLine = await prepareSandbox(plan, run, hasTerminal, logDenial);
  // The runtime closes its proxy on these signals, but a command may handle them and continue.
  for (const signal of ['SIGINT', 'SIGTERM']) process.removeAllListeners(signal);
  const env = { ...plan.env, COUNTERSIGN_TOKEN: run.token };
  const sandbox = startSandboxProcess(commandLine, { cwd: plan.project, env, hasTerminal });
  publishedPorts.requestTunnel = (port) => sandbox.requestTunnel(port);
  let stopReason: string | undefined;
  const stopRun = (reason: string | undefined): void => {
    stopReason ??= reason;
    if (reason) sandbox.killProcessTree();
  };
  void run.stopped.then(({ message }) => stopRun(message));
  const timer = setInterval(() => stopReason ?? stopRun(checkProtection()), GUARD_INTERVAL_MS);
  const exitCode = await sandbox.exitCode.finally(() => clearInterval(timer));
  const finalCheck = checkProtection();
  const gitMessages = disableNewGitCode(plan.project, plan.view, plan.tools.git, startTimeMs);
  describeHiddenPaths(plan.command, plan.home, plan.view).forEach(logDenial);
  for (const message of new Set([...finalMessages.slice(-MAX_FINAL_MESSAGES), stopReason, finalCheck]))
    if (message) printMessage(message);
  for (const message of gitMessages) printMessage(markHiddenCharacters(message));
  return exitCode;
}

/** A failure to clean up must not replace the command's exit code. */
function reportCleanupError(cleanUp: () => void): void {
  try {
    cleanUp();
  } catch (error) {
    printMessage(`could not clean up after the run: ${getErrorMessage(error)}`);
  }
}

/** Resolves with the command's exit code. Rejects, without running the command, if it cannot be confined. */
export async function launchCommand(words: readonly string[], flags: LaunchOptions): Promise<number> {
  requireSupportedPlatform();
  const home = resolveRealPath(homedir());
  const workspace = resolveRealPath(resolveHome(flags.home));
  const project = resolveRealPath(process.cwd());
  checkWritablePath(project, home, workspace);
  findTools(process.env, [project]);
  const program = flags.program ?? findProgram(words)?.name;
  const programTokenFile = join(workspace, 'tokens', `${program}.token`);
  const usesProgramToken = !process.env['COUNTERSIGN_TOKEN'] && existsSync(programTokenFile);
  const options = { ...(usesProgramToken && { tokenFile: programTokenFile }), ...flags, program };
  if (!options.tokenFile && !options.token && !process.env['COUNTERSIGN_TOKEN']) {
    throw new Refusal(
      'no_token',
      `No agent is connected for ${words[0]}, so it was not run. Choose “Connect an agent” in Countersign. For a command that is not a known agent program, give --program NAME or --token-file FILE, or set COUNTERSIGN_TOKEN.`,
    );
  }
  const getEndpoint = createEndpointReader(options);

  await using cleanup = new AsyncDisposableStack();
  const runDirectory = createRunDirectory();
  cleanup.defer(() => reportCleanupError(() => rmSync(runDirectory, { recursive: true, force: true })));
  const planned = Promise.withResolvers<Plan>();
  const run = await openRun({
    ...options,
    project,
    command: [...words],
    missionId: options.mission,
    createView(settings) {
      const plan = createPlan(words, { home, workspace, project, runDirectory }, options, settings);
      planned.resolve(plan);
      const { writablePaths, hiddenPaths, readablePaths, privateDirectories } = plan.view;
      const scratchPaths = isLinux ? privateDirectories : [];
      return {
        writable_paths: [...writablePaths, ...scratchPaths],
        hidden_paths: hiddenPaths,
        readable_paths: readablePaths,
      };
    },
  });
  cleanup.defer(() => run.close());
  const plan = await planned.promise;
  if (isLinux) {
    const { protectedPaths } = plan.view;
    const hasGitPlaceholder = protectedPaths.includes(join(project, '.git/'));
    const removePlaceholders = createPlaceholders({
      leaseDirectory: join(getStateDirectory(home), 'leases'),
      runDirectory,
      project,
      paths: [
        ...protectedPaths,
        ...(hasGitPlaceholder ? [join(project, '.git', GIT_PLACEHOLDER_MARKER)] : []),
        ...(plan.programFiles.requiredFiles ?? []),
      ],
      exclusions: plan.projectView.exclusions,
    });
    cleanup.defer(() => reportCleanupError(removePlaceholders));
  }
  const publishedPorts = new PublishedPorts();
  for (const port of isLinux ? new Set(options.publish) : []) await publishedPorts.listen(port);
  await startGateRelay(join(runDirectory, 'gate.sock'), run.token, getEndpoint, publishedPorts);
  cleanup.defer(() => SandboxManager.reset());
  return await superviseCommand(plan, run, publishedPorts);
}
