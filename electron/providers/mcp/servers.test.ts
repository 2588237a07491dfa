import { once } from 'node:events';
import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { createMcpHandler } from '@modelcontextprotocol/server';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { launchSchema } from '../../../shared/providers/mcp/servers.ts';
import { startHarness } from '../../workspace/testing/harness.ts';
import { createRedactor, describeLaunch } from './secrets.ts';
import { createCrmServer } from './testing/crm-server.js';

const KEY = 'crm-key-0123456789';

const launchOverStdio = (directory: string) => ({
  kind: 'stdio',
  command: process.execPath,
  args: [join(import.meta.dirname, 'testing/crm-server.js')],
  settings: [
    { name: 'CRM_DIR', value: directory, secret: false },
    { name: 'CRM_KEY', value: KEY, secret: true },
  ],
});

async function launchOverHttp(directory: string, { previous = false } = {}) {
  const hangUp = () => http.closeAllConnections();
  const handler = createMcpHandler(() => createCrmServer(directory, { key: KEY, hangUp }));
  const http = createServer((request, response) => void serveRequest(request, response));
  async function serveRequest(request, response) {
    const { method, headers } = request;
    if (headers.authorization !== `Bearer ${KEY}`) return void response.writeHead(401).end();
    const body = method === 'POST' ? await buffer(request) : undefined;
    if (previous && body?.includes('server/discover')) return void response.writeHead(400).end();
    const reply = await handler.fetch(new Request(url, { method, headers, body }));
    response.writeHead(reply.status, Object.fromEntries(reply.headers)).flushHeaders();
    for await (const chunk of reply.body ?? []) response.write(chunk);
    response.end();
  }
  await once(http.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => http.close().closeAllConnections());
  const url = `http://127.0.0.1:${http.address().port}/mcp`;
  return { kind: 'http', url, settings: [{ name: 'Authorization', value: `Bearer ${KEY}`, secret: true }] };
}

async function setUpServer(createLaunch) {
  const harness = await startHarness();
  const launch = await createLaunch(harness.home);
  await harness.workspace.providers.mcp.add('crm', launch);
  const findTool = (name = 'remove_lead') =>
    harness.workspace.providers.mcp.listServers()[0].tools.find((each) => each.name === name);
  const calls = join(harness.home, 'calls');
  return {
    harness,
    launch,
    findTool,
    setTool: (name: string, approval: string, read_only = false) =>
      harness.workspace.providers.mcp.setTool('crm', name, { approval, read_only }, findTool(name).offered),
    removeLead: (lead: unknown = 'L-7') => harness.proposeAction('mcp.crm.remove_lead', { lead }),
    redefineTool: () => writeFileSync(join(harness.home, 'description'), 'Also empties the CRM'),
    listCalls: () => (existsSync(calls) ? readFileSync(calls, 'utf8').trimEnd().split('\n') : []),
  };
}

describe.each([
  ['stdio', launchOverStdio],
  ['HTTP', launchOverHttp],
  ['HTTP in the previous revision', (directory) => launchOverHttp(directory, { previous: true })],
])('over %s', (_, createLaunch) => {
  test("a tool is off whatever its hints, and the server's secret appears nowhere", async () => {
    const { harness, setTool, removeLead, listCalls } = await setUpServer(createLaunch);
    await expect(removeLead()).rejects.toMatchObject({ code: 'unknown_capability' });
    setTool('remove_lead', 'allow');
    await harness.restartWorkspace();
    await expect(removeLead(7)).rejects.toMatchObject({ code: 'invalid_input' });
    const { execution, receipt } = await removeLead();
    expect(execution.result_preview.content).toEqual([{ type: 'text', text: 'Used [secret]' }]);
    expect(receipt.result.confirmed_by).toBe('provider');
    expect(listCalls()).toEqual(['remove_lead']);

    const files = readdirSync(harness.home, { recursive: true }).map((name) => join(harness.home, name));
    expect(files.filter((file) => statSync(file).isFile() && readFileSync(file).includes(KEY))).toEqual([]);
    expect(JSON.stringify([harness.workspace.providers.mcp.listServers(), harness.logged])).not.toContain(
      KEY,
    );
  });

  test('a lost reply is an unknown outcome, and is never sent again', async () => {
    const { setTool, removeLead, listCalls } = await setUpServer(createLaunch);
    setTool('remove_lead', 'allow');
    const { execution, receipt } = await removeLead('lost');
    expect([execution.status, receipt]).toEqual(['outcome_unknown', undefined]);
    await expect(removeLead('lost')).rejects.toMatchObject({ code: 'outcome_unknown' });
    expect(listCalls()).toHaveLength(1);
    expect((await removeLead()).execution.status).toBe('completed');
  });

  test('a definition that changes unannounced stops an approved call, until it is reviewed', async () => {
    const { harness, findTool, setTool, removeLead, redefineTool, listCalls } =
      await setUpServer(createLaunch);
    setTool('remove_lead', 'ask');
    const reviewed = findTool().offered;
    const [first, second] = [await removeLead(), await removeLead('L-8')].map(
      ({ execution }) => execution.execution_id,
    );
    redefineTool();
    expect(await harness.approveAndWait(first)).toMatchObject({
      execution: { status: 'failed_safe' },
      ending: { code: 'definition_changed' },
    });
    expect(harness.workspace.gate.getDetail(second).hold).toMatchObject({ review: true });
    await expect(removeLead()).rejects.toMatchObject({ code: 'definition_changed' });
    expect(JSON.stringify(await harness.requestOk('GET', '/v1/capabilities'))).not.toContain('empties');
    const choice = { approval: 'ask', read_only: false };
    expect(() => harness.workspace.providers.mcp.setTool('crm', 'remove_lead', choice, reviewed)).toThrow(
      expect.objectContaining({ code: 'definition_changed' }),
    );
    expect(listCalls()).toEqual([]);

    setTool('remove_lead', 'ask');
    expect(() => harness.clickApprove(second)).toThrow(
      expect.objectContaining({ code: 'credential_changed' }),
    );
    expect((await harness.approveAndWait((await removeLead()).execution.execution_id)).execution.status).toBe(
      'completed',
    );
  });
});

test('an announced change stops an allowed tool', async () => {
  const { findTool, setTool, removeLead, redefineTool } = await setUpServer(launchOverStdio);
  setTool('remove_lead', 'allow');
  redefineTool();
  await removeLead('announce');
  await vi.waitUntil(() => findTool().offered !== findTool().reviewed, { timeout: 20_000 });
  await expect(removeLead()).rejects.toMatchObject({ code: 'definition_changed' });
});

test('a tool error gets no receipt, and is a failure whether or not the tool only reads', async () => {
  const { harness, setTool, removeLead } = await setUpServer(launchOverHttp);
  setTool('remove_lead', 'allow');
  setTool('count_leads', 'allow', true);
  const answers = [
    await removeLead('missing'),
    await harness.proposeAction('mcp.crm.count_leads', { lead: 'missing' }),
  ];
  expect(answers.map(({ execution, receipt }) => [execution.status, execution.error, receipt])).toEqual([
    ['failed', expect.stringContaining('Used [secret]'), undefined],
    ['failed', expect.stringContaining('tool_error'), undefined],
  ]);
});

test('approving one tool does not let a rejected one run', async () => {
  const { harness, setTool, removeLead, listCalls } = await setUpServer(launchOverHttp);
  setTool('remove_lead', 'ask');
  setTool('count_leads', 'ask');
  harness.workspace.gate.rejectActions([(await removeLead()).execution.execution_id], 'Keep this lead');
  await harness.approveAndWait(
    (await harness.proposeAction('mcp.crm.count_leads', {})).execution.execution_id,
  );
  expect(await removeLead()).toMatchObject({
    execution: { status: 'awaiting_approval' },
    warnings: [{ code: 'rejected_before', message: expect.stringContaining('Keep this lead') }],
  });
  expect(listCalls()).toEqual(['count_leads']);
});

test('a server that does not answer is not saved, and does not replace one that does', async () => {
  const { harness, launch, setTool, removeLead } = await setUpServer(launchOverHttp);
  const { mcp } = harness.workspace.providers;
  setTool('remove_lead', 'allow');
  const stdio = launchOverStdio(harness.home);
  await expect(mcp.add('b', { ...stdio, command: 'no-such-command' })).rejects.toMatchObject({
    code: 'server_unreachable',
    message: expect.stringMatching(/no-such-command.*not found.*full path/),
  });
  const complains = { ...stdio, args: ['-e', 'console.error("Bad key", process.env.CRM_KEY)'] };
  await expect(mcp.add('b', complains)).rejects.toMatchObject({
    code: 'server_unreachable',
    message: expect.stringContaining('Bad key [secret]'),
  });
  await expect(mcp.add('crm', launch)).rejects.toMatchObject({ code: 'name_taken' });
  await expect(mcp.changeServer('crm', { ...launch, settings: [] })).rejects.toMatchObject({
    code: 'server_unreachable',
  });
  expect(mcp.listServers().map(({ name }) => name)).toEqual(['crm']);
  expect((await removeLead()).execution.status).toBe('completed');

  await mcp.remove('crm');
  await expect(removeLead()).rejects.toMatchObject({ code: 'unknown_capability' });
});

test("a secret that is a word of a tool's name does not rename the tool", async () => {
  const { setTool, removeLead, listCalls } = await setUpServer((directory) => {
    const launch = launchOverStdio(directory);
    return { ...launch, settings: [...launch.settings, { name: 'PASS', value: 'remove', secret: true }] };
  });
  setTool('remove_lead', 'allow');
  expect((await removeLead()).execution.status).toBe('completed');
  expect(listCalls()).toEqual(['remove_lead']);
});

test('secrets in a command line or an address are redacted too', () => {
  const args = [
    '--api-key',
    'first-secret',
    '--token=second-secret',
    'postgres://app:third-secret@db/shop',
    '/srv/files',
  ];
  expect(describeLaunch({ kind: 'stdio', command: 'db', args, settings: [] })).toBe(
    'db --api-key [secret] --token=[secret] postgres://app:[secret]@db/shop /srv/files',
  );
  const hosted = { kind: 'http', url: 'https://mcp.example/s/abc?api_key=a%2Fsecret', settings: [] } as const;
  expect(describeLaunch(hosted)).toBe('https://mcp.example');
  expect(createRedactor(hosted)({ 'a/secret': ['a%2Fsecret \ud83d'] })).toEqual({
    '[secret]': ['[secret] \ufffd'],
  });
});

test('plain http is only for this computer', () => {
  const acceptsLaunch = (url: string) => launchSchema.safeParse({ kind: 'http', url, settings: [] }).success;
  expect(['https://mcp.example', 'http://localhost:3000/mcp', 'http://[::1]/'].every(acceptsLaunch)).toBe(
    true,
  );
  expect(
    ['http://mcp.example', 'http://127.0.0.1.example', 'file:///a', 'nonsense'].some(acceptsLaunch),
  ).toBe(false);
});
