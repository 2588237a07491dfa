import { expect, test } from 'vitest';
import { refused, startMissions } from './testing/missions.ts';

/** Two siblings that may do internal work only, under a shared allowance of 100. */
async function startTree() {
  const { app, active, request, view } = await startMissions();
  const parent_id = await active([], { limits: { model_spend: 100 } });
  const siblings = [await request([], { parent_id }), await request([], { parent_id })];
  const check = (id, body?) => app.requestOk('POST', `/v1/missions/${id}/spend/check`, body);
  const record = (id, body) => app.requestOk('POST', `/v1/missions/${id}/spend/record`, body);
  return { app, request, parent_id, siblings, check, record, usage: () => view(parent_id).usage };
}

test('rounds that reserve nothing can overshoot, and the overshoot is shown', async () => {
  const { siblings, check, record, usage } = await startTree();
  for (const id of siblings) expect(await check(id)).toEqual({ remaining: 100, overshoot: 0 });
  await record(siblings[0], { units: 70 });
  expect(await record(siblings[1], { units: 70 })).toEqual({ remaining: 0, overshoot: 40 });
  expect(usage()).toMatchObject({ model_spend: 140, model_overshoot: 40, external_cost: 0 });
  await refused(check(siblings[0]), 'model_spend_limit');
});

test('concurrent rounds that reserve their maximum cannot overshoot, and each is counted once', async () => {
  const { app, siblings, check, record, usage } = await startTree();
  const checks = await Promise.allSettled(
    Array.from({ length: 10 }, () => check(siblings[0], { reserve: 30 })),
  );
  const rounds = checks.flatMap((one) => (one.status === 'fulfilled' ? [one.value.reservation_id] : []));
  expect(rounds).toHaveLength(3);
  await app.restartWorkspace();
  await refused(check(siblings[1], { reserve: 11 }), 'model_spend_limit', '10 units');

  for (const reservation_id of rounds) await record(siblings[0], { reservation_id, units: 25 });
  await refused(record(siblings[0], { reservation_id: rounds[0], units: 25 }), 'unknown_reservation');
  await refused(record(siblings[0], { reservation_id: 'constructor', units: 25 }), 'unknown_reservation');
  expect(usage()).toMatchObject({ model_spend: 75, model_reserved: 0, model_overshoot: 0 });
});

test('no round starts after the end, but one under way is still recorded', async () => {
  const { app, request, parent_id, siblings, check, record, usage } = await startTree();
  const { reservation_id } = await check(siblings[0], { reserve: 50 });
  app.workspace.missions.cancelMission(parent_id);
  await refused(check(siblings[0]), 'mission_ended');
  await record(siblings[0], { reservation_id, units: 20 });
  expect(usage()).toMatchObject({ model_spend: 20, model_reserved: 0 });
  await refused(record(await request([]), { units: 1 }), 'mission_awaiting_authorisation');
});

test('units are whole and never negative', async () => {
  const { siblings, record } = await startTree();
  for (const units of [0.5, -1, '3']) await refused(record(siblings[0], { units }), 'invalid_input', 'units');
});
