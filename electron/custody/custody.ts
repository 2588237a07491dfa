import { setImmediate as yieldToOthers } from 'node:timers/promises';
import { base64 } from '@scure/base';
import type { CustodyEvent } from '../../shared/custody/event.ts';
import { HASH_BYTES, createInclusionProof, verifyInclusion } from '../../shared/custody/merkle.ts';
import type { AuditReport, IntegrityFinding } from '../../shared/ipc/workspace.ts';
import type { JsonObject } from '../../shared/json.ts';
import { Refusal } from '../../shared/refusal.ts';
import type { Keychain } from '../keys/keychain.ts';
import type { Keyring } from '../keys/keyring.ts';
import type { Database } from '../store/database.ts';
import { findings, mergeFindings } from './findings.ts';
import { type Head, HeadWriter, writeHead } from './head.ts';
import { parseLogEvent, LogReader, type LogRow } from './log-reader.ts';
import { walkLog } from './log-walk.ts';
import type { LogWriter } from './log-writer.ts';
import { RecentEvents } from './recent-events.ts';
import type { Seals } from './seals.ts';
import type { CustodyLog, SignedHead } from './vault.ts';

/** Events checked between yields to the event loop: a few milliseconds of work. */
const AUDIT_BATCH_SIZE = 64;

export interface CustodyDependencies {
  readonly db: Database;
  readonly writer: LogWriter;
  readonly seals: Seals;
  readonly keyring: Keyring;
  readonly keychain: Keychain;
  readonly onHoldChange: () => void;
}

/** The custody log of an open workspace, with its head in the keychain and the hold that guards it. */
export class Custody implements CustodyLog {
  readonly #dependencies: CustodyDependencies;
  readonly #log: LogReader;
  readonly #recent: RecentEvents;
  readonly #headWriter: HeadWriter;
  #findings: IntegrityFinding[];
  #accepted: Head['accepted'];
  #closed = false;

  constructor(dependencies: CustodyDependencies, head: Head) {
    const { db, seals, keychain, keyring, writer } = dependencies;
    this.#dependencies = dependencies;
    this.#log = new LogReader(db);
    this.#recent = new RecentEvents(this.#log, seals, writer.size);
    this.#findings = head.findings;
    this.#accepted = head.accepted;
    this.#headWriter = new HeadWriter(
      () => writeHead(keychain, keyring.workspace_id, this.getHead()),
      dependencies.onHoldChange,
    );
    writer.onGrowth = () => this.#headWriter.scheduleWrite();
    if (this.getHead().root !== head.root) this.#headWriter.scheduleWrite();
  }

  get findings(): readonly IntegrityFinding[] {
    return this.#findings;
  }

  get keychainProblem(): string | null {
    return this.#headWriter.problem;
  }

  getHead(): Head {
    const { size, root } = this.#dependencies.writer.getHead();
    return { size, root: base64.encode(root), findings: this.#findings, accepted: this.#accepted };
  }

  appendEvent(type: string, subject: string, data: JsonObject): void {
    this.#dependencies.writer.appendEvent(type, subject, data);
  }

  readSubjectEvents(subject: string): CustodyEvent[] {
    const rows = this.#log.readSubjectRows(subject);
    const corruptSeq = this.#findCorruptSeq(subject, rows);
    if (corruptSeq === null) return rows.map(parseLogEvent);
    if (corruptSeq >= this.#accepted.size) this.#raiseHold(findings.createEdited(corruptSeq));
    return [];
  }

  isIntact(subject: string): boolean {
    const head = this.#dependencies.writer.getHead();
    const rows = this.#log.readSubjectRows(subject);
    const isInTree = ({ seq, nodes }: LogRow): boolean =>
      verifyInclusion(
        nodes.subarray(0, HASH_BYTES),
        seq,
        head,
        createInclusionProof(this.#log.readNode, seq, head.size),
      );
    return rows.length > 0 && rows.every((row) => this.#dependencies.seals.isAuthentic(row) && isInTree(row));
  }

  getHoldReason(): string | null {
    return this.#findings[0]?.message ?? this.#headWriter.problem;
  }

  createCheckpoint(extensions?: readonly string[]): SignedHead {
    // A head that is not stored in the keychain could be rolled back undetected, and contradicted by the next
    // checkpoint.
    if (this.getHoldReason() !== null) {
      throw new Refusal(
        'custody_hold',
        'The custody log cannot be signed while it is in doubt. Deal with the notice in the Countersign window first.',
      );
    }
    const head = this.#dependencies.writer.getHead();
    void this.flushHead();
    return { ...head, note: this.#dependencies.keyring.signCheckpoint(head, extensions) };
  }

  /**
   * Verifies every event, and raises the hold if it finds corruption that has not been acknowledged. It awaits
   * `yieldAfterBatch` between batches.
   */
  async auditLog(yieldAfterBatch: () => Promise<void> = yieldToOthers): Promise<AuditReport> {
    const events = this.#dependencies.writer.size;
    const faults: number[] = [];
    let steps = 0;
    for (const step of walkLog(this.#log, this.#dependencies.seals, 0, events)) {
      if (step.isCorrupt) faults.push(step.seq);
      if (++steps % AUDIT_BATCH_SIZE === 0) await yieldAfterBatch();
      if (this.#closed) throw new Refusal('locked', 'The workspace closed during the check.');
    }
    const [first] = faults;
    const unacknowledgedSeq = faults.find((seq) => seq >= this.#accepted.size);
    if (first !== undefined && (unacknowledgedSeq !== undefined || faults.length > this.#accepted.faults)) {
      this.#raiseHold(findings.createEdited(unacknowledgedSeq ?? first));
    }
    return { events, faults: faults.length };
  }

  /**
   * Accepts the current store and lifts the hold. It appends `custody.acknowledged`, so no later checkpoint hides the
   * break.
   */
  async acknowledgeFindings(): Promise<void> {
    const displayedFindings = this.#findings;
    if (displayedFindings.length === 0) return;
    const { faults } = await this.auditLog();
    if (this.#findings !== displayedFindings) {
      throw new Refusal('hold_changed', 'The notice changed during a full check of the log. Read it again.');
    }
    const size = this.#dependencies.writer.size;
    this.#appendWorkspaceEvent('custody.acknowledged', {
      causes: displayedFindings.map(({ cause }) => cause),
      faults,
    });
    this.#accepted = { size, faults };
    this.#findings = [];
    await this.flushHead();
    this.#dependencies.onHoldChange();
  }

  /** Writes the head to the keychain now. `keychainProblem` then says if that failed. */
  flushHead(): Promise<void> {
    return this.#headWriter.flushHead();
  }

  close(): Promise<void> {
    this.#closed = true;
    return this.#headWriter.close();
  }

  #findCorruptSeq(subject: string, rows: readonly LogRow[]): number | null {
    const forged = rows.find((row) => !this.#dependencies.seals.isAuthentic(row) || row.subject !== subject);
    if (forged) return forged.seq;
    const last = rows.at(-1);
    return last ? this.#recent.findCorruptionAfter(subject, last.seq) : null;
  }

  /** The hold takes effect first and outlasts the caller's transaction, whether or not its event can be written. */
  #raiseHold(finding: IntegrityFinding): void {
    const previousFindings = this.#findings;
    this.#findings = mergeFindings(previousFindings, [finding]);
    if (this.#findings === previousFindings) return;
    this.#headWriter.scheduleWrite();
    queueMicrotask(this.#dependencies.onHoldChange);
    this.#appendWorkspaceEvent('custody.held', { causes: [finding.cause] });
  }

  #appendWorkspaceEvent(type: string, data: JsonObject): void {
    this.appendEvent(type, this.#dependencies.keyring.workspace_id, data);
  }
}
