/** A search through the gate, from proposal to receipt, against the same search on an open IMAP connection. */
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { ImapFlow, SearchObject } from 'imapflow';
import { openTestVault } from '../electron/custody/testing/vault.ts';
import { DOVECOT_SKIP_REASON, startDovecot } from '../electron/providers/mail/testing/dovecot.ts';
import { openWorkspace, type Workspace } from '../electron/workspace/workspace.ts';
import { startPracticeMail } from '../practice/mail/index.ts';
import type { JsonObject } from '../shared/json.ts';
import { DEFAULT_SEARCH_LIMIT, type SearchOutput } from '../shared/providers/mail/reading.ts';
import { createMaxRatioLine, type Line } from './line.ts';
import { measureInterleaved } from './timing.ts';

const MESSAGE_COUNT = 50_000;
const CUSTOMER_COUNT = 1000;
const USER = 'sam';
const PASSWORD = 'bench';
const BODY = 'We have read the terms, and would like to talk about the number of seats.\r\n'.repeat(25);

/** Each customer wrote 50 messages, whose text names a project of that customer's. */
function fillMaildir(directory: string): void {
  for (let index = 0; index < MESSAGE_COUNT; index += 1) {
    const customer = index % CUSTOMER_COUNT;
    const timeMs = Date.UTC(2025, 0) + index * 600_000;
    const lines = [
      `From: Customer ${customer} <buyer@customer${customer}.example>`,
      'To: sam@practice.example',
      `Subject: Renewal ${index}`,
      `Date: ${new Date(timeMs).toUTCString()}`,
      `Message-ID: <${index}@customer${customer}.example>`,
      '',
      `${BODY}This is about project${customer}x.`,
    ];
    writeFileSync(join(directory, 'cur', `${timeMs / 1000}.${index}.bench:2,`), `${lines.join('\r\n')}\r\n`);
  }
}

function checkResultCount(count: number): void {
  if (count !== DEFAULT_SEARCH_LIMIT) throw new Error(`The search returned ${count} messages`);
}

/** The least that lists the same results: one SEARCH of the open mailbox, and the envelopes of the newest hits. */
async function searchDirectly(client: ImapFlow, criteria: SearchObject): Promise<void> {
  const uids = (await client.search(criteria, { uid: true })) || [];
  const newest = uids.slice(-DEFAULT_SEARCH_LIMIT);
  checkResultCount((await client.fetchAll(newest, { envelope: true }, { uid: true })).length);
}

async function measureSearches(workspace: Workspace, client: ImapFlow): Promise<Line[]> {
  const grants = { capabilities: [], repositories: [], audit: false, read_mail: [{ account: '*' }] };
  const caller = workspace.authenticateToken(workspace.agents.createAgent('Bench', grants).token);
  async function searchThroughGate(input: JsonObject): Promise<void> {
    const { id } = await workspace.gate.proposeAction(caller, { capability: 'email.message.search', input });
    const { execution } = await workspace.gate.waitForAnswer(id, 120_000);
    checkResultCount((execution.result_preview as SearchOutput | undefined)?.messages.length ?? 0);
  }
  const getSender = (round: number): string => `buyer@customer${round}.example`;

  // Builds the server's index and header cache, and opens the app's connection. No round repeats a search.
  await client.mailboxOpen('INBOX', { readOnly: true });
  await searchDirectly(client, { from: getSender(CUSTOMER_COUNT - 1) });
  await searchThroughGate({ from: getSender(CUSTOMER_COUNT - 1) });
  const bySender = await measureInterleaved(
    15,
    (round) => searchThroughGate({ from: getSender(round) }),
    (round) => searchDirectly(client, { from: getSender(round) }),
  );
  const byText = await measureInterleaved(
    3,
    (round) => searchThroughGate({ query: `project${round + 100}x` }),
    (round) => searchDirectly(client, { text: `project${round + 100}x` }),
  );
  return Object.entries({ sender: bySender, text: byText }).map(([kind, times]) =>
    createMaxRatioLine(2, { name: `A search by ${kind} in 50,000 messages, against bare IMAP`, ...times }),
  );
}

export default async function runBenchmark(): Promise<Line[]> {
  if (DOVECOT_SKIP_REASON) {
    console.error(`The mail search benchmark is skipped: ${DOVECOT_SKIP_REASON}.`);
    return [];
  }
  const home = mkdtempSync(join(tmpdir(), 'countersign-bench-'));
  const dovecot = await startDovecot(PASSWORD);
  const smtp = await startPracticeMail({ dir: join(home, 'smtp'), password: PASSWORD });
  const workspace = openWorkspace(await openTestVault({ home }), { log: console.error, timers: false });
  try {
    await workspace.providers.mail.connect({ ...smtp.settings, username: USER, imap: dovecot.server });
    await dovecot.fetchMessages(USER, 'INBOX');
    fillMaildir(dovecot.getMaildirPath(USER));
    return await dovecot.runAsUser(USER, (client) => measureSearches(workspace, client));
  } finally {
    await workspace.close();
    await Promise.all([smtp.close(), dovecot.close()]);
    rmSync(home, { recursive: true });
  }
}
