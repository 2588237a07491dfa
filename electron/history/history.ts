import { setImmediate as yieldToEventLoop } from 'node:timers/promises';
import { summariseAction, type ActionRecord, type ActionSummary } from '../../shared/actions/action.ts';
import {
  MAX_COUNTED_MATCHES,
  type ActivityDay,
  type HistoryFilter,
  type HistoryPage,
  type HistoryTotals,
} from '../../shared/actions/history.ts';
import type { StorageUsage } from '../../shared/actions/storage.ts';
import { findCapabilityDescriptor } from '../../shared/providers/index.ts';
import { getSessionKey, type ActionLocation, type SessionSummary } from '../../shared/sessions/session.ts';
import { Refusal } from '../../shared/refusal.ts';
import { formatIsoTimestamp } from '../../shared/time.ts';
import { toSearchableText } from '../../shared/text/arguments.ts';
import type { Vault } from '../custody/vault.ts';
import { catchRefusal } from '../gate/checks.ts';
import type { GateContext } from '../gate/context.ts';
import { maskRecord, readSecrets } from '../secrets/action-secrets.ts';
import { maskJson, type FoundSecrets } from '../secrets/mask.ts';
import { removeNonce } from '../secrets/nonce.ts';
import { runStepsAsync, tryRunSteps } from '../steps-async.ts';
import { findActionSeq, type ActionRow } from '../store/action-rows.ts';
import { measureUsage } from '../store/disk-space.ts';
import { scanHistory, type RowFilter } from '../store/history-scan.ts';
import { HistoryTable } from '../store/history-table.ts';
import { computeTotals } from '../store/history-totals.ts';
import type { SessionRow } from '../store/session-table.ts';
import { SearchIndex, type SearchDocument } from '../store/search-index.ts';
import { createSearchDocument, splitTerms } from './search-text.ts';
import { parseActionRecord } from '../store/action-schema.ts';

const PAGE_SIZE = 100;
/** One transaction indexes this many actions, or fewer once their text adds up to `BATCH_CHARACTERS`. */
const BATCH_ACTIONS = 50;
const BATCH_CHARACTERS = 100_000;
/** If the tokens of a longer document take over `PREPARATION_TIMEOUT_MS`, they are computed outside the transaction. */
const LONG_DOCUMENT_CHARACTERS = 30_000;
const PREPARATION_TIMEOUT_MS = 20;
const SEARCH_STEP_MS = 20;
const ACTIVITY_DAYS = 30;

type SessionActivity = Omit<SessionSummary, 'status' | 'mission_id'>;
type Filter = HistoryFilter & RowFilter;

/** What is listed for an action whose record cannot be decrypted. */
function summariseDamagedRow({ id, agent_id, status, created_at }: ActionRow): ActionSummary {
  return {
    id,
    agent_id,
    status,
    title: 'Damaged record',
    capability: 'unknown',
    target: '',
    input_hash: '',
    agent_name: agent_id,
    mission_id: null,
    asked_at: created_at,
    created_at,
    updated_at: created_at,
    expires_at: created_at,
    flags: [],
    decided_by: null,
    ending: null,
  };
}

/** An erased action is found only by its ids and its agent. */
function createErasedDocument({ id, input_hash, agent_name, trace, authority }: ActionRecord): string {
  const { grant, decision, receipt } = authority ?? {};
  const ids = [id, input_hash, trace.trace_id, grant?.grant_id, decision?.decision_id, receipt?.receipt_id];
  return [...splitTerms(agent_name), ...ids].join(' ');
}

type HistoryContext = GateContext<'actions' | 'agents' | 'ledger' | 'registry'> & {
  readonly vault: Pick<Vault, 'db' | 'now'>;
};

/** Everything that was proposed, searchable. Its indexes catch up in the background and before each query. */
export class History {
  readonly #context: HistoryContext;
  readonly #table: HistoryTable;
  readonly #search: SearchIndex;
  /** Indexed actions that have changed since. */
  readonly #changed: Set<string>;
  #hasUnindexedChanges = true;
  /** The long document at which the last batch stopped. It is valid while its action has this `record`. */
  #deferred:
    { readonly seq: number; readonly record: string | null; text: string | SearchDocument } | undefined;
  /** Settles once the text of `#deferred` has been replaced by its prepared document. */
  #preparation: Promise<void> | undefined;

  constructor(context: HistoryContext) {
    this.#context = context;
    this.#table = new HistoryTable(context.vault.db);
    this.#search = new SearchIndex(context.vault.db);
    this.#changed = new Set(this.#table.listStaleIds());
    context.ledger.events.on('changed', ({ id }) => {
      this.#changed.add(id);
      this.#hasUnindexedChanges = true;
    });
  }

  async getPage(filter: Filter, before = Number.MAX_SAFE_INTEGER): Promise<HistoryPage> {
    const seqs = await this.#findSeqs(filter, before, PAGE_SIZE + 1);
    return {
      actions: this.#table.readActions(seqs.slice(0, PAGE_SIZE)).map((row) => {
        const action = parseActionRecord(row.record);
        return action ? summariseAction(maskRecord(action, this.#context.actions)) : summariseDamagedRow(row);
      }),
      folded_counts: filter.is_folded ? this.#table.sessions.countFoldedActions(seqs) : {},
      next: seqs.length > PAGE_SIZE ? (seqs[PAGE_SIZE - 1] ?? null) : null,
    };
  }

  /** Every match, newest first. */
  async findIds(filter: Filter): Promise<string[]> {
    const seqs = await this.#findSeqs(filter, Number.MAX_SAFE_INTEGER, Infinity);
    const ids: string[] = [];
    for (let start = 0; start < seqs.length; start += 20 * PAGE_SIZE) {
      ids.push(...this.#table.readIds(seqs.slice(start, start + 20 * PAGE_SIZE)));
      await yieldToEventLoop();
    }
    return ids;
  }

  /** Stops at `MAX_COUNTED_MATCHES + 1`. */
  async countMatches(filter: Filter): Promise<number> {
    return (await this.#findSeqs(filter, Number.MAX_SAFE_INTEGER, MAX_COUNTED_MATCHES + 1)).length;
  }

  async getActivity(): Promise<ActivityDay[]> {
    await this.updateIndex();
    const today = new Date(this.#context.vault.now());
    const getMidnight = (daysAgo: number): Date =>
      new Date(today.getFullYear(), today.getMonth(), today.getDate() - daysAgo);
    return Array.from({ length: ACTIVITY_DAYS }, (_, index) => {
      const daysAgo = ACTIVITY_DAYS - 1 - index;
      const start = getMidnight(daysAgo);
      const rows = this.#table.countByStatus(start.getTime(), getMidnight(daysAgo - 1).getTime());
      const day = formatIsoTimestamp(Date.UTC(start.getFullYear(), start.getMonth(), start.getDate())).slice(
        0,
        10,
      );
      return {
        day,
        counts: Object.fromEntries(rows.map((row) => [row.status, row.count])),
        expired: rows.find((row) => row.status === 'revoked')?.expired ?? 0,
        by_mission: rows.find((row) => row.status === 'completed')?.by_mission ?? 0,
        by_policy: rows.find((row) => row.status === 'completed')?.by_policy ?? 0,
      };
    });
  }

  async getTotals({ from, to }: Pick<HistoryFilter, 'from' | 'to'>): Promise<HistoryTotals> {
    await this.updateIndex();
    const { vault, agents } = this.#context;
    const agentIds = agents.list().map(({ id }) => id);
    return computeTotals(
      vault.db,
      agentIds,
      from ? Date.parse(from) : 0,
      to ? Date.parse(to) : Number.MAX_SAFE_INTEGER,
    );
  }

  async getLocation(id: string): Promise<ActionLocation | null> {
    await this.updateIndex();
    return this.#table.readLocation(findActionSeq(this.#context.vault.db, id) ?? 0);
  }

  async listProjects(): Promise<string[]> {
    await this.updateIndex();
    return this.#table.locations.listProjects();
  }

  /** The `limit` most recently active sessions and those with `keys`, the most recent first. */
  async listSessionActivity(limit: number, keys: readonly string[]): Promise<SessionActivity[]> {
    await this.updateIndex();
    const { sessions } = this.#table;
    const rows = [...sessions.listLatest(limit), ...keys.flatMap((key) => sessions.findSession(key) ?? [])];
    return [...new Map(rows.map((row) => [row.id, row])).values()]
      .toSorted((a, b) => b.last_seq - a.last_seq)
      .flatMap((row) => this.#readSessionActivity(row) ?? []);
  }

  async findSessionActivity(key: string): Promise<SessionActivity | undefined> {
    return (await this.listSessionActivity(0, [key]))[0];
  }

  async getUsage(): Promise<StorageUsage> {
    await this.updateIndex();
    return measureUsage(this.#context.vault.db);
  }

  async updateIndex(): Promise<void> {
    for (;;) {
      while (this.#preparation) await this.#preparation;
      if (!this.#context.vault.db.isOpen || !this.indexBatch()) return;
      if (this.#deferred) this.#preparation = this.#prepareDocument(this.#deferred);
      await yieldToEventLoop();
    }
  }

  /** Indexes a bounded number of actions, and says whether more are waiting. */
  indexBatch(): boolean {
    if (!this.#hasUnindexedChanges) return false;
    const changedIds = this.#changed.values().take(BATCH_ACTIONS).toArray();
    const rows = [
      ...this.#table.readIndexedActions(changedIds),
      ...this.#table.readNewActions(BATCH_ACTIONS),
    ];
    const indexedCount =
      rows.length > 0 ? this.#context.vault.db.transaction(() => this.#indexRows(rows)) : 0;
    for (const id of changedIds) this.#changed.delete(id);
    for (const { id } of rows.slice(0, indexedCount)) this.#changed.delete(id);
    for (const { id } of rows.slice(indexedCount)) this.#changed.add(id);
    this.#hasUnindexedChanges = this.#changed.size > 0 || rows.length >= BATCH_ACTIONS;
    return this.#hasUnindexedChanges;
  }

  /** Runs `erase` on an indexed action, and removes its words from the index in the same transaction. */
  reindexErasedAction(id: string, erase: () => ActionRecord): void {
    const seq = findActionSeq(this.#context.vault.db, id) ?? 0;
    // The words name the tokens to delete, and are erased with the rest.
    const previousWords = this.#search.readWords(seq);
    const erased = erase();
    this.#table.writeRow(seq, erased, null);
    this.#search.writeDocument(seq, createErasedDocument(erased), previousWords);
  }

  /** Up to `limit` matches below `before`, newest first. */
  async #findSeqs(filter: Filter, before: number, limit: number): Promise<number[]> {
    await this.updateIndex();
    const query = this.#search.parseQuery(splitTerms(filter.text ?? ''));
    const batchSize = Math.min(limit, 20 * PAGE_SIZE);
    const seqs: number[] = [];
    let stepEnd = performance.now() + SEARCH_STEP_MS;
    const yieldStep = async (): Promise<void> => {
      await yieldToEventLoop();
      stepEnd = performance.now() + SEARCH_STEP_MS;
    };
    for (const batch of scanHistory(this.#context.vault.db, filter, query?.expression, before, batchSize)) {
      for (const seq of batch) {
        if ((!query || this.#search.matchesPhrases(seq, query)) && seqs.push(seq) === limit) return seqs;
        if (performance.now() >= stepEnd) await yieldStep();
      }
      if (performance.now() >= stepEnd) await yieldStep();
    }
    return seqs;
  }

  async #prepareDocument(deferred: { text: string | SearchDocument }): Promise<void> {
    if (typeof deferred.text === 'string')
      deferred.text = await runStepsAsync(this.#search.prepareDocument(deferred.text));
    await yieldToEventLoop();
    this.#preparation = undefined;
  }

  /** Returns how many of `rows` it indexed. */
  #indexRows(rows: readonly ActionRow[]): number {
    const documents = new Map<number, string | SearchDocument>();
    let [indexedCount, characters] = [0, 0];
    const deferred = this.#deferred;
    this.#deferred = undefined;
    for (const row of rows) {
      if (characters > BATCH_CHARACTERS) break;
      const action = parseActionRecord(row.record);
      const isDeferred = deferred !== undefined && deferred.record === row.record;
      let text = isDeferred ? deferred.text : action ? this.#createDocument(action) : '';
      const { length } = typeof text === 'string' ? text : text.words;
      // Of two batches in a row, at least one indexes an action, unless the deferred action has changed again.
      const canDefer = !deferred || indexedCount > 0 || deferred.seq === row.seq;
      if (typeof text === 'string' && length > LONG_DOCUMENT_CHARACTERS && !isDeferred && canDefer) {
        const document = tryRunSteps(this.#search.prepareDocument(text), PREPARATION_TIMEOUT_MS);
        if (!document) {
          this.#deferred = { seq: row.seq, record: row.record, text };
          break;
        }
        text = document;
      }
      indexedCount += 1;
      this.#table.writeRow(
        row.seq,
        action ?? summariseDamagedRow(row),
        action && this.#extractLocation(action),
      );
      if (!action) continue;
      documents.set(row.seq, text);
      characters += length;
    }
    // Replacing a row opens a savepoint, at which FTS5 flushes. Written together, the documents share one segment.
    for (const [seq, text] of documents) this.#search.writeDocument(seq, text);
    return indexedCount;
  }

  #readSessionActivity({ id, last_seq }: SessionRow): SessionActivity | undefined {
    const action = parseActionRecord(this.#table.readActions([last_seq])[0]?.record);
    const key = action && getSessionKey(action);
    if (!action || !key) return undefined;
    return {
      key,
      agent_id: action.agent_id,
      agent_name: action.agent_name,
      location: this.#table.readLocation(last_seq),
      last_active_at: action.created_at,
      ...this.#table.sessions.countActions(id),
    };
  }

  /** Undefined if the action's content does not say. */
  #extractLocation(action: ActionRecord): ActionLocation | null | undefined {
    if (action.erased_at) return null;
    const { actions, registry } = this.#context;
    if (!action.authority)
      return registry
        .findProvider(action.capability)
        ?.resolveInputLocation?.(actions.readInput(action.id) ?? {});
    const descriptor = findCapabilityDescriptor(action.capability);
    let location: ActionLocation | null | undefined;
    catchRefusal(() => (location = descriptor?.extractLocation?.(actions.readPayload(action))));
    // In a session, the action has the location of the one before it, which also names the branch.
    if (location !== undefined || !action.run || action.run.session_id) return location;
    return { project: action.run.project, branch: null };
  }

  #createDocument(action: ActionRecord): string {
    if (action.erased_at) return createErasedDocument(action);
    const { actions } = this.#context;
    const known = readSecrets(action, actions);
    return createSearchDocument(maskRecord(action, actions), this.#getSearchText(action, known), known);
  }

  #getSearchText(action: ActionRecord, known: FoundSecrets): string {
    const provider = this.#context.registry.findProvider(action.capability);
    try {
      if (!action.authority) return toSearchableText(this.#context.actions.readInput(action.id));
      if (!provider) return '';
      const payload = removeNonce(this.#context.actions.readPayload(action));
      const text = provider.getSearchText(known.isEmpty ? payload : maskJson(payload, { known }));
      const output = provider.getOutputSearchText && this.#context.actions.readOutput(action.id);
      return output ? `${text}\n${provider.getOutputSearchText?.(maskJson(output, { known }))}` : text;
    } catch (error) {
      // An action whose payload was damaged must still be listed.
      if (error instanceof Refusal) return '';
      throw error;
    }
  }
}
