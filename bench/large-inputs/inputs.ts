/** The largest input of each kind that the documented limits allow. */
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import MailComposer from 'nodemailer/lib/mail-composer';
import type { App } from '../../e2e/support/app.ts';
import { createAgentGit } from '../../electron/providers/git/testing/agent-git.ts';
import { runGit, startHttpBackend } from '../../electron/providers/git/testing/http-backend.ts';
import type { JsonObject } from '../../shared/json.ts';
import { LIMITS } from '../../shared/limits.ts';
import { RESULT_JSON } from '../../shared/protocol/json-size.ts';
import { SERVER_LIMITS } from '../../shared/providers/mcp/servers.ts';
import { WEB_LIMITS } from '../../shared/providers/web/capabilities.ts';
import { createHtml, createRows, createSource, joinLines, VALUES_PER_ROW } from './content.ts';

const ATTACHMENT_BYTES = 25_000_000;
const BODY_CHARACTERS = 2_000_000;
const GITHUB_FILE_BYTES = 25 * 2 ** 20;
const ANALYSED_COMMAND_CHARACTERS = 100_000;
const PUSH_COMMIT_COUNT = 10_000;
/** Left for the members around the large one. */
const ENVELOPE_SIZE = 1000;
const POLL_INTERVAL_MS = 100;

/** Does the setup, which is not measured. The result takes the input from its proposal to its receipt. */
type PrepareInput = (
  app: App,
  cleanup: DisposableStack,
) => Promise<() => Promise<void>> | (() => Promise<void>);

/** The result stays in the page, since Playwright would transfer it through the main process. */
async function loadDetail({ page }: App, id: string): Promise<void> {
  const isLoaded = await page.evaluate(
    `countersign.call('actions.detail', ${JSON.stringify({ id })}).then((reply) => reply.ok)`,
  );
  if (!isLoaded) throw new Error(`The detail of ${id} did not load`);
}

/** The window selects the only pending action, and loads its preview by itself. */
async function approveAction(app: App, id: string, input_hash: string): Promise<void> {
  await app.page
    .getByRole('button', { name: /^Approve/ })
    .first()
    .waitFor();
  await app.callChannel('actions.approve', { actions: [{ id, input_hash }] });
}

/** A search first indexes every new action. */
async function openInHistory(app: App, id: string): Promise<void> {
  await loadDetail(app, id);
  await app.callChannel('history.page', { filter: { text: id } });
}

function prepareAction(app: App, capability: string, input: JsonObject): () => Promise<void> {
  return async () => {
    const {
      execution_id: id,
      input_hash,
      status,
    } = (await app.api.proposeAction(capability, input)).execution;
    if (status === 'awaiting_approval') await approveAction(app, id, input_hash);
    if (capability.startsWith('host.')) {
      await app.api.claim(id);
      await app.api.report(id, { status: 'completed' });
    }
    const { receipt, message } = await app.api.waitForAction(id);
    if (!receipt) throw new Error(`${capability} got no receipt: ${message}`);
    await openInHistory(app, id);
  };
}

function prepareEmail(app: App, fields: JsonObject): () => Promise<void> {
  return prepareAction(app, 'email.send.external', {
    to: 'dana@client.example',
    subject: 'Figures',
    ...fields,
  });
}

function prepareCommand(app: App, command: string): () => Promise<void> {
  return prepareAction(app, 'host.command.run', { command, cwd: join(app.home, '..') });
}

function prepareFileEdit(app: App, before: string | null, after: string): () => Promise<void> {
  return prepareAction(app, 'host.file.edit', { path: join(app.home, '../labels.ts'), before, after });
}

function prepareGithubWrite(app: App, files: JsonObject[]): () => Promise<void> {
  const { repository } = app.github;
  return prepareAction(app, 'github.content.write', { repository, branch: 'work', message: 'Update', files });
}

async function prepareMcpCall(app: App, toolArguments: JsonObject): Promise<() => Promise<void>> {
  const name = 'large';
  if ((await app.callChannel('servers.list', undefined)).length === 0) {
    const args = [join(import.meta.dirname, 'mcp-server.js')];
    await app.callChannel('servers.add', {
      name,
      launch: { kind: 'stdio', command: process.execPath, args, settings: [] },
    });
    const [server] = await app.callChannel('servers.list', undefined);
    await app.callChannel('servers.set-tool', {
      name,
      tool: 'get',
      offered: server?.tools[0]?.offered ?? null,
      choice: { approval: 'ask', read_only: false },
      internal: null,
    });
  }
  return prepareAction(app, `mcp.${name}.get`, toolArguments);
}

const prepareMailRead: PrepareInput = async (app) => {
  const messageId = '<large@client.example>';
  const source = await new MailComposer({
    from: 'dana@client.example',
    to: app.mail.settings.address,
    subject: 'Figures',
    messageId,
    html: createHtml(BODY_CHARACTERS),
    attachments: [{ filename: 'data.bin', content: randomBytes(ATTACHMENT_BYTES) }],
  })
    .compile()
    .build();
  app.mail.folders.INBOX.add(source);
  for (const { id, grants } of await app.callChannel('agents.list', undefined))
    await app.callChannel('agents.set-grants', { id, grants: { ...grants, read_mail: [{ account: '*' }] } });
  return prepareAction(app, 'email.message.read', { message_id: messageId });
};

const prepareWebRead: PrepareInput = async (app, cleanup) => {
  const page = Buffer.from(createHtml(WEB_LIMITS.pageBytes)).subarray(0, WEB_LIMITS.pageBytes);
  const server = createServer((_request, response) =>
    response.writeHead(200, { 'content-type': 'text/html; charset=utf-8' }).end(page),
  );
  await once(server.listen(0, '127.0.0.1'), 'listening');
  cleanup.defer(() => server.close().closeAllConnections());
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/`;
  await app.callChannel('web.allow', { host: url, private: true });
  return prepareAction(app, 'browser.research.read', { url });
};

function formatCommit(ref: string, index: number): string {
  const content = `export const version = ${index};\n`;
  return `commit refs/heads/${ref}\ncommitter Author <author@example.com> ${1.8e9 + index} +0000\ndata 6\nChange\nM 100644 inline src/m${index % 100}/file-${index}.ts\ndata ${content.length}\n${content}\n`;
}

/** Each commit adds one file, so the push has as many paths as commits. */
const preparePush: PrepareInput = async (app, cleanup) => {
  const directory = join(app.home, '..');
  const server = await startHttpBackend(join(directory, 'server'));
  cleanup.defer(() => server.close());
  const remote = server.createRepository('team/app');
  const checkout = join(directory, 'checkout');
  runGit(directory, ['init', '--quiet', '--template=', '--initial-branch=main', checkout]);
  const commits = Array.from({ length: PUSH_COMMIT_COUNT }, (_, index) => formatCommit('work', index + 1));
  runGit(
    checkout,
    ['fast-import', '--quiet'],
    `${formatCommit('main', 0)}reset refs/heads/work\nfrom refs/heads/main\n\n${commits.join('')}`,
  );
  runGit(checkout, ['push', '--quiet', remote.directory, 'main']);
  await app.callChannel('git.connect', server.settings);
  const startGit = createAgentGit(directory, { home: app.home, token: app.practice.token });
  return async () => {
    const pushed = startGit(checkout, ['push', '--quiet', `countersign::${remote.url}`, 'work']);
    let action;
    while (!action && !(await Promise.race([pushed, sleep(POLL_INTERVAL_MS)])))
      [action] = await app.callChannel('actions.inbox', undefined);
    if (action) await approveAction(app, action.id, action.input_hash);
    const { code, output } = await pushed;
    if (code !== 0 || !action) throw new Error(`The push failed, or needed no approval: ${output}`);
    await openInHistory(app, action.id);
  };
};

export const LARGE_INPUTS: Record<string, PrepareInput> = {
  'mail-attachment': (app) =>
    prepareEmail(app, {
      body: 'Attached.',
      attachments: [
        { filename: 'data.bin', content_base64: randomBytes(ATTACHMENT_BYTES).toString('base64') },
      ],
    }),
  'mail-text-attachment': (app) =>
    prepareEmail(app, {
      body: 'Attached.',
      attachments: [{ filename: 'labels.txt', content_base64: btoa(createSource(ATTACHMENT_BYTES)) }],
    }),
  'mail-body': (app) =>
    prepareEmail(app, { body: createSource(BODY_CHARACTERS), html: createHtml(BODY_CHARACTERS) }),
  'mail-read': prepareMailRead,
  'github-file': (app) => {
    app.github.git.commitFiles('work', { 'labels.ts': createSource(GITHUB_FILE_BYTES) });
    return prepareGithubWrite(app, [{ path: 'labels.ts', content: createSource(GITHUB_FILE_BYTES, 1) }]);
  },
  'github-files': (app) => {
    app.github.git.commitFiles('work', { 'README.md': 'Labels\n' });
    const files = Array.from({ length: 500 }, (_, index) => ({
      path: `src/${index}.ts`,
      content: createSource(50_000, index),
    }));
    return prepareGithubWrite(app, files);
  },
  'file-write': (app) => prepareFileEdit(app, null, createSource(LIMITS.fileEditCharacters, 2)),
  'file-edit': (app) =>
    prepareFileEdit(
      app,
      createSource(LIMITS.fileEditCharacters, 3),
      createSource(LIMITS.fileEditCharacters, 4),
    ),
  'command-longest': (app) =>
    prepareCommand(
      app,
      `cat > labels.ts <<'END'\n${createSource(LIMITS.commandCharacters - ENVELOPE_SIZE)}END`,
    ),
  'command-analysed': (app) =>
    prepareCommand(
      app,
      joinLines(ANALYSED_COMMAND_CHARACTERS, (index) => `cp ${`src/${index}.ts `.repeat(18)}backup/\n`),
    ),
  'command-nested': (app) => {
    const depth = Math.floor(ANALYSED_COMMAND_CHARACTERS / 'make $()'.length);
    return prepareCommand(app, `${'make $('.repeat(depth)}${')'.repeat(depth)}`);
  },
  'mcp-arguments-string': (app) =>
    prepareMcpCall(app, { text: createSource(LIMITS.argumentCharacters - ENVELOPE_SIZE) }),
  'mcp-arguments-values': (app) =>
    prepareMcpCall(app, { items: createRows((LIMITS.jsonValues - ENVELOPE_SIZE) / VALUES_PER_ROW) }),
  // JSON escapes add 5% to this text.
  'mcp-result-string': (app) =>
    prepareMcpCall(app, { characters: Math.floor(SERVER_LIMITS.resultBytes * 0.95) }),
  'mcp-result-values': (app) =>
    prepareMcpCall(app, { rows: (RESULT_JSON.values - ENVELOPE_SIZE) / VALUES_PER_ROW }),
  'web-page': prepareWebRead,
  'git-push': preparePush,
};
