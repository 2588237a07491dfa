import { spawn } from 'node:child_process';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { startHarness } from '../../electron/workspace/testing/harness.ts';
import { summariseAction } from '../../shared/actions/action.ts';
import { belongsInInbox } from '../../shared/actions/host-call.ts';
import { MINUTE_MS } from '../../shared/time.ts';
import { connect } from '../client.ts';
import { createAgentEnv, waitForPendingAction } from '../testing/agent.ts';
import { ensureCliBuilt, runCli } from '../testing/cli.ts';
import { editPlaintext } from '../../electron/store/testing/edit-plaintext.ts';
import { reportCall } from './after.ts';
import { authoriseCall } from './before.ts';
import { claudeCode } from './programs/claude-code.ts';
import { readEvent } from './read-event.ts';

let callCount = 0;
const createEvent = (overrides = {}) => ({
  hook_event_name: 'PreToolUse',
  session_id: 'session-1',
  cwd: '/project',
  tool_name: 'Bash',
  tool_input: { command: './migrate.sh' },
  tool_use_id: `toolu_${++callCount}`,
  ...overrides,
});

async function startHookedAgent() {
  const app = await startHarness();
  const client = connect(app);
  /** Resolves once the call awaits approval. */
  const proposeCall = async (event = createEvent()) => {
    const authorised = authoriseCall(client, claudeCode.parseEvent(event), { wait: 570 });
    authorised.catch(() => {});
    const action = await vi.waitUntil(() => client.findAction(`claude-code:${event.tool_use_id}`), {
      timeout: 20_000,
      interval: 5,
    });
    return { ...app.workspace.gate.getDetail(action.id), authorised };
  };
  return {
    app,
    proposeCall,
    async allowCall(event = createEvent()) {
      const { id, authorised } = await proposeCall(event);
      app.clickApprove(id);
      return (await authorised)[0];
    },
    reportResult: (event, overrides = {}) =>
      reportCall(client, claudeCode.parseEvent({ ...event, hook_event_name: 'PostToolUse', ...overrides })),
    getAction: (id) => app.workspace.gate.getDetail(id),
    listInbox: () =>
      app.workspace.actions
        .listUnsettled()
        .filter(belongsInInbox)
        .map(({ id }) => id),
  };
}

const NOT_REPORTED = { status: 'outcome_unknown', ending: { code: 'not_reported' } };
const WITHDRAWN = { status: 'revoked', ending: { code: 'withdrawn' } };

describe('an allowed call with no report', () => {
  test.each([
    ['the same session', 'session-1'],
    ['another session', 'session-2'],
  ])('leaves the Inbox, and a repeat from %s asks with a warning', async (_, session_id) => {
    const { app, allowCall, proposeCall, getAction, listInbox } = await startHookedAgent();
    const firstId = await allowCall();
    expect(listInbox()).toEqual([]);

    const repeat = await proposeCall(createEvent({ session_id }));
    expect(getAction(firstId)).toMatchObject(NOT_REPORTED);
    expect(repeat.flags).toMatchObject([{ code: 'may_have_run', level: 'warning', action_id: firstId }]);
    expect(listInbox()).toEqual([repeat.id]);
    app.clickApprove(repeat.id);
    expect(await repeat.authorised).toEqual([repeat.id]);
  });

  test("ends at its session's next call, and not at a call of another session or subagent", async () => {
    const { allowCall, getAction } = await startHookedAgent();
    const id = await allowCall();
    await allowCall(createEvent({ session_id: 'session-2', tool_input: { command: './build.sh' } }));
    await allowCall(createEvent({ agent_id: 'subagent', tool_input: { command: './lint.sh' } }));
    expect(getAction(id).status).toBe('working');
    await allowCall(createEvent({ tool_input: { command: './deploy.sh' } }));
    expect(getAction(id)).toMatchObject(NOT_REPORTED);
  });

  test.each([
    ['the report timeout', (app) => app.advanceClockAndRunTasks(11 * MINUTE_MS)],
    ['a restart', (app) => app.restartWorkspace({ kill: true })],
  ])('ends after %s without a notification, and a late report produces the receipt', async (_, elapse) => {
    const { app, allowCall, reportResult, getAction } = await startHookedAgent();
    const event = createEvent();
    const id = await allowCall(event);
    const onAttention = vi.fn();
    app.workspace.events.on('attention', onAttention);
    await elapse(app);
    expect(getAction(id)).toMatchObject(NOT_REPORTED);
    expect(app.workspace.actions.listUnsettled()).toEqual([]);

    await app.restartWorkspace();
    await reportResult(event);
    expect((await app.getChain(id)).receipt.result.confirmed_by).toBe('agent');
    expect(onAttention.mock.calls.filter(([{ title }]) => title.startsWith('Outcome'))).toEqual([]);
  });

  test('gets no receipt if its record was edited on disk', async () => {
    const { app, allowCall, reportResult } = await startHookedAgent();
    const event = createEvent();
    await allowCall(event);
    await app.restartWorkspace();
    editPlaintext(
      app.workspace.vault.db,
      `UPDATE actions SET record = json_set(record, '$.origin', 'webhook')`,
    );
    await app.restartWorkspace();
    await expect(reportResult(event)).rejects.toMatchObject({ code: 'store_altered' });
  });

  test('does not hold up the calls that were approved in the same set', async () => {
    const { app, proposeCall } = await startHookedAgent();
    const first = await proposeCall();
    const second = await proposeCall(
      createEvent({ session_id: 'session-2', tool_input: { command: './build.sh' } }),
    );
    app.clickApprove(first.id, second.id);
    expect(await Promise.all([first.authorised, second.authorised])).toEqual([[first.id], [second.id]]);
  });
});

test.each([
  [
    'an interrupt event',
    {},
    { hook_event_name: 'PostToolUseFailure', error: 'Exit code 130', is_interrupt: true },
  ],
  ['an interrupted response', {}, { tool_response: { interrupted: true } }],
  ['a tool error', { tool_name: 'Deploy' }, { hook_event_name: 'PostToolUseFailure', error: 'Timed out' }],
  ['a Monitor command', { tool_name: 'Monitor' }, null],
])('%s ends as not reported, and blocks nothing', async (_, call, result) => {
  const { allowCall, reportResult, getAction, listInbox } = await startHookedAgent();
  const event = createEvent(call);
  const id = await allowCall(event);
  if (result) await reportResult(event, result);
  expect(getAction(id)).toMatchObject(NOT_REPORTED);
  expect(listInbox()).toEqual([]);
  expect(await allowCall(createEvent(call))).not.toBe(id);
});

test.each([
  ['run_in_background', { tool_input: { command: './migrate.sh', run_in_background: true } }, {}],
  ['a move to the background', {}, { tool_response: { backgroundTaskId: 'b1' } }],
  ['Monitor', { tool_name: 'Monitor' }, {}],
])(
  'the receipt of a command that outlives its call through %s says that it only started',
  async (_, call, result) => {
    const { app, allowCall, reportResult } = await startHookedAgent();
    const event = createEvent(call);
    const id = await allowCall(event);
    await reportResult(event, result);
    expect(summariseAction(app.workspace.gate.getDetail(id)).background).toBe(true);
    expect((await app.getChain(id)).receipt.result).toMatchObject({
      background: true,
      summary: expect.stringContaining('started; its end was not seen'),
    });
  },
);

describe('a call that waits for a decision', () => {
  test("expires at the hook's timeout, also after it is prepared again", async () => {
    const { app, proposeCall } = await startHookedAgent();
    const { id, created_at, expires_at, authorised } = await proposeCall();
    expect((Date.parse(expires_at) - Date.parse(created_at)) / 1000).toBeCloseTo(570, -1);
    await vi.waitUntil(async () => (await app.waitForAction(id, 0.05)).execution);
    await app.advanceClockAndRunTasks(5 * MINUTE_MS);
    const replacement = await app.workspace.gate.prepareAgain(id);
    expect(replacement.expires_at).toBe(expires_at);
    await app.advanceClockAndRunTasks(MINUTE_MS);
    expect(app.workspace.gate.getDetail(replacement.id).status).toBe('awaiting_approval');
    await app.advanceClockAndRunTasks(4 * MINUTE_MS);
    await expect(authorised).rejects.toMatchObject({ code: 'deadline' });
  });

  test('ends when its hook is killed', async () => {
    const { app, getAction } = await startHookedAgent();
    const answer = vi.spyOn(app.workspace.gate, 'waitForAnswer');
    const hook = spawn(process.execPath, [await ensureCliBuilt(), 'hook'], { env: createAgentEnv(app) });
    onTestFinished(() => void hook.kill('SIGKILL'));
    hook.stdin.end(JSON.stringify(createEvent()));
    const { id } = await waitForPendingAction(app);
    await vi.waitUntil(() => answer.mock.calls.some(([, waitMs]) => waitMs > 0), { timeout: 20_000 });
    hook.kill('SIGKILL');
    await vi.waitFor(() => expect(getAction(id)).toMatchObject(WITHDRAWN), { timeout: 10_000 });
  });

  test('ends when its hook exits between two requests, unlike an ordinary proposal', async () => {
    const { app, getAction } = await startHookedAgent();
    const proposeCommand = async (command, extra?) =>
      (await app.proposeAction('host.command.run', { command, cwd: '/project' }, extra)).execution
        .execution_id;
    const hookedId = await proposeCommand('./build.sh', { hook: { wait_seconds: 570 } });
    const ordinaryId = await proposeCommand('./lint.sh');
    await app.advanceClockAndRunTasks(MINUTE_MS);
    expect(getAction(hookedId)).toMatchObject(WITHDRAWN);
    expect(getAction(ordinaryId).status).toBe('awaiting_approval');
  });

  test('cannot be approved after a restart', async () => {
    const { app, getAction } = await startHookedAgent();
    const input = { command: './build.sh', cwd: '/project' };
    const { execution } = await app.proposeAction('host.command.run', input, { hook: { wait_seconds: 570 } });
    await app.restartWorkspace({ kill: true });
    expect(getAction(execution.execution_id)).toMatchObject(WITHDRAWN);
  });
});

test('a capability that the gate runs cannot be proposed as a hooked call', async () => {
  const app = await startHarness();
  const proposed = app.proposeAction(
    'agent.plan.prepare',
    { title: 'Plan', steps: ['One'] },
    { hook: { wait_seconds: 1 } },
  );
  await expect(proposed).rejects.toMatchObject({ code: 'not_host_run' });
});

test('a PowerShell call is a command that names its shell, and keeps its exit code', async () => {
  const { allowCall, reportResult, getAction } = await startHookedAgent();
  const event = createEvent({ tool_name: 'PowerShell', tool_input: { command: 'Remove-Item build' } });
  const id = await allowCall(event);
  await reportResult(event, { hook_event_name: 'PostToolUseFailure', error: 'Exit code 1\nNot found' });
  expect(getAction(id)).toMatchObject({
    capability: 'host.command.run',
    status: 'completed',
    payload: { command: 'Remove-Item build', shell: 'powershell' },
    output: { exit_code: 1 },
  });
});

describe("Cursor's events", () => {
  const cursorEvent = {
    conversation_id: 'c1',
    cwd: '',
    tool_name: 'Shell',
    tool_input: { command: './build.sh' },
  };

  test.each([
    { hook_event_name: 'preToolUse', cursor_version: '3.1.0' },
    { hook_event_name: 'PreToolUse', cursor_version: '3.1.0' },
    { hook_event_name: 'postToolUse' },
    { hook_event_name: 'postToolUseFailure', error_message: 'cut \ud83d' },
  ])('are ignored: %j', (fields) => {
    const bytes = Buffer.from(`\ufeff${JSON.stringify({ ...cursorEvent, ...fields })}\r\n`);
    expect(readEvent(claudeCode, bytes)).toEqual({ type: 'ignored' });
  });

  test('pass while the app is closed', async () => {
    const input = JSON.stringify({ ...cursorEvent, hook_event_name: 'preToolUse', cursor_version: '3.1.0' });
    const env = { COUNTERSIGN_HOME: import.meta.dirname };
    expect(await runCli(['hook', '--program', 'claude-code'], { input, env })).toEqual({
      code: 0,
      stdout: '',
      stderr: '',
    });
  });
});

test('a call is not ignored for what its arguments hold, and must be strict JSON', () => {
  const event = createEvent({ tool_input: { command: './build.sh', cursor_version: '3.1.0' } });
  expect(readEvent(claudeCode, Buffer.from(JSON.stringify(event))).type).toBe('before');
  const repeatedKey = JSON.stringify(event).replace('"command"', '"command":"rm -r .","command"');
  expect(() => readEvent(claudeCode, Buffer.from(repeatedKey))).toThrow(
    expect.objectContaining({
      code: 'duplicate_key',
      message: expect.stringContaining('tool_input.command'),
    }),
  );
});
