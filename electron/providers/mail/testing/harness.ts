import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { startPracticeMail } from '../../../../practice/mail/index.ts';
import type { ActionDetail } from '../../../../shared/actions/action.ts';
import type { EmailPayload } from '../../../../shared/providers/mail/capabilities.ts';
import type { MailSettings } from '../../../../shared/providers/mail/settings.ts';
import { startHarness } from '../../../workspace/testing/harness.ts';

export const SEND = 'email.send.external';
export const DRAFT = 'gmail.draft.create';
export const QUOTE = { to: 'dana@client.example', subject: 'Quote 118', body: 'A 15% discount.\n' };

async function startServers(password?: string) {
  const directory = mkdtempSync(join(tmpdir(), 'mail-'));
  const servers = await startPracticeMail({ dir: directory, password });
  onTestFinished(async () => {
    await servers.close();
    rmSync(directory, { recursive: true });
  });
  return servers;
}

/** A whole workspace, connected to mail servers of its own. */
export async function startMailHarness(overrides: Partial<MailSettings> = {}, password?: string) {
  const servers = await startServers(password);
  const app = await startHarness();
  const settings = { ...servers.settings, save_sent: false, ...overrides };
  await app.workspace.providers.mail.connect(settings);

  const getDetail = (id: string) =>
    app.workspace.gate.getDetail(id) as ActionDetail & { payload: EmailPayload };
  /** Proposes, and gives what the window would show. */
  const proposeEmail = async (input = {}, capability = SEND, extra = {}) => {
    const { execution } = await app.proposeAction(capability, { ...QUOTE, ...input }, extra);
    return getDetail(execution.execution_id);
  };
  const sendEmail = async (input = {}, capability = SEND) => {
    const { id } = await proposeEmail(input, capability);
    await app.approveAndWait(id);
    const action = getDetail(id);
    return { ...action, result: action.authority?.receipt?.result };
  };
  return { app, servers, settings, proposeEmail, sendEmail };
}
