/** The contract that every provider passes. See docs/providers.md. */
import { describe, expect, test } from 'vitest';
import {
  findCapabilityDescriptor,
  policyEngine,
  findProviderDescriptor,
} from '../../../shared/providers/index.ts';
import { formatIsoTimestamp, HOUR_MS } from '../../../shared/time.ts';
import type { startHarness } from '../../workspace/testing/harness.ts';

/** One capability, in a workspace that is connected to a fake service. */
export interface ContractFixture {
  readonly app: Awaited<ReturnType<typeof startHarness>>;
  readonly input: object;
  /** The credentials that the workspace holds. */
  readonly secrets?: readonly string[];
  /** How often the service has received the call that executes the action. Omit it for a host-run capability. */
  readonly countCalls?: () => number;
  /** Counts every write that the service has received, where a provider has more than one kind. */
  readonly countWrites?: () => number;
  /** Makes the service process that call and close the connection without a reply. */
  readonly loseReply?: () => void;
  /**
   * For each declared bound, a written constraint that covers `input` and one that does not. If `input` has no value for
   * the bound, a third element gives an input that has.
   */
  readonly bounds?: Readonly<Record<string, readonly [inside: unknown, outside: unknown, input?: object]>>;
  /** The bounds that `prepare` copies from the mission into the payload, so that no input can violate them. */
  readonly imposedBounds?: readonly string[];
}

/** By capability id. */
export type ContractEntries = Readonly<Record<string, () => Promise<ContractFixture>>>;

/** Proposes the fixture's input under a policy that always asks, and returns the pending action. */
async function proposePending(capability: string, { app, input }: ContractFixture) {
  const { policies, gate } = app.workspace;
  policies.set(capability, { ...policies.getSetting(capability), always_ask: true });
  const { execution } = await app.proposeAction(capability, input);
  await gate.waitUntilIdle();
  expect(execution.status).toBe('awaiting_approval');
  return gate.getDetail(execution.execution_id);
}

function claimAction({ app }: ContractFixture, id: string) {
  return app.requestOk('POST', `/v1/actions/${id}/claim`);
}

async function checkPrepareAndSecrets(capability: string, fixture: ContractFixture) {
  const { app, secrets = [], countCalls, countWrites = countCalls } = fixture;
  const provider = app.workspace.registry.requireProvider(capability);
  expect(Boolean(countCalls), 'countCalls is given unless it is host-run').toBe(Boolean(provider.execute));
  if (provider.getCredentialId || findProviderDescriptor(provider.capability.id)?.connection)
    expect(secrets).not.toEqual([]);

  const { id } = await proposePending(capability, fixture);
  const callCount = countCalls?.();
  if (countCalls) {
    expect(countWrites()).toBe(0);
    await app.approveAndWait(id);
    if (provider.capability.effect === 'read') expect(countCalls()).toBeGreaterThan(callCount);
    else expect(countCalls()).toBe(1);
  } else {
    await expect(claimAction(fixture, id)).rejects.toMatchObject({ code: 'not_approved' });
    app.clickApprove(id);
    await claimAction(fixture, id);
    await app.requestOk('POST', `/v1/actions/${id}/report`, { status: 'completed' });
  }

  const detail = app.workspace.gate.getDetail(id);
  expect(detail.status).toBe('completed');
  const disclosed = JSON.stringify([detail, await app.waitForAction(id), await app.getChain(id), app.logged]);
  for (const secret of secrets) expect(disclosed).not.toContain(secret);
}

async function checkLostReply(capability: string, fixture: ContractFixture) {
  const { app, input, countCalls, loseReply } = fixture;
  const { effect } = app.workspace.registry.requireProvider(capability).capability;
  const { id } = await proposePending(capability, fixture);
  if (countCalls) {
    loseReply();
    await app.approveAndWait(id);
  } else {
    app.clickApprove(id);
    await claimAction(fixture, id);
    await app.advanceClockAndRunTasks(2 * HOUR_MS);
  }
  const { status, authority } = app.workspace.gate.getDetail(id);
  expect([status, authority.receipt]).toEqual([effect === 'read' ? 'failed' : 'outcome_unknown', null]);
  if (effect === 'read') return;

  await expect(app.proposeAction(capability, input)).rejects.toMatchObject({ code: 'outcome_unknown' });
  await app.advanceClockAndRunTasks(HOUR_MS);
  await app.restartWorkspace();
  await app.advanceClockAndRunTasks(HOUR_MS);
  if (countCalls) expect(countCalls()).toBe(1);
  else await expect(claimAction(fixture, id)).rejects.toMatchObject({ status: 409 });
}

/** How the engine treats `payload` under a clause, and under a deny rule, that has only this bound. */
function evaluateBound(capability: string, payload, { name, type, schema }, written) {
  const bounds = { [name]: type.parseConstraint(schema.parse(written)) };
  const isDenied = (inputs) => policyEngine.evaluateAction({ capability, payload }, inputs).effect === 'deny';
  return {
    clauseCovers: !isDenied({
      contracts: [{ id: name, clauses: [{ capability, approval: 'each', bounds }] }],
    }),
    denyRuleMatches: isDenied({
      rules: [{ id: name, source: 'setting', effect: 'deny', capability, bounds }],
    }),
  };
}

async function proposeInMission(capability: string, { app, input }: ContractFixture, bounds) {
  const { missions, gate } = app.workspace;
  const { mission } = await app.requestOk('POST', '/v1/missions', {
    title: 'Contract',
    expires_at: formatIsoTimestamp(app.now() + HOUR_MS),
    capabilities: [{ capability, approval: 'each', bounds }],
  });
  const { mission_id } = mission;
  missions.authoriseMission(mission_id, missions.getDetail(mission_id).review.review_digest);
  const { execution } = await app.proposeAction(capability, input, { mission_id });
  const detail = gate.getDetail(execution.execution_id);
  gate.rejectActions([detail.id], '');
  return detail;
}

async function checkBounds(capability: string, fixture: ContractFixture) {
  const { bounds: declared, clause } = findCapabilityDescriptor(capability);
  const { app, bounds = {}, imposedBounds = [] } = fixture;
  expect(Object.keys(bounds).toSorted()).toEqual(declared.map(({ name }) => name).toSorted());

  const pending = await proposePending(capability, fixture);
  app.workspace.gate.rejectActions([pending.id], '');
  for (const bound of declared) {
    const [inside, outside, input] = bounds[bound.name];
    const { payload } = input ? await proposePending(capability, { ...fixture, input }) : pending;
    expect(
      [inside, outside].map((written) => evaluateBound(capability, payload, bound, written)),
      bound.name,
    ).toEqual([
      { clauseCovers: true, denyRuleMatches: true },
      { clauseCovers: false, denyRuleMatches: false },
    ]);
  }
  if (!clause) return;

  const covering = Object.fromEntries(declared.map(({ name }) => [name, bounds[name][0]]));
  expect((await proposeInMission(capability, fixture, covering)).status).toBe('awaiting_approval');
  const required = Object.fromEntries(
    declared.flatMap((bound) => (bound.required ? [[bound.name, covering[bound.name]]] : [])),
  );
  for (const bound of declared) {
    const { name } = bound;
    const [, outside, input = fixture.input] = bounds[name];
    const proposal = proposeInMission(capability, { ...fixture, input }, { ...required, [name]: outside });
    if (imposedBounds.includes(name)) {
      expect(evaluateBound(capability, (await proposal).payload, bound, outside).clauseCovers, name).toBe(
        true,
      );
      continue;
    }
    // A contract that names another account is refused before it is signed.
    const code = name === 'account' ? 'invalid_bounds' : 'out_of_bounds';
    await expect(proposal, name).rejects.toMatchObject({
      code,
      message: expect.stringContaining(`"${name}"`),
    });
  }
}

export function describeContract(entries: ContractEntries) {
  describe.each(Object.entries(entries))('%s', (capability, startFixture) => {
    test('has no effect before approval, and discloses no credential', async () => {
      await checkPrepareAndSecrets(capability, await startFixture());
    });

    test('classifies a lost reply, and never retries a write', async ({ skip }) => {
      const fixture = await startFixture();
      const { effect } = fixture.app.workspace.registry.requireProvider(capability).capability;
      skip(effect === 'local', 'A local capability has no reply to lose');
      await checkLostReply(capability, fixture);
    });

    if (findCapabilityDescriptor(capability)?.bounds.length) {
      test('enforces each bound that it declares', async () => {
        await checkBounds(capability, await startFixture());
      });
    }
  });
}
