import { isOpen } from '../../shared/actions/action.ts';
import type { Caller } from '../../shared/agents/agent.ts';
import { LIMITS } from '../../shared/limits.ts';
import { Refusal } from '../../shared/refusal.ts';
import type { ConnectionAnswer } from '../../shared/runs/run.ts';
import { DAY_MS, formatIsoTimestamp, SECOND_MS } from '../../shared/time.ts';
import type { Vault } from '../custody/vault.ts';
import { Agents } from '../agents/registry.ts';
import { TokenBucket } from '../gate/token-bucket.ts';
import { checkNotHeld, requireLiveAgent } from '../gate/checks.ts';
import type { GateServices } from '../gate/context.ts';
import { Gate } from '../gate/gate.ts';
import { Ledger } from '../gate/ledger.ts';
import { Policies } from '../policy/policies.ts';
import { Registry } from '../gate/registry.ts';
import { StepUp } from '../policy/step-up.ts';
import { Erasure } from '../history/erasure.ts';
import { History } from '../history/history.ts';
import { Retention } from '../history/retention.ts';
import { HookedCalls } from '../hooks/hooked-calls.ts';
import { getErrorLogFields, type Log } from '../log.ts';
import { createMissions } from '../missions/index.ts';
import { createProviderSources, type ProviderSources } from '../providers/index.ts';
import type { Ports } from '../providers/ports.ts';
import type { ProviderSource } from '../providers/provider.ts';
import type { ActionRuleDependencies } from '../rules/action-rules.ts';
import { RuleEditor } from '../rules/rule-editor.ts';
import { Runs } from '../runs/runs.ts';
import { maskRecord } from '../secrets/action-secrets.ts';
import { Sessions } from '../sessions/sessions.ts';
import { ActionStore } from '../store/actions.ts';
import { openNotes } from '../store/notes.ts';
import { ObservedCallStore } from '../store/observed-calls.ts';
import { OutcomeStore } from '../store/outcome-rows.ts';
import { Pairings } from '../agents/pairings.ts';
import { WorkspaceEvents } from './workspace-events.ts';

export interface WorkspaceOptions {
  readonly log: Log;
  /** Providers that come ahead of the built-in ones. */
  readonly extensions?: ProviderSource;
  /** If false, no timer is started, and the caller must call `runDueTasks`. */
  readonly timers?: boolean;
}

const AGENT_REVOKED = { code: 'agent_revoked', message: 'The principal revoked the agent.' };

/** An open workspace: the gate, missions and providers, wired to one vault. */
export class Workspace {
  readonly events = new WorkspaceEvents();
  readonly vault: Vault;
  readonly actions: ActionStore;
  readonly agents: Agents;
  readonly pairings: Pairings;
  readonly policies: Policies;
  readonly rules: ActionRuleDependencies;
  readonly stepUp: StepUp;
  readonly registry: Registry;
  readonly missions: ReturnType<typeof createMissions>;
  readonly gate: Gate;
  readonly history: History;
  readonly sessions: Sessions;
  readonly runs: Runs;
  readonly erasure: Erasure;
  readonly retention: Retention;
  readonly providers: ProviderSources;
  readonly #context: GateServices;
  readonly #sources: readonly ProviderSource[];
  readonly #lastSeen = new Map<string, number>();
  readonly #timer: NodeJS.Timeout | undefined;

  constructor(vault: Vault, { log, extensions, timers = true }: WorkspaceOptions) {
    const ports: Ports = {
      accounts: vault.accounts,
      openRecords: (kind, schema) => vault.openRecordSet(kind, schema),
      openConnection: (name, schema) => vault.openConnection(name, schema),
      openNotes: (topic, schema) => openNotes(vault.db, topic, schema),
      reportUpdate: (id, update) => this.gate.reportUpdate(id, update),
      requestAttention: (id, title) =>
        void this.events.emit('attention', {
          kind: 'action',
          id,
          title,
          agent_name: this.actions.get(id)?.agent_name ?? '',
        }),
      notifyChanged: this.events.notifyChanged,
      now: vault.now,
      workspaceDirectory: vault.home,
    };
    this.vault = vault;
    this.providers = createProviderSources(ports);
    this.#sources = [...(extensions ? [extensions] : []), ...Object.values(this.providers)];

    const { events } = this;
    const registry = (this.registry = new Registry(this.#sources));
    const actions = (this.actions = new ActionStore(vault.db));
    const policies = (this.policies = new Policies(vault));
    const outcomeStore = new OutcomeStore(vault.db);
    const ledger = new Ledger(vault, actions);
    const agents = (this.agents = new Agents(vault, (id) =>
      ledger.revokeMatchingActions((action) => action.agent_id === id, AGENT_REVOKED),
    ));
    const missions = (this.missions = createMissions({
      vault,
      actions,
      agents,
      registry,
      observedCalls: new ObservedCallStore(vault.db),
      checkNotHeld: (agent) => checkNotHeld({ vault, policies }, agent),
      revoke: (matches, ending) => ledger.revokeMatchingActions(matches, ending),
      attention: (attention) => void events.emit('attention', attention),
    }));
    const history = (this.history = new History({ vault, actions, agents, ledger, registry }));
    this.sessions = new Sessions({
      vault,
      ledger,
      history,
      getMission: (id) => missions.getDetail(id).mission,
    });
    this.runs = new Runs({
      vault,
      ledger,
      registry,
      log,
      checkMission: (caller, id, mustBeActive) => missions.checkAssigned(caller, id, mustBeActive),
      notifyChanged: events.notifyChanged,
    });
    const dailyBytes = LIMITS.storedBytesPerAgentPerDay;
    this.#context = {
      vault,
      actions,
      outcomeStore,
      ledger,
      registry,
      agents,
      policies,
      log,
      storage: new TokenBucket(dailyBytes, dailyBytes / DAY_MS, vault.now),
      missions: missions.guard,
      sessions: this.sessions,
      runs: this.runs,
      sweepMissions: () => missions.sweep(),
    };
    this.erasure = new Erasure({ vault, actions, ledger, outcomeStore }, this.history);
    this.retention = new Retention(vault, this.erasure);
    this.gate = new Gate(this.#context, (context) => new HookedCalls(context));
    const ruleDependencies = {
      policies,
      agents,
      registry,
      actions,
      accounts: vault.accounts,
      now: vault.now,
    };
    this.rules = {
      ...ruleDependencies,
      db: vault.db,
      gate: this.gate,
      editor: new RuleEditor(ruleDependencies),
    };
    this.stepUp = new StepUp(vault, policies, () => registry.listProviders());
    this.pairings = new Pairings(agents, vault.now);

    ledger.events.on('changed', (action) => events.notifyActionChanged(maskRecord(action, actions)));
    const openActions = actions.listUnsettled().filter(({ status }) => isOpen(status));
    this.#notifySources((source) => source.onOpened?.(openActions));
    ledger.events.on('changed', (action) =>
      this.#notifySources((source) => source.onActionChanged?.(action)),
    );
    this.pairings.events.on('ended', events.notifyChanged).on('asked', ({ id, name }) => {
      events.notifyChanged();
      events.emit('attention', { kind: 'pairing', id, title: 'Asks to be paired', agent_name: name });
    });
    vault.onChange((kind) => {
      events.notifyChanged();
      if (kind === 'connection' || kind === 'policy') this.gate.prepareStaleActions();
    });
    this.#timer = timers ? setInterval(() => void this.runDueTasks(), SECOND_MS).unref() : undefined;
  }

  /** Returns the caller that the bearer `token` identifies, or throws `unauthorized`. */
  authenticateToken(token: string): Caller {
    const agentId = this.agents.findIdByToken(token);
    const holder: (Omit<Caller, 'agent'> & { agent_id: string }) | undefined = agentId
      ? { agent_id: agentId, mission_id: null }
      : (this.runs.findHolder(token) ?? this.missions.authenticate(token));
    if (!holder) {
      throw new Refusal(
        'unauthorized',
        'The bearer token is unknown or has been closed. Pair with `countersign pair`.',
      );
    }
    this.#lastSeen.set(holder.agent_id, this.vault.now());
    const agent = requireLiveAgent(this.#context, holder.agent_id);
    // A token bound to a mission or a run sees nothing beyond it, so it cannot export the workspace.
    return {
      agent: agentId ? agent : { ...agent, grants: { ...agent.grants, audit: false } },
      mission_id: holder.mission_id,
      ...(holder.run && { run: holder.run }),
    };
  }

  /** Whether the caller's run may connect to the host in `body`. It waits for a click if one is needed. */
  decideConnection(caller: Caller, body: unknown): Promise<ConnectionAnswer> {
    if (!caller.run) throw new Refusal('run_required', 'Only a sandboxed run asks for connections.');
    const context = { ...this.#context, gate: this.gate };
    return this.runs.getConnections(caller.run).decideConnection(context, caller, body);
  }

  /** When the agent last called, since the app was started. */
  getLastSeenTime(agentId: string): string | null {
    const time = this.#lastSeen.get(agentId);
    return time === undefined ? null : formatIsoTimestamp(time);
  }

  /** Counts the actions, missions and pairing requests that need the principal's decision. */
  countPendingItems(): number {
    const actions = this.actions
      .listUnsettled()
      .filter(({ status }) => status === 'awaiting_approval' || status === 'outcome_unknown');
    return actions.length + this.missions.waiting() + this.pairings.listPending().length;
  }

  async runDueTasks(): Promise<void> {
    this.pairings.expirePairings();
    const indexed = this.history
      .updateIndex()
      .catch((error: unknown) => this.#context.log('index.failed', getErrorLogFields(error)));
    const erased = this.retention
      .sweepIfDue()
      .then(() => this.erasure.compactIfNeeded())
      .catch((error: unknown) => this.#context.log('retention.failed', getErrorLogFields(error)));
    await Promise.all([this.gate.runDueTasks(), indexed, erased]);
  }

  async close(drainMs?: number): Promise<void> {
    clearInterval(this.#timer);
    this.runs.close();
    await this.gate.close(drainMs);
    try {
      this.policies.ruleUsage.saveCounts();
    } catch (error) {
      this.#context.log('rule_usage.failed', getErrorLogFields(error));
    }
    await Promise.allSettled(this.#sources.map(async (source) => source.close?.()));
    await this.vault.close();
  }

  /** A source that fails to delete a file must not fail the change that it is told about. */
  #notifySources(notifySource: (source: ProviderSource) => void): void {
    for (const source of this.#sources) {
      try {
        notifySource(source);
      } catch (error) {
        this.#context.log('provider.cleanup_failed', getErrorLogFields(error));
      }
    }
  }
}

export function openWorkspace(vault: Vault, options: WorkspaceOptions): Workspace {
  return new Workspace(vault, options);
}
