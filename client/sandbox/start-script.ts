/**
 * The first code inside the sandbox. bubblewrap starts a new session, which has no terminal and receives no signals.
 * So the script gives the command a terminal of its own, and talks to the launcher on file descriptor 3: it reports
 * `started COMMAND_PID TERMINAL_PID` and `suspended`, and reads `SIGNAL PID` and `tunnel PORT`.
 */
import { dirname, join } from 'node:path';
import { isWithin } from '../../shared/paths.ts';
import { quoteWords } from '../../shared/text/shell-quote.ts';
import { RUN_FILE_NAME } from '../run-endpoint.ts';
import type { FileView } from './file-view.ts';
import { formatPortHex, type LocalServer } from './local-servers.ts';
import { PUBLISH_HOST } from './published-ports.ts';
import type { Tools } from './tools.ts';

/** Where the runtime's proxy listens inside a Linux sandbox. */
export const LINUX_PROXY_PORT = 3128;

export interface StartScriptInput {
  readonly command: readonly string[];
  /** Set after the runtime's own variables, so that they take precedence. */
  readonly variables: Readonly<Record<string, string>>;
  readonly view: FileView;
  readonly tools: Tools;
  readonly workspace: string;
  readonly runDirectory: string;
  readonly proxyCredentials: string;
  /** Of two with the same port, the first is used. */
  readonly localServers: readonly LocalServer[];
  readonly hasTerminal: boolean;
}

/**
 * A hidden directory is an empty tmpfs. It gets its links back, and then loses its write permission, so that a write
 * fails instead of vanishing with the run.
 */
function formatHiddenDirectorySetup({ view, workspace, runDirectory }: StartScriptInput): string[] {
  const { hiddenPaths, readablePaths, writablePaths, privateDirectories, links } = view;
  const lockedPaths = hiddenPaths.filter((path) => !privateDirectories.includes(path));
  const restoredPaths = [...readablePaths, ...writablePaths];
  const listHiddenAncestors = (path: string): string[] =>
    lockedPaths.some((lockedPath) => isWithin(dirname(path), lockedPath))
      ? [dirname(path), ...listHiddenAncestors(dirname(path))]
      : [];
  const directories = [...lockedPaths, ...[...restoredPaths, workspace].flatMap(listHiddenAncestors)].filter(
    (path) =>
      !writablePaths.includes(path) &&
      (lockedPaths.includes(path) || !writablePaths.some((root) => isWithin(path, root))),
  );
  return [
    `mkdir -p ${quoteWords(workspace, ...links.map(({ path }) => dirname(path)))}`,
    // Some programs start an MCP server without the environment, so the endpoint is also where they look anyway.
    `ln -s ${quoteWords(join(runDirectory, RUN_FILE_NAME), join(workspace, RUN_FILE_NAME))}`,
    ...links.map(({ path, target }) => `[ -e ${quoteWords(path)} ] || ln -s ${quoteWords(target, path)}`),
    `chmod 555 ${quoteWords(...new Set(directories))}`,
  ].map((line) => `${line} 2>/dev/null`);
}

function formatProxyAddress(authority: string, proxyCredentials: string): string {
  return `PROXY:127.0.0.1:${authority},proxyport=${LINUX_PROXY_PORT},proxyauth=${proxyCredentials}`;
}

/** Serves the launcher's requests. A tunnel to a port with no server is closed at once. */
function formatRequestLoop({ tools, proxyCredentials }: StartScriptInput): string {
  const tunnel = `${quoteWords(tools.socat)} "${formatProxyAddress(`${PUBLISH_HOST}:$target`, proxyCredentials)}"`;
  return `(while read -r request target; do
  if [ "$request" != tunnel ]; then kill -s "$request" -- "$target"; continue; fi
  if (: </dev/tcp/127.0.0.1/$target); then address=127.0.0.1; else address='[::1]'; fi
  ${tunnel} "TCP:$address:$target" </dev/null &
done <&3 >/dev/null 2>&1 &)`;
}

/** The sandbox has its own loopback interface, so a server on this machine is reached through the proxy. */
function formatPortForward(
  { host, port }: LocalServer,
  { tools, proxyCredentials }: StartScriptInput,
): string {
  const listener = `TCP4-LISTEN:${port},bind=127.0.0.1,fork,reuseaddr`;
  const target = formatProxyAddress(`${host}:${port}`, proxyCredentials);
  const listeningAddress = `0100007F:${formatPortHex(port)}`;
  return `(
  ${quoteWords(tools.socat, listener, target)} </dev/null >/dev/null 2>&1 3<&- &
  until [[ $(</proc/net/tcp) == *${listeningAddress}* ]] || ! kill -0 $! 2>/dev/null; do sleep 0.005; done
)`;
}

/** The command runs as a job, so that Ctrl-Z suspends it. The shell's own messages about the job are discarded. */
const TERMINAL_SESSION = `set -m +o history
[ -e /dev/fd/5 ] && exec 2>&5 5>&-
exec 4>&2 2>/dev/null
wait_for_job() {
  [[ $(jobs -s) ]] || exit "$1"
  echo suspended >&3
  kill -s STOP $$
  fg >/dev/null
  wait_for_job $?
}
(echo "started $BASHPID $PPID" >&3; exec -- "$@" 2>&4 3<&- 4>&-)
wait_for_job $?`;

/** Returns the text of `start.sh` and of `terminal.sh`, which both go into `runDirectory`. */
export function formatStartScripts(input: StartScriptInput): Record<string, string> {
  const { command, variables, tools, runDirectory, localServers } = input;
  const commandSetup = [
    ...Object.entries(variables).map(([name, value]) => `export ${name}=${quoteWords(value)}`),
    `set -- ${quoteWords(...command)}`,
  ];
  if (process.platform !== 'linux')
    return { 'start.sh': [...commandSetup, 'echo "started $$ $$" >&3', 'exec -- "$@" 3<&-'].join('\n') };

  // Only an interactive shell keeps its hold on the terminal when its standard error is redirected.
  const terminalCommand = `exec ${quoteWords(tools.bash, '--norc', '+H', '-i', join(runDirectory, 'terminal.sh'))}`;
  const startLines = input.hasTerminal
    ? [
        // `script` merges standard error into its terminal, which is right only if it was a terminal.
        '[ -t 2 ] || exec 5>&2',
        `SHELL=${quoteWords(tools.bash)} exec ${quoteWords(tools.script, '-qefc', terminalCommand, '/dev/null')}`,
      ]
    : [
        ...commandSetup,
        `exec ${quoteWords(tools.setsid, tools.bash, '-c', 'echo "started $$ $$" >&3; exec -- "$@" 3<&-', 'countersign')} "$@"`,
      ];
  return {
    'start.sh': [
      ...formatHiddenDirectorySetup(input),
      ...localServers
        .filter((server) => server === localServers.find(({ port }) => port === server.port))
        .map((server) => formatPortForward(server, input)),
      formatRequestLoop(input),
      ...startLines,
    ].join('\n'),
    'terminal.sh': [...commandSetup, TERMINAL_SESSION].join('\n'),
  };
}
