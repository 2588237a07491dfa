import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import type { Server, Socket } from 'node:net';
import { join } from 'node:path';
import { z } from 'zod';
import type { MailSettings } from '../../shared/providers/mail/settings.ts';
import { createDefaultFaults, type Behaviour, type MailFaults } from './faults.ts';
import { openFolder } from './folder.ts';
import { createImapServer, type Folders } from './imap.ts';
import { PRACTICE_ADDRESS, sampleInbox } from './samples.ts';
import { createSmtpServer, type Accepted } from './smtp.ts';

export { mailSamples } from './samples.ts';

export interface PracticeMail {
  /** For `workspace.providers.mail.connect`. Any user name is let in with this password. */
  readonly settings: MailSettings;
  /** One `.eml` file for each message that SMTP accepted, exactly as it was sent. */
  readonly mail_dir: string;
  /** The IMAP folders. */
  readonly folders: Folders;
  /** What SMTP has accepted since this start, with envelopes. */
  readonly accepted: readonly Accepted[];
  readonly faults: MailFaults;
  /** Resolves once a reply is being held. */
  waitForHeldReply(): Promise<void>;
  /** Clears every fault, and sends the replies that were held. */
  releaseReplies(): void;
  close(): Promise<void>;
}

/** Kept between starts: a changed port or password would send pending actions back for review. */
const identitySchema = z.object({ smtp: z.int(), imap: z.int(), password: z.string() });
type Identity = z.infer<typeof identitySchema>;

/** Starts an SMTP and an IMAP server on loopback, which keep everything under `dir`. */
export async function startPracticeMail(options: {
  readonly dir: string;
  readonly password?: string;
}): Promise<PracticeMail> {
  const { dir: directory } = options;
  const outbox = openFolder(directory, 'outbox');
  const folders = {
    INBOX: openFolder(directory, 'inbox'),
    Drafts: openFolder(directory, 'drafts'),
    Sent: openFolder(directory, 'sent'),
  };
  if (folders.INBOX.listUids().length === 0) for (const message of sampleInbox) folders.INBOX.add(message);

  const identityFile = join(directory, 'servers.json');
  const last = readIdentity(identityFile);
  const password = options.password ?? last.password;
  const { waitForHeldReply, releaseReplies, ...behaviour } = createBehaviour(password);
  const accepted: Accepted[] = [];
  const smtpServer = createSmtpServer(behaviour, (message) => {
    outbox.add(message.source);
    accepted.push(message);
  });
  const smtp = await listenOnLoopback(smtpServer, last.smtp);
  const imap = await listenOnLoopback(createImapServer(behaviour, folders), last.imap);
  writeIdentity(identityFile, { smtp: smtp.port, imap: imap.port, password });

  return {
    settings: {
      address: PRACTICE_ADDRESS,
      name: 'Sam Rivera',
      aliases: ['sales@practice.example'],
      username: PRACTICE_ADDRESS,
      password,
      smtp: { host: '127.0.0.1', port: smtp.port, security: 'none' },
      imap: { host: '127.0.0.1', port: imap.port, security: 'none' },
      save_sent: true,
    },
    mail_dir: outbox.path,
    folders,
    accepted,
    faults: behaviour.faults,
    waitForHeldReply,
    releaseReplies,
    async close() {
      await Promise.all([smtp.close(), imap.close()]);
    },
  };
}

function createBehaviour(
  password: string,
): Behaviour & { waitForHeldReply: () => Promise<void>; releaseReplies: () => void } {
  const faults = createDefaultFaults();
  const replies: (() => void)[] = [];
  const holdEvents = new EventTarget();
  return {
    faults,
    acceptsPassword: (candidate) => candidate === password && !faults.refuseLogin,
    dispatchReply(reply, closeConnection) {
      if (faults.drop === 'after_body') return closeConnection();
      if (!faults.holdReply) return reply();
      replies.push(reply);
      holdEvents.dispatchEvent(new Event('held'));
    },
    async waitForHeldReply() {
      if (replies.length === 0) await once(holdEvents, 'held');
    },
    releaseReplies() {
      Object.assign(faults, createDefaultFaults());
      for (const reply of replies.splice(0)) reply();
    },
  };
}

function readIdentity(file: string): Identity {
  if (!existsSync(file)) return { smtp: 0, imap: 0, password: randomUUID() };
  return identitySchema.parse(JSON.parse(readFileSync(file, 'utf8')));
}

function writeIdentity(file: string, identity: Identity): void {
  writeFileSync(`${file}.part`, JSON.stringify(identity), { mode: 0o600, flush: true });
  renameSync(`${file}.part`, file);
}

/** Listens on `preferredPort`, or on an ephemeral port if that is in use. */
async function listenOnLoopback(
  server: Server,
  preferredPort: number,
): Promise<{ port: number; close(): Promise<void> }> {
  const sockets = new Set<Socket>();
  server.on('connection', (socket) => {
    sockets.add(socket);
    socket.on('close', () => sockets.delete(socket));
  });
  const bindPort = (port: number): Promise<unknown> => once(server.listen(port, '127.0.0.1'), 'listening');
  await bindPort(preferredPort).catch(() => bindPort(0));

  return {
    port: z.object({ port: z.int() }).parse(server.address()).port,
    close: () =>
      new Promise((resolve) => {
        server.close(() => resolve());
        for (const socket of sockets) socket.destroy();
      }),
  };
}
