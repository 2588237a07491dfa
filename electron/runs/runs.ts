/**
 * The live sandboxed runs. They are held only in memory: a restart invalidates every run's token, until its launcher
 * proves itself again and resumes it.
 */
import type { ActionRecord } from '../../shared/actions/action.ts';
import type { Caller } from '../../shared/agents/agent.ts';
import { generateId } from '../../shared/protocol/ids.ts';
import { Refusal } from '../../shared/refusal.ts';
import type {
  RunContext,
  RunCredentials,
  RunEnding,
  RunReference,
  RunSummary,
  SandboxView,
} from '../../shared/runs/run.ts';
import type { RunRequest } from '../../shared/runs/schemas.ts';
import { formatIsoTimestamp } from '../../shared/time.ts';
import { generateToken, hashToken } from '../agents/tokens.ts';
import type { Vault } from '../custody/vault.ts';
import { catchRefusal } from '../gate/checks.ts';
import type { GateContext, RunGuard } from '../gate/context.ts';
import { isHostRun } from '../gate/host-run.ts';
import { getErrorLogFields } from '../log.ts';
import { RunConnections } from './connections.ts';
import { SANDBOX_RECORD_KIND, SandboxSettingsStore } from './sandbox-settings.ts';

export const MAX_RUNS_PER_AGENT = 64;

const RUN_ENDED = { code: 'run_ended', message: 'Its sandboxed run ended. Nothing was done.' } as const;
const RUN_STOPPED = { code: 'run_stopped', message: 'The principal stopped this run.' } as const;

type RunServices = GateContext<'ledger' | 'log' | 'registry'> & {
  readonly vault: Pick<Vault, 'home' | 'now' | 'onChange' | 'openRecordSet'>;
  /** Throws unless the mission is assigned to `caller` and, if `mustBeActive` is set, is active. */
  readonly checkMission: (caller: Caller, missionId: string, mustBeActive: boolean) => void;
  readonly notifyChanged: () => void;
};

interface LiveRun {
  readonly summary: Omit<RunSummary, 'hosts'>;
  readonly tokenHash: string;
  readonly view: SandboxView;
  readonly connections: RunConnections;
  readonly authenticateLauncher: () => Caller;
  readonly resolveEnded: (ending: RunEnding | null) => void;
  latestHookedCall?: Pick<ActionRecord, 'asked_at' | 'hook'>;
}

export interface StartedRun extends RunCredentials {
  /** Resolves with why the app stopped the run, or with null if the launcher left or the workspace closed. */
  readonly ended: Promise<RunEnding | null>;
}

function checkMayRun({ agent, run }: Caller): void {
  if (run) throw new Refusal('launcher_required', 'A sandboxed run cannot start another run.');
  if (agent.status === 'paused')
    throw new Refusal('agent_paused', `The principal paused ${agent.name}, so it can have no run.`);
}

export class Runs implements RunGuard {
  readonly settings: SandboxSettingsStore;
  readonly #services: RunServices;
  readonly #runs = new Map<string, LiveRun>();
  /** For each agent, the time of its latest proposal from outside any run since the app started. */
  readonly #unconfinedTimes = new Map<string, string>();
  #isClosed = false;

  constructor(services: RunServices) {
    this.#services = services;
    this.settings = new SandboxSettingsStore(services.vault);
    services.ledger.revokeMatchingActions((action) => this.#needsLiveRun(action), RUN_ENDED);
    services.ledger.events.on('changed', (action) => this.#observeAction(action));
    services.vault.onChange((kind) => {
      for (const run of this.#runs.values()) {
        if (kind === 'rule' || kind === SANDBOX_RECORD_KIND) run.connections.forgetDenials();
        if (kind !== 'agent' && kind !== 'mission-token') continue;
        const refusal = catchRefusal(() => checkMayRun(run.authenticateLauncher()));
        if (refusal) this.#endRun(run, { code: refusal.code, message: refusal.message });
      }
    });
  }

  /**
   * The caller must have checked the launcher's secret. The run lives until `signal` aborts, and only while
   * `authenticateLauncher` gives an active agent.
   */
  startRun(authenticateLauncher: () => Caller, request: RunRequest, signal: AbortSignal): StartedRun {
    const { vault, checkMission, notifyChanged } = this.#services;
    const { directory, program, view, resume } = request;
    if (this.#isClosed) throw new Refusal('locked', 'The workspace is closing.');
    const caller = authenticateLauncher();
    const { agent } = caller;
    checkMayRun(caller);
    const project = this.settings.requireProject(directory);
    const mission_id = request.mission_id ?? caller.mission_id;
    if (mission_id !== null) checkMission(caller, mission_id, resume === undefined);
    const { id, token } = resume ?? { id: generateId('run'), token: generateToken() };
    if (this.#runs.has(id)) throw new Refusal('busy', `The launcher of ${id} is still connected.`);
    if (this.listRuns().filter(({ agent_id }) => agent_id === agent.id).length >= MAX_RUNS_PER_AGENT)
      throw new Refusal('busy', `An agent may have ${MAX_RUNS_PER_AGENT} runs at once. End one first.`);
    signal.throwIfAborted();

    const { promise: ended, resolve: resolveEnded } = Promise.withResolvers<RunEnding | null>();
    const started_at = formatIsoTimestamp(vault.now());
    const owner = { agent_id: agent.id, agent_name: agent.name };
    const run: LiveRun = {
      summary: { id, ...owner, project, directory, program, mission_id, started_at },
      tokenHash: hashToken(token),
      view,
      connections: new RunConnections(),
      authenticateLauncher,
      resolveEnded,
    };
    this.#runs.set(id, run);
    signal.addEventListener('abort', () => this.#endRun(run, null), { once: true });
    notifyChanged();
    return { id, token, ended };
  }

  findHolder(token: string): { agent_id: string; mission_id: string | null; run: RunReference } | undefined {
    const tokenHash = hashToken(token);
    const run = this.#runs.values().find((candidate) => candidate.tokenHash === tokenHash);
    if (!run) return undefined;
    const { id, project, agent_id, mission_id } = run.summary;
    const session_id = run.latestHookedCall?.hook?.session_id;
    return { agent_id, mission_id, run: { id, project, ...(session_id && { session_id }) } };
  }

  findContext({ id, project }: RunReference): RunContext | undefined {
    const view = this.#runs.get(id)?.view;
    return view && { id, project, view, hosts: this.settings.getSettings(project).hosts };
  }

  checkLive({ id }: RunReference): void {
    this.#requireRun(id);
  }

  getConnections({ id }: RunReference): RunConnections {
    return this.#requireRun(id).connections;
  }

  listRuns(): RunSummary[] {
    return Array.from(this.#runs.values(), ({ summary, connections }) => ({
      ...summary,
      hosts: connections.listAllowedHosts(),
    }));
  }

  /** When each agent last proposed an action from outside any run, by its id. */
  getUnconfinedTimes(): Record<string, string> {
    return Object.fromEntries(this.#unconfinedTimes);
  }

  /** Also revokes what the run left for the principal to decide. */
  stopRun(id: string): void {
    this.#removeRun(this.#requireRun(id), RUN_STOPPED);
    this.#services.ledger.revokeMatchingActions((action) => action.run?.id === id, RUN_STOPPED);
  }

  close(): void {
    this.#isClosed = true;
    for (const run of this.#runs.values()) this.#removeRun(run, null);
  }

  #requireRun(id: string): LiveRun {
    const run = this.#runs.get(id);
    if (!run) throw new Refusal(RUN_ENDED.code, 'This sandboxed run has ended.');
    return run;
  }

  /** An email or a commit can be approved after its run has ended. A command or a connection cannot. */
  #needsLiveRun(action: ActionRecord): boolean {
    const { registry } = this.#services;
    if (!action.run) return false;
    return (
      isHostRun({ registry }, action) || !!registry.findProvider(action.capability)?.capability.requiresRun
    );
  }

  #removeRun(run: LiveRun, ending: RunEnding | null): void {
    this.#runs.delete(run.summary.id);
    run.connections.close();
    run.resolveEnded(ending);
    this.#services.notifyChanged();
  }

  #endRun(run: LiveRun, ending: RunEnding | null): void {
    const { ledger, log } = this.#services;
    const { id } = run.summary;
    if (this.#runs.get(id) !== run) return;
    this.#removeRun(run, ending);
    try {
      ledger.revokeMatchingActions(
        (action) => action.run?.id === id && this.#needsLiveRun(action),
        RUN_ENDED,
      );
    } catch (error) {
      // As on a full disk. The run has ended anyway, so no token can claim its actions.
      log('run_end.failed', getErrorLogFields(error));
    }
  }

  #observeAction(action: ActionRecord): void {
    const { agent_id, asked_at, hook } = action;
    if (!action.run) {
      if (asked_at > (this.#unconfinedTimes.get(agent_id) ?? ''))
        this.#unconfinedTimes.set(agent_id, asked_at);
      return;
    }
    const run = this.#runs.get(action.run.id);
    if (!run) return;
    run.connections.observeAction(action);
    if (hook?.session_id && asked_at >= (run.latestHookedCall?.asked_at ?? ''))
      run.latestHookedCall = { asked_at, hook };
  }
}
