import { execFileSync } from 'node:child_process';
import {
  mkdirSync,
  mkdtempSync,
  realpathSync,
  rmSync,
  symlinkSync,
  truncateSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { simpleParser } from 'mailparser';
import { afterAll, expect, test } from 'vitest';
import { DRAFT, QUOTE, SEND, startMailHarness } from '../electron/providers/mail/testing/harness.ts';
import { lacksFeatures } from '../shared/testing/system-features.ts';
import { formatIsoTimestamp, HOUR_MS } from '../shared/time.ts';
import { readFileAttachments } from './file-attachments.ts';
import { createAgentEnv } from './testing/agent.ts';
import { runCli } from './testing/cli.ts';

const root = realpathSync(mkdtempSync(join(tmpdir(), 'attachments-')));
const project = join(root, 'project');
mkdirSync(project);
afterAll(() => rmSync(root, { recursive: true }));

const BYTES = Buffer.from([0xef, 0xbb, 0xbf, 0, 0xff, 0x0d, 0x0a]);
function createFile(...segments) {
  writeFileSync(join(...segments), BYTES);
  return join(...segments);
}
const readPaths = (...paths) =>
  readFileAttachments(SEND, { ...QUOTE, attachments: paths.map((path) => ({ path })) });

test('the CLI attaches files byte for byte, and the review says where each came from', async () => {
  const { app, servers } = await startMailHarness();
  const paths = [createFile(root, 'outside.bin'), createFile(project, 'Angebot für Jörg.bin')];
  const input = JSON.stringify({
    ...QUOTE,
    attachments: [{ path: '../outside.bin', filename: 'terms.bin' }],
  });
  const { stdout } = await runCli(['propose', SEND, '--attach', 'Angebot für Jörg.bin', input, '--json'], {
    env: createAgentEnv(app),
    cwd: project,
  });
  const { execution, warnings } = JSON.parse(stdout);
  expect(execution.input.attachments.map(({ path }) => path)).toEqual(paths);
  expect(warnings).toMatchObject([
    { code: 'file_outside_project', message: expect.stringContaining(paths[0]) },
  ]);
  expect(app.workspace.gate.getInput(execution.execution_id).attachments[0].path).toBe(paths[0]);
  await app.approveAndWait(execution.execution_id);
  const { attachments } = await simpleParser(servers.accepted[0].source);
  expect(attachments).toMatchObject([
    { filename: 'terms.bin', content: BYTES },
    { filename: 'Angebot für Jörg.bin', content: BYTES },
  ]);
});

test('the app does not read a path', async () => {
  const { proposeEmail } = await startMailHarness();
  const attachments = [{ path: createFile(project, 'a.bin'), filename: 'a.bin' }];
  await expect(proposeEmail({ attachments })).rejects.toMatchObject({ code: 'invalid_input' });
});

test.skipIf(lacksFeatures('symbolic links'))(
  'a link to a secret file is flagged, and asks in a mission',
  async () => {
    const { app } = await startMailHarness();
    const { missions } = app.workspace;
    symlinkSync(createFile(root, 'id_ed25519'), join(project, 'notes.txt'));
    const { mission } = await app.requestOk('POST', '/v1/missions', {
      title: 'Drafts',
      expires_at: formatIsoTimestamp(app.now() + HOUR_MS),
      capabilities: [{ capability: DRAFT, approval: 'standing', bounds: { recipients: '*' } }],
    });
    const { mission_id } = mission;
    missions.authoriseMission(mission_id, missions.getDetail(mission_id).review.review_digest);
    const { execution, warnings } = await app.proposeAction(
      DRAFT,
      await readPaths(join(project, 'notes.txt')),
      { mission_id },
    );
    expect(execution.status).toBe('awaiting_approval');
    expect(warnings).toMatchObject([{ code: 'secret_file_sent', level: 'danger' }]);
  },
);

test('refuses a directory, a missing file, a path with content, and files that are too large together', async () => {
  const path = createFile(project, 'large.bin');
  for (const attachment of [
    { path: project },
    { path: join(project, 'absent') },
    { path, content_base64: 'QQ==' },
  ])
    await expect(readFileAttachments(SEND, { attachments: [attachment] })).rejects.toMatchObject({
      code: 'invalid_input',
    });
  truncateSync(path, 17 * 2 ** 20);
  await expect(readPaths(path, path)).rejects.toMatchObject({ code: 'too_large' });
});

test.skipIf(lacksFeatures('a POSIX shell'))('refuses a FIFO without waiting for a writer', async () => {
  execFileSync('mkfifo', [join(project, 'pipe')]);
  await expect(readPaths(join(project, 'pipe'))).rejects.toMatchObject({ code: 'invalid_input' });
});

test('leaves the input of another capability as it is', async () => {
  const input = { attachments: [{ path: createFile(project, 'b.bin') }] };
  expect(await readFileAttachments('mcp.crm.upload', input)).toBe(input);
});
