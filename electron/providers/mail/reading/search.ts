/**
 * The server's search only narrows the candidates. Each is parsed and compared here, so a result never depends on
 * text that a read would withhold.
 */
import type { ImapFlow, ListResponse, MailboxObject, SearchObject } from 'imapflow';
import { emailType } from '../../../../shared/policy/constraints/email.ts';
import { MailRefusal } from '../../../../shared/providers/mail/errors.ts';
import type {
  MessageSummary,
  SearchOutput,
  SearchPayload,
} from '../../../../shared/providers/mail/reading.ts';
import { DAY_MS } from '../../../../shared/time.ts';
import { ignoreUnopenableFolder } from '../imap.ts';
import { getOldestAllowedMs, getSenderPatterns, isMailboxAllowed, isWithinLimits } from './limits.ts';
import { formatMailboxes, type ReceivedMessage } from './message.ts';
import { maskPossibleSecrets } from './possible-secrets.ts';
import { containsEveryTerm, omitExactLongTerms, parseQueryTerms } from './search-text.ts';
import type { ClientSource, ReadSession } from './session.ts';
import {
  fetchMessages,
  formatSubstituteId,
  getLocation,
  getMessageTimeMs,
  openMailbox,
  TEXT_SOURCE_BYTES,
  type StoredMessage,
} from './stored-message.ts';

/** Limits the work of one search in one mailbox. */
const MAX_FETCHED_MESSAGES = 500;
const MAX_CANDIDATES = 5000;
const RECENT_MESSAGE_COUNT = 50;
const MAX_SERVER_WORDS = 8;
const DATE_BATCH_SIZE = 200;
const SNIPPET_CHARACTERS = 160;
const MAX_HEADER_CHARACTERS = 300;
const WITHHELD_SUBJECT = '[withheld: it may hold a sign-in code or reset link]';
const EXCLUDED_BY_DEFAULT = new Set(['\\Junk', '\\Trash', '\\All', '\\Flagged']);

/** `from` as an address pattern, or undefined if it is part of a name or address. */
function getFromPatterns({ from = '', sender }: SearchPayload): readonly string[] | undefined {
  return sender ? [sender] : from.startsWith('*@') ? [from] : undefined;
}

function selectMailboxes(client: ImapFlow, all: ListResponse[], payload: SearchPayload): ListResponse[] {
  const { mailbox, limits } = payload;
  const allowed = all.filter(({ path }) => isMailboxAllowed(limits, path));
  if (mailbox !== undefined) return allowed.filter(({ path }) => path === mailbox);
  if (limits.mailboxes) return allowed;
  // Gmail's "All Mail" covers all of its labels.
  const allMail = allowed.filter(({ specialUse }) => specialUse === '\\All');
  if (client.capabilities.has('X-GM-EXT-1') && allMail.length > 0) return allMail;
  return allowed.filter(({ specialUse = '' }) => !EXCLUDED_BY_DEFAULT.has(specialUse));
}

function truncateText(text: string, length: number): string {
  return text.length > length ? `${text.slice(0, length).toWellFormed()}…` : text;
}

/** The part of `text` that a search may show or match. */
function getVisibleText({ hasPossibleSecret }: ReceivedMessage, text: string): string {
  return hasPossibleSecret ? maskPossibleSecrets(text) : text;
}

function formatVisibleAuthors(content: ReceivedMessage): string {
  return formatMailboxes(
    content.from.map(({ address, name }) => ({ address, name: getVisibleText(content, name) })),
  );
}

function summariseMessage({ message_id, sender, date, mailbox, content }: StoredMessage): MessageSummary {
  if (content.isSignInMail)
    return { message_id, from: sender, subject: WITHHELD_SUBJECT, date, mailbox, needs_approval: true };
  return {
    message_id,
    from: truncateText(formatVisibleAuthors(content), MAX_HEADER_CHARACTERS),
    subject: truncateText(getVisibleText(content, content.subject), MAX_HEADER_CHARACTERS),
    date,
    mailbox,
    ...(content.hasPossibleSecret
      ? { needs_approval: true }
      : { snippet: truncateText(content.text.replaceAll(/\s+/g, ' '), SNIPPET_CHARACTERS) }),
  };
}

class Search {
  readonly #session: ReadSession;
  readonly #payload: SearchPayload;
  readonly #nowMs: number;
  readonly #terms: readonly string[];
  readonly #beforeMs: number;
  /** Rises once enough messages are found, so that later mailboxes yield only newer ones. */
  #sinceMs: number;
  /** Newest first, with one more than the limit to tell whether there are more. */
  #results: MessageSummary[] = [];
  #isExhaustive = true;

  constructor(session: ReadSession, payload: SearchPayload, nowMs: number) {
    this.#session = session;
    this.#payload = payload;
    this.#nowMs = nowMs;
    this.#terms = parseQueryTerms(payload.query ?? '');
    const { since, before, limits } = payload;
    this.#sinceMs = Math.max(since ? Date.parse(since) : -Infinity, getOldestAllowedMs(limits, nowMs));
    this.#beforeMs = before ? Date.parse(before) : Infinity;
  }

  async searchMailboxes(getClient: ClientSource): Promise<SearchOutput> {
    const { limit } = this.#payload;
    const mailboxes = await this.#session.listMailboxes();
    for (const { path } of selectMailboxes(await getClient('INBOX'), mailboxes, this.#payload)) {
      const client = await getClient(path);
      const mailbox = await openMailbox(client, path).catch(ignoreUnopenableFolder);
      if (!mailbox) this.#isExhaustive = false;
      if (!mailbox) continue;
      this.#addResults(await this.#findMatches(client, await this.#listCandidates(client, mailbox)));
    }
    return {
      messages: this.#results.slice(0, limit),
      has_more: this.#results.length > limit || !this.#isExhaustive,
    };
  }

  /** A server does not decode HTML entities or encoded file names, so its hits for non-ASCII terms are incomplete. */
  async #listCandidates(client: ImapFlow, { path, exists }: MailboxObject): Promise<number[]> {
    const listUids = async (criteria: SearchObject): Promise<number[]> => {
      const uids = await client.search(criteria, { uid: true });
      if (!uids) throw new MailRefusal('imap_failed', `The IMAP server refused to search ${path}.`);
      return uids;
    };
    const hits = await listUids(this.#createCriteria(this.#terms));
    const asciiTerms = this.#terms.filter((term) => /^\p{ASCII}*$/u.test(term));
    if (asciiTerms.length === this.#terms.length || exists === 0) return hits;
    const seq = `${Math.max(1, exists - RECENT_MESSAGE_COUNT + 1)}:*`;
    return [...new Set([...hits, ...(await listUids({ ...this.#createCriteria(asciiTerms), seq }))])];
  }

  /** IMAP compares dates by the day and in the server's time zone, so each is widened. */
  #createCriteria(terms: readonly string[]): SearchObject {
    const { from, limits } = this.#payload;
    const senders = getSenderPatterns(limits)?.map((pattern) => ({ from: pattern.replace(/^\*/, '') }));
    const criteria: SearchObject = {
      all: true,
      ...(from && { from: from.replace(/^\*@/, '@') }),
      ...(this.#sinceMs > DAY_MS && { since: new Date(this.#sinceMs - DAY_MS) }),
      ...(this.#beforeMs < Infinity && { sentBefore: new Date(this.#beforeMs + 2 * DAY_MS) }),
      ...(senders && { or: senders }),
    };
    // A line break may fall inside a phrase, so the server gets its words.
    const words = [...new Set(terms.flatMap((term) => term.split(' ')))].slice(0, MAX_SERVER_WORDS);
    // An `or` with one operand is how imapflow takes a key more than once.
    return words.reduce<SearchObject>((rest, text) => ({ or: [rest], text }), criteria);
  }

  /** The latest arrivals among `hits` that match. */
  async #findMatches(client: ImapFlow, hits: readonly number[]): Promise<MessageSummary[]> {
    const neededCount = this.#payload.limit + 1;
    const candidates = hits.filter((uid) => !this.#isKnownMismatch(client, uid)).toSorted((a, b) => b - a);
    const pending = candidates.slice(0, MAX_CANDIDATES);
    const matches: MessageSummary[] = [];
    let fetchedCount = 0;
    while (pending.length > 0) {
      const uids = await this.#selectByDate(client, pending.splice(0, DATE_BATCH_SIZE));
      while (uids.length > 0) {
        if (fetchedCount >= MAX_FETCHED_MESSAGES) {
          this.#isExhaustive = false;
          return matches;
        }
        // The batch grows with the number of candidates that did not match.
        const batchSize = Math.max(neededCount - matches.length, Math.min(fetchedCount - matches.length, 50));
        const batch = uids.splice(0, batchSize);
        fetchedCount += batch.length;
        for (const message of await fetchMessages(client, batch, TEXT_SOURCE_BYTES)) {
          if (message.content.isSignInMail)
            this.#session.signInLocations.set(formatSubstituteId(message), true);
          if (this.#isMatch(message)) matches.push(summariseMessage(message));
        }
        if (matches.length >= neededCount) return matches;
      }
    }
    if (candidates.length > MAX_CANDIDATES) this.#isExhaustive = false;
    return matches;
  }

  /** Sign-in mail is not fetched again for a query, since the time for that would show that the server matched it. */
  #isKnownMismatch(client: ImapFlow, uid: number): boolean {
    const { signInLocations } = this.#session;
    if (this.#terms.length === 0 || signInLocations.size === 0) return false;
    return signInLocations.has(formatSubstituteId(getLocation(client, uid)));
  }

  #isInPeriod(timeMs: number): boolean {
    return timeMs >= this.#sinceMs && timeMs < this.#beforeMs;
  }

  async #selectByDate(client: ImapFlow, uids: number[]): Promise<number[]> {
    if (this.#sinceMs === -Infinity && this.#beforeMs === Infinity) return uids;
    const fetched = await client.fetchAll(uids, { internalDate: true, headers: ['date'] }, { uid: true });
    return fetched
      .filter((message) => {
        const sentMs = Date.parse(message.headers?.toString().replace(/^date:/i, '') ?? '') || Infinity;
        return this.#isInPeriod(getMessageTimeMs(message, sentMs));
      })
      .map(({ uid }) => uid)
      .toSorted((a, b) => b - a);
  }

  #isMatch(message: StoredMessage): boolean {
    const { content } = message;
    const { to, cc, subject, text, htmlText, attachments, isSignInMail } = content;
    if (!isWithinLimits(this.#payload.limits, message, this.#nowMs)) return false;
    if (!this.#isInPeriod(Date.parse(message.date)) || !this.#matchesFrom(message)) return false;
    if (isSignInMail) return this.#terms.length === 0;
    const filenames = attachments.map(({ filename = '' }) => filename);
    const addresses = [formatVisibleAuthors(content), formatMailboxes([...to, ...cc])];
    const texts = [subject, text, htmlText].map((part) => getVisibleText(content, part));
    const terms = content.hasPossibleSecret
      ? omitExactLongTerms([subject, text, htmlText], this.#terms)
      : this.#terms;
    return containsEveryTerm([...addresses, ...texts, ...filenames], terms);
  }

  #matchesFrom({ sender, content }: StoredMessage): boolean {
    const patterns = getFromPatterns(this.#payload);
    if (patterns) return emailType.matchesValue(patterns, sender) === true;
    const { from } = this.#payload;
    return (
      !from || containsEveryTerm([content.isSignInMail ? sender : formatVisibleAuthors(content)], [from])
    );
  }

  #addResults(matches: readonly MessageSummary[]): void {
    const { limit } = this.#payload;
    const knownIds = new Set(this.#results.map(({ message_id }) => message_id));
    const added = matches.filter(({ message_id }) => knownIds.size < knownIds.add(message_id).size);
    if (matches.length > limit) this.#isExhaustive = false;
    this.#results = [...this.#results, ...added]
      .toSorted((a, b) => Date.parse(b.date) - Date.parse(a.date))
      .slice(0, limit + 1);
    const oldest = this.#results[limit];
    if (oldest) this.#sinceMs = Date.parse(oldest.date);
  }
}

export function searchMessages(
  session: ReadSession,
  payload: SearchPayload,
  nowMs: number,
): Promise<SearchOutput> {
  return session.runOperation((getClient) => new Search(session, payload, nowMs).searchMailboxes(getClient));
}
