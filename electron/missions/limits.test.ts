import { test } from 'vitest';
import { MISSION_LIMITS } from '../../shared/missions/request.ts';
import { DAY_MS, formatIsoTimestamp } from '../../shared/time.ts';
import { clause, refused, repository, startMissions, startWithGitHub } from './testing/missions.ts';

const times = <T>(count: number, make: (index: number) => T) =>
  Array.from({ length: count }, (_, index) => make(index));

test('a contract may reach each limit of size, and not pass it', async () => {
  const { request } = await startWithGitHub();
  const { capabilities, criteria, patterns, patternsPerContract, patternCharacters } = MISSION_LIMITS;
  const { wildcardCharacters, pinnedCharacters } = MISSION_LIMITS;
  const write = (bounds) => clause('content.write', { branches: undefined, ...bounds });
  const files = (count: number) => write({ paths: times(count, (n) => `file-${n}`) });
  const oneMore = (extra: number, path: string) => times(extra, () => write({ paths: path }));
  const sized: [code: string, attempt: (extra: number) => Promise<string>][] = [
    ['invalid_input', (extra) => request(times(capabilities + extra, () => files(1)))],
    ['invalid_input', (extra) => request([files(patterns + extra)])],
    ['invalid_input', (extra) => request([write({ paths: 'a'.repeat(patternCharacters + extra) })])],
    [
      'invalid_input',
      (extra) =>
        request([files(1)], {
          completion: times(criteria + extra, (n) => ({
            type: 'branch_exists',
            repository,
            branch: `b${n}`,
          })),
        }),
    ],
    [
      'invalid_bounds',
      (extra) =>
        request([...times(patternsPerContract / patterns, () => files(patterns)), ...oneMore(extra, 'a')]),
    ],
    [
      'invalid_bounds',
      (extra) =>
        request([
          ...times(wildcardCharacters / 1000, () => write({ paths: '*'.padEnd(1000, 'a') })),
          ...oneMore(extra, '*'),
        ]),
    ],
    [
      'invalid_bounds',
      (extra) =>
        request([write({ content: [{ path: 'docs/a', content: 'a'.repeat(pinnedCharacters + extra) }] })]),
    ],
  ];
  for (const [code, attempt] of sized) {
    await attempt(0);
    await refused(attempt(1), code);
  }
});

test('a mission holds only so many tokens and reservations, and ending one makes room', async () => {
  const { app, active, bound } = await startMissions();
  const id = await active([]);
  const { missions, vault } = app.workspace;
  const caller = { agent: app.agent, mission_id: null };
  const [[{ token_id }], [{ reservation_id }]] = vault.db.transaction(() => [
    times(MISSION_LIMITS.tokensPerMission, () => missions.tokens.issueToken(caller, id)),
    times(MISSION_LIMITS.reservationsPerMission, () => missions.checkSpend(caller, id, { reserve: 1 })),
  ]);
  const reserve = () => app.requestOk('POST', `/v1/missions/${id}/spend/check`, { reserve: 1 });
  await refused(bound(id), 'too_many_tokens');
  await refused(reserve(), 'too_many_reservations');

  await app.requestOk('DELETE', `/v1/mission-tokens/${token_id}`);
  await app.requestOk('POST', `/v1/missions/${id}/spend/record`, { units: 0, reservation_id });
  await bound(id);
  await reserve();
});

test('an agent may propose only so many missions in a day', async () => {
  const { app, active, request } = await startMissions();
  const expires_at = formatIsoTimestamp(app.now() + 2 * DAY_MS);
  const child = { parent_id: await active([], { expires_at }), expires_at };
  const { missions, vault } = app.workspace;
  vault.db.transaction(() =>
    times(MISSION_LIMITS.perAgentPerDay - 1, () =>
      missions.proposeMission(
        { agent: app.agent, mission_id: null },
        { title: 'Part', capabilities: [], ...child },
      ),
    ),
  );
  await refused(request([], child), 'too_many_missions', 'within a day');
  app.advanceClock(DAY_MS);
  await request([], child);
});
