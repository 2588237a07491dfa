/**
 * As much of IMAP4rev1 (RFC 3501) as the app uses: log in, list, examine, append, and search and fetch.
 * It keeps no flags and gives no body structure. The app's IMAP code is tested against Dovecot.
 */
import { createServer, type Server, type Socket } from 'node:net';
import type { Behaviour } from './faults.ts';
import type { Folder, StoredMessage } from './folder.ts';

export type Folders = Readonly<Record<'INBOX' | 'Drafts' | 'Sent', Folder>>;

function listCapabilities({ faults: { maxMessageBytes } }: Behaviour): string {
  return `IMAP4rev1 SPECIAL-USE UIDPLUS${maxMessageBytes ? ` APPENDLIMIT=${maxMessageBytes}` : ''}`;
}

interface Session {
  readonly socket: Socket;
  readonly behaviour: Behaviour;
  readonly folders: Folders;
  loggedIn: boolean;
  selected: Folder | undefined;
}

export function createImapServer(behaviour: Behaviour, folders: Folders): Server {
  return createServer({ noDelay: true }, (socket) => {
    const session: Session = { socket, behaviour, folders, loggedIn: false, selected: undefined };
    socket.on('error', () => {});
    socket.write(`* OK [CAPABILITY ${listCapabilities(behaviour)}] Practice mailbox\r\n`);
    readCommands(session);
  });
}

/** Splits the input into command lines, each with the one literal that may end it. */
function readCommands(session: Session): void {
  const { socket } = session;
  let chunks: Buffer[] = [];
  let length = 0;
  let awaited: { line: string; size: number } | null = null;

  socket.on('data', (chunk: Buffer) => {
    chunks.push(chunk);
    length += chunk.length;
    while (length >= (awaited?.size ?? 0) + 2) {
      const input = Buffer.concat(chunks);
      const end = awaited?.size ?? input.indexOf('\r\n');
      if (end < 0) return;
      chunks = [input.subarray(end + 2)];
      length -= end + 2;

      const piece = input.subarray(0, end);
      const line = awaited?.line ?? piece.toString();
      const size = awaited ? undefined : /\{(\d+)\}$/.exec(line)?.[1];
      awaited = size === undefined ? null : { line, size: Number(size) };
      if (!awaited) runCommand(session, line, piece);
      else if (session.behaviour.faults.drop === 'before_body') socket.destroy();
      else socket.write('+ Go on\r\n');
    }
  });
}

function runCommand(session: Session, line: string, literal: Buffer): void {
  const words = (line.match(/"(?:\\.|[^"\\])*"|[^\s()]+/g) ?? []).map((word) =>
    word.startsWith('"') ? word.slice(1, -1).replaceAll(/\\(.)/g, '$1') : word,
  );
  const [tag, command = '', ...args] = words.filter((word, index) => index !== 1 || word !== 'UID');
  const sendStatus = (status: string): void => void session.socket.write(`${tag} ${status}\r\n`);

  if (command === 'APPEND' && session.loggedIn) appendMessage(session, args, literal, sendStatus);
  else if (command === 'FETCH' && session.behaviour.faults.drop === 'fetch') session.socket.destroy();
  else sendStatus(respondToCommand(session, command, args, words[1] === 'UID'));
}

function findFolder({ folders }: Session, name: string | undefined): Folder | undefined {
  return Object.entries(folders).find(([known]) => known === name)?.[1];
}

function appendMessage(
  session: Session,
  [name]: string[],
  source: Buffer,
  sendStatus: (status: string) => void,
): void {
  const folder = findFolder(session, name);
  if (!folder || session.behaviour.faults.refuseMessage) return sendStatus('NO Message refused');
  const uid = folder.add(source);
  session.behaviour.dispatchReply(
    () => sendStatus(`OK [APPENDUID 1 ${uid}] Stored`),
    () => session.socket.destroy(),
  );
}

/** Writes a command's untagged replies, and returns its status. */
function respondToCommand(session: Session, command: string, args: string[], byUid: boolean): string {
  const { refuseLogin, headerSearch } = session.behaviour.faults;
  const sendUntagged = (text: string): void => void session.socket.write(`* ${text}\r\n`);
  if (command === 'LOGIN') {
    session.loggedIn = session.behaviour.acceptsPassword(args[1]);
    if (typeof refuseLogin === 'string') return `NO ${refuseLogin}`;
    return session.loggedIn ? 'OK Logged in' : 'NO [AUTHENTICATIONFAILED] Wrong user name or password';
  }
  if (!session.loggedIn && command !== 'CAPABILITY' && command !== 'LOGOUT') return 'NO Log in first';

  switch (command) {
    case 'CAPABILITY':
      sendUntagged(`CAPABILITY ${listCapabilities(session.behaviour)}`);
      break;
    case 'LOGOUT':
      sendUntagged('BYE Goodbye');
      break;
    case 'LIST':
    case 'LSUB':
      if (args[1] === '') sendUntagged(`${command} (\\Noselect) "/" ""`);
      for (const name of Object.keys(session.folders).filter((known) => [known, '*'].includes(args[1] ?? '')))
        sendUntagged(`${command} (${name === 'INBOX' ? '' : `\\${name}`}) "/" ${name}`);
      break;
    case 'EXAMINE':
      session.selected = findFolder(session, args[0]);
      if (!session.selected) return 'NO No such folder';
      sendUntagged(`${session.selected.listUids().length} EXISTS`);
      sendUntagged('OK [UIDVALIDITY 1] Valid');
      sendUntagged(`OK [UIDNEXT ${session.selected.getNextUid()}] Next`);
      return 'OK [READ-ONLY] Done';
    case 'SEARCH': {
      const fault = args.includes('HEADER') ? headerSearch : null;
      if (fault === 'refuse') return 'NO [CANNOT] Header search is not supported';
      sendUntagged(
        [
          'SEARCH',
          ...(fault === 'match_none' ? [] : searchMessages(listMessages(session), fault ? [] : args)),
        ].join(' '),
      );
      break;
    }
    case 'FETCH':
      for (const [index, message] of listMessages(session).entries())
        if (isInSequenceSet(byUid ? message.uid : index + 1, args[0] ?? ''))
          session.socket.write(createFetchReply(index + 1, message, args));
      break;
    case 'NOOP':
      break;
    default:
      return 'BAD The practice mailbox does not know this command';
  }
  return 'OK Done';
}

function listMessages({ selected }: Session): StoredMessage[] {
  return selected?.listUids().map((uid) => selected.readMessage(uid)) ?? [];
}

function getHeaderBytes({ source }: StoredMessage): Buffer {
  return source.subarray(0, source.indexOf('\r\n\r\n') + 4);
}

function listHeaderFields(message: StoredMessage): string[] {
  return getHeaderBytes(message)
    .toString()
    .split(/\r\n(?![ \t])/);
}

function selectHeaders(message: StoredMessage, names: readonly string[]): Buffer {
  const fields = listHeaderFields(message).filter((field) =>
    names.includes(field.split(':')[0]?.toLowerCase() ?? ''),
  );
  return Buffer.from([...fields, '', ''].join('\r\n'));
}

/** Honours `HEADER name text`. Every message passes any other criterion. */
function searchMessages(messages: StoredMessage[], args: string[]): number[] {
  const headerIndex = args.indexOf('HEADER');
  const [name = '', text = ''] =
    headerIndex < 0 ? [] : args.slice(headerIndex + 1).map((word) => word.toLowerCase());
  const matchesHeader = (message: StoredMessage): boolean =>
    listHeaderFields(message)
      .map((field) => field.toLowerCase())
      .some((field) => field.startsWith(name) && field.includes(text));
  return messages.filter(matchesHeader).map(({ uid }) => uid);
}

function isInSequenceSet(id: number, set: string): boolean {
  return set.split(',').some((range) => {
    const [first, last = first] = range.split(':');
    return id >= Number(first) && (last === '*' || id <= Number(last));
  });
}

function createFetchReply(sequence: number, message: StoredMessage, args: string[]): Buffer {
  const [, day, month, year, time] = message.received.toUTCString().split(' ');
  const names = /BODY\.PEEK\[HEADER\.FIELDS (.*?) \]/.exec(args.join(' '))?.[1]?.toLowerCase().split(' ');
  const [section, whole] = names ? ['HEADER', selectHeaders(message, names)] : ['', message.source];
  const [, start, length] = /<(\d+)\.(\d+)>/.exec(args.join(' ')) ?? [];
  const bytes = start ? whole.subarray(Number(start), Number(start) + Number(length)) : whole;
  const origin = start ? `<${start}>` : '';
  const items = `UID ${message.uid} INTERNALDATE "${day}-${month}-${year} ${time} +0000"`;
  return Buffer.concat([
    Buffer.from(`* ${sequence} FETCH (${items} BODY[${section}]${origin} {${bytes.length}}\r\n`),
    bytes,
    Buffer.from(')\r\n'),
  ]);
}
