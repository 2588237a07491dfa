import type { Server } from 'node:net';
import { buffer } from 'node:stream/consumers';
import { SMTPServer, type SMTPServerSession } from 'smtp-server';
import type { Behaviour } from './faults.ts';

export interface Accepted {
  /** The envelope. */
  readonly from: string;
  readonly to: readonly string[];
  readonly source: Buffer;
}

function createSmtpError(responseCode: number, message: string): Error {
  return Object.assign(new Error(message), { responseCode });
}

/** A real SMTP server that keeps what it accepts and delivers nothing. */
export function createSmtpServer(behaviour: Behaviour, storeMessage: (message: Accepted) => void): Server {
  const { faults } = behaviour;
  const closeConnection = (session: SMTPServerSession): void => {
    for (const connection of smtp.connections) if (connection.id === session.id) connection.close();
  };

  const smtp = new SMTPServer({
    name: 'practice.example',
    disabledCommands: ['STARTTLS'],
    allowInsecureAuth: true,
    disableReverseLookup: true,
    socketTimeout: 10 * 60_000,
    onConnect(_session, done) {
      Object.assign(smtp.options, {
        size: faults.maxMessageBytes ?? undefined,
        hideSMTPUTF8: faults.hideSmtpUtf8,
      });
      done();
    },
    onAuth({ username, password }, _session, done) {
      if (behaviour.acceptsPassword(password)) return done(null, { user: username });
      const reply =
        typeof faults.refuseLogin === 'string' ? faults.refuseLogin : '535 Wrong user name or password';
      done(createSmtpError(Number.parseInt(reply), reply.slice(4)));
    },
    onRcptTo({ address }, session, done) {
      if (faults.drop === 'before_body') closeConnection(session);
      else done(faults.refuseRecipients.includes(address) ? createSmtpError(550, 'No such user here') : null);
    },
    onData(stream, session, done) {
      const { mailFrom, rcptTo } = session.envelope;
      const acceptMessage = (source: Buffer): void => {
        if (faults.refuseMessage) return done(createSmtpError(554, 'Message refused'));
        storeMessage({
          from: mailFrom ? mailFrom.address : '',
          to: rcptTo.map(({ address }) => address),
          source,
        });
        behaviour.dispatchReply(
          () => done(null, 'Accepted for practice'),
          () => closeConnection(session),
        );
      };
      buffer(stream).then(acceptMessage).catch(done);
    },
  });
  // Connection resets are expected, since the app may be killed during a session.
  smtp.on('error', () => {});
  return smtp.server;
}
