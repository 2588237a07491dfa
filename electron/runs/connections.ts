/** Decides one run's connections. Each host becomes one action, however many connections are made to it. */
import { isOpen, type ActionRecord } from '../../shared/actions/action.ts';
import type { Caller } from '../../shared/agents/agent.ts';
import { LIMITS } from '../../shared/limits.ts';
import { parseOrRefuse } from '../../shared/parse.ts';
import {
  networkConnect,
  normaliseHost,
  type ConnectInput,
} from '../../shared/providers/network/capabilities.ts';
import { Refusal } from '../../shared/refusal.ts';
import type { ConnectionAnswer } from '../../shared/runs/run.ts';
import { MINUTE_MS, SECOND_MS } from '../../shared/time.ts';
import { catchRefusal, checkNotHeld } from '../gate/checks.ts';
import type { GateContext } from '../gate/context.ts';
import type { Gate } from '../gate/gate.ts';
import { checkGranted } from '../policy/grants.ts';
import { checkNotDeniedByRule } from '../policy/rule-decision.ts';

export const MAX_PENDING_HOSTS_PER_RUN = 32;
/** For this long a program's retries get the same denial, and neither prompt nor fill History. */
const REJECTION_TTL_MS = 10 * MINUTE_MS;
const REFUSAL_TTL_MS = 5 * SECOND_MS;

export type ConnectionContext = GateContext<'ledger' | 'missions' | 'policies' | 'sessions' | 'vault'> & {
  readonly gate: Pick<Gate, 'proposeAction' | 'waitForAnswer' | 'listUnsettled'>;
};

interface Denial {
  readonly message: string;
  readonly expiresAtMs: number;
}

function createDenial(host: string, reason: string): ConnectionAnswer {
  return {
    allowed: false,
    message: `Countersign denied the connection to ${host}. ${reason} To ask again, propose ${networkConnect.id} with a reason.`,
  };
}

export class RunConnections {
  /** The completed action for each allowed host. */
  readonly #allowed = new Map<string, ActionRecord>();
  readonly #denials = new Map<string, Denial>();
  readonly #pending = new Map<string, Promise<void>>();
  #isClosed = false;

  listAllowedHosts(): string[] {
    return [...this.#allowed.keys()];
  }

  /** Called for each change of one of the run's actions, so that a host that the agent asked for counts too. */
  observeAction(action: ActionRecord): void {
    if (action.capability === networkConnect.id && action.status === 'completed')
      this.#allowed.set(action.target, action);
  }

  forgetDenials(): void {
    this.#denials.clear();
  }

  close(): void {
    this.#isClosed = true;
    this.#allowed.clear();
  }

  async decideConnection(
    context: ConnectionContext,
    caller: Caller,
    body: unknown,
  ): Promise<ConnectionAnswer> {
    const input = parseOrRefuse(networkConnect.input, body, 'body');
    const host = normaliseHost(input);
    if (!host) return { allowed: false, message: `${JSON.stringify(input.host)} is not a valid host.` };
    const nowMs = context.vault.now();
    for (const [name, { expiresAtMs }] of this.#denials) if (expiresAtMs <= nowMs) this.#denials.delete(name);

    if (!this.#allowed.has(host) && !this.#denials.has(host)) {
      if (!this.#pending.has(host) && this.#pending.size >= MAX_PENDING_HOSTS_PER_RUN)
        return createDenial(host, `${MAX_PENDING_HOSTS_PER_RUN} other hosts already await a decision.`);
      const pending =
        this.#pending.get(host) ??
        this.#askForHost(context, caller, input, host).finally(() => this.#pending.delete(host));
      this.#pending.set(host, pending);
      await pending;
    }
    const action = this.#allowed.get(host);
    if (!action) return createDenial(host, this.#denials.get(host)?.message ?? 'It was not approved.');
    const refusal = catchRefusal(() => checkStillAllowed(context, caller, action));
    return refusal
      ? createDenial(host, refusal.message)
      : { allowed: true, message: `This run may connect to ${host}.` };
  }

  async #askForHost(context: ConnectionContext, caller: Caller, input: ConnectInput, host: string) {
    const { gate, ledger, vault } = context;
    const recordDenial = (message: string, ttlMs: number): void =>
      void this.#denials.set(host, { message, expiresAtMs: vault.now() + ttlMs });
    try {
      const isForHost = ({ capability, target, run }: Pick<ActionRecord, 'capability' | 'target' | 'run'>) =>
        capability === networkConnect.id && target === host && run?.id === caller.run?.id;
      let { id } =
        gate.listUnsettled().find(isForHost) ??
        (await gate.proposeAction(caller, { capability: networkConnect.id, input }));
      do id = (await gate.waitForAnswer(id, LIMITS.waitSeconds * SECOND_MS)).execution.execution_id;
      while (!this.#isClosed && isOpen(ledger.requireAction(id).status));
      const { ending } = ledger.requireAction(id);
      if (ending)
        recordDenial(ending.message, ending.code === 'rejected' ? REJECTION_TTL_MS : REFUSAL_TTL_MS);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      recordDenial(error.message, REFUSAL_TTL_MS);
    }
  }
}

/** A pause, a lost grant, a mission's end or a new deny rule also stops new connections to an allowed host. */
function checkStillAllowed(context: ConnectionContext, { agent, run }: Caller, action: ActionRecord): void {
  const payload = { host: action.target, project: run?.project };
  checkNotHeld(context, agent);
  checkGranted(agent, action.capability);
  context.sessions.checkActive({ agent_id: agent.id, run });
  context.missions.checkAdmission(action, networkConnect);
  checkNotDeniedByRule(context.policies.evaluateSavedRules(action.capability, payload, agent.id));
}
