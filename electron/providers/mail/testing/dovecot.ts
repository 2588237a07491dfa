import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, chownSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { connect, createServer, type AddressInfo } from 'node:net';
import { tmpdir, userInfo } from 'node:os';
import { delimiter, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { ImapFlow } from 'imapflow';

const env = { PATH: [process.env['PATH'], '/usr/sbin'].join(delimiter) };
const version = spawnSync('dovecot', ['--version'], { env, encoding: 'utf8' }).stdout;

/** Why the tests that need Dovecot are skipped, or false. On Linux `npm test` installs it, so there they always run. */
export const DOVECOT_SKIP_REASON = process.platform !== 'linux' && !version && 'Dovecot is not installed';

/** Dovecot 2.4 renamed these settings, and refuses a file that does not begin with its version. */
function getVersionedSettings(password: string, uid: number, gid: number, mailDirectory: string) {
  if (version.startsWith('2.3'))
    return `
    disable_plaintext_auth = no
    mail_location = maildir:~/Maildir
    passdb {
      driver = static
      args = password=${password}
    }
    userdb {
      driver = static
      args = uid=${uid} gid=${gid} home=${mailDirectory}/%n
    }`;
  return `dovecot_config_version = 2.4.0
    dovecot_storage_version = 2.4.0
    auth_allow_cleartext = yes
    mail_driver = maildir
    mail_path = ~/Maildir
    passdb static {
      password = ${password}
    }
    userdb static {
      fields {
        uid = ${uid}
        gid = ${gid}
        home = ${mailDirectory}/%{user | username}
      }
    }`;
}

function createOAuthSettings(directory: string, tokenInfoUrl: string) {
  // A trusted network has no delay after a rejected token.
  const mechanisms = 'auth_mechanisms = plain xoauth2\n login_trusted_networks = 127.0.0.1';
  const settings = `introspection_mode = auth
    introspection_url = ${tokenInfoUrl}
    username_attribute = email`;
  if (!version.startsWith('2.3')) return `${mechanisms}\n oauth2 {\n ${settings}\n }`;
  writeFileSync(join(directory, 'oauth2.conf'), `${settings}\n`);
  return `${mechanisms}
    passdb {
      driver = oauth2
      mechanisms = xoauth2
      args = ${directory}/oauth2.conf
    }`;
}

const queryUserId = (flag: string, user: string) =>
  execFileSync('id', [flag, user], { encoding: 'utf8' }).trim();

/** Dovecot will not keep mail as root, and an ordinary user can neither change user nor chroot. */
function createConfiguration(directory: string, port: number, password: string, tokenInfoUrl?: string) {
  const currentUser = userInfo();
  const owner = currentUser.uid === 0 ? 'nobody' : currentUser.username;
  const [uid, gid] = [Number(queryUserId('-u', owner)), Number(queryUserId('-g', owner))];
  mkdirSync(join(directory, 'mail'));
  chownSync(join(directory, 'mail'), uid, gid);
  const unprivileged = `
    default_internal_user = ${owner}
    default_internal_group = ${queryUserId('-gn', owner)}
    default_login_user = ${owner}`;
  return `${getVersionedSettings(password, uid, gid, `${directory}/mail`)}
    ${tokenInfoUrl ? createOAuthSettings(directory, tokenInfoUrl) : ''}
    ${currentUser.uid === 0 ? '' : unprivileged}
    base_dir = ${directory}/run
    state_dir = ${directory}/state
    log_path = /dev/null
    protocols = imap
    listen = 127.0.0.1
    ssl = no
    auth_failure_delay = 0
    first_valid_uid = 1
    mail_fsync = never
    namespace inbox {
      inbox = yes
      mailbox Entwürfe {
        auto = create
        special_use = \\Drafts
      }
      mailbox Sent {
        auto = create
        special_use = \\Sent
      }
      mailbox Clients {
        auto = create
      }
    }
    service anvil {
      chroot =
    }
    service imap-login {
      chroot =
      inet_listener imap {
        port = ${port}
      }
    }
  `;
}

async function findFreePort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  await once(server.close(), 'close');
  return port;
}

function isListening(port: number) {
  const socket = connect(port, '127.0.0.1');
  return once(socket, 'connect')
    .then(
      () => true,
      () => false,
    )
    .finally(() => socket.destroy());
}

/**
 * A real Dovecot on loopback. Any user name is let in with `password`, and gets a mailbox of its own with the
 * folders INBOX, Sent, Clients and Entwürfe, which is its Drafts. With `tokenInfoUrl` it also accepts the access tokens
 * for which that URL gives the user's `email`.
 */
export async function startDovecot(password: string, tokenInfoUrl?: string) {
  const directory = mkdtempSync(join(tmpdir(), 'dovecot-'));
  chmodSync(directory, 0o755);
  const port = await findFreePort();
  writeFileSync(
    join(directory, 'dovecot.conf'),
    createConfiguration(directory, port, password, tokenInfoUrl),
  );
  const child = spawn('dovecot', ['-F', '-c', join(directory, 'dovecot.conf')], {
    env,
    stdio: ['ignore', 'ignore', 'pipe'],
  });
  let stderrText = '';
  child.stderr.on('data', (text) => (stderrText += text));
  await once(child, 'spawn').catch(() => {
    throw new Error('Dovecot is not installed. On Debian its package is dovecot-imapd.');
  });
  const exited = once(child, 'exit');
  while (!(await isListening(port))) {
    if (child.exitCode !== null) throw new Error(`Dovecot did not start: ${stderrText}`);
    await sleep(20);
  }

  async function runAsUser<T>(user: string, operation: (client: ImapFlow) => Promise<T>) {
    const client = new ImapFlow({
      host: '127.0.0.1',
      port,
      secure: false,
      auth: { user, pass: password },
      logger: false,
    });
    await client.connect();
    return operation(client).finally(() => client.logout());
  }

  return {
    server: { host: '127.0.0.1', port, security: 'none' as const },
    runAsUser,
    /** It exists once `user` has logged in. */
    getMaildirPath: (user: string) => join(directory, 'mail', user, 'Maildir'),
    deliverMessages: (user: string, messages: (string | Buffer)[], folder = 'INBOX', received?: Date) =>
      runAsUser(user, async (client) => {
        for (const message of messages) await client.append(folder, message, [], received);
      }),
    fetchMessages: (user: string, folder: string) =>
      runAsUser(user, async (client) => {
        const { exists } = await client.mailboxOpen(folder, { readOnly: true });
        return exists === 0 ? [] : client.fetchAll('1:*', { source: true, flags: true });
      }),
    /** Leaves a folder listed, but impossible to open until the function returned is called. */
    lockFolder(user: string, folder: string) {
      const path = join(directory, 'mail', user, 'Maildir', `.${folder}`);
      chmodSync(path, 0);
      return () => chmodSync(path, 0o700);
    },
    async close() {
      child.kill();
      await exited;
      rmSync(directory, { recursive: true, force: true, maxRetries: 5 });
    },
  };
}
