import { once } from 'node:events';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import * as z from 'zod';
import { startPracticeMail } from '../../practice/mail/index.ts';
import { digestBytes } from '../../shared/protocol/digest.ts';
import { DAY_MS, formatIsoTimestamp } from '../../shared/time.ts';
import { LogReader } from '../custody/log-reader.ts';
import { createTemporaryHome } from '../custody/testing/vault.ts';
import { startGitHubHarness } from '../providers/github/testing/harness.ts';
import { findInFiles } from './testing/scan-files.ts';

const markers: string[] = [];

function createMarker(): string {
  markers.push(`marker${markers.length}x`);
  return markers.at(-1)!;
}

/** A value of a JSON schema's shape, with a different marker in each string. */
function fillSchema(schema) {
  const { type, properties = {}, items = {}, anyOf } = schema;
  if (anyOf) return fillSchema(anyOf[0]);
  if (type === 'array') return [fillSchema(items)];
  if (type === 'integer' || type === 'boolean') return type === 'integer' ? 1 : false;
  if (type !== 'object') return schema.const ?? schema.enum?.[0] ?? createMarker();
  if (!schema.properties) return { [createMarker()]: createMarker() };
  return Object.fromEntries(Object.entries(properties).map(([name, member]) => [name, fillSchema(member)]));
}

async function servePage(text: string): Promise<string> {
  const server = createServer((_request, response) =>
    response.setHeader('content-type', 'text/plain').end(text),
  );
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}`;
}

test('no field of any capability, mission or setting is readable in any file of the workspace', async () => {
  const mark = createMarker;
  const { app, github } = await startGitHubHarness();
  const { workspace } = app;
  const { gate, actions } = workspace;
  const mail = await startPracticeMail({ dir: createTemporaryHome() });
  onTestFinished(() => mail.close());
  await workspace.providers.mail.connect(mail.settings);
  workspace.providers.host.declareCapability({ id: 'billing.refund', label: mark(), approval: 'ask' });
  await workspace.providers.mcp.add('crm', {
    kind: 'stdio',
    command: process.execPath,
    args: [join(import.meta.dirname, '../providers/mcp/testing/crm-server.js'), mark()],
    settings: [
      { name: 'CRM_DIR', value: createTemporaryHome(), secret: false },
      { name: 'CRM_KEY', value: mark(), secret: false },
    ],
  });
  for (const { name, offered } of workspace.providers.mcp.listServers()[0].tools)
    workspace.providers.mcp.setTool('crm', name, { approval: 'ask', read_only: false }, offered);
  const agent = app.pairAgent(mark());

  async function proposeAction(capability: string, input): Promise<string> {
    const { execution } = await agent.proposeAction(capability, input, {
      reason: mark(),
      idempotency_key: mark(),
    });
    return execution.execution_id;
  }
  async function completeAction(capability: string, input) {
    const id = await proposeAction(capability, input);
    if (actions.get(id)!.status === 'awaiting_approval') app.clickApprove(id);
    if (!workspace.registry.requireProvider(capability).execute) {
      gate.claimAction(id);
      gate.reportResult(id, { status: 'completed', output: { stdout: mark() } });
    }
    await gate.waitUntilIdle();
    expect(actions.get(id)!.status, capability).toBe('completed');
    gate.outcomes.recordManualOutcome(id, 'responded', mark());
    return actions.get(id)!.authority!.receipt!.result;
  }

  const createAddress = () => ({ address: `${mark()}@${mark()}.example`, name: mark() });
  const createEmail = () => ({
    to: [createAddress()],
    cc: [createAddress()],
    bcc: [createAddress()],
    subject: mark(),
    body: mark(),
    html: `<p>${mark()}</p>`,
    attachments: [{ filename: `${mark()}.txt`, content_base64: btoa(mark()) }],
  });
  await completeAction('email.send.external', createEmail());
  await completeAction('gmail.draft.create', createEmail());
  gate.rejectActions([await proposeAction('email.send.external', createEmail())], mark());
  await gate.editAction(await proposeAction('email.send.external', createEmail()), createEmail());
  const unreported = await proposeAction('host.command.run', { command: mark(), cwd: mark() });
  app.clickApprove(unreported);
  gate.claimAction(unreported);
  gate.reportResult(unreported, { status: 'outcome_unknown', message: mark() });
  gate.reconciler.recordFinding(unreported, true, mark());

  const { repository } = github;
  const [branch, path] = [mark(), `${mark()}.md`];
  github.git.commitFiles('main', { [path]: mark() });
  await completeAction('github.content.read', { repository, path });
  await completeAction('github.branch.create', { repository, branch, base: 'main' });
  const { commit_sha } = await completeAction('github.content.write', {
    repository,
    branch,
    message: mark(),
    files: [{ path, content: mark() }],
  });
  const { number } = await completeAction('github.pull_request.create', {
    repository,
    head: branch,
    base: 'main',
    title: mark(),
    body: mark(),
  });
  await completeAction('github.pull_request.read', { repository, number });
  await proposeAction('github.pull_request.merge', { repository, number, expected_head_sha: commit_sha });

  const [before, after] = [mark(), mark()];
  await completeAction('host.file.edit', { path: `/${mark()}`, before, after });
  await completeAction('host.command.run', {
    command: `echo ${mark()}`,
    cwd: `/${mark()}`,
    options: { note: mark() },
  });
  await completeAction('host.tool.call', {
    tool: mark(),
    arguments: { [mark()]: mark() },
    cwd: `/${mark()}`,
  });
  await completeAction('billing.refund', { [mark()]: mark() });
  await completeAction('mcp.crm.remove_lead', { lead: mark() });
  await completeAction('agent.plan.prepare', { title: mark(), steps: [mark()] });
  await completeAction('mission.task.update.local', {
    task_id: mark(),
    status: mark(),
    title: mark(),
    note: mark(),
  });
  const origin = await servePage(mark());
  workspace.providers.web.allowHost(origin, { private: true });
  await completeAction('browser.research.read', { url: `${origin}/${mark()}?q=${mark()}` });

  // Every field of every capability, those above and any other. Most of these proposals are refused.
  for (const { capability } of workspace.registry.listProviders()) {
    const input = fillSchema(z.toJSONSchema(capability.input, { io: 'input', unrepresentable: 'any' }));
    await agent.sendRequest('POST', '/v1/actions', { capability: capability.id, input, reason: mark() });
  }
  await agent.sendRequest('POST', '/v1/actions', {
    capability: mark(),
    input: { text: mark() },
    mission_id: mark(),
  });

  const { missions } = workspace;
  const missionId = missions.proposeMission(workspace.authenticateToken(agent.token), {
    title: mark(),
    reason: mark(),
    expires_at: formatIsoTimestamp(app.now() + DAY_MS),
    capabilities: [
      {
        capability: 'github.branch.create',
        approval: 'standing',
        bounds: { repository, branches: [`${mark()}/*`] },
      },
    ],
    limits: { writes: 1 },
  });
  missions.authoriseMission(missionId, missions.getDetail(missionId).review.review_digest);
  workspace.providers.web.allowHost(`${mark()}.example`, { private: false });

  await gate.waitUntilIdle();
  await agent.requestOk('POST', '/v1/exports', {});
  const ids = await workspace.history.findIds({});
  expect(await workspace.history.findIds({ text: branch })).not.toEqual([]);

  // A digest in the clear would confirm a guess at short content.
  const digests = [before, after].map((text) => digestBytes(text));
  for (const action of ids.map((id) => actions.get(id)!))
    digests.push(action.request_hash, action.input_hash);
  for (const action of ids.map((id) => actions.get(id)!))
    if (action.authority) digests.push(action.fingerprint);
  const hashes = digests.map((digest) => Buffer.from(digest.slice('sha256:'.length), 'hex'));
  for (const { nodes } of new LogReader(workspace.vault.db).iterateRows(0, 10_000))
    hashes.push(Buffer.from(nodes.subarray(0, 32)));
  const needles = [
    ...markers,
    ...markers.map((marker) => btoa(marker)),
    ...hashes,
    ...hashes.map((hash) => hash.toString('hex')),
  ];

  expect(markers.length).toBeGreaterThan(200);
  expect(findInFiles(app.home, [ids[0]])).toEqual([ids[0]]);
  expect(findInFiles(app.home, needles)).toEqual([]);
  expect(markers.filter((marker) => JSON.stringify(app.logged).includes(marker))).toEqual([]);
  await app.restartWorkspace({ between: () => expect(findInFiles(app.home, needles)).toEqual([]) });
});
