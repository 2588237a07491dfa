/**
 * `node electron/workspace/testing/make-fixture.ts DIRECTORY` saves a small workspace, its backup and its export.
 * Run it once for each release that changes a stored format, and never touch the directories of earlier ones.
 */
import { createWriteStream, mkdirSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { startPracticeGitHub } from '../../../practice/github/index.ts';
import { startPracticeMail } from '../../../practice/mail/index.ts';
import { proposeSamplePush } from '../../../practice/push-sample.ts';
import { exportRequestSchema } from '../../../shared/export/request.ts';
import { DAY_MS, formatIsoTimestamp } from '../../../shared/time.ts';
import { startApi } from '../../api/server.ts';
import { createTemporaryHome } from '../../custody/testing/vault.ts';
import { startExport } from '../../export/export.ts';
import { MemoryKeychain } from '../../keys/testing/memory-keychain.ts';
import { Lifecycle } from '../lifecycle.ts';

const PASSPHRASE = 'a throwaway fixture passphrase';
const STORED_FILES = new Set(['countersign.db', 'keys.json', 'workspace.json']);
const [outputDirectory] = process.argv.slice(2);
const home = resolve(outputDirectory, 'workspace');
mkdirSync(outputDirectory, { recursive: true });

const mail = await startPracticeMail({ dir: createTemporaryHome() });
const github = await startPracticeGitHub({ dir: createTemporaryHome() });
const lifecycle = new Lifecycle({ home, practice: false, keychain: new MemoryKeychain(), log() {} });
await lifecycle.start();
await lifecycle.createWorkspace(PASSPHRASE);
const workspace = lifecycle.getWorkspace();
const { gate, missions, history, vault } = workspace;
await workspace.providers.mail.connect(mail.settings);
await workspace.providers.github.connect(github.settings);
const { token } = workspace.agents.createAgent('Fixture agent', {
  capabilities: ['*'],
  repositories: ['*'],
  audit: true,
});
const caller = workspace.authenticateToken(token);

async function proposeAction(capability, input, { click = false, ...rest } = {}) {
  const action = await gate.proposeAction(caller, { capability, input, ...rest });
  if (click) gate.approveActions([action]);
  await gate.waitUntilIdle();
  return action.id;
}
const attachments = [{ filename: 'terms.txt', content_base64: btoa('Net 30') }];
const proposeEmail = (subject, rest) =>
  proposeAction(
    'email.send.external',
    { to: ['dana@client.example'], subject, body: 'Grüße, 4,200.', attachments },
    rest,
  );

gate.outcomes.recordManualOutcome(
  await proposeEmail('Sent', { click: true, idempotency_key: 'sent' }),
  'responded',
  'By telephone',
);
gate.rejectActions([await proposeEmail('Rejected')], 'Wrong figure');
await lifecycle.getVault().rotateKey();
mail.faults.drop = 'after_body';
await proposeEmail('Unknown', { click: true });
await proposeEmail('Pending');
await proposeAction('agent.plan.prepare', { title: 'Renewals', steps: ['List them'] });
await proposeAction('bank.transfer', {}).catch(() => null);

const { repository } = github;
const mission_id = missions.proposeMission(caller, {
  title: 'Docs',
  expires_at: formatIsoTimestamp(Date.now() + DAY_MS),
  capabilities: [
    {
      capability: 'github.branch.create',
      approval: 'standing',
      bounds: { repository, branches: ['docs/*'] },
    },
  ],
  limits: { writes: 2 },
});
missions.authoriseMission(mission_id, missions.getDetail(mission_id).review.review_digest);
await proposeAction(
  'github.branch.create',
  { repository, branch: 'docs/intro', base: 'main' },
  { mission_id },
);

const [rule_id] = workspace.rules.editor.saveRules(
  {
    rules: [{ effect: 'allow', capability: 'git.ref.push', bounds: { repository, branches: ['agent/**'] } }],
  },
  'editor',
);
const api = await startApi({ home, getWorkspace: () => workspace, log() {} });
await proposeSamplePush({ socket: api.socket, token }, github);
await gate.waitUntilIdle();
await api.close();
const secondAddress = 'billing@practice.example';
await workspace.providers.mail.connect({
  ...mail.settings,
  address: secondAddress,
  username: secondAddress,
  aliases: [],
});

const { chunks } = await startExport(workspace, exportRequestSchema.parse({}), {
  by: 'principal',
  signal: new AbortController().signal,
});
await pipeline(chunks, createWriteStream(join(outputDirectory, 'export.jsonl')));
const actions = (await history.getPage({})).actions.map(({ id, status, title }) => ({ id, status, title }));
const expected = {
  passphrase: PASSPHRASE,
  saved_at: formatIsoTimestamp(Date.now()),
  token,
  mission_id,
  rule_id,
  mail_accounts: [mail.settings.address, secondAddress],
  actions,
};
writeFileSync(join(outputDirectory, 'expected.json'), `${JSON.stringify(expected, null, 2)}\n`);
writeFileSync(join(outputDirectory, 'keys.json'), `${JSON.stringify(vault.signer.getManifest(), null, 2)}\n`);
await lifecycle.backUpWorkspace(join(outputDirectory, 'workspace.backup'), PASSPHRASE);
await Promise.all([lifecycle.close(), mail.close(), github.close()]);
// The rest is recreated on demand, like the git cache.
for (const name of readdirSync(home))
  if (!STORED_FILES.has(name)) rmSync(join(home, name), { recursive: true });
process.exit();
