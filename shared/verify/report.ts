import { DECIDER_PHRASES, type Decider } from '../actions/decider.ts';
import type { Scope } from '../export/request.ts';
import { formatZonedTime, getLocalTimeZone } from '../time-zone.ts';
import { preventsSignatureCheck, type Problem } from './problem.ts';

/** `unconfirmed` is neither good nor bad: there was nothing to check it against. */
export type Verdict = { readonly status: 'confirmed' | 'unconfirmed' | 'failed'; readonly message: string };

/** A problem, with the line on which its record starts and the action that the record is about. */
export type LocatedProblem = Problem & { readonly line: number; readonly record: string | null };

/** An export's own metadata. It is only as trustworthy as the verdicts indicate. */
export type ExportMetadata = {
  readonly workspace_id: string;
  readonly practice: boolean;
  readonly created_at: string;
  readonly scope: Scope;
  readonly payloads: 'included' | 'withheld';
  /** The head to keep, for checking a later export against. */
  readonly checkpoint: string;
  /** Actions by status. Those that were revoked are counted by the reason, such as `rejected` or `expired`. */
  readonly results: Readonly<Record<string, number>>;
  /** Actions by who or what decided them. One that was refused, withdrawn or left to expire has no decider. */
  readonly deciders: Readonly<Partial<Record<Decider, number>>>;
  /** What an auditor should know before relying on it, in plain words. */
  readonly notes: readonly string[];
};

export type VerificationReport = {
  /** Nothing failed, and every signature was checked. It does not say that the signer is who you think. */
  readonly ok: boolean;
  readonly summary: string;
  readonly integrity: Verdict;
  readonly signer: Verdict;
  readonly completeness: Verdict;
  /** Of the keys that signed: for an export, the one that vouches for all of it. */
  readonly fingerprints: readonly string[];
  /** Chains, or an export's actions. */
  readonly count: number;
  readonly export: ExportMetadata | null;
  /** The first of them, in the order of the file. */
  readonly errors: readonly LocatedProblem[];
  readonly error_count: number;
};

export const VERDICTS = [
  ['integrity', 'Integrity'],
  ['signer', 'Signer'],
  ['completeness', 'Completeness'],
] as const;
type VerdictName = (typeof VERDICTS)[number][0];

const DEFAULT_ERROR_LIMIT = 50;

/** `Line 12 (exec-…)`. */
export function formatProblemLocation({ line, record }: LocatedProblem): string {
  return record ? `Line ${line} (${record})` : `Line ${line}`;
}

function getVerdictName({ check }: Problem): VerdictName {
  if (check === 'keys') return 'signer';
  return check === 'completeness' ? 'completeness' : 'integrity';
}

/** Collects a file's problems in bounded memory, and turns them into the three verdicts. */
export class ProblemCollector {
  readonly #listed: LocatedProblem[] = [];
  readonly #first: Partial<Record<VerdictName, LocatedProblem>> = {};
  #count = 0;
  #unchecked = false;
  readonly #errorLimit: number;

  constructor(errorLimit = DEFAULT_ERROR_LIMIT) {
    this.#errorLimit = errorLimit;
  }

  add(problems: readonly Problem[], line: number, record: string | null = null): void {
    for (const problem of problems) {
      const located = { ...problem, line, record };
      if ((this.#count += 1) <= this.#errorLimit) this.#listed.push(located);
      this.#first[getVerdictName(problem)] ??= located;
      this.#unchecked ||= preventsSignatureCheck(problem);
    }
  }

  /** `defaultVerdicts` supplies each verdict that no problem affects. */
  createReport(
    defaultVerdicts: Record<VerdictName, Verdict>,
    metadata: Pick<VerificationReport, 'fingerprints' | 'count' | 'export'>,
  ): VerificationReport {
    const getVerdict = (name: VerdictName): Verdict => {
      const first = this.#first[name];
      if (first?.code === 'no_keys') return createUnconfirmedVerdict(first.message);
      if (first) return { status: 'failed', message: `${formatProblemLocation(first)}: ${first.message}` };
      if (name !== 'integrity' || !this.#unchecked) return defaultVerdicts[name];
      return createUnconfirmedVerdict('The parts agree, but not every signature could be checked.');
    };
    const verdicts = {
      integrity: getVerdict('integrity'),
      signer: getVerdict('signer'),
      completeness: getVerdict('completeness'),
    };
    const ok = this.#count === 0;
    if (!ok && verdicts.completeness.status === 'confirmed') {
      verdicts.completeness = createUnconfirmedVerdict(
        'It matches its own count and head, but those are only as good as the rest.',
      );
    }
    const summary = ok ? summariseVerdicts(verdicts) : 'Not verified.';
    return { ok, summary, ...verdicts, ...metadata, errors: this.#listed, error_count: this.#count };
  }
}

function summariseVerdicts(verdicts: Record<VerdictName, Verdict>): string {
  if (verdicts.signer.status !== 'confirmed') return 'Intact, but signer and completeness not confirmed.';
  return verdicts.completeness.status === 'confirmed'
    ? 'Verified: intact, complete and from the signer that you trust.'
    : 'Verified: intact and from the signer that you trust.';
}

export function createConfirmedVerdict(message: string): Verdict {
  return { status: 'confirmed', message };
}

export function createUnconfirmedVerdict(message: string): Verdict {
  return { status: 'unconfirmed', message };
}

export const VERDICT_STATUS_LABELS: Record<Verdict['status'], string> = {
  confirmed: 'confirmed',
  unconfirmed: 'not confirmed',
  failed: 'failed',
};

function describeScope(scope: Scope, timeZone: string): string {
  switch (scope.kind) {
    case 'everything':
      return 'everything';
    case 'range': {
      const [from, to] = [scope.from, scope.to].map((time) => time && formatZonedTime(time, timeZone));
      return `proposed from ${from ?? 'the start'} until ${to ?? 'the export'}`;
    }
    case 'mission':
      return `the mission ${scope.mission_id} and those below it`;
    case 'selection':
      return 'a selection';
  }
}

function describeDeciders({ deciders }: ExportMetadata, count: number): string {
  const counts = Object.entries(deciders) as [Decider, number][];
  const undecidedCount = counts.reduce((rest, [, decidedCount]) => rest - decidedCount, count);
  const phrases = counts
    .toSorted(([, left], [, right]) => right - left)
    .map(([decider, decidedCount]) => `${decidedCount} by ${DECIDER_PHRASES[decider]}`);
  return (
    [...phrases, ...(undecidedCount > 0 ? [`${undecidedCount} with no decision`] : [])].join(', ') || 'none'
  );
}

/** An export's metadata as label and value rows. The values are untrusted text from the file. */
export function describeExport(
  metadata: ExportMetadata,
  count: number,
  timeZone = getLocalTimeZone(),
): [string, string][] {
  const results = Object.entries(metadata.results).map(
    ([result, resultCount]) => `${resultCount} ${result.replaceAll('_', ' ')}`,
  );
  const [, size, root] = metadata.checkpoint.split('\n');
  return [
    ['Workspace', metadata.workspace_id],
    ['Exported', `${formatZonedTime(metadata.created_at, timeZone)} (${timeZone})`],
    ['Scope', describeScope(metadata.scope, timeZone)],
    ['Actions', count > 0 ? `${count} (${results.join(', ')})` : 'none'],
    ['Decided', describeDeciders(metadata, count)],
    ['Log head', `${size} events, root ${root}`],
  ];
}

/** The single status that summarises the report. */
export function getOverallStatus({ ok, signer }: VerificationReport): Verdict['status'] {
  return ok ? signer.status : 'failed';
}
