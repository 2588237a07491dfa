/** Replays recorded sessions as sandboxed runs, and counts every time that the person would have to act. */
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { CommandPart } from '../../../shared/providers/host/analysis.ts';
import { getCommandAnalysis } from '../../../shared/providers/host/bounds.ts';
import { REGISTRY_HOSTS_BY_NAME } from '../../../shared/providers/network/known-hosts.ts';
import { Refusal } from '../../../shared/refusal.ts';
import { resolveProject } from '../../providers/host/shell/project.ts';
import { approveWithOffer, proposeCall, type Call } from '../../providers/host/shell/testing/replay.ts';
import type { Workspace } from '../../workspace/workspace.ts';

/** Every call of a package manager is taken to download. */
const REGISTRY_PROGRAMS: Readonly<Record<string, RegExp>> = {
  npm: /^(?:npm|npx|pnpm|yarn|bunx?)$/,
  PyPI: /^(?:uvx?|pip[3x]?|poetry)$/,
  Cargo: /^cargo$/,
  Go: /^go$/,
};

export interface Prompt {
  readonly kind: 'call' | 'host' | 'push' | 'widening';
  readonly subject: string;
}

/** The registries of its package managers, and the host of each URL that it gives to a program other than git. */
function listHosts(parts: readonly CommandPart[]): string[] {
  return parts.flatMap(({ argv, full_argv: tokens = argv }) => [
    ...Object.entries(REGISTRY_PROGRAMS).flatMap(([name, pattern]) =>
      tokens.some((token) => pattern.test(token)) ? (REGISTRY_HOSTS_BY_NAME[name] ?? []) : [],
    ),
    ...(argv[0] === 'git' ? [] : tokens).flatMap((token) => /^https?:\/\/([\w.-]+)/.exec(token)?.[1] ?? []),
  ]);
}

/** git reads a repository's settings only if it has `objects` and `refs`. */
function addOriginRemote(project: string): void {
  for (const name of ['objects', 'refs']) mkdirSync(join(project, '.git', name), { recursive: true });
  writeFileSync(
    join(project, '.git/config'),
    '[remote "origin"]\nurl = https://git.example.org/team/app.git\n',
  );
}

/**
 * Each session is a run in the project of its first call. Every push counts as a prompt of the gate, as on a default
 * branch, and an edit that the sandbox denies counts as one for widening it.
 */
export async function replayInSandbox(
  workspace: Workspace,
  token: string,
  calls: readonly Call[],
): Promise<Prompt[]> {
  const { gate, runs } = workspace;
  const prompts: Prompt[] = [];
  const writablePathsByProject = new Map<string, string[]>();
  const findRoot = (directory: string): string => resolveProject(directory)?.root ?? directory;
  for (const project of new Set(calls.map(({ cwd }) => findRoot(cwd)))) addOriginRemote(project);

  for (const session of Map.groupBy(calls, (call) => call.session).values()) {
    const directory = findRoot(session[0]?.cwd ?? '');
    const writable_paths = writablePathsByProject.get(directory) ?? [directory];
    writablePathsByProject.set(directory, writable_paths);
    const view = { writable_paths, hidden_paths: [workspace.vault.home], readable_paths: [] };
    const controller = new AbortController();
    const run = runs.startRun(
      () => workspace.authenticateToken(token),
      { directory, program: 'claude', view },
      controller.signal,
    );
    const caller = workspace.authenticateToken(run.token);

    for (const [index, call] of session.entries()) {
      const { id, status, title } = await proposeCall(workspace, caller, call, index).catch(
        (error: unknown) => {
          if (!(error instanceof Refusal && error.code === 'sandbox_denied' && 'path' in call)) throw error;
          const subject = findRoot(dirname(call.path));
          prompts.push({ kind: 'widening', subject });
          writable_paths.push(subject);
          return proposeCall(workspace, caller, call, index);
        },
      );
      if (status === 'awaiting_approval') {
        prompts.push({ kind: 'call', subject: title });
        approveWithOffer(workspace, id);
      }
      gate.claimAction(id);
      const parts = getCommandAnalysis(gate.getDetail(id).payload ?? {})?.parts ?? [];
      for (const { argv } of parts)
        if (argv[0] === 'git' && argv[1] === 'push') prompts.push({ kind: 'push', subject: title });
      for (const host of listHosts(parts)) {
        if (runs.listRuns()[0]?.hosts.includes(host)) continue;
        const connection = await gate.proposeAction(caller, {
          capability: 'network.host.connect',
          input: { host },
        });
        if (connection.status === 'awaiting_approval') {
          prompts.push({ kind: 'host', subject: host });
          approveWithOffer(workspace, connection.id);
        }
        await gate.waitUntilIdle();
      }
      gate.reportResult(id, { status: 'completed' });
    }
    controller.abort();
  }
  return prompts;
}
