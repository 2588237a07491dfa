import { once } from 'node:events';
import { realpathSync } from 'node:fs';
import { createServer } from 'node:http';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { startHarness } from '../../workspace/testing/harness.ts';
import { maskLaunch, restoreSecrets } from './masked-launch.ts';
import { startRawHarness } from './testing/raw-harness.ts';

const TEXT = { type: 'text', text: 'Done' };
const SUCCESS = { reply: { result: { content: [TEXT] } } };
const createError = (code, message = 'No') => ({ reply: { error: { code, message } } });

describe.each(['stdio', 'json', 'event stream', 'sse'] as const)('over %s', (transport) => {
  test('an odd tool is accepted or named, and an odd field loses no answer', async () => {
    const branches = ['id', 'path'].map((name) => ({
      properties: { [name]: { type: 'string' } },
      required: [name],
    }));
    const { app, callTool } = await startRawHarness(transport, [
      {
        name: 'echo',
        inputSchema: {},
        description: null,
        annotations: { title: null },
        outputSchema: { type: 'array' },
      },
      { name: 'bare', inputSchema: null, icons: 'none' },
      { name: 'loose', inputSchema: { type: 'object', properties: [], required: null } },
      { name: 'either', inputSchema: { anyOf: branches } },
      { name: 'scalar', inputSchema: { type: 'string' } },
      { name: 'twice', description: 'One' },
      { name: 'twice', description: 'Two' },
      { name: 'long', description: 'x'.repeat(200_001) },
      null,
    ]);
    const [{ tools, warnings }] = app.workspace.providers.mcp.listServers();
    expect(tools.map(({ name }) => name)).toEqual(['echo', 'bare', 'loose', 'either']);
    expect(warnings.join()).toMatch(/scalar.*without a name.*twice.*long/);
    await expect(callTool({}, 'either')).rejects.toMatchObject({ code: 'invalid_input' });
    expect((await callTool({ id: '7', ...SUCCESS }, 'either')).status).toBe('completed');
    expect(
      JSON.stringify(app.workspace.providers.mcp.listProviders().at(-1).capability.input_schema),
    ).not.toContain('anyOf');

    for (const [reply, expectedContent] of [
      [
        {
          result: {
            content: [{ ...TEXT, annotations: null }],
            isError: null,
            _meta: null,
            structuredContent: null,
          },
          error: null,
        },
        [TEXT],
      ],
      [{ result: { content: [{ ...TEXT, annotations: { priority: 9 } }, null] }, usage: 1 }, [TEXT]],
      [{ result: { content: 'Done' } }, [TEXT]],
      [{ result: { content: [{ type: 'video' }] } }, [{ type: 'text', text: '{"type":"video"}' }]],
      [{ result: { content: null, structuredContent: [1] } }, [{ type: 'text', text: '[1]' }]],
      [{ result: null }, []],
    ]) {
      const { status, output } = await callTool({ reply });
      expect([status, output?.content]).toEqual(['completed', expectedContent]);
    }
    for (const [toolArguments, status, code] of [
      [createError(-32602), 'failed_safe', 'call_rejected'],
      [createError(-32602, 'Output validation error'), 'failed', 'tool_error'],
      [createError(-32603), 'failed', 'tool_error'],
      [{ reply: { error: 'Broken' } }, 'failed', 'tool_error'],
      [{ reply: { result: { resultType: 'input_required' } } }, 'failed', 'input_required'],
    ])
      expect(await callTool(toolArguments)).toMatchObject({ status, ending: { code } });
  });

  test('an oversized result fails its own call only, and the person can stop waiting for a hung one', async () => {
    const { app, callTool, readLog } = await startRawHarness(transport);
    const findCall = () => app.workspace.actions.listUnsettled().find(({ status }) => status === 'working');
    const hungCall = callTool({}, 'echo', app.pairAgent('Other'));
    const { id } = await vi.waitUntil(findCall, 20_000);
    const { execution } = await app.proposeAction('mcp.raw.echo', { paddingBytes: 52_000_000 });
    expect((await app.waitForAction(execution.execution_id, 30)).ending).toMatchObject({
      code: 'result_too_large',
      message: expect.stringContaining('48 MiB'),
    });
    expect((await app.proposeAction('mcp.raw.echo', SUCCESS)).execution.status).toBe('completed');

    expect(findCall().id).toBe(id);
    app.workspace.providers.mcp.stopWaiting(id);
    expect(await hungCall).toMatchObject({ status: 'outcome_unknown', ending: { code: 'stopped_waiting' } });
    await vi.waitUntil(() => readLog().includes('notifications/cancelled'), 20_000);
  });
});

test('a call that a restarted server refuses had no effect, and the next opens a new session', async () => {
  const { callTool, state, readLog } = await startRawHarness('json');
  state.sessionId = 'second';
  expect((await callTool(SUCCESS)).status).toBe('failed_safe');
  expect((await callTool(SUCCESS)).status).toBe('completed');
  expect(readLog().filter((method) => method === 'tools/call')).toHaveLength(1);
});

test('an older stdio server is started once, in its working directory', async () => {
  const { app, launch, readLog } = await startRawHarness('stdio');
  expect(readLog().filter((line) => line.startsWith('started'))).toEqual([
    `started in ${realpathSync(app.home)}`,
  ]);
  await expect(
    app.workspace.providers.mcp.add('b', { ...launch, cwd: `${app.home}/absent` }),
  ).rejects.toMatchObject({
    code: 'server_unreachable',
    message: expect.stringContaining(`working directory ${app.home}/absent`),
  });
});

test('a stdio server that has only the current revision works', async () => {
  const { workspace, home } = await startHarness();
  const source = `import { serveStdio } from '@modelcontextprotocol/server/stdio';
    import { createCrmServer } from './testing/crm-server.js';
    serveStdio(() => createCrmServer(${JSON.stringify(home)}, {}), { legacy: 'reject' });`;
  const args = ['--input-type=module', '--eval', source];
  await workspace.providers.mcp.add('crm', {
    kind: 'stdio',
    command: process.execPath,
    args,
    cwd: import.meta.dirname,
    settings: [],
  });
  expect(workspace.providers.mcp.listServers()[0].tools).toHaveLength(2);
});

test('connecting to a server that never answers can be cancelled, and saves nothing', async () => {
  const { workspace } = await startHarness();
  const server = createServer(() => {});
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  const url = `http://127.0.0.1:${server.address().port}`;
  for (const connect of [
    (signal) => workspace.providers.mcp.add('silent', { kind: 'http', url, settings: [] }, signal),
    (signal) => workspace.providers.github.connect({ server: url, token: 'token' }, signal),
  ]) {
    const controller = new AbortController();
    const connection = connect(controller.signal);
    const [, response] = await once(server, 'request');
    controller.abort();
    await Promise.all([once(response, 'close'), expect(connection).rejects.toBe(controller.signal.reason)]);
  }
  expect([workspace.providers.mcp.listServers(), workspace.providers.github.getStatus().accounts]).toEqual([
    [],
    [],
  ]);
});

test('settings are edited with their secrets masked, which are restored only where they were', () => {
  const settings = [{ name: 'KEY', value: 'first-secret', secret: true }];
  const stdio = {
    kind: 'stdio',
    command: 'db',
    args: ['--token', 'second-secret', '--api-key', 'third-secret'],
    settings,
  };
  const masked = maskLaunch(stdio);
  expect(JSON.stringify(masked)).not.toContain('-secret');
  expect(restoreSecrets(masked, stdio)).toEqual(stdio);
  expect(restoreSecrets({ ...masked, args: masked.args.slice(2) }, stdio).args).toEqual([
    '--api-key',
    'third-secret',
  ]);

  const http = { kind: 'http', url: 'https://a.example/mcp', settings };
  expect(restoreSecrets({ ...maskLaunch(http), url: 'https://a.example/v2' }, http).settings).toEqual(
    settings,
  );
  for (const change of [
    { url: 'https://b.example/mcp' },
    { settings: [{ name: 'KEY', value: '[secret]', secret: false }] },
  ])
    expect(() => restoreSecrets({ ...maskLaunch(http), ...change }, http)).toThrow(
      expect.objectContaining({ code: 'secret_required' }),
    );
});

test('each input has a limit, and a class is declared only once', async () => {
  const { app } = await startRawHarness('json');
  const refund = { id: 'billing.refund', label: 'Refund', approval: 'ask' } as const;
  app.workspace.providers.host.declareCapability(refund);
  expect(() => app.workspace.providers.host.declareCapability({ ...refund, approval: 'allow' })).toThrow(
    expect.objectContaining({ code: 'name_taken' }),
  );
  expect(app.workspace.providers.host.listDeclared()).toEqual([refund]);
  for (const [capability, input, code] of [
    ['host.command.run', { command: 'x'.repeat(500_001), cwd: '/' }, 'too_large'],
    ['host.tool.call', { tool: 'a', cwd: '/', arguments: { text: 'x'.repeat(8_000_001) } }, 'too_large'],
    ['billing.refund', { ['x'.repeat(8_000_001)]: 1 }, 'too_large'],
    ['mcp.raw.echo', { values: Array(100_001).fill(0) }, 'too_many_values'],
  ])
    await expect(app.proposeAction(capability, input)).rejects.toMatchObject({ code });
  expect(
    (await app.proposeAction('host.command.run', { command: 'x'.repeat(400_000), cwd: '/' })).execution
      .status,
  ).toBe('awaiting_approval');
});

test('after a tool error a write needs a click and shows the error, while a read runs again', async () => {
  const { app, callTool, allowTools } = await startRawHarness('json');
  const failing = { reply: { result: { content: [{ type: 'text', text: 'Disk full' }], isError: true } } };
  const first = await callTool(failing);
  expect(first).toMatchObject({ status: 'failed', authority: { receipt: null } });
  expect(app.workspace.actions.listUnsettled()).toEqual([]);
  const second = await callTool(failing);
  expect(second).toMatchObject({
    status: 'awaiting_approval',
    flags: [{ code: 'failed_before', action_id: first.id, message: expect.stringContaining('Disk full') }],
  });
  expect((await app.approveAndWait(second.id)).execution.status).toBe('failed');
  expect((await callTool(SUCCESS)).status).toBe('completed');
  allowTools(true);
  expect(await callTool(failing)).toMatchObject({ status: 'failed', decided_by: 'policy' });
});
