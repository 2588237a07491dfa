import type { TreeHead } from '../custody/merkle.ts';
import type { Header } from '../export/format.ts';
import { compareToRange, type Scope } from '../export/request.ts';
import type { RecordCheckResult } from './check-result.ts';
import { createCompletenessProblem, type Problem } from './problem.ts';
import { createConfirmedVerdict, createUnconfirmedVerdict, type Verdict } from './report.ts';
import { getSignerVerdict, type Pins } from './trust.ts';

/**
 * Whether `scope` includes the action `id`, proposed at `at`. Null for a mission scope, whose members are unknown
 * here.
 */
export function isInScope(scope: Scope, id: string, at: string): boolean | null {
  if (scope.kind === 'range') return compareToRange(scope, at) === 0;
  if (scope.kind === 'selection') return scope.ids.includes(id);
  return scope.kind === 'everything' ? true : null;
}

export function checkInScope(scope: Scope, { id = '', leaves }: RecordCheckResult): Problem[] {
  if (isInScope(scope, id, leaves?.[0]?.at ?? '') !== false) return [];
  return [
    createCompletenessProblem('out_of_scope', 'This action is outside the scope that the header states.'),
  ];
}

function describeHistory(head: TreeHead, { since }: Pins): string {
  if (!since)
    return 'Only a checkpoint kept from earlier could show that the key holder did not rewrite the log.';
  return since.size > head.size
    ? `The checkpoint that you kept is later, with ${since.size} events, and lists this export as made before it. What happened after the export is not in it.`
    : `The log only adds to the ${since.size} events of the checkpoint that you kept.`;
}

/** The completeness verdict for an export in which no missing record was found. */
export function getCompletenessVerdict(
  { count, scope }: Header,
  head: TreeHead,
  pins: Pins,
  brokenAt: string | null,
): Verdict {
  if (brokenAt) {
    return createUnconfirmedVerdict(
      `The export matches its signed count and head, but at ${brokenAt} the principal accepted a store that had been restored, rolled back or edited. Actions from before then may be missing.`,
    );
  }
  const history = describeHistory(head, pins);
  if (getSignerVerdict(pins).status !== 'confirmed') {
    return createUnconfirmedVerdict(
      `It matches its own count and head, but those are only as good as the signer. ${history}`,
    );
  }
  const coverage =
    scope.kind === 'everything' || scope.kind === 'range'
      ? `Every action that the custody log shows in this scope is here (${count}), up to its head of ${head.size} events.`
      : `Every action that was signed for is here (${count}), and in the custody log. Which to include was the exporter’s choice.`;
  return createConfirmedVerdict(`${coverage} ${history}`);
}
