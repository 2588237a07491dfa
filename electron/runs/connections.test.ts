import { describe, expect, test, vi } from 'vitest';
import { normaliseHost } from '../../shared/providers/network/capabilities.ts';
import { REGISTRY_HOSTS } from '../../shared/providers/network/known-hosts.ts';
import { EMPTY_SANDBOX_SETTINGS } from '../../shared/runs/run.ts';
import { lacksFeatures } from '../../shared/testing/system-features.ts';
import { approveAndAllow, getActionRules } from '../rules/action-rules.ts';
import { startHarness } from '../workspace/testing/harness.ts';
import { MAX_PENDING_HOSTS_PER_RUN } from './connections.ts';
import { startTestRun } from './testing/test-run.ts';

const CONNECT = 'network.host.connect';

function waitForPending(app, count = 1) {
  return vi.waitFor(
    () => {
      const pending = app.workspace.gate.listUnsettled();
      expect(pending).toHaveLength(count);
      return pending;
    },
    { interval: 5, timeout: 10_000 },
  );
}

function saveRule(app, effect, bounds) {
  app.workspace.rules.editor.saveRules({ rules: [{ effect, capability: CONNECT, bounds }] }, 'editor');
}

test.for([
  ['Example.ORG.', 443, 'example.org'],
  ['example.org', 80, 'example.org'],
  ['example.org', 8443, 'example.org:8443'],
  ['bücher.example', 443, 'xn--bcher-kva.example'],
  ['0x7f.1', 5432, '127.0.0.1:5432'],
  ['::1', 443, '[::1]'],
  ['[::1]', 22, '[::1]:22'],
  ...['a@b.example', 'a.example/b', 'a.example:1', '*.example', 'a b', 'a..b', 'a%2eb'].map((host) => [
    host,
    443,
    undefined,
  ]),
])('normalises %s with the port %s to %s', ([host, port, expected]) => {
  expect(normaliseHost({ host, port })).toBe(expected);
});

describe.skipIf(lacksFeatures('symbolic links'))('a run’s connections', () => {
  test('share one prompt and one receipt for a host, which lasts for that run alone', async () => {
    const app = await startHarness();
    const run = await startTestRun(app);
    const answers = [443, 443, 80].map((port) => run.requestConnection('docs.example.org', port));
    const [{ id }] = await waitForPending(app);
    const { receipt } = await app.approveAndWait(id);
    expect(receipt).toMatchObject({
      target: 'docs.example.org',
      result: { sandboxed: true, run_id: run.id },
    });
    answers.push(run.requestConnection('docs.example.org', 443));
    for (const answer of await Promise.all(answers)) expect(answer.allowed).toBe(true);

    const nextRun = await startTestRun(app, { project: run.project });
    const answer = nextRun.requestConnection('docs.example.org', 443);
    await waitForPending(app);
    app.workspace.runs.stopRun(nextRun.id);
    expect((await answer).allowed).toBe(false);
    await waitForPending(app, 0);
  });

  test('do not prompt again after a rejection, unless the agent asks', async () => {
    const app = await startHarness();
    const run = await startTestRun(app);
    const first = run.requestConnection('example.org', 443);
    app.workspace.gate.rejectActions([(await waitForPending(app))[0].id], 'Use the mirror');
    const denial = { allowed: false, message: expect.stringContaining('Use the mirror') };
    expect([await first, await run.requestConnection('example.org', 443)]).toEqual([denial, denial]);
    const { execution } = await run.client.proposeAction(CONNECT, { host: 'example.org' });
    await app.approveAndWait(execution.execution_id);
    expect((await run.requestConnection('example.org', 443)).allowed).toBe(true);
  });

  test('are offered the registries as a group, for the project', async () => {
    const app = await startHarness();
    const run = await startTestRun(app);
    const first = run.requestConnection(REGISTRY_HOSTS[0], 443);
    const [{ id, input_hash }] = await waitForPending(app);
    const { offer } = getActionRules(app.workspace.rules, id);
    const choice = offer.choices.find((candidate) => candidate.id === offer.default_choice);
    approveAndAllow(app.workspace.rules, { id, input_hash, choice_digest: choice.digest });
    const nextRun = await startTestRun(app, { project: run.project });
    const answers = await Promise.all([first, nextRun.requestConnection(REGISTRY_HOSTS.at(-1), 443)]);
    expect(answers.map(({ allowed }) => allowed)).toEqual([true, true]);
    void nextRun.requestConnection('example.org', 443);
    void (await startTestRun(app)).requestConnection(REGISTRY_HOSTS[0], 443);
    await waitForPending(app, 2);
  });

  test('are flagged for a private or git host, and no wildcard allows a private one', async () => {
    const app = await startHarness();
    const { client } = await startTestRun(app);
    const proposeHost = async (host, port = 443) => {
      const { execution, warnings } = await client.proposeAction(CONNECT, { host, port });
      return [execution.status, ...warnings.map(({ code }) => code)];
    };
    expect(await proposeHost('git.example.org')).toEqual(['awaiting_approval', 'git_host']);
    saveRule(app, 'allow', {});
    saveRule(app, 'allow', { hosts: ['localhost:5432'] });
    expect(await proposeHost('example.org')).toEqual(['completed']);
    expect(await proposeHost('localhost', 5432)).toEqual(['completed', 'private_address']);
    for (const host of ['localhost', '127.1', '::1', '10.0.0.1', 'printer.local'])
      expect(await proposeHost(host)).toEqual(['awaiting_approval', 'private_address']);
  });

  test('to a listed host need no click, and stop during a pause and after a deny rule', async () => {
    const app = await startHarness();
    const run = await startTestRun(app);
    const sandbox = { ...EMPTY_SANDBOX_SETTINGS, project: run.project, hosts: ['*.example.org'] };
    app.workspace.runs.settings.saveSandbox(sandbox, () => {});
    const isAllowed = async () => (await run.requestConnection('api.example.org', 443)).allowed;
    expect(await isAllowed()).toBe(true);
    app.workspace.gate.setPaused(true);
    expect(await isAllowed()).toBe(false);
    app.workspace.gate.setPaused(false);
    expect(await isAllowed()).toBe(true);
    saveRule(app, 'deny', { hosts: ['api.example.org'] });
    expect(await isAllowed()).toBe(false);
  });

  test('are denied past the limit of pending hosts, and when the workspace closes', async () => {
    const app = await startHarness();
    const run = await startTestRun(app);
    const answers = Array.from({ length: MAX_PENDING_HOSTS_PER_RUN }, (_, index) =>
      run.requestConnection(`host-${index}.example`, 443),
    );
    await waitForPending(app, MAX_PENDING_HOSTS_PER_RUN);
    expect((await run.requestConnection('example.org', 443)).allowed).toBe(false);
    await app.restartWorkspace();
    for (const answer of await Promise.all(answers)) expect(answer.allowed).toBe(false);
    await waitForPending(app, 0);
  });

  test('are neither listed nor accepted outside a run', async () => {
    const app = await startHarness();
    const { client } = await startTestRun(app);
    const isListed = async (caller) =>
      (await caller.requestOk('GET', '/v1/capabilities')).capabilities.some(({ id }) => id === CONNECT);
    expect([await isListed(app), await isListed(client)]).toEqual([false, true]);
    const input = { host: 'example.org' };
    await expect(app.proposeAction(CONNECT, input)).rejects.toMatchObject({ code: 'run_required' });
    await expect(app.requestOk('POST', '/v1/run/connections', input)).rejects.toMatchObject({
      code: 'run_required',
    });
  });
});
