import { type CustodyEvent, FIRST_LINK, encodeLink } from '../../shared/custody/event.ts';
import { Frontier, hashLeaf, type TreeHead } from '../../shared/custody/merkle.ts';
import { opensAction } from '../../shared/export/format.ts';
import type { JsonObject } from '../../shared/json.ts';
import { serialiseCanonicalJson } from '../../shared/protocol/canonical.ts';
import { formatIsoTimestamp } from '../../shared/time.ts';
import { insertLogRow } from '../store/custody-rows.ts';
import type { Database } from '../store/database.ts';
import { LogReader } from './log-reader.ts';
import type { Seals } from './seals.ts';

/** The state from which the next event is computed. */
interface LogTip {
  readonly frontier: Frontier;
  readonly link: string;
  readonly recordsSum: bigint;
}

/** Appends to the custody log with one insert and no read. */
export class LogWriter {
  /** Called after each commit that added an event. */
  onGrowth: () => void = () => {};
  readonly #db: Database;
  readonly #seals: Seals;
  readonly #now: () => number;
  #tip: LogTip;

  constructor(db: Database, seals: Seals, now: () => number, recordsSum: bigint) {
    this.#db = db;
    this.#seals = seals;
    this.#now = now;
    const reader = new LogReader(db);
    const size = reader.readSize();
    const link = size === 0 ? FIRST_LINK : encodeLink(reader.readNode(0, size - 1));
    this.#tip = { frontier: Frontier.fromNodes(reader.readNode, size), link, recordsSum };
  }

  get size(): number {
    return this.#tip.frontier.size;
  }

  getHead(): TreeHead {
    return { size: this.size, root: this.#tip.frontier.computeRoot() };
  }

  /** `recordTerms` is the XOR of the terms that this event adds to the records' sum and takes from it. */
  appendEvent(type: string, subject: string, data: JsonObject, recordTerms = 0n): void {
    const previousTip = this.#tip;
    const seq = this.size;
    const at = formatIsoTimestamp(this.#now());
    const event = serialiseCanonicalJson({
      at,
      data,
      prev: previousTip.link,
      seq,
      subject,
      type,
    } satisfies CustodyEvent);
    const leaf = hashLeaf(event);
    const frontier = previousTip.frontier.clone();
    const nodes = Buffer.concat(frontier.append(leaf).map(({ hash }) => hash));
    const recordsSum = previousTip.recordsSum ^ recordTerms;
    const seal = this.#seals.computeRowSeal({ seq, subject, event, nodes });
    const row = {
      seq,
      subject,
      event,
      nodes,
      seal,
      records_seal: this.#seals.computeRecordsSeal(seal, recordsSum),
    };
    insertLogRow(this.#db, row, Date.parse(at), opensAction(type));
    this.#tip = { frontier, link: encodeLink(leaf), recordsSum };
    this.#db.onRollback(() => (this.#tip = previousTip));
    this.#db.afterCommit(this.onGrowth);
  }
}
