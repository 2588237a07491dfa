import { DuplicateDetector, type Audit } from './audit.ts';
import { OmissionCounter } from './omissions.ts';
import { createProblem } from './problem.ts';
import { createConfirmedVerdict, ProblemCollector, createUnconfirmedVerdict } from './report.ts';
import { getSignerVerdict, type Pins } from './trust.ts';

const NO_LOG = createProblem(
  'completeness',
  'consistency_unproven',
  '',
  'Only an export can be compared with a checkpoint, and this file holds bare chains.',
);

/** For a file of one or more chains. */
export function createChainsAudit(pins: Pins, errorLimit?: number): Audit {
  const problems = new ProblemCollector(errorLimit);
  const omissions = new OmissionCounter();
  const duplicateDetector = new DuplicateDetector();
  const fingerprints = new Set<string>();
  let count = 0;
  let hasUnreadableRecord = false;
  return {
    setup: { kind: 'chains', keys: pins.keys ?? null, fingerprint: pins.fingerprint },
    addRecord(checked, line) {
      const signers = checked.fingerprints ?? [];
      problems.add([...checked.problems, ...duplicateDetector.checkUnique(checked)], line, checked.id);
      for (const signer of signers) fingerprints.add(signer);
      hasUnreadableRecord ||= !checked.fingerprints;
      omissions.add(checked.omissions);
      count += 1;
    },
    createReport(line) {
      if (pins.since) problems.add([NO_LOG], line);
      const subject = count === 1 ? 'The chain’s' : `In all ${count} chains, the`;
      return problems.createReport(
        {
          integrity: createConfirmedVerdict(
            [`${subject} parts agree, and both signatures hold.`, ...omissions.describeOmissions()].join(' '),
          ),
          signer: hasUnreadableRecord
            ? createUnconfirmedVerdict('Not all of the file could be read.')
            : getSignerVerdict(pins),
          completeness: createUnconfirmedVerdict('A chain says nothing of other actions. An export does.'),
        },
        { fingerprints: [...fingerprints], count, export: null },
      );
    },
  };
}
