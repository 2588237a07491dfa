/** `KILLS=200` runs more. The moments are real ones, so no seed replays them. */
import { fork } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished, test } from 'vitest';
import { startPracticeMail } from '../../practice/mail/index.ts';
import { verifyChain } from '../../shared/verify/chain.ts';
import { createTemporaryHome } from '../custody/testing/vault.ts';
import { createApiClient } from './testing/harness.ts';

const KILLS = Number(process.env.KILLS ?? 6);
const SENDERS = 4;

const createEmail = (subject: string) => ({
  to: ['dana@client.example'],
  subject,
  body: 'The figure is 4,200.',
});

test(
  `${KILLS} real kills while mail is being sent violate no invariant`,
  { timeout: 60_000 + KILLS * 10_000 },
  async () => {
    const directory = createTemporaryHome();
    const mail = await startPracticeMail({ dir: join(directory, 'mail') });
    onTestFinished(() => mail.close());
    const settings = JSON.stringify({ ...mail.settings, save_sent: false });
    let token;
    async function startApp() {
      const child = fork(join(import.meta.dirname, 'testing/approving-app.ts'), [directory, settings], {
        execArgv: [],
      });
      onTestFinished(() => void child.kill('SIGKILL'));
      const [ready] = await once(child, 'message');
      expect(ready.hold).toBeNull();
      token ??= ready.token;
      child.send('approve');
      return { child, agent: createApiClient(ready.socket, token) };
    }

    /** By subject, which is also the idempotency key: the last answer, or null while none has come. */
    const answersBySubject = new Map();
    async function sendEmail(agent, subject) {
      const before = answersBySubject.get(subject) ?? null;
      answersBySubject.set(subject, before);
      const first = await agent.proposeAction('email.send.external', createEmail(subject), {
        idempotency_key: subject,
      });
      if (before) expect(first.execution.execution_id).toBe(before.execution.execution_id);
      if (before?.receipt) expect(first.receipt).toEqual(before.receipt);
      answersBySubject.set(subject, first);
      answersBySubject.set(subject, await agent.waitForAction(first.execution.execution_id));
    }
    const listUnfinished = () =>
      [...answersBySubject]
        .filter(([, answer]) => !answer || answer.interruption)
        .map(([subject]) => subject);

    for (let kill = 0; kill < KILLS; kill += 1) {
      const { child, agent } = await startApp();
      const repeats = listUnfinished();
      const sent = mail.accepted.length;
      const senders = Array.from({ length: SENDERS }, async () => {
        for (;;) await sendEmail(agent, repeats.pop() ?? `Quote ${answersBySubject.size}`);
      });
      const stopped = Promise.allSettled(senders);
      // Half of the kills wait until mail is flowing; the rest fall from the start of the first proposal.
      await Promise.race([
        stopped,
        expect
          .poll(() => kill % 2 === 1 || mail.accepted.length > sent, { timeout: 30_000, interval: 5 })
          .toBe(true),
      ]);
      await sleep(Math.random() * 300);
      child.kill('SIGKILL');
      await once(child, 'exit');
      for (const { reason } of await stopped) expect(reason.code, reason.message).toMatch(/^E[A-Z]+$/);
    }

    const { agent } = await startApp();
    for (const subject of answersBySubject.keys()) await sendEmail(agent, subject);
    const keys = await agent.requestOk('GET', '/v1/keys');
    const arrived = mail.accepted.map(({ source }) => /^Subject: (.*)\r$/m.exec(source.toString())[1]);
    const statuses = {};
    for (const [subject, { execution, receipt }] of answersBySubject) {
      const copies = arrived.filter((one) => one === subject);
      statuses[execution.status] = (statuses[execution.status] ?? 0) + 1;
      expect(copies.length, subject).toBeLessThanOrEqual(1);
      if (execution.status === 'outcome_unknown') {
        expect(receipt).toBeUndefined();
        await expect(agent.proposeAction('email.send.external', createEmail(subject))).rejects.toMatchObject({
          code: 'outcome_unknown',
        });
      } else {
        expect([execution.status, copies.length], subject).toEqual(['completed', 1]);
        expect(verifyChain(await agent.getChain(execution.execution_id), keys).problems).toEqual([]);
      }
    }
    expect(arrived.filter((subject) => !answersBySubject.has(subject))).toEqual([]);
    expect(statuses.completed).toBeGreaterThan(0);
    console.log(`${KILLS} kills, ${mail.accepted.length} messages: ${JSON.stringify(statuses)}`);
  },
);
