/** `SIMULATION_RUNS=10000` runs more seeds, and `SIMULATION_SEED=N` starts at that one. */
import { afterEach, describe, expect, test, vi } from 'vitest';
import { findCapabilityDescriptor } from '../../shared/providers/index.ts';
import { AccessTokens } from '../accounts/access-tokens.ts';
import { AccountStore } from '../accounts/account-store.ts';
import { Ledger } from '../gate/ledger.ts';
import { Policies } from '../policy/policies.ts';
import { RuleStore } from '../policy/rule-store.ts';
import { MissionStore } from '../missions/store.ts';
import { Runs } from '../runs/runs.ts';
import { PayloadStore } from '../store/payload-store.ts';
import { INVARIANTS } from './testing/simulation/oracle.ts';
import { runSimulation } from './testing/simulation/run.ts';

const FIRST = Number(process.env.SIMULATION_SEED ?? 1);
const RUNS = Number(process.env.SIMULATION_RUNS ?? 100);

test(`${RUNS} seeded runs violate no invariant`, { timeout: 60_000 + RUNS * 3000 }, async () => {
  const totals = { crashes: 0, effects: 0, erasures: 0, refreshes: 0 };
  const endings = new Set();
  for (let seed = FIRST; seed < FIRST + RUNS; seed += 1) {
    const run = await runSimulation(seed);
    expect(run.broken, `SIMULATION_SEED=${seed} SIMULATION_RUNS=1`).toEqual([]);
    totals.crashes += run.crashes;
    totals.effects += run.effects;
    totals.erasures += run.erasures;
    totals.refreshes += run.refreshes;
    for (const ending of run.endings) endings.add(ending);
  }
  console.log(
    `${RUNS} runs: ${totals.crashes} crashes, ${totals.effects} effects, ${totals.erasures} erasures, ${totals.refreshes} token refreshes, ${endings.size} kinds of ending`,
  );
  if (RUNS < 100) return;
  // A simulation that never got this far would prove nothing.
  expect(totals.erasures).toBeGreaterThan(RUNS / 2);
  expect(totals.refreshes).toBeGreaterThan(RUNS / 2);
  expect(totals.crashes).toBeGreaterThan(2 * RUNS);
  const reached = [
    'completed/click',
    'completed/mission',
    'completed/policy',
    'completed/finding',
    'refused/denied_by_rule',
    'outcome_unknown/interrupted',
    'refused/write_limit',
    'refused/outcome_unknown',
  ];
  const revoked = ['expired', 'lapsed', 'mission_ended', 'run_ended', 'run_stopped', 'superseded'].map(
    (code) => `revoked/${code}`,
  );
  expect([...endings]).toEqual(expect.arrayContaining([...reached, ...revoked]));
});

test('a restart at every boundary of a run violates no invariant', { timeout: 180_000 }, async () => {
  const { boundaries } = await runSimulation(FIRST, -1);
  expect(boundaries).toBeGreaterThan(40);
  for (let boundary = 0; boundary < boundaries; boundary += 1) {
    const { broken, crashes } = await runSimulation(FIRST, boundary);
    expect(broken, `boundary ${boundary}`).toEqual([]);
    expect(crashes, `boundary ${boundary}`).toBeGreaterThan(0);
  }
});

test('a seed replays its run', async () => {
  expect(await runSimulation(7)).toEqual(await runSimulation(7));
});

describe('the simulation catches a gate that', () => {
  afterEach(() => vi.restoreAllMocks());

  /** Replaces a method with one that is given the original. */
  function patchMethod(type, name, replacement) {
    const original = type.prototype[name];
    vi.spyOn(type.prototype, name).mockImplementation(function (...args) {
      return replacement.call(this, original.bind(this), ...args);
    });
  }

  const MUTATIONS = {
    'ignores the pause switch': ['authority', () => patchMethod(Policies, 'isPaused', () => false)],
    'approves by policy what should ask': [
      'authority',
      () =>
        patchMethod(Policies, 'evaluateAction', () => ({ effect: 'allow', matchedRules: [], reason: '' })),
    ],
    'force-pushes without a click': [
      'authority',
      () => vi.spyOn(findCapabilityDescriptor('git.ref.push'), 'findApprovalReason').mockReturnValue(null),
    ],
    'approves a pull request without a click': [
      'authority',
      () =>
        vi
          .spyOn(findCapabilityDescriptor('github.pull_request.review'), 'findApprovalReason')
          .mockReturnValue(null),
    ],
    'does not stop a run': ['authority', () => patchMethod(Runs, 'stopRun', () => {})],
    'reads sign-in mail without a click': [
      'authority',
      () =>
        vi.spyOn(findCapabilityDescriptor('email.message.read'), 'findApprovalReason').mockReturnValue(null),
    ],
    'keeps a deleted rule': ['authority', () => patchMethod(RuleStore, 'deleteRule', () => {})],
    'does not count writes': ['authority', () => patchMethod(MissionStore, 'charge', () => {})],
    'does not consume the grant': [
      'once',
      () => patchMethod(Ledger, 'admitAction', (_admit, action) => action),
    ],
    'takes a lost reply for success': [
      'receipt',
      () =>
        patchMethod(Ledger, 'failAction', function (fail, action, status, ending) {
          return status === 'outcome_unknown'
            ? this.completeAction(action, { signal: 'written', result: {} }, 'provider')
            : fail(action, status, ending);
        }),
    ],
    'takes a lost reply for a safe failure': [
      'kept',
      () =>
        patchMethod(Ledger, 'failAction', (fail, action, _status, ending) =>
          fail(action, 'failed_safe', ending),
        ),
    ],
    'does not store a rotated refresh token': [
      'kept',
      () => patchMethod(AccountStore, 'refreshSecret', () => {}),
    ],
    'sends a refresh token once for each concurrent request': [
      'once',
      () =>
        patchMethod(AccountStore, 'getAccount', function (getAccount, id) {
          // Separate instances share no refresh that is in progress.
          this.tokens.getAccessToken = (...args) => new AccessTokens(this, () => 0).getAccessToken(...args);
          return getAccount(id);
        }),
    ],
    'takes a token refresh for a new credential': [
      'sound',
      () =>
        patchMethod(AccountStore, 'refreshSecret', function (_refresh, id, secret) {
          this.replaceCredential(id, 'octo', secret);
        }),
    ],
    'keeps an erased payload': ['erased', () => patchMethod(PayloadStore, 'erasePayload', () => {})],
    'does not store a rejection': [
      'kept',
      () => patchMethod(Ledger, 'rejectAction', (_reject, action) => action),
    ],
  };

  test.each(Object.keys(MUTATIONS))('%s', async (name) => {
    const [promise, applyMutation] = MUTATIONS[name];
    applyMutation();
    let caught = false;
    for (let seed = 1; seed <= 100 && !caught; seed += 1) {
      caught = (await runSimulation(seed)).broken.some((broken) => broken.startsWith(INVARIANTS[promise]));
    }
    expect(caught).toBe(true);
  });
});
