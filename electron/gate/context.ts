import type { RunContext, RunReference } from '../../shared/runs/run.ts';
import type { SessionFields } from '../../shared/sessions/session.ts';
import type { VaultPort } from '../custody/vault.ts';
import type { Log } from '../log.ts';
import type { ActionStore } from '../store/actions.ts';
import type { OutcomeStore } from '../store/outcome-rows.ts';
import type { Agents } from '../agents/registry.ts';
import type { TokenBucket } from './token-bucket.ts';
import type { Ledger } from './ledger.ts';
import type { MissionGuard } from './mission-guard.ts';
import type { Policies } from '../policy/policies.ts';
import type { Registry } from './registry.ts';

/** What the principal has set for the session that a request claims to be in. */
export interface SessionGuard {
  /** Throws if the session is paused or has ended. */
  checkActive(request: SessionFields): void;
  findBoundMission(request: SessionFields): string | null;
}

/** The live sandboxed runs. */
export interface RunGuard {
  /** Throws if the run has ended. */
  checkLive(run: RunReference): void;
  findContext(run: RunReference): RunContext | undefined;
}

/** The services that the workspace gives to `Gate`, which passes each of its parts a `GateContext`. */
export interface GateServices {
  readonly vault: VaultPort<'accounts' | 'signer' | 'custody' | 'now'>;
  readonly actions: ActionStore;
  readonly outcomeStore: OutcomeStore;
  readonly ledger: Ledger;
  readonly registry: Registry;
  readonly agents: Agents;
  readonly policies: Policies;
  /** Each agent's storage quota, in bytes. */
  readonly storage: TokenBucket;
  readonly missions: MissionGuard;
  readonly sessions: SessionGuard;
  readonly runs: RunGuard;
  /** Ends the missions that have expired. */
  readonly sweepMissions: () => void;
  readonly log: Log;
}

/** The services that one function or class uses. */
export type GateContext<Name extends keyof GateServices> = Pick<GateServices, Name>;
