import { ImapFlow, type ImapFlowError, type ListResponse, type SearchObject } from 'imapflow';
import { MailRefusal } from '../../../shared/providers/mail/errors.ts';
import { findTcpProxy, getTlsOptions } from '../../network/route.ts';
import type { Account } from './account.ts';
import { LoginRejectedError, withLogin, type LoginCredential } from './login.ts';
import { extractMessageIds } from './message-id.ts';
import { CONNECT_TIMEOUT_MS, describeConnectionError, type ServerLimits } from './server.ts';

const SOCKET_TIMEOUT_MS = 60_000;
/** How many of a folder's newest messages are read when its server cannot search by header. */
const MAX_SCANNED_MESSAGES = 5000;
const MESSAGE_ID_HEADERS = ['message-id', 'x-microsoft-original-message-id'];

/** The connections on which a header search has found a message that is known to exist. */
const verifiedSearchClients = new WeakSet<ImapFlow>();

/** Runs `operation` on a connection of its own. A failure to connect or log in is a `Refusal`. */
export function withImap<T>(
  account: Account,
  operation: (client: ImapFlow) => Promise<T>,
  signal?: AbortSignal,
): Promise<T> {
  return withLogin(account, operation, (credential, run) => runSession(account, credential, run, signal));
}

async function runSession<T>(
  account: Account,
  credential: LoginCredential,
  operation: (client: ImapFlow) => Promise<T>,
  signal?: AbortSignal,
): Promise<T> {
  const { imap: server, username } = account;
  if (!server) throw new MailRefusal('imap_not_connected', 'The mail account has no IMAP server.');
  const client = new ImapFlow({
    host: server.host,
    port: server.port,
    secure: server.security === 'tls',
    doSTARTTLS: server.security === 'starttls',
    auth: { user: username, ...credential },
    tls: server.security === 'none' ? {} : await getTlsOptions(),
    proxy: (await findTcpProxy(server)) ?? undefined,
    logger: false,
    disableAutoIdle: true,
    connectionTimeout: CONNECT_TIMEOUT_MS,
    greetingTimeout: CONNECT_TIMEOUT_MS,
    socketTimeout: SOCKET_TIMEOUT_MS,
  });
  // The command under way rejects with the same error.
  client.on('error', () => {});
  const closeClient = (): void => client.close();
  signal?.throwIfAborted();
  signal?.addEventListener('abort', closeClient);
  try {
    await client.connect().catch((error: ImapFlowError) => {
      const reply = `${error.serverResponseCode ?? ''} ${error.responseText ?? error.message}`;
      const problem = describeConnectionError(
        'IMAP',
        server,
        error,
        error.authenticationFailed ? reply : null,
        'accessToken' in credential,
      );
      throw new (error.authenticationFailed ? LoginRejectedError : MailRefusal)('imap_failed', problem);
    });
    return await operation(client);
  } finally {
    signal?.removeEventListener('abort', closeClient);
    closeClient();
  }
}

/** RFC 7889. */
export function getAppendLimits({ capabilities }: ImapFlow): ServerLimits {
  const limit = capabilities.get('APPENDLIMIT');
  return { maxMessageBytes: (typeof limit === 'number' && limit) || Infinity, acceptsUtf8Addresses: true };
}

/** The folder that the server marks for this use or, where it marks none, that has one of the usual names. */
export async function findSpecialFolder(client: ImapFlow, use: '\\Drafts' | '\\Sent'): Promise<string> {
  const folder = (await client.list()).find(({ specialUse }) => specialUse === use);
  if (folder) return folder.path;
  throw new MailRefusal(
    'no_folder',
    `The mailbox has no ${use.slice(1)} folder. Create one in a mail program.`,
  );
}

/** Every folder but Drafts, since rules and people file mail anywhere. Gmail's "All Mail" covers all of its labels. */
export async function listMailFolders(client: ImapFlow): Promise<ListResponse[]> {
  const folders = (await client.list()).filter(
    ({ flags, specialUse }) =>
      !flags.has('\\Noselect') && !flags.has('\\NonExistent') && specialUse !== '\\Drafts',
  );
  const labelled =
    client.capabilities.has('X-GM-EXT-1') && folders.some(({ specialUse }) => specialUse === '\\All');
  return labelled
    ? folders.filter(({ specialUse = '' }) => ['\\All', '\\Junk', '\\Trash', '\\Sent'].includes(specialUse))
    : folders;
}

/** Opens a folder read-only and searches it. A search that the server refuses throws, and is never reported as an empty result. */
export async function searchFolder(client: ImapFlow, path: string, query: SearchObject): Promise<number[]> {
  await client.mailboxOpen(path, { readOnly: true });
  const uids = await client.search(query, { uid: true });
  if (!uids) throw new MailRefusal('imap_failed', 'The IMAP server refused to search a folder.');
  return uids;
}

/** For `catch`: null for a folder that the server lists but will not open, as with a shared or damaged one. */
export function ignoreUnopenableFolder(error: ImapFlowError): null {
  if (error.responseStatus === 'NO') return null;
  throw error;
}

export interface MessageLookup {
  readonly uid: number | null;
  /** False if only the newest messages of the folder could be compared, so a null `uid` proves nothing. */
  readonly isExhaustive: boolean;
}

function searchMessageId(client: ImapFlow, id: string): Promise<number[] | false | undefined> {
  return client.search({ header: { 'message-id': id } }, { uid: true });
}

/** Some servers answer every header search with no hits, so the newest message is searched for as a control. */
async function verifyHeaderSearch(client: ImapFlow, messageCount: number): Promise<boolean> {
  if (verifiedSearchClients.has(client)) return true;
  const newest = await client.fetchOne(String(messageCount), { headers: ['message-id'] });
  const [id] = extractMessageIds(newest ? newest.headers?.toString() : undefined);
  const uids = id && (await searchMessageId(client, id));
  if (uids && uids.length > 0) verifiedSearchClients.add(client);
  return verifiedSearchClients.has(client);
}

/**
 * A server's search ignores case and matches part of a header, so each hit is compared exactly. If the server refuses
 * or ignores the search, the folder's newest messages are compared instead.
 */
export async function findByMessageId(client: ImapFlow, path: string, id: string): Promise<MessageLookup> {
  const { exists } = await client.mailboxOpen(path, { readOnly: true });
  const hits = await searchMessageId(client, id);
  const useHits = hits && (hits.length > 0 || exists === 0 || (await verifyHeaderSearch(client, exists)));
  const candidateCount = useHits ? hits.length : exists;
  if (candidateCount === 0) return { uid: null, isExhaustive: true };
  const query = { uid: true, headers: MESSAGE_ID_HEADERS };
  const candidates = await (useHits
    ? client.fetchAll(hits.slice(-MAX_SCANNED_MESSAGES), query, { uid: true })
    : client.fetchAll(`${Math.max(exists - MAX_SCANNED_MESSAGES + 1, 1)}:*`, query));
  return {
    uid: candidates.find(({ headers }) => extractMessageIds(headers?.toString()).includes(id))?.uid ?? null,
    isExhaustive: candidateCount <= MAX_SCANNED_MESSAGES,
  };
}
