import type { Decider } from '../actions/decider.ts';
import {
  findCheckpointSigner,
  getLogOrigin,
  parseCheckpoint,
  type Checkpoint,
} from '../custody/checkpoint.ts';
import { computeExportReference, listsExport } from '../custody/export-reference.ts';
import {
  headerSchema,
  LOG_ACCEPTED,
  opensAction,
  recordSchema,
  type Header,
  type RecordOfType,
} from '../export/format.ts';
import { compareToRange } from '../export/request.ts';
import type { Json } from '../json.ts';
import { digestJson } from '../protocol/digest.ts';
import { Refusal } from '../refusal.ts';
import { DuplicateDetector, type Audit } from './audit.ts';
import type { RecordCheckResult, CheckerSetup } from './check-result.ts';
import { checkInScope, getCompletenessVerdict, isInScope } from './completeness.ts';
import { ContractIndex } from './contracts.ts';
import { Keyring } from './keyring.ts';
import { LogReplay } from './log-replay.ts';
import { OmissionCounter } from './omissions.ts';
import { createCompletenessProblem, createProblem, quoteValue, type Problem } from './problem.ts';
import {
  createConfirmedVerdict,
  ProblemCollector,
  createUnconfirmedVerdict,
  type VerificationReport,
} from './report.ts';
import { getShapeProblems } from './shape.ts';
import { checkExportSigner, getSignerVerdict, applyPinnedKeyStatuses, type Pins } from './trust.ts';

type CheckedRecord = NonNullable<RecordCheckResult['record']>;

/** The record before this one. `digest` is null if it could not be read. */
interface Previous {
  readonly n: number;
  readonly digest: string | null;
  readonly line: number;
  readonly id?: string | undefined;
}

class ExportAudit implements Audit {
  readonly setup: CheckerSetup;
  readonly #header: Header;
  readonly #pins: Pins;
  readonly #head: Checkpoint;
  readonly #keyring: Keyring;
  readonly #log: LogReplay;
  readonly #problems: ProblemCollector;
  readonly #omissions = new OmissionCounter();
  readonly #duplicateDetector = new DuplicateDetector();
  readonly #contracts = new ContractIndex();
  readonly #results = new Map<string, number>();
  readonly #deciders: Partial<Record<Decider, number>> = {};
  #previous: Previous;
  #actionCount = 0;
  #inSequence = true;
  #sealed = false;
  #hasUnreadableRecord = false;
  /** When the principal last accepted a log that had been rolled back, edited or restored. */
  #brokenAt: string | null = null;
  /** Like `#brokenAt`, but only for breaks that may have lost an action in this export's scope. */
  #scopeBrokenAt: string | null = null;
  /** Whether an action or a mission's event has been read. */
  #scopeStarted = false;
  #timestamp: string | null = null;

  constructor(header: Header, pins: Pins, errorLimit?: number) {
    this.#problems = new ProblemCollector(errorLimit);
    const keys = applyPinnedKeyStatuses(header.keys, pins.keys);
    this.setup = { kind: 'export', keys, withPayloads: header.payloads === 'included' };
    this.#header = header;
    this.#pins = pins;
    this.#head = parseCheckpoint(header.checkpoint);
    this.#keyring = new Keyring(keys, { logged: true });
    this.#log = new LogReplay(this.#head, header.scope);
    this.#previous = { n: 0, digest: digestJson(header), line: 1 };
    this.#problems.add(
      [
        ...new Keyring(keys).checkClaim({ value: header, path: '', at: header.created_at }),
        ...checkExportSigner(header, pins),
        ...this.#checkHead(),
        ...(pins.since ? this.#expectKeptCheckpoint(pins.since) : []),
      ],
      1,
    );
  }

  addRecord(checked: RecordCheckResult, line: number): void {
    const { record, id } = checked;
    // A broken link is attributed to the previous record, so it is reported before this record's problems.
    if (record) this.#checkLink(record, line, id);
    else this.#log.stopReplay();
    this.#hasUnreadableRecord ||= !record;
    this.#omissions.add(checked.omissions);
    this.#problems.add(checked.problems, line, id);
    if (record) this.#problems.add(this.#checkRecord(record, checked), line, id);
    this.#problems.add(this.#log.addEntries(checked.leaves ?? []), line, id);
    this.#previous = { n: record?.n ?? this.#previous.n + 1, digest: checked.digest ?? null, line, id };
  }

  createReport(line: number): VerificationReport {
    const { workspace_id, practice, created_at, scope, payloads, checkpoint, count, signature } =
      this.#header;
    const countSummary = `It holds ${this.#actionCount} of the ${count} actions that were signed for`;
    const replayed = this.#sealed ? this.#log.finishReplay() : null;
    if (!this.#sealed) {
      this.#problems.add(
        [createCompletenessProblem('truncated', `The export is cut short. ${countSummary}, and no seal.`)],
        line,
      );
    } else if (this.#actionCount !== count && !this.#hasUnreadableRecord) {
      this.#problems.add([createCompletenessProblem('count_mismatch', `${countSummary}.`)], line);
    }
    this.#problems.add(replayed ?? [], line);

    const fingerprint = this.#keyring.getFingerprint(signature.key_id);
    const results = Object.fromEntries(this.#results);
    return this.#problems.createReport(
      {
        integrity:
          this.#sealed && this.#inSequence
            ? createConfirmedVerdict('Every record is as it was signed, and every chain holds.')
            : createUnconfirmedVerdict(
                'The records that are here agree with themselves, but the seal does not cover them.',
              ),
        signer: getSignerVerdict(this.#pins),
        completeness: replayed
          ? getCompletenessVerdict(this.#header, this.#head, this.#pins, this.#scopeBrokenAt)
          : createUnconfirmedVerdict('The custody log could not be followed to its head.'),
      },
      {
        fingerprints: fingerprint ? [fingerprint] : [],
        count: this.#actionCount,
        export: {
          workspace_id,
          practice,
          created_at,
          scope,
          payloads,
          checkpoint,
          results,
          deciders: this.#deciders,
          notes: this.#listNotes(),
        },
      },
    );
  }

  #listNotes(): string[] {
    const { practice, payloads } = this.#header;
    return [
      practice && 'This is from a practice workspace, so nothing in it reached a real provider.',
      payloads === 'withheld' && 'Payloads were withheld. Their digests are checked, but not what they say.',
      ...this.#omissions.describeOmissions(),
      this.#brokenAt !== null &&
        this.#scopeBrokenAt === null &&
        `At ${this.#brokenAt}, before this export’s scope, the principal accepted a store that had been restored, rolled back or edited.`,
      this.#timestamp,
    ].filter((note) => typeof note === 'string');
  }

  #checkHead(): Problem[] {
    if (findCheckpointSigner(this.#head, this.#header.keys)?.key_id === this.#header.signature.key_id)
      return [];
    const message = 'The checkpoint is not signed by the key that signed the export.';
    return [createProblem('signatures', 'bad_signature', '/checkpoint', message)];
  }

  /** A later checkpoint that lists this export shows that the export is older, and that its log was not cut. */
  #expectKeptCheckpoint(kept: Checkpoint): Problem[] {
    const reference = computeExportReference(this.#header.checkpoint, this.#header.created_at);
    const isListed =
      kept.origin === this.#head.origin && kept.size > this.#head.size && listsExport(kept, reference);
    return isListed ? [] : this.#expectCheckpoint(kept, 'The checkpoint that you kept');
  }

  #expectCheckpoint({ origin, size, root }: Checkpoint, name: string): Problem[] {
    if (origin === getLogOrigin(this.#header.workspace_id)) return this.#log.expectHead({ size, root, name });
    return [
      createCompletenessProblem('other_log', `${name} is of another workspace: ${quoteValue(origin)}.`),
    ];
  }

  #checkLink({ n, prev }: CheckedRecord, line: number, id: string | undefined): void {
    const previous = this.#previous;
    if (this.#sealed || n !== previous.n + 1) {
      const message = this.#sealed
        ? 'This record comes after the seal.'
        : `This is record ${n}, but record ${previous.n + 1} belongs here: records were removed, repeated or reordered.`;
      this.#problems.add([createCompletenessProblem('out_of_sequence', message)], line, id);
      this.#inSequence = false;
      this.#log.stopReplay();
    } else if (previous.digest !== null && prev !== previous.digest) {
      const message =
        'This record does not have the digest that the next one gives for it, so one of the two was changed.';
      this.#problems.add(
        [createProblem('digests', 'record_changed', '', message)],
        previous.line,
        previous.id,
      );
    }
  }

  #checkRecord(record: CheckedRecord, checked: RecordCheckResult): Problem[] {
    switch (record.type) {
      case 'action':
        this.#countAction(record.result);
        if (checked.decider) this.#deciders[checked.decider] = (this.#deciders[checked.decider] ?? 0) + 1;
        return [
          ...this.#duplicateDetector.checkUnique(checked),
          ...checkInScope(this.#header.scope, checked),
          ...(record.standing ? this.#contracts.checkReference(record.standing) : []),
        ];
      case 'damaged': {
        this.#countAction('damaged');
        const message = `The workspace’s record of ${quoteValue(record.id)} was changed or deleted outside Countersign.`;
        return [createProblem('custody', 'store_altered', '', message)];
      }
      case 'event':
        return this.#checkStandaloneEvent(record);
      case 'gap':
        return this.#log.addEntries([record]);
      case 'contract':
        return this.#contracts.addContract(record.contract, this.#keyring);
      case 'timestamp':
        return this.#checkTimestamp(record);
      case 'seal':
        return this.#checkSeal(record);
    }
  }

  #countAction(result: string): void {
    this.#actionCount += 1;
    this.#scopeStarted = true;
    this.#results.set(result, (this.#results.get(result) ?? 0) + 1);
  }

  #checkStandaloneEvent({ event: { type, subject, at } }: RecordOfType<'event'>): Problem[] {
    if (type === LOG_ACCEPTED) this.#recordBreak(at);
    this.#scopeStarted ||= type.startsWith('mission.');
    if (
      opensAction(type) ? !isInScope(this.#header.scope, subject, at) : !this.#duplicateDetector.has(subject)
    )
      return [];
    const message = `The custody log has ${quoteValue(type)} for ${quoteValue(subject)}, but no action’s record accounts for it.`;
    return [createCompletenessProblem('action_missing', message)];
  }

  /** What a restore or a rollback lost precedes its acknowledgement, so a scope that starts later lacks nothing. */
  #recordBreak(at: string): void {
    const { scope } = this.#header;
    const precedesScope =
      scope.kind === 'range'
        ? compareToRange(scope, at) < 0
        : scope.kind !== 'everything' && !this.#scopeStarted;
    this.#brokenAt = at;
    if (!precedesScope) this.#scopeBrokenAt = at;
  }

  #checkTimestamp({ checkpoint, authority, time }: RecordOfType<'timestamp'>): Problem[] {
    try {
      const stamped = parseCheckpoint(checkpoint);
      this.#timestamp = `It holds a timestamp of the first ${stamped.size} events, said to be from ${quoteValue(authority)} at ${quoteValue(time)}. That is not checked here: use "openssl ts -verify".`;
      return this.#expectCheckpoint(stamped, 'The timestamped checkpoint');
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      return [createProblem('shape', error.code, '/checkpoint', error.message)];
    }
  }

  #checkSeal(seal: RecordOfType<'seal'>): Problem[] {
    this.#sealed = true;
    const { created_at, signature } = this.#header;
    // Nothing covers the seal's own envelope, so it must repeat what the header has signed.
    if (seal.signature.key_id !== signature.key_id || seal.signature.signed_at !== created_at) {
      return [
        createProblem(
          'signatures',
          'bad_signature',
          '/signature',
          'The seal does not belong to this header.',
        ),
      ];
    }
    return this.#keyring.checkClaim({ value: seal, path: '', at: created_at });
  }
}

/** Returns problems if `first` is not a header. Throws a `Refusal` if its checkpoint cannot be parsed. */
export function createExportAudit(first: Json, pins: Pins, errorLimit?: number): Audit | Problem[] {
  if (headerSchema.validate(first)) return new ExportAudit(first, pins, errorLimit);
  if (!recordSchema.validate(first)) return getShapeProblems(headerSchema, first);
  return [
    createCompletenessProblem('header_missing', 'An export must start with its header, and this does not.'),
  ];
}
