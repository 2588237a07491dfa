/** Which missions a caller may work in or access, and the access tokens that are bound to one. */
import { z } from 'zod';
import type { Caller } from '../../shared/agents/agent.ts';
import type { MissionToken } from '../../shared/missions/mission.ts';
import { MISSION_LIMITS } from '../../shared/missions/request.ts';
import { generateId } from '../../shared/protocol/ids.ts';
import { Refusal } from '../../shared/refusal.ts';
import { formatIsoTimestamp } from '../../shared/time.ts';
import { hashToken, generateToken } from '../agents/tokens.ts';
import type { RecordSet } from '../providers/ports.ts';
import type { MissionContext } from './context.ts';
import { checkLive } from './status.ts';
import { createUnknownMissionError, type MissionState } from './store.ts';

type TokenContext = MissionContext<'agents' | 'store' | 'vault'>;

/** A caller can access its own missions and their descendants, within the one that its token is bound to. */
export function canAccessMission({ store }: MissionContext<'store'>, caller: Caller, id: string): boolean {
  return (
    store.getLineage(id).some((state) => state.agent_id === caller.agent.id) &&
    (caller.mission_id === null || store.within(id, caller.mission_id))
  );
}

export function requireVisibleMission(
  context: MissionContext<'store'>,
  caller: Caller,
  id: string,
): MissionState {
  if (caller.mission_id !== null && !context.store.within(id, caller.mission_id)) {
    throw new Refusal(
      'outside_mission',
      `This token is bound to mission ${caller.mission_id}, and cannot act outside it. Name that mission, or one below it.`,
    );
  }
  if (!canAccessMission(context, caller, id)) throw createUnknownMissionError(id);
  return context.store.require(id);
}

/** Only the agent that a contract names acts under it. */
export function requireAssignedMission(
  context: MissionContext<'store'>,
  caller: Caller,
  id: string,
): MissionState {
  const state = requireVisibleMission(context, caller, id);
  if (state.agent_id === caller.agent.id) return state;
  throw new Refusal(
    'not_your_mission',
    `Mission ${id} was handed to another agent. Work in one of your own.`,
  );
}

const storedTokenSchema = z.object({
  hash: z.string(),
  token_id: z.string(),
  agent_id: z.string(),
  mission_id: z.string(),
  created_at: z.string(),
});
type StoredToken = Readonly<z.infer<typeof storedTokenSchema>>;

/** A token outlives its mission so that its holder can still read results and record spend. It can start nothing. */
export class AccessTokens {
  readonly #context: TokenContext;
  readonly #tokens: RecordSet<StoredToken>;

  constructor(context: TokenContext) {
    this.#context = context;
    this.#tokens = context.vault.openRecordSet('mission-token', storedTokenSchema);
  }

  findHolder(token: string): { agent_id: string; mission_id: string } | undefined {
    return this.#tokens.get(hashToken(token));
  }

  listTokens(missionId: string): StoredToken[] {
    return this.#tokens.all().filter((token) => token.mission_id === missionId);
  }

  issueToken(caller: Caller, id: string): MissionToken {
    // Otherwise the holder of a token could keep access after it is closed by issuing another first.
    if (caller.mission_id !== null) {
      throw new Refusal(
        'outside_mission',
        "A token bound to a mission cannot issue tokens. Use the agent's own.",
      );
    }
    if (caller.run)
      throw new Refusal(
        'launcher_required',
        'A sandboxed run cannot issue tokens, which would outlive it. Pass mission_id instead.',
      );
    const state = requireAssignedMission(this.#context, caller, id);
    checkLive(this.#context, state);
    const maxTokens = MISSION_LIMITS.tokensPerMission;
    if (this.listTokens(id).length >= maxTokens) {
      throw new Refusal(
        'too_many_tokens',
        `A mission has at most ${maxTokens} open tokens. Close one first.`,
      );
    }
    const token = generateToken();
    const hash = hashToken(token);
    const token_id = generateId('token');
    const created_at = formatIsoTimestamp(this.#context.vault.now());
    this.#tokens.put(hash, { hash, token_id, agent_id: state.agent_id, mission_id: id, created_at });
    return { token_id, token, mission_id: id };
  }

  /** Leaves the mission, its actions and the provider's credential as they are. A null caller is the principal. */
  closeToken(tokenId: string, caller: Caller | null): void {
    const token = this.#tokens.all().find(({ token_id }) => token_id === tokenId);
    if (!token || (caller && !canAccessMission(this.#context, caller, token.mission_id))) {
      throw new Refusal('unknown_token', 'No open token of yours has that id. It may be closed already.');
    }
    this.#tokens.delete(token.hash);
  }
}
