import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { PassThrough } from 'node:stream';
import { fileURLToPath } from 'node:url';
import { expect, onTestFinished, test, vi } from 'vitest';
import { startHarness } from '../../electron/workspace/testing/harness.ts';
import { startPracticeGitHub } from '../../practice/github/index.ts';
import { startPracticeMail } from '../../practice/mail/index.ts';
import { MINUTE_MS } from '../../shared/time.ts';
import { connectMcpClient, waitForPendingAction } from '../testing/agent.ts';
import { createCapabilityTools } from './capability-tools.ts';
import { createServer } from './server.ts';
import { StrictStdio } from './strict-stdio.ts';

const QUOTE = { to: ['dana@client.example'], subject: 'Quote 118', body: 'Here it is.' };

async function startWithMail() {
  const harness = await startHarness();
  const mail = await startPracticeMail({ dir: join(harness.home, 'mail') });
  onTestFinished(() => mail.close());
  await harness.workspace.providers.mail.connect(mail.settings);
  return { harness, mail };
}

async function gateFilesystem({ home, workspace }) {
  const { mcp } = workspace.providers;
  const root = join(home, 'files');
  mkdirSync(root);
  const server = fileURLToPath(import.meta.resolve('@modelcontextprotocol/server-filesystem/dist/index.js'));
  await mcp.add('files', { kind: 'stdio', command: process.execPath, args: [server, root], settings: [] });
  const { offered } = mcp.listServers()[0].tools.find(({ name }) => name === 'write_file');
  const askForWrites = () =>
    mcp.setTool('files', 'write_file', { approval: 'ask', read_only: false }, offered);
  return { root, askForWrites };
}

test.each([
  ['previous', false],
  ['current', true],
])('a %s client lists the tools, and completes an approved email and GitHub write', async (_, modern) => {
  const { harness, mail } = await startWithMail();
  const github = await startPracticeGitHub({ dir: join(harness.home, 'github') });
  onTestFinished(() => github.close());
  await harness.workspace.providers.github.connect(github.settings);
  const { client, call } = await connectMcpClient(harness, { modern });

  const listToolNames = (await client.listTools()).tools.map(({ name }) => name);
  expect(listToolNames).toEqual(
    expect.arrayContaining(['github_pull_request_merge', 'action_wait', 'mission_propose']),
  );
  expect(listToolNames).not.toContain('host_command_run');

  const sent = call('email_send_external', { ...QUOTE, reason: 'Dana asked' });
  const { id, reason } = await waitForPendingAction(harness);
  expect([reason, mail.accepted.length]).toEqual(['Dana asked', 0]);
  harness.clickApprove(id);
  expect(await sent).toMatchObject({ execution_id: id, status: 'completed', isError: false });
  expect(mail.accepted).toHaveLength(1);

  const files = [{ path: 'docs/new.md', content: 'Hello\n' }];
  const written = call('github_content_write', {
    repository: github.repository,
    branch: 'main',
    message: 'Add',
    files,
  });
  harness.clickApprove((await waitForPendingAction(harness)).id);
  expect((await written).status).toBe('completed');
  expect(execFileSync('git', ['--git-dir', github.git_dir, 'show', 'main:docs/new.md']).toString()).toBe(
    'Hello\n',
  );
});

test('a pending handle outlives the client, and a reissued call joins the original', async () => {
  const { harness, mail } = await startWithMail();
  const first = await connectMcpClient(harness, { wait: 0 });
  const pending = await first.call('email_send_external', QUOTE);
  const { execution_id } = pending;
  expect(pending).toMatchObject({
    status: 'awaiting_approval',
    isError: false,
    message: expect.stringMatching(/not executed.*action_wait/),
  });
  expect((await first.call('email_send_external', QUOTE)).execution_id).toBe(execution_id);
  await first.client.close();

  await harness.advanceClockAndRunTasks(10 * MINUTE_MS);
  await harness.approveAndWait(execution_id);
  const { call } = await connectMcpClient(harness, { wait: 0 });
  expect(await call('action_wait', { execution_id })).toMatchObject({ status: 'completed' });
  expect(await call('email_send_external', QUOTE)).toMatchObject({
    execution_id,
    message: expect.stringContaining('nothing ran again'),
  });
  expect(mail.accepted).toHaveLength(1);
});

test('a cancelled call is no denial, and a withdrawn request cannot run', async () => {
  const { harness, mail } = await startWithMail();
  const { call } = await connectMcpClient(harness);
  const cancel = new AbortController();
  const cancelled = call('email_send_external', QUOTE, { signal: cancel.signal });
  const { id } = await waitForPendingAction(harness);
  cancel.abort();
  await expect(cancelled).rejects.toThrow(/abort/i);
  expect((await call('action_list')).actions).toMatchObject([
    { execution_id: id, status: 'awaiting_approval' },
  ]);

  expect(await call('action_withdraw', { execution_id: id })).toMatchObject({
    status: 'revoked',
    isError: false,
  });
  expect(() => harness.clickApprove(id)).toThrow(/withdr/i);
  expect(mail.accepted).toEqual([]);
});

test('a call that the principal edited is told what really ran', async () => {
  const { harness } = await startWithMail();
  const { call } = await connectMcpClient(harness);
  const sent = call('email_send_external', QUOTE);
  const { id } = await waitForPendingAction(harness);
  harness.clickApprove((await harness.workspace.gate.editAction(id, { ...QUOTE, subject: 'Quote 119' })).id);
  expect(await sent).toMatchObject({ status: 'completed', replaces: id, input: { subject: 'Quote 119' } });
});

test('a waiting call reports progress', async () => {
  const { harness } = await startWithMail();
  const { call } = await connectMcpClient(harness);
  const onprogress = vi.fn();
  const sent = call('email_send_external', QUOTE, { onprogress });
  await vi.waitUntil(() => onprogress.mock.calls.length > 0, { timeout: 30_000 });
  expect(onprogress.mock.calls[0][0].message).toContain('nothing has run');
  harness.workspace.gate.rejectActions([(await waitForPendingAction(harness)).id], 'Wrong price');
  expect(await sent).toMatchObject({
    status: 'revoked',
    isError: true,
    message: expect.stringContaining('Wrong price'),
  });
});

test('with the app closed the tools are listed, and a call says that nothing was sent', async () => {
  const harness = await startHarness();
  const open = await connectMcpClient(harness);
  const closed = await connectMcpClient({ ...harness, home: join(harness.home, 'closed') });
  const listToolNames = async ({ client }) => (await client.listTools()).tools.map(({ name }) => name).sort();
  expect(await listToolNames(closed)).toEqual(await listToolNames(open));
  expect(await closed.call('email_send_external', QUOTE)).toMatchObject({
    isError: true,
    error: { code: 'not_running', message: expect.stringContaining('not running, so nothing was sent') },
  });
});

test('a mission is proposed, authorised, used and cancelled', async () => {
  const harness = await startHarness();
  const { call } = await connectMcpClient(harness, { wait: 0 });
  const expires_at = new Date(Date.now() + 60 * MINUTE_MS).toISOString();
  const { mission_id, status } = await call('mission_propose', {
    title: 'Tidy',
    expires_at,
    capabilities: [],
  });
  expect(status).toBe('awaiting_authorisation');
  const { missions } = harness.workspace;
  missions.authoriseMission(mission_id, missions.getDetail(mission_id).review.review_digest);
  expect((await call('mission_wait', { mission_id })).status).toBe('active');

  const { execution_id } = await call('agent_plan_prepare', { title: 'Plan', steps: ['One'], mission_id });
  expect(harness.workspace.actions.get(execution_id).mission_id).toBe(mission_id);
  expect((await call('mission_cancel', { mission_id })).status).toBe('cancelled');
});

test("the official filesystem server's write tool runs only after the click", async () => {
  const harness = await startHarness();
  const { root, askForWrites } = await gateFilesystem(harness);
  const { client, call } = await connectMcpClient(harness);
  const path = join(root, 'a.txt');
  const callWriteFile = () => call('mcp_files_write_file', { path, content: 'Hello' });
  expect((await callWriteFile()).error.code).toBe('unknown_tool');

  askForWrites();
  expect((await client.listTools()).tools.filter(({ name }) => name.startsWith('mcp_'))).toHaveLength(1);
  const written = callWriteFile();
  const { id } = await waitForPendingAction(harness);
  expect(existsSync(path)).toBe(false);
  harness.clickApprove(id);
  expect(await written).toMatchObject({
    status: 'completed',
    content: [{ text: expect.stringContaining('Successfully wrote') }, {}],
  });
  expect(readFileSync(path, 'utf8')).toBe('Hello');
  expect((await harness.getChain(id)).payload.arguments).toEqual({ path, content: 'Hello' });
});

test.each([
  ['{"record":7300000000000000123}', /record.*send it as a string/],
  ['{"record":7300000000000000124}', /record.*send it as a string/],
  ['{"title":"a","title":"b"}', /title is given twice/],
  ['{"title":"ok \\ud83d"}', /title holds a lone surrogate/],
])('%s is refused in the raw text, and the next call works', async (toolArguments, expectedError) => {
  const harness = await startHarness();
  const [input, output] = [new PassThrough(), new PassThrough({ objectMode: true })];
  await createServer(harness, 5).connect(new StrictStdio(input, output));
  const formatLine = (id: number, text: string) =>
    `{"jsonrpc":"2.0","id":${id},"method":"tools/call","params":{"name":"agent_plan_prepare","arguments":${text}}}\r\n`;
  const bytes = Buffer.from(formatLine(1, toolArguments) + formatLine(2, '{"title":"Café","steps":["One"]}'));
  const insideCharacter = bytes.indexOf('é') + 1;
  input.write(bytes.subarray(0, insideCharacter));
  input.write(bytes.subarray(insideCharacter));

  const [refused, next] = (await output.take(2).toArray()).map((reply) => JSON.parse(reply));
  expect(refused).toMatchObject({ id: 1, error: { message: expect.stringMatching(expectedError) } });
  expect(harness.workspace.actions.get(next.result.structuredContent.execution_id).title).toContain('Café');
});

test('a write that is repeated after another runs again, and one that is only reissued says so first', async () => {
  const harness = await startHarness();
  const { root, askForWrites } = await gateFilesystem(harness);
  askForWrites();
  const path = join(root, 'notes.txt');
  const { call } = await connectMcpClient(harness, { wait: 0 });
  for (const content of ['A', 'B', 'A']) {
    const { execution_id, status } = await call('mcp_files_write_file', { path, content });
    expect(status).toBe('awaiting_approval');
    await harness.approveAndWait(execution_id);
    expect(readFileSync(path, 'utf8')).toBe(content);
  }
  const { content } = await call('mcp_files_write_file', { path, content: 'A' });
  expect(content[0].text).toContain('nothing ran again');

  await call('mcp_files_write_file', { path, content: 'C' });
  expect((await call('mcp_files_write_file', { path, content: 'A' })).status).toBe('awaiting_approval');
});

test('emails that were proposed side by side are each joined', async () => {
  const { harness } = await startWithMail();
  const { call } = await connectMcpClient(harness, { wait: 0 });
  const sendBoth = async () => [
    (await call('email_send_external', QUOTE)).execution_id,
    (await call('email_send_external', { ...QUOTE, subject: 'Terms' })).execution_id,
  ];
  const ids = await sendBoth();
  await harness.approveAndWait(...ids);
  expect(await sendBoth()).toEqual(ids);
});

test('a reissued mission joins the one that awaits authorisation', async () => {
  const harness = await startHarness();
  const { call } = await connectMcpClient(harness, { wait: 0 });
  const mission = { title: 'Plan', expires_at: '2099-01-01T00:00:00Z', capabilities: [] };
  const proposeMission = async (change = {}) =>
    (await call('mission_propose', { ...mission, ...change })).mission_id;
  const first = await proposeMission();
  expect([await proposeMission(), await proposeMission({ title: 'Other' })]).toEqual([
    first,
    expect.not.stringContaining(first),
  ]);
});

test('a tool whose schema lies elsewhere keeps its own argument named reason', async () => {
  const input_schema = {
    $ref: '#/$defs/ban',
    $defs: { ban: { properties: { reason: { type: 'string' } } } },
  };
  const [ban] = createCapabilityTools([{ id: 'mcp.chat.ban', approval: 'ask', input_schema }], 46);
  const propose = vi.fn(async () => ({ execution: { capability: 'mcp.chat.ban' }, warnings: [] }));
  await ban.run(
    { reason: 'Spam', idempotency_key: 'k' },
    { client: { propose }, waitForResult: (_, sendRequest) => sendRequest({}) },
  );
  expect(propose.mock.calls[0][0]).toEqual({
    capability: 'mcp.chat.ban',
    input: { reason: 'Spam' },
    idempotency_key: 'k',
  });
});
