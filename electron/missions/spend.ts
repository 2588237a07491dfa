/** Model spend, in whole units that the principal and the agent agree on. The agent reports the figures, and nothing verifies them. */
import type { SpendAnswer } from '../../shared/missions/mission.ts';
import { MISSION_LIMITS, type SpendCheck, type SpendRecord } from '../../shared/missions/request.ts';
import { generateId } from '../../shared/protocol/ids.ts';
import { Refusal } from '../../shared/refusal.ts';
import type { MissionContext } from './context.ts';
import { checkActive, getMinRemainingQuota, getRemainingSpend } from './status.ts';
import type { MissionState } from './store.ts';

/** Before a round. Only a round that reserves its maximum is sure not to overshoot. */
export function checkSpend(
  context: MissionContext<'agents' | 'store' | 'vault'>,
  state: MissionState,
  { reserve }: SpendCheck,
): SpendAnswer {
  const { vault, store } = context;
  const id = state.mission_id;
  checkActive(context, state);
  const remaining = getRemainingSpend(context, id);
  if (remaining !== null && remaining < (reserve ?? 1)) {
    const nextStep = remaining > 0 ? 'Reserve no more than that' : 'Start no more rounds';
    throw new Refusal(
      'model_spend_limit',
      `The mission tree has ${remaining} units of model spend left. ${nextStep}.`,
    );
  }
  if (reserve === undefined) return createSpendAnswer(context, id);

  const maxReservations = MISSION_LIMITS.reservationsPerMission;
  if (Object.keys(state.reservations).length >= maxReservations) {
    throw new Refusal(
      'too_many_reservations',
      `${maxReservations} rounds hold reservations. Record them first, with 0 units for any that never ran.`,
    );
  }
  const reservation_id = generateId('reservation');
  vault.db.transaction(() => {
    const reservations = { ...state.reservations, [reservation_id]: reserve };
    store.save({ ...state, reservations }, 'spend_reserved', { reservation_id, units: reserve });
    store.charge(id, { model_reserved: reserve });
  });
  return { reservation_id, ...createSpendAnswer(context, id) };
}

/** After a round. What was spent is recorded even past the limit, and after the mission has ended. */
export function recordSpend(
  context: MissionContext<'agents' | 'store' | 'vault'>,
  state: MissionState,
  { units, reservation_id }: SpendRecord,
): SpendAnswer {
  const { vault, store } = context;
  if (state.proposed) checkActive(context, state);
  const open = new Map(Object.entries(state.reservations));
  const reserved = reservation_id === undefined ? 0 : open.get(reservation_id);
  if (reserved === undefined) {
    throw new Refusal(
      'unknown_reservation',
      'This mission holds no such reservation. If you recorded the round before, it has been counted.',
    );
  }
  if (reservation_id !== undefined) open.delete(reservation_id);
  vault.db.transaction(() => {
    store.save({ ...state, reservations: Object.fromEntries(open) }, 'spend_recorded', {
      reservation_id,
      units,
    });
    store.charge(state.mission_id, { model_spend: units, model_reserved: -reserved });
  });
  return createSpendAnswer(context, state.mission_id);
}

function createSpendAnswer(context: MissionContext<'store'>, id: string): SpendAnswer {
  const unspent = getMinRemainingQuota(context, id, 'model_spend', (usage) => usage.model_spend) ?? 0;
  return { remaining: getRemainingSpend(context, id), overshoot: Math.max(0, -unspent) };
}
