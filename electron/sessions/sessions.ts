/** Pauses, ends and binds sessions. What the principal sets is a sealed record, and the rest comes from History. */
import { z } from 'zod';
import type { Ending } from '../../shared/actions/action.ts';
import { hasEnded, type MissionSummary } from '../../shared/missions/mission.ts';
import { digestJson } from '../../shared/protocol/digest.ts';
import { Refusal } from '../../shared/refusal.ts';
import {
  getSessionKey,
  SESSION_STATUSES,
  type SessionControls,
  type SessionFields,
  type SessionStatus,
  type SessionSummary,
} from '../../shared/sessions/session.ts';
import type { VaultPort } from '../custody/vault.ts';
import type { GateContext, SessionGuard } from '../gate/context.ts';
import type { History } from '../history/history.ts';
import type { RecordSet } from '../providers/ports.ts';

const RECENT_SESSION_COUNT = 20;

const STOP_REASONS = {
  paused: {
    code: 'session_paused',
    message: 'The principal paused this session. Stop, and wait until they resume it.',
  },
  ended: {
    code: 'session_ended',
    message: 'The principal ended this session, so none of its calls will run. Stop, and do not retry.',
  },
} as const satisfies Record<string, Ending>;

const controlsSchema = z.object({
  key: z.string(),
  status: z.enum(SESSION_STATUSES),
  mission_id: z.string().nullable(),
});

type SessionContext = GateContext<'ledger'> & {
  readonly vault: VaultPort<'openRecordSet'>;
  readonly history: Pick<History, 'listSessionActivity' | 'findSessionActivity'>;
  readonly getMission: (id: string) => MissionSummary;
};

export class Sessions implements SessionGuard {
  readonly #context: SessionContext;
  /** By the digest of the key, since the custody log holds the names of records. */
  readonly #controls: RecordSet<SessionControls>;

  constructor(context: SessionContext) {
    this.#context = context;
    this.#controls = context.vault.openRecordSet('agent-session', controlsSchema);
  }

  checkActive(request: SessionFields): void {
    const key = getSessionKey(request);
    const status = key === null ? 'active' : this.#getControls(key).status;
    if (status !== 'active') throw new Refusal(STOP_REASONS[status].code, STOP_REASONS[status].message);
  }

  findBoundMission(request: SessionFields): string | null {
    const key = getSessionKey(request);
    return key === null ? null : this.#getControls(key).mission_id;
  }

  async listSessions(): Promise<SessionSummary[]> {
    const pausedKeys = this.#controls.all().flatMap(({ key, status }) => (status === 'paused' ? key : []));
    const sessions = await this.#context.history.listSessionActivity(RECENT_SESSION_COUNT, pausedKeys);
    return sessions.map((activity) => ({ ...activity, ...this.#getControls(activity.key) }));
  }

  async getSession(key: string): Promise<SessionSummary> {
    const activity = await this.#context.history.findSessionActivity(key);
    if (!activity) throw new Refusal('not_found', `There is no session ${JSON.stringify(key)}.`);
    return { ...activity, ...this.#getControls(key) };
  }

  async setStatus(key: string, status: SessionStatus): Promise<void> {
    const { vault, ledger } = this.#context;
    await this.getSession(key);
    vault.db.transaction(() => {
      this.#updateControls(key, { status });
      if (status === 'active') return;
      ledger.revokeMatchingActions((action) => getSessionKey(action) === key, STOP_REASONS[status]);
    });
  }

  /** It applies to later calls. Those that already wait stay in the mission that they were proposed in. */
  async bindMission(key: string, missionId: string | null): Promise<void> {
    const { agent_id, agent_name } = await this.getSession(key);
    const mission = missionId === null ? null : this.#context.getMission(missionId);
    if (mission && mission.agent_id !== agent_id)
      throw new Refusal('not_your_mission', `That mission is not one of ${agent_name}’s. Choose another.`);
    if (mission && hasEnded(mission.status))
      throw new Refusal('mission_ended', `That mission is ${mission.status}. Choose another.`);
    this.#updateControls(key, { mission_id: missionId });
  }

  #getControls(key: string): SessionControls {
    return this.#controls.get(digestJson(key)) ?? { key, status: 'active', mission_id: null };
  }

  #updateControls(key: string, change: Partial<SessionControls>): void {
    const controls = this.#getControls(key);
    if (controls.status === 'ended' && change.status !== 'ended')
      throw new Refusal('session_ended', 'This session has ended. Start a new one in the agent program.');
    const updated = { ...controls, ...change };
    if (updated.status === 'active' && updated.mission_id === null) this.#controls.delete(digestJson(key));
    else this.#controls.put(digestJson(key), updated);
  }
}
