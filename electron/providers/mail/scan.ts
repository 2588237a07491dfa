import type { FetchMessageObject, ImapFlow, MessageStructureObject } from 'imapflow';
import { DAY_MS } from '../../../shared/time.ts';
import { HEADERS_READ, mayBeDeliveryReport } from './headers.ts';
import { listMailFolders, ignoreUnopenableFolder, searchFolder } from './imap.ts';
import { parseIncomingMail, type IncomingMail } from './incoming.ts';
import { fetchSource, parseMail } from './read-message.ts';

/** Messages that earlier scans have parsed, by folder and UID. Null for one that cannot be parsed. */
export type ScanCache = Map<string, IncomingMail | null>;

export interface ScanResult {
  /** Oldest first. */
  readonly mail: IncomingMail[];
  /** The messages in Sent, by their Message-ID and by the one that the server replaced. */
  readonly sentCopies: ReadonlyMap<string, IncomingMail>;
  /** The folders that could not be opened. */
  readonly unopenedFolders: string[];
}

const FETCH_BATCH_SIZE = 500;

function needsBody(part: MessageStructureObject | undefined): boolean {
  if (!part || part.type === 'message/rfc822') return false;
  return (
    /^text\/calendar|^application\/ics|delivery-status$/.test(part.type) ||
    (part.childNodes ?? []).some(needsBody)
  );
}

/** Returns null for an unparsable message, which anyone can send. A connection error aborts the scan. */
async function readMessage(
  client: ImapFlow,
  message: FetchMessageObject,
  isSentCopy: boolean,
): Promise<IncomingMail | null> {
  const headers = message.headers ?? Buffer.alloc(0);
  const head = await parseMail(headers).catch(() => null);
  if (!head) return null;
  const hasEvidenceInBody = !isSentCopy && (mayBeDeliveryReport(head) || needsBody(message.bodyStructure));
  const source = hasEvidenceInBody ? await fetchSource(client, message.uid) : headers;
  return parseIncomingMail(source, new Date(message.internalDate ?? 0)).catch(() => null);
}

/** The messages received after `since`. Only those that are not in `cache` are fetched. */
export async function scanMailbox(client: ImapFlow, since: string, cache: ScanCache): Promise<ScanResult> {
  const [receivedKeys, sentKeys] = [new Set<string>(), new Set<string>()];
  const unopenedFolders: string[] = [];
  for (const { path, specialUse } of await listMailFolders(client)) {
    const isSentFolder = specialUse === '\\Sent';
    // IMAP searches by the day, in the server's time zone.
    const uids = await searchFolder(client, path, { since: new Date(Date.parse(since) - DAY_MS) }).catch(
      ignoreUnopenableFolder,
    );
    if (!uids) {
      if (!isSentFolder) unopenedFolders.push(path);
      continue;
    }
    const validity = client.mailbox && client.mailbox.uidValidity;
    const getCacheKey = (uid: number): string => `${validity} ${uid} ${path}`;
    const uncachedUids = uids.filter((uid) => !cache.has(getCacheKey(uid)));

    for (let start = 0; start < uncachedUids.length; start += FETCH_BATCH_SIZE) {
      const query = { headers: HEADERS_READ, internalDate: true, bodyStructure: true };
      for (const message of await client.fetchAll(
        uncachedUids.slice(start, start + FETCH_BATCH_SIZE),
        query,
        { uid: true },
      ))
        cache.set(getCacheKey(message.uid), await readMessage(client, message, isSentFolder));
    }
    for (const uid of uids) (isSentFolder ? sentKeys : receivedKeys).add(getCacheKey(uid));
  }

  for (const key of cache.keys()) if (!receivedKeys.has(key) && !sentKeys.has(key)) cache.delete(key);
  const mail = [...receivedKeys]
    .flatMap((key) => cache.get(key) ?? [])
    .toSorted((a, b) => a.received_at.localeCompare(b.received_at));
  const sentCopies = new Map<string, IncomingMail>();
  for (const copy of [...sentKeys].flatMap((key) => cache.get(key) ?? []))
    for (const id of [copy.message_id, copy.replaced_message_id]) if (id) sentCopies.set(id, copy);
  return { mail, sentCopies, unopenedFolders };
}
