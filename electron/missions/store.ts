import { EventEmitter } from 'node:events';
import type { Ending } from '../../shared/actions/action.ts';
import type { JsonObject } from '../../shared/json.ts';
import type { Contract, Terms } from '../../shared/missions/contract.ts';
import { hasEnded, type EndedStatus, type Usage } from '../../shared/missions/mission.ts';
import { Refusal } from '../../shared/refusal.ts';
import type { VaultPort } from '../custody/vault.ts';
import type { RecordSet } from '../providers/ports.ts';
import { createStoreAlteredError } from '../store/actions.ts';
import { storedContractSchema, storedStateSchema } from './stored-schemas.ts';

/** The latest evidence about one completion criterion. `at` is the time of the state that it describes. */
export type Proof = { readonly action_id: string; readonly at: string; readonly holds: boolean };

/**
 * All that changes about a mission. The counters share its signed record, and count its whole subtree, so no row
 * can be edited or removed to free a limit without taking the authority with it.
 */
export type MissionState = {
  readonly mission_id: string;
  readonly parent_id: string | null;
  readonly agent_id: string;
  readonly reason: string | null;
  /** The agent that asked for it; null for the principal's own draft. */
  readonly proposed_by: string | null;
  readonly idempotency: { readonly key: string; readonly request_hash: string } | null;
  readonly created_at: string;
  /** Its own stage. Containment above it, a changed credential and the clock can each overrule `active`. */
  readonly stage: 'awaiting_authorisation' | 'active' | EndedStatus;
  readonly contained: boolean;
  /** The terms, until a contract holds them. */
  readonly proposed: Terms | null;
  /** Pinned content by digest, kept for the principal to read until it is authorised or rejected. */
  readonly texts: Readonly<Record<string, string>>;
  readonly contract_digest: string | null;
  /** On a root: the credentials that the principal last reviewed it under. */
  readonly credentials: { readonly [connection: string]: string | undefined };
  readonly usage: Usage;
  readonly reservations: Readonly<Record<string, number>>;
  readonly proofs: readonly (Proof | null)[];
  readonly ended_at: string | null;
  readonly ending: Ending | null;
};

export class MissionStore {
  /** Emits a mission's id once a change to it is on disk. */
  readonly events = new EventEmitter().setMaxListeners(0);
  readonly #vault: VaultPort<'custody'>;
  readonly #states: RecordSet<MissionState>;
  readonly #contracts: RecordSet<Contract>;
  /** So that the sweep and the guard never scan missions that have ended. */
  readonly #liveIds = new Set<string>();
  /** The ids of what each agent has proposed, oldest first and by idempotency key, so that a proposal scans none. */
  readonly #proposals = new Map<string, { ids: string[]; byKey: Map<string, string> }>();

  constructor(vault: VaultPort<'custody' | 'openRecordSet'>) {
    this.#vault = vault;
    this.#states = vault.openRecordSet('mission', storedStateSchema);
    this.#contracts = vault.openRecordSet('mission-contract', storedContractSchema);
    for (const state of this.listMissions()) {
      if (!hasEnded(state.stage)) this.#liveIds.add(state.mission_id);
      this.#indexProposal(state);
    }
  }

  /** A mission counts only while its own records and all its ancestors' are intact. */
  get(id: string): MissionState | undefined {
    const state = this.#states.get(id);
    if (!state || (state.proposed === null && !this.#contracts.get(id))) return undefined;
    return state.parent_id === null || this.get(state.parent_id) ? state : undefined;
  }

  require(id: string): MissionState {
    const state = this.get(id);
    if (!state) throw createUnknownMissionError(id);
    return state;
  }

  /** Oldest first, so a parent comes before its children. */
  listMissions(): MissionState[] {
    return this.#states.all().filter((state) => this.get(state.mission_id));
  }

  listLiveMissions(): MissionState[] {
    return [...this.#liveIds].flatMap((id) => this.get(id) ?? []).filter((state) => !hasEnded(state.stage));
  }

  findByIdempotencyKey(agentId: string, key: string): MissionState | undefined {
    return this.get(this.#proposals.get(agentId)?.byKey.get(key) ?? '');
  }

  /** The agent's latest proposal for 1, the one before it for 2, and so on. */
  getRecentProposal(agentId: string, nth: number): MissionState | undefined {
    return this.get(this.#proposals.get(agentId)?.ids.at(-nth) ?? '');
  }

  /** The mission, then its parent, and so on to the root. Empty for an unknown id. */
  getLineage(id: string): MissionState[] {
    const state = this.get(id);
    if (!state) return [];
    return state.parent_id === null ? [state] : [state, ...this.getLineage(state.parent_id)];
  }

  within(id: string, ancestorId: string): boolean {
    return this.getLineage(id).some((state) => state.mission_id === ancestorId);
  }

  getContract(id: string): Contract | undefined {
    return this.#contracts.get(id);
  }

  getTerms(state: MissionState): Terms {
    const terms = state.proposed ?? this.getContract(state.mission_id);
    if (!terms) throw createStoreAlteredError(`The contract of ${state.mission_id}`);
    return terms;
  }

  saveContract(contract: Contract): void {
    this.#contracts.put(contract.mission_id, contract);
  }

  /** Every save is a custody event as a record. `event` also names what happened, for an auditor to read. */
  save(state: MissionState, event?: string, data: JsonObject = {}): MissionState {
    const { db, custody } = this.#vault;
    const id = state.mission_id;
    db.transaction(() => {
      if (!this.#states.get(id)) this.#indexProposal(state);
      this.#states.put(id, state);
      if (event) custody.appendEvent(`mission.${event}`, id, data);
      this.#liveIds.add(id);
      db.afterCommit(() => {
        if (hasEnded(state.stage)) this.#liveIds.delete(id);
        this.events.emit(id);
      });
    });
    return state;
  }

  /** Adds to the usage of a mission and of each of its ancestors. */
  charge(id: string, amounts: Partial<Usage>): void {
    this.#vault.db.transaction(() => {
      for (const state of this.getLineage(id)) {
        const addAmount = (name: keyof Usage): number =>
          Math.min(state.usage[name] + (amounts[name] ?? 0), Number.MAX_SAFE_INTEGER);
        const usage = {
          writes: addAmount('writes'),
          model_spend: addAmount('model_spend'),
          model_reserved: addAmount('model_reserved'),
        };
        this.save({ ...state, usage });
      }
    });
  }

  #indexProposal({ mission_id, proposed_by, idempotency }: MissionState): void {
    if (proposed_by === null) return;
    const proposals = this.#proposals.get(proposed_by) ?? {
      ids: [] as string[],
      byKey: new Map<string, string>(),
    };
    this.#proposals.set(proposed_by, proposals);
    proposals.ids.push(mission_id);
    if (idempotency) proposals.byKey.set(idempotency.key, mission_id);
    // A key that remains after a rollback resolves to no mission.
    this.#vault.db.onRollback(() => proposals.ids.pop());
  }
}

/** Also thrown for another agent's mission, so that its existence is not disclosed. */
export function createUnknownMissionError(id: string): Refusal {
  return new Refusal(
    'unknown_mission',
    `There is no mission ${JSON.stringify(id)} that you may use. GET /v1/missions lists yours.`,
  );
}
