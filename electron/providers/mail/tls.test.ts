import { execFileSync, fork } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { connect } from 'node:net';
import { join } from 'node:path';
import { createServer } from 'node:tls';
import { SMTPServer } from 'smtp-server';
import { expect, onTestFinished, test } from 'vitest';
import { startPracticeMail } from '../../../practice/mail/index.ts';
import { createTemporaryHome } from '../../custody/testing/vault.ts';
import { createApiClient } from '../../workspace/testing/harness.ts';
import { lacksFeatures } from '../../../shared/testing/system-features.ts';

/** Node reads extra certificates only as it starts, so the workspace runs in a process of its own. */
const APP = join(import.meta.dirname, '../../workspace/testing/approving-app.ts');

async function listenOnLoopback(server) {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  return server.address().port;
}

test.skipIf(lacksFeatures('openssl')).each(['tls', 'starttls'])(
  'mail is sent over %s, and a draft saved over TLS, with a trusted certificate',
  async (security) => {
    const directory = createTemporaryHome();
    const [keyFile, certFile] = [join(directory, 'key.pem'), join(directory, 'cert.pem')];
    const request =
      'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=mail -addext subjectAltName=IP:127.0.0.1';
    execFileSync('openssl', [...request.split(' '), '-keyout', keyFile, '-out', certFile], {
      stdio: 'ignore',
    });
    const pair = { key: readFileSync(keyFile), cert: readFileSync(certFile) };

    const encrypted = [];
    const smtp = new SMTPServer({
      ...pair,
      secure: security === 'tls',
      onAuth: ({ username }, _session, done) => done(null, { user: username }),
      onData: (message, { secure }, done) =>
        message.resume().on('end', () => (encrypted.push(secure), done())),
    }).on('error', () => {});
    const mail = await startPracticeMail({ dir: join(directory, 'mail') });
    onTestFinished(() => mail.close());
    const imap = createServer(pair, (client) => {
      const plain = connect(mail.settings.imap.port, '127.0.0.1').on('error', () => client.destroy());
      client
        .on('error', () => plain.destroy())
        .pipe(plain)
        .pipe(client);
    });
    const settings = {
      ...mail.settings,
      smtp: { host: '127.0.0.1', port: await listenOnLoopback(smtp.server), security },
      imap: { host: '127.0.0.1', port: await listenOnLoopback(imap), security: 'tls' },
    };

    const env = { ...process.env, NODE_EXTRA_CA_CERTS: certFile };
    const app = fork(APP, [directory, JSON.stringify(settings)], { execArgv: [], env });
    onTestFinished(() => void app.kill('SIGKILL'));
    const [{ socket, token }] = await once(app, 'message');
    const agent = createApiClient(socket, token);
    for (const capability of ['email.send.external', 'gmail.draft.create']) {
      const { execution } = await agent.proposeAction(capability, {
        to: ['dana@client.example'],
        subject: 'Quote',
        body: '4,200',
      });
      expect((await agent.waitForAction(execution.execution_id)).execution.status).toBe('completed');
    }
    expect(encrypted).toEqual([true]);
    expect(mail.folders.Drafts.listUids()).toHaveLength(1);
  },
);
